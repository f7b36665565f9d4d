"""Run transforms and toxicity scoring on Ray Data. Needs the `ray` extra."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from sibyl_hf.extras import require

JOBS_AT_ONCE = 64


def sample_pool(rows: Any, size: int = 50_000, seed: int = 0) -> Any:
    """An even sample of a whole Ray dataset, as the `pool=` of a mixture."""
    import datasets

    count = rows.count()
    sample = rows if count <= size else rows.random_sample(size / count, seed=seed)
    tables = list(sample.iter_batches(batch_size=None, batch_format="pyarrow"))
    return datasets.concatenate_datasets([datasets.Dataset(table) for table in tables])


def ray_map(function: Callable[[Any], Any], jobs: Iterable[Any]) -> Iterator[Any]:
    """The built-in `map`, on the cluster at `RAY_ADDRESS` or a new local one. Ray runs a lost worker's jobs again."""
    if "RAY_ADDRESS" not in os.environ:
        # Despite its name, this keeps a local cluster on the loopback address on every system.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = require("ray", "ray")
    require("ray.data", "ray")
    if not ray.is_initialized():
        ray.init(include_dashboard=False, log_to_driver=False, logging_level="ERROR")
    ray.data.DataContext.get_current().enable_progress_bars = False

    # Jobs travel pickled, since Arrow would change the types of what a user's file holds.
    def run(batch: dict[str, Any]) -> dict[str, Any]:
        return {"number": batch["number"], "result": [_attempt(function, pickle.loads(job)) for job in batch["job"]]}

    remaining = iter(jobs)
    while wave := [{"number": n, "job": pickle.dumps(job)} for n, job in enumerate(islice(remaining, JOBS_AT_ONCE))]:
        done = ray.data.from_items(wave, override_num_blocks=len(wave)).map_batches(run, batch_size=None).take_all()
        for row in sorted(done, key=lambda row: row["number"]):
            result = pickle.loads(row["result"])
            if isinstance(result, Exception):
                raise result
            yield result


def _attempt(function: Callable[[Any], Any], job: Any) -> bytes:
    """A job's result, or the user's mistake, which would otherwise come back buried in Ray's traceback."""
    try:
        return pickle.dumps(function(job))
    except (ValueError, TypeError, OSError) as error:
        return pickle.dumps(ValueError(str(error)))

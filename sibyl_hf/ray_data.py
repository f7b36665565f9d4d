"""Run transforms and toxicity scoring on Ray Data. Needs the `ray` extra."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from types import ModuleType
from typing import Any, TypeVar

from sibyl_hf.data.errors import InputError
from sibyl_hf.extras import require

JOBS_AT_ONCE = 64
"""Enough to keep a small cluster busy, and few enough that their rows fit in the driver's memory."""
Job = TypeVar("Job")
Result = TypeVar("Result")


def sample_pool(rows: Any, size: int = 50_000, seed: int = 0) -> Any:
    """An even sample of a whole Ray dataset, as the `pool=` of a mixture."""
    import datasets

    count = rows.count()
    sample = rows if count <= size else rows.random_sample(size / count, seed=seed)
    tables = list(sample.iter_batches(batch_size=None, batch_format="pyarrow"))
    return datasets.concatenate_datasets([datasets.Dataset(table) for table in tables])


def _connect() -> ModuleType:
    """Ray, connected to the cluster at `RAY_ADDRESS` or to a new local one."""
    # Given no address, Ray would join any cluster that happens to be running on this machine.
    address = os.environ.get("RAY_ADDRESS") or "local"
    if address == "local":
        # Despite its name, this keeps a local cluster on the loopback address on every system.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = require("ray", "ray")
    require("ray.data", "ray")
    if not ray.is_initialized():
        ray.init(address=address, include_dashboard=False, log_to_driver=False, logging_level="ERROR")
    ray.data.DataContext.get_current().enable_progress_bars = False
    return ray


def ray_map(function: Callable[[Job], Result], jobs: Iterable[Job], uses_model: bool = False) -> Iterator[Result]:
    """The built-in `map`, on the cluster at `RAY_ADDRESS` or a new local one. Ray runs a lost worker's jobs again.

    Args:
        function: What to do with each job.
        jobs: The jobs, which are taken `JOBS_AT_ONCE` at a time.
        uses_model: Give each task a GPU of its own, if the cluster has any. Otherwise tasks see no GPU.

    Examples:
        >>> list(ray_map(len, ["a", "bc"]))  # doctest: +SKIP
        [1, 2]
    """
    ray = _connect()
    resources: dict[str, object] = {"num_cpus": 1}
    if ray.cluster_resources().get("GPU"):
        # A task that asks for no GPU still sees them all, and every worker would load its model on the first.
        no_gpu = {"runtime_env": {"env_vars": {"CUDA_VISIBLE_DEVICES": ""}}}
        resources = {"num_gpus": 1} if uses_model else resources | no_gpu

    # Jobs travel pickled, since Arrow would change the types of what a user's file holds.
    def run(batch: dict[str, Any]) -> dict[str, Any]:
        return {"number": batch["number"], "result": [_attempt(function, pickle.loads(job)) for job in batch["job"]]}

    remaining = iter(jobs)
    while next_jobs := list(islice(remaining, JOBS_AT_ONCE)):
        wave = [{"number": number, "job": pickle.dumps(job)} for number, job in enumerate(next_jobs)]
        blocks = ray.data.from_items(wave, override_num_blocks=len(wave))
        done = blocks.map_batches(run, batch_size=1, **resources).take_all()
        for row in sorted(done, key=lambda row: row["number"]):
            result = pickle.loads(row["result"])
            if isinstance(result, Exception):
                raise result
            yield result


def _attempt(function: Callable[[Any], Any], job: Any) -> bytes:
    """A job's result, or the user's mistake, which would otherwise come back buried in Ray's traceback."""
    try:
        return pickle.dumps(function(job))
    except InputError as error:
        return pickle.dumps(InputError(*error.args))
    except (ValueError, TypeError, OSError) as error:
        return pickle.dumps(ValueError(str(error)))

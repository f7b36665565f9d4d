"""Run transforms and toxicity scoring on Ray Data. Needs the `ray` extra."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar
from unittest.mock import patch

from sibyl_hf.data.chunks import in_chunks
from sibyl_hf.data.errors import InputError
from sibyl_hf.extras import require

if TYPE_CHECKING:
    import datasets
    import ray.data

JOBS_AT_ONCE = 64
"""Enough to keep a small cluster busy, and few enough that their rows fit in the driver's memory."""
Job = TypeVar("Job")
Result = TypeVar("Result")


def sample_pool(rows: ray.data.Dataset, size: int = 50_000, seed: int = 0) -> datasets.Dataset:
    """An even sample of a whole Ray dataset, as the `pool=` of a mixture.

    Examples:
        >>> mixed = rows.map_batches(SentMix(pool=sample_pool(rows)))  # doctest: +SKIP
    """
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
        with without_api_server():
            ray.init(address=address, include_dashboard=False, log_to_driver=False, logging_level="ERROR")
    ray.data.DataContext.get_current().enable_progress_bars = False
    return ray


def without_api_server() -> AbstractContextManager[object]:
    """Keep a new cluster from starting its API server, which jobs do not need.

    Even with the dashboard and usage statistics off, that server asks the clouds' metadata addresses where it runs, and
    Ray has no option against it. No address and no process is Ray's own result for a server that did not start.
    """
    return patch("ray._private.services.start_api_server", return_value=(None, None))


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
    resources = _resources_of_a_task(ray, uses_model)

    # Jobs travel pickled, since Arrow would change the types of what a user's file holds.
    def run(batch: Mapping[str, Sequence[bytes]]) -> dict[str, object]:
        return {"number": batch["number"], "result": [_attempt(function, pickle.loads(job)) for job in batch["job"]]}

    for wave in in_chunks(jobs, JOBS_AT_ONCE):
        numbered = [{"number": number, "job": pickle.dumps(job)} for number, job in enumerate(wave)]
        one_block_a_job = ray.data.from_items(numbered, override_num_blocks=len(numbered))
        done = one_block_a_job.map_batches(run, batch_size=1, **resources).take_all()
        for row in sorted(done, key=lambda row: row["number"]):  # Ray gives them in the order in which they ended.
            result = pickle.loads(row["result"])
            if isinstance(result, Exception):
                raise result
            yield result


def _resources_of_a_task(ray: ModuleType, uses_model: bool) -> dict[str, object]:
    if not ray.cluster_resources().get("GPU"):
        return {"num_cpus": 1}
    if uses_model:
        return {"num_gpus": 1}
    # A task that asks for no GPU still sees them all, and every worker would load its model on the first.
    return {"num_cpus": 1, "runtime_env": {"env_vars": {"CUDA_VISIBLE_DEVICES": ""}}}


def _attempt(function: Callable[[Job], object], job: Job) -> bytes:
    """A job's result, or the user's mistake, which would otherwise come back buried in Ray's traceback."""
    try:
        return pickle.dumps(function(job))
    except InputError as error:
        return pickle.dumps(InputError(*error.args))
    except (ValueError, TypeError, OSError) as error:
        return pickle.dumps(ValueError(str(error)))

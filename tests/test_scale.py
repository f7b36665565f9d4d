"""More than one process: accelerate, and a real local Ray cluster."""

import json
import os
import pickle
import subprocess
import sys

import psutil
import pytest
from datasets import load_from_disk
from helpers import ROOT, free_port, topics

import sibyl_hf as sibyl
from sibyl_hf.cli.main import main
from sibyl_hf.ray_data import ray_map, sample_pool, without_api_server
from sibyl_hf.toxicity.columns import ToxicityColumns


def test_a_memory_mapped_pool_is_not_copied_to_workers(tmp_path):
    topics(5000).save_to_disk(tmp_path)
    assert len(pickle.dumps(sibyl.SentMix(pool=load_from_disk(tmp_path)))) < 5000


def test_two_ranks_mix_differently_agree_on_steering_and_resume(tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [*launch, f"--master-port={free_port()}", str(ROOT / "tests" / "two_ranks.py"), str(tmp_path)]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}, timeout=500
    )
    assert done.returncode == 0, done.stderr[-3000:]
    first, second = (json.loads((tmp_path / f"rank-{rank}.json").read_text()) for rank in range(2))
    assert first["ranks"] == 2 and all(a != b for a, b in zip(first["batches"], second["batches"], strict=True))
    assert (
        first["steering"] == second["steering"]
        and first["steering"]["pairs"]
        and any(first["steering"]["self_labelled"])
    )
    assert first["resumed_alike"] and second["resumed_alike"]


@pytest.fixture(scope="module")
def ray():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps Ray on the loopback address.
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        import ray

        # Ray only counts GPUs, so none need be there.
        with without_api_server():
            ray.init(address="local", num_cpus=2, num_gpus=2, include_dashboard=False, log_to_driver=False)
        yield ray
        ray.shutdown()


def test_transforms_and_toxicity_run_in_map_batches(ray, tiny_folder):
    rows = ray.data.from_items(topics(50).add_column("id", list(range(200))).to_list(), override_num_blocks=4)
    mixed = rows.map_batches(sibyl.SentMix(pool=sample_pool(rows))).take_all()
    assert sorted(row["id"] for row in mixed) == list(range(200))
    assert 0.6 < sum(max(row["label"]) < 1 for row in mixed) / 200 < 0.9
    scored = rows.map_batches(ToxicityColumns(tiny_folder, toxic_label="NEGATIVE")).take_all()
    assert len(scored) == 200 and all(0 < row["toxicity"] < 1 for row in scored)


def test_the_cluster_has_no_process_that_asks_the_clouds_where_it_runs(ray):
    programs = [
        " ".join(child.info["cmdline"] or [])
        for child in psutil.process_iter(["cmdline", "ppid"])
        if child.info["ppid"] == os.getpid()
    ]
    assert any("raylet" in program for program in programs)
    assert not any(program.split(" --")[0].endswith("dashboard.py") for program in programs)


def test_a_lost_worker_loses_and_repeats_no_row(ray, tmp_path):
    marker, swap = tmp_path / "died", sibyl.RandomCharSwap()

    def work(job):
        if job == 5 and not marker.exists():
            marker.touch()
            os._exit(1)
        return job, swap("several words")

    assert [job for job, _ in ray_map(work, range(12))] == list(range(12))
    assert marker.exists()


def test_a_task_sees_one_gpu_or_none(ray):
    def visible(_):
        return os.environ.get("CUDA_VISIBLE_DEVICES")

    assert set(ray_map(visible, range(3), uses_model=True)) <= {"0", "1"}
    assert set(ray_map(visible, range(3))) == {""}


def test_a_new_cluster_is_asked_for_unless_an_address_is_set(ray, monkeypatch):
    asked = []
    monkeypatch.setattr(ray, "is_initialized", lambda: bool(asked))
    monkeypatch.setattr(ray, "init", lambda address, **_: asked.append(address))
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    assert list(ray_map(len, [])) == [] and asked == ["local"]


def test_the_commands_give_the_same_files_on_ray(ray, tmp_path, tiny_folder):
    topics(1200).to_parquet(tmp_path / "in.parquet")
    for command in (
        ["augment", "--transform", "SentMix"],
        ["toxicity", "--model", tiny_folder, "--toxic-label", "NEGATIVE"],
    ):
        for name, flags in (("here", []), ("there", ["--ray"])):
            paths = [str(tmp_path / "in.parquet"), str(tmp_path / f"{name}.jsonl")]
            assert main([command[0], *paths, *command[1:], *flags, "--overwrite"]) == 0
        assert (tmp_path / "here.jsonl").read_text() == (tmp_path / "there.jsonl").read_text()

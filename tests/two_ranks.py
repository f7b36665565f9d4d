"""Run by `test_scale.py` in each of two processes."""

import gc
import json
import sys
from dataclasses import asdict
from pathlib import Path

import torch
from helpers import make_trainer, same_weights, seen_batches, topics

import sibyl_hf as sibyl

folder = Path(sys.argv[1])


def build():
    args = {
        "max_steps": 12,
        "per_device_train_batch_size": 4,
        "save_strategy": "steps",
        "save_steps": 5,
        "ddp_backend": "gloo",
    }
    # With two classes swapped, a good model confuses them, so there is something to steer by.
    confusing = topics(5).map(lambda row: {"label": [0, 1, 3, 2][row["label"]]})
    options = {"eval_dataset": confusing, "adaptive": True, "unlabeled_dataset": list(topics(20)["text"])}
    return make_trainer(
        folder, topics(), args=args, transform=sibyl.Recipe(sibyl.SentMix(), contrastive=1.0, solve=True), **options
    )


unbroken = build()
seen = seen_batches(unbroken)
unbroken.train()
unbroken.accelerator.wait_for_everyone()
resumed = build()
resumed.train(resume_from_checkpoint=str(folder / "checkpoint-5"))
outcome = {
    "ranks": unbroken.args.world_size,
    "batches": seen,
    "steering": asdict(unbroken.batches.steering),
    "resumed_alike": same_weights(unbroken.model, resumed.model, 1e-6),
}
(folder / f"rank-{unbroken.args.process_index}.json").write_text(json.dumps(outcome))

# Gloo's threads abort the process if they outlive the interpreter. They end once nothing holds their group.
resumed.accelerator.wait_for_everyone()
del unbroken, resumed
gc.collect()
torch.distributed.destroy_process_group()

"""From the trained networks to the folder that ships."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from peft import PeftModel
from peft.tuners.lora import LoraLayer
from scipy.optimize import minimize
from torch import Tensor
from transformers import PreTrainedModel

from scripts.toxicity_model.networks import STUDENT_BASE, TEACHER_BASE, new_student
from scripts.toxicity_model.recipe import CHEAP_WORDS, DOUBTFUL, SHARPNESS, TEACHER_WEIGHT
from scripts.toxicity_model.rows import Row
from sibyl_hf.defaults import TOXICITY_ATTRIBUTES
from sibyl_hf.models.devices import default_device, has_bf16
from sibyl_hf.models.heads import MULTI_LABEL
from sibyl_hf.models.inference import Scores
from sibyl_hf.models.stage import Stage
from sibyl_hf.models.two_stage import TwoStageConfig, save_model
from sibyl_hf.models.weight_changes import in_eight_bits, low_rank
from sibyl_hf.text.readable import readable

Changes = dict[str, Tensor]


def teacher_changes(teacher: PeftModel) -> Changes:
    model = teacher.get_base_model()
    changes: Changes = {}
    for name, layer in model.named_modules():
        if isinstance(layer, LoraLayer):
            up = layer.lora_B["default"].weight.data * layer.scaling["default"]
            changes |= low_rank(f"{name}.weight", up, layer.lora_A["default"].weight.data)
    for name in ("pooler", "classifier"):
        trained = model.get_submodule(name).modules_to_save["default"]
        changes |= {f"{name}.{key}": weight.half() for key, weight in trained.state_dict().items()}
    return {name: tensor.cpu() for name, tensor in changes.items()}


def student_changes(student: PreTrainedModel) -> Changes:
    base = new_student()
    changes: Changes = {}
    for name, weight in student.named_parameters():
        if weight.ndim == 2 and ".encoder." in name:
            changes |= in_eight_bits(name, weight.data.cpu() - base.get_parameter(name).data)
        elif weight.requires_grad:
            changes[name] = weight.data.cpu().clone()
    return changes


def logits_on(base: str, changes: Changes, rows: Sequence[Row]) -> Scores:
    """A network's logits, computed as they will be in use."""
    stage = Stage(base, changes).to(default_device())
    stage.use_bf16(has_bf16(default_device().type))
    return stage.logits([readable(row.text) for row in rows])


def calibrated(base: str, changes: Changes, rows: Sequence[Row]) -> Changes:
    """The changes with Platt's scaling of toxicity, fitted on rows that were not trained on, folded into the head."""
    logits = logits_on(base, changes, rows)[:, 0]
    targets = np.array([row.toxic for row in rows])

    def loss(line: Scores) -> float:
        scaled = line[0] * logits + line[1]
        return float(np.mean(np.logaddexp(0, scaled) - targets * scaled))

    slope, shift = minimize(loss, np.array([1.0, 0.0])).x
    print(f"{base}: toxicity is scaled by {slope:.2f} and shifted by {shift:+.2f}")
    weight = changes["classifier.weight"].to(torch.float32, copy=True)
    bias = changes["classifier.bias"].to(torch.float32, copy=True)
    weight[0] *= slope
    bias[0] = slope * bias[0] + shift
    return changes | {"classifier.weight": weight, "classifier.bias": bias}


def pack(small: Changes, large: Changes, folder: Path) -> None:
    config = TwoStageConfig(
        small_base=STUDENT_BASE,
        large_base=TEACHER_BASE,
        doubtful=list(DOUBTFUL),
        large_weight=TEACHER_WEIGHT,
        short_words=CHEAP_WORDS,
        sharpness=SHARPNESS,
        id2label=dict(enumerate(TOXICITY_ATTRIBUTES)),
        label2id={name: index for index, name in enumerate(TOXICITY_ATTRIBUTES)},
        problem_type=MULTI_LABEL,
        languages=["en"],
    )
    parts = {"small": small, "large": large}
    save_model(folder, config, {f"{part}.{key}": value for part in parts for key, value in parts[part].items()})

"""The anchors that ship with the model, so that adapting it to a forum does not make it forget."""

from __future__ import annotations

from pathlib import Path
from random import Random

import torch

from scripts.toxicity_model.corpus import Corpus
from scripts.toxicity_model.rows import Row
from sibyl_hf.defaults import TOXICITY_ATTRIBUTES
from sibyl_hf.models.devices import default_device, has_bf16
from sibyl_hf.models.two_stage import TwoStageClassifier, save_model
from sibyl_hf.models.weight_changes import in_eight_bits

PUBLIC_ANCHORS = {"jigsaw_attributes": 500, "civil_comments": 300, "dynahate": 900, "go_emotions": 200}
OTHER_PAIRS = 500
"""Every pair with a threat is an anchor, and so many of the rest."""


def add_anchors(corpus: Corpus, folder: Path) -> None:
    model = TwoStageClassifier.from_pretrained(folder).to(default_device())
    model.use_bf16(has_bf16(default_device().type))
    threats = [pair.rows()[1] for pair in corpus.pairs if "t" in pair.flags]
    others = Random(0).sample([pair for pair in corpus.pairs if "t" not in pair.flags], OTHER_PAIRS)
    rows = corpus.take(PUBLIC_ANCHORS, skip={}) + threats + [row for pair in others for row in pair.rows()]
    logits, states = model.read([row.text for row in rows])
    anchors = in_eight_bits("anchors", torch.tensor(states).float()) | {
        "anchors.logits": torch.tensor(logits[:, 0] / model.config.sharpness).float(),
        "anchors.is_firm": torch.tensor([_is_threat_or_hate(row) for row in rows]),
    }
    save_model(folder, model.config, model.stored | anchors)


def _is_threat_or_hate(row: Row) -> bool:
    labels = dict(zip(TOXICITY_ATTRIBUTES, row.labels, strict=True))
    return 1 in (labels["threat"], labels["identity_hate"])

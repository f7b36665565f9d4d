"""The toxicity models, each behind a scheduler that lets one visitor's comment pass another's file."""

import os

from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.server.scheduler import Scheduler
from sibyl_hf.toxicity.detector import ToxicityDetector
from sibyl_hf.toxicity.scorers import shared_scorer

MODEL = os.environ.get("SIBYL_TOXICITY_MODEL", TOXICITY_MODEL)
MODEL_TITLE = "sibyl-hf" if MODEL == TOXICITY_MODEL else os.path.basename(os.path.normpath(MODEL))
PEER = "unitary/toxic-bert"
PEER_TITLE = "toxic-bert"

ours = Scheduler(ToxicityDetector(shared_scorer(MODEL)))
peer = ours if MODEL == PEER else Scheduler(ToxicityDetector(shared_scorer(PEER)))
"""Always asked with `method="base"`, so that its score is the stock model's."""

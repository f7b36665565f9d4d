"""Label-aware text transforms, few-label training and negation-aware toxicity scoring.

Names load on first use, so that importing the package loads neither torch nor transformers.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sibyl_hf.registration import register_pipeline_when_loaded

__version__ = "0.4.0"

if TYPE_CHECKING:
    from sibyl_hf.data.accuracy import weighted_top_k_accuracy as weighted_top_k_accuracy
    from sibyl_hf.data.schema import resolve_schema as resolve_schema
    from sibyl_hf.evaluation.adapting import adapt_toxicity as adapt_toxicity
    from sibyl_hf.evaluation.attacks import attack as attack
    from sibyl_hf.evaluation.comparison import compare as compare
    from sibyl_hf.evaluation.embeddings import plot_embeddings as plot_embeddings
    from sibyl_hf.evaluation.hardening import harden as harden
    from sibyl_hf.evaluation.prediction import predict as predict
    from sibyl_hf.evaluation.prediction import predict_file as predict_file
    from sibyl_hf.evaluation.scoring import evaluate as evaluate
    from sibyl_hf.evaluation.suites import run_suites as run_suites
    from sibyl_hf.evaluation.training import train as train
    from sibyl_hf.toxicity.detector import ToxicityDetector as ToxicityDetector
    from sibyl_hf.toxicity.perspective import PerspectiveScorer as PerspectiveScorer
    from sibyl_hf.toxicity.testset import negated_test_set as negated_test_set
    from sibyl_hf.training.losses import soft_label_loss as soft_label_loss
    from sibyl_hf.training.recipe import Recipe as Recipe
    from sibyl_hf.training.trainer import SibylTrainer as SibylTrainer
    from sibyl_hf.transforms import *  # noqa: F403

_HOMES = {
    "weighted_top_k_accuracy": "data.accuracy",
    "attack": "evaluation.attacks",
    "compare": "evaluation.comparison",
    "plot_embeddings": "evaluation.embeddings",
    "adapt_toxicity": "evaluation.adapting",
    "harden": "evaluation.hardening",
    "train": "evaluation.training",
    "evaluate": "evaluation.scoring",
    "predict": "evaluation.prediction",
    "predict_file": "evaluation.prediction",
    "run_suites": "evaluation.suites",
    "ToxicityDetector": "toxicity.detector",
    "PerspectiveScorer": "toxicity.perspective",
    "negated_test_set": "toxicity.testset",
    "Recipe": "training.recipe",
    "soft_label_loss": "training.losses",
    "resolve_schema": "data.schema",
    "SibylTrainer": "training.trainer",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"sibyl_hf.{_HOMES[name]}"), name)
    if not name.startswith("_") and name in __dir__():
        return getattr(import_module("sibyl_hf.transforms"), name)
    raise AttributeError(f"module 'sibyl_hf' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_HOMES, *import_module("sibyl_hf.transforms").__all__, "__version__"]


register_pipeline_when_loaded()

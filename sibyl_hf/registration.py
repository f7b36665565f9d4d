"""Add the "toxicity" task to `transformers.pipeline` without importing transformers."""

from importlib import import_module
from types import ModuleType

import wrapt

from sibyl_hf.defaults import TOXICITY_FOLDER


def _register(pipelines: ModuleType) -> None:
    import_module("sibyl_hf.models")
    # `register_pipeline` would import in a circle here, and make saved pipelines need remote code.
    pipelines.PIPELINE_REGISTRY.supported_tasks["toxicity"] = {
        "impl": "sibyl_hf.toxicity.pipeline.ToxicityPipeline",
        "pt": (pipelines.AutoModelForSequenceClassification,),
        "default": {"model": (str(TOXICITY_FOLDER), "main")},
        "type": "text",
    }


def register_pipeline_when_loaded() -> None:
    wrapt.register_post_import_hook(_register, "transformers.pipelines")

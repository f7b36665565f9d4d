"""The pretrained models that are used when none is named."""

from pathlib import Path

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEEPER_ENCODER = "intfloat/e5-small-v2"
"""It has twice the layers, and sees more of a text's tone."""
TOXICITY_MODEL = "toxicity"
"""The word that names our own toxicity model wherever this package takes a model. `pipeline` cannot know it."""
TOXICITY_FOLDER = Path(__file__).parent / "toxicity" / "weights"
TOXICITY_ATTRIBUTES = ("toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate")


def model_path(name: str) -> str:
    """The folder or Hub name that a model's name stands for."""
    return str(TOXICITY_FOLDER) if name == TOXICITY_MODEL else name

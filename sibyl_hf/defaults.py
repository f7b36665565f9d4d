"""The pretrained models that are used when none is named."""

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TOXICITY_MODEL = "unitary/toxic-bert"

"""Rebuilds the toxicity model's weights. Run `python -m scripts.toxicity_model --help`."""

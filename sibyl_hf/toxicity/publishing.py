"""Stage the toxicity model for a model repository on the Hub."""

from __future__ import annotations

import shutil
from pathlib import Path

from sibyl_hf.defaults import TOXICITY_FOLDER


def stage_model(folder: Path, card: Path) -> None:
    """Copy the model's files into a folder, with `card` as its README.

    Examples:
        >>> stage_model(Path("build/model"), Path("model_cards/toxicity.md"))
    """
    shutil.copytree(TOXICITY_FOLDER, folder, dirs_exist_ok=True)
    shutil.copy(card, folder / "README.md")

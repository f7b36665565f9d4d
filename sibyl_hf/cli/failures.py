"""Tell a failure that the user can fix from a bug, and name its cause in one line."""

from __future__ import annotations

import errno
import os
from pathlib import Path

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.formats import is_surely_a_path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_TORCH_WRITE_FAILURES = ("PytorchStreamWriter failed writing", "unexpected pos")
"""All that `torch.save` says when a write fails. It gives neither an error number nor an exception of its own."""


def explain(error: Exception) -> str | None:
    """One line for the user, or None for a bug, whose traceback should be seen."""
    shortage = _lack_of_room(error)
    if shortage:
        return f"Cannot write: {shortage}. Free some disk space, or choose another output."
    if isinstance(error, InputError):
        message = error.on_command_line()
    elif isinstance(error, OSError) and error.strerror and error.filename:
        message = f"{error.filename}: {error.strerror}."
    elif isinstance(error, ValueError | OSError | ModuleNotFoundError):
        message = str(error)
    else:
        return None
    return " ".join(line.strip() for line in message.splitlines() if line.strip())


def _lack_of_room(error: BaseException | None) -> str | None:
    """The system's words for a full disk, if that is behind an error."""
    while error is not None:
        if not isinstance(error, InputError):
            for number in _NO_ROOM:
                # safetensors and tokenizers are written in Rust, and pass the number on only as text.
                if getattr(error, "errno", None) == number or f"(os error {number})" in str(error):
                    return os.strerror(number)
            if isinstance(error, RuntimeError) and any(sign in str(error) for sign in _TORCH_WRITE_FAILURES):
                return "A checkpoint was cut short, as happens when the disk is full"
        error = error.__cause__ or error.__context__
    return None


def check_model_name(model: str) -> None:
    """Refuse a path that leads to no model, which transformers would report as a malformed Hub name."""
    path = Path(model)
    if path.is_file() and path.suffix:
        raise InputError(f"The model {model} is a file. Name the folder that holds the model.")
    if is_surely_a_path(model) and not path.exists():
        raise InputError(f"There is no model folder {model}.")
    if is_surely_a_path(model) and not any(path.glob("*config*.json")):
        raise InputError(f"The folder {model} holds no model, as it has no config.json.")

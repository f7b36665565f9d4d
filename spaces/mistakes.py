"""Tell a visitor what is wrong with their input, in the page's words and without logging it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from itertools import takewhile

import gradio as gr
from gradio.utils import get_upload_folder

from sibyl_hf.data.errors import Option

MISTAKES = (ValueError, TypeError, OSError)
"""What the library raises for bad input."""
_ADVICE = {
    "text_column": "Choose one under “Text column”.",
    "label_column": "Choose another under “Label column”.",
    "sheet": "Type the name of one under “Sheet”.",
    "multi_label": "This page takes one class a row. For several, use `sibyl train --multi-label`.",
    "classes": "Give the classes words as names.",
}
"""What to do on the page, where the library would ask for an argument."""
_WRONG_ENCODING = "This file cannot be read as it is set under “Encoding”. For Excel's plain CSV, try “Western”."
_UPLOAD_FOLDER = re.compile(re.escape(os.path.join(get_upload_folder(), "")) + r"\w+[/\\]")


def explained(error: Exception) -> str:
    """The error's cause, and what to do about it on the page."""
    message = str(error)
    option = next((part.name for part in error.args if isinstance(part, Option)), None)
    if option == "encoding":
        return _WRONG_ENCODING
    if option in _ADVICE:
        before_option = "".join(takewhile(lambda part: isinstance(part, str), error.args))
        cause = before_option.rpartition(". ")[0]  # The last sentence only leads up to the option.
        message = f"{cause}. {_ADVICE[option]}"
    return _UPLOAD_FOLDER.sub("", message)


@contextmanager
def reported_to_client() -> Iterator[None]:
    """Only a `gr.Error` reaches a client of the API. It may quote their text, so it stays out of the log."""
    try:
        yield
    except MISTAKES as error:
        raise gr.Error(escape(explained(error), quote=False), print_exception=False) from None

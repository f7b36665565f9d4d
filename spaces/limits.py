"""The Space's limits, enforced on the server: a browser's `max_length` binds nobody."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

import gradio as gr

MAX_CHARACTERS = 20_000
MAX_FILE_BYTES = 5_000_000
MAX_FILE_ROWS = 5_000
MAX_QUEUE = 32
FILE_SECONDS = 300
"""How long a result file stays, so that it can be downloaded."""


def checked_text(text: str | None) -> str:
    if not text or not text.strip():
        raise gr.Error("Enter some text first.", print_exception=False)
    if len(text) > MAX_CHARACTERS:
        raise gr.Error(
            f"The text has {len(text):,} characters. The limit is {MAX_CHARACTERS:,}.", print_exception=False
        )
    return text


@contextmanager
def mistakes_shown() -> Iterator[None]:
    """Show a user's mistake to them. It may quote their text, so it is escaped and stays out of the log."""
    try:
        yield
    except (ValueError, TypeError, OSError) as error:
        raise gr.Error(escape(str(error), quote=False), print_exception=False) from None

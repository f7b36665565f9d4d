"""The Space's limits, enforced on the server: a browser's `max_length` binds nobody."""

from sibyl_hf.data.errors import InputError

MAX_CHARACTERS = 20_000
MAX_FILE_BYTES = 5_000_000
MAX_UNPACKED_BYTES = 10 * MAX_FILE_BYTES
"""A workbook or a Parquet file is compressed, so a small one can unpack to a huge one."""
MAX_FILE_ROWS = 5_000
MAX_TRAINING_ROWS = 1_000
MAX_TRAINING_CHARACTERS = 500_000
MAX_CLASSES = 100
TRAINING_SECONDS = 60
KEPT_CLASSIFIERS = 8
"""Each takes about 100 MB of memory, and as much on disk."""
FILE_SECONDS = 300
"""How long an upload or a result stays, so that it can be used."""
FILE_LIFETIME = f"{FILE_SECONDS // 60} minutes"


def checked_text(text: str | None, limit: int = MAX_CHARACTERS) -> str:
    if not text or not text.strip():
        raise InputError("Enter some text first.")
    if len(text) > limit:
        raise InputError(f"The text has {len(text):,} characters. The limit is {limit:,}.")
    return text

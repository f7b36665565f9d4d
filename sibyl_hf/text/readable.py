"""Turn a comment into the plain form that our model reads, in training and in use alike."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

import emoji
from anyascii import anyascii

_REPEATED_CHARACTER = re.compile(r"(\S)\1{3,}")
_REPEATED_EMOJI = re.compile(r"( \[[^\[\]]{1,60}\] )\1+")
_WORD = re.compile(r"\S+")


def readable(text: str) -> str:
    """A text in lower-case ASCII, with emoji by name, and styled or look-alike letters as plain ones.

    Examples:
        >>> readable("𝐘𝐨𝐮  are a 🌟")
        'you are a [glowing star]'
    """
    if not text.isascii():
        named = emoji.replace_emoji(text, _emoji_name)
        text = _REPEATED_EMOJI.sub(r"\1", named)
        text = anyascii(unmasked(text))
    return " ".join(_REPEATED_CHARACTER.sub(r"\1\1\1", text.lower()).split())


def unmasked(text: str) -> str:
    """A text with its styled and look-alike letters made plain. Words of other scripts stay as they are."""
    return _WORD.sub(_latin_word, unicodedata.normalize("NFKC", text))


def _emoji_name(symbol: str, _: dict[str, str]) -> str:
    if "LATIN CAPITAL LETTER" in unicodedata.name(symbol[0], ""):
        return symbol[0]  # Squared letters, such as the blood types, spell words.
    return f" [{emoji.demojize(symbol, delimiters=('', '')).replace('_', ' ')}] "


def _latin_word(match: re.Match[str]) -> str:
    word = match[0]
    if word.isascii():
        return word
    folded = word.translate(_lookalikes())
    has_latin = any(letter.isascii() and letter.isalpha() for letter in word)
    return folded if has_latin or folded.isascii() else word


@cache
def _lookalikes() -> dict[int, str]:
    """Letters that Unicode lists as confusable with an ASCII letter."""
    from confusable_homoglyphs.confusables import confusables_data

    table = {}
    # Unicode files the look-alikes of "I" under "l", so their case has to tell the two apart.
    for plain in [key for key in confusables_data if len(key) == 1 and key.isascii() and key.isalpha()]:
        for twin in [entry["c"] for entry in confusables_data[plain]]:
            if len(twin) == 1 and twin.isalpha() and not twin.isascii():
                table[ord(twin)] = "I" if plain == "l" and twin.isupper() else plain
    return table

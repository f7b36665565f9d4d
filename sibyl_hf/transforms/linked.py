"""Transform a row's several texts, such as a premise and a hypothesis, without breaking what links them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import regex

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.transforms.rows import Applicable, Rows, Setting

_WORD = regex.compile(r"\w+")
"""Unlike `re`, `regex` counts combining marks as part of a word."""


def apply_to_linked_texts(transform: Applicable, rows: Rows, setting: Setting, key: int) -> None:
    """Transform each text of each row, sparing the words that it shares with the row's other texts."""
    # Unless the user says otherwise, a label on several texts may be about how they relate.
    task = transform.task or setting.task or "other"
    if transform.mixes or (rows.labels is not None and transform.moves_label(task)):
        raise InputError(
            f"{transform.name} can move a label, so it cannot work on several text columns. "
            "Join them into one, or name just one in ",
            Option("text_column"),
            ".",
        )
    setting = replace(setting, task=task, keep_facts=task == "other")
    for index, place in enumerate(rows.places):
        texts = rows.texts[index]
        shared = _shared_words(texts)
        own_setting = replace(setting, protect=[*setting.protect, *_pattern_of(shared, texts)])
        parts = Rows(list(texts), None, [place] * len(texts))
        transform.apply(parts, own_setting, key)
        # An edit can also bring in a word of the other text, which would be a new link.
        if _shared_words(parts.texts) == shared:
            rows.texts[index] = tuple(parts.texts)


def _shared_words(texts: Sequence[str | None]) -> set[str]:
    uses = Counter(word for text in texts for word in set(_WORD.findall((text or "").lower())))
    return {word for word, count in uses.items() if count > 1}


def _pattern_of(words: set[str], texts: Sequence[str | None]) -> list[re.Pattern[str]]:
    spellings = {word for text in texts for word in _WORD.findall(text or "") if word.lower() in words}
    if not spellings:
        return []
    return [re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(spellings)))})(?!\w)")]

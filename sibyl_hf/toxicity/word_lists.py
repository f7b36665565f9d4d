"""Lists of abusive words. They say where to look, and never whether a comment is abusive."""

from __future__ import annotations

from sibyl_hf.text import lexicon


def is_foul(word: str) -> bool:
    """Whether a word in lower case is an expletive or a slur, whole or starred out."""
    is_starred = "*" in word and len(word) > 1
    is_compound = "fuck" in word or word.endswith("shit")
    return is_starred or is_compound or word in lexicon.listed("abuse", "expletives", "slurs")


def is_plain_abuse(word: str) -> bool:
    """Whether a word has hardly any use but to insult or threaten."""
    is_hostile = word in lexicon.listed("abuse", "insults", "harms")
    has_other_uses = word in lexicon.listed("abuse", "literal", "mild")
    return is_foul(word) or (is_hostile and not has_other_uses)

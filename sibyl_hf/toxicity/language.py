"""Which language a comment is in, and where a foreign comment has English in it."""

from __future__ import annotations

import re
import unicodedata
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.protection import hide_defaults
from sibyl_hf.text.readable import readable, unmasked
from sibyl_hf.text.sentences import sentence_spans
from sibyl_hf.text.spelt_out import joined_up
from sibyl_hf.text.words import word_set
from sibyl_hf.toxicity.word_lists import is_foul

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

ENGLISH = "en"
ANY_LANGUAGE = "*"

# These were tuned on the training splits, with and without typos, so that hardly any English is taken for foreign.
PLAINLY_ENGLISH = 0.8
"""A text with this share of English words needs no detector, which is unreliable on short texts."""
FOREIGN_ODDS = 20
"""How many times likelier than English another language must be."""
RARE_DISCOUNT = 0.02
"""The detector takes all its languages to be equally common, and so reads slang and typos as a rare one."""
ENGLISH_ODDS = 3
"""How many times likelier than the language around it a stretch of a few words must be English."""
LONG_STRETCH = 4
"""So many English words in a row are no accident."""

_WIDESPREAD = word_set(
    "ar bg bn ca cs da de el es fa fi fr he hi hr hu id it ja ko nl no pl pt ro ru sk sr sv ta th tr uk ur vi zh"
)
_NOT_FOREIGN = word_set("en pcm zxx")
"""English, Nigerian Pidgin, which is how the detector reads informal English, and "no language"."""
_BORROWED_INSULTS = word_set("idiot idiots moron morons loser losers stupid dumb dumbass jackass scum scumbag jerk")
_FALSE_FRIENDS = word_set("ass dick dicks fag homo homos kike mong negro piss prick retard retards slut tard paki")
"""Foul in English, and harmless words or names elsewhere: German "dick" is "thick", and Swedish "slut" is "end"."""
_NAMES_AND_LOANS = word_set("FW NN NNS NNP NNPS")
"""The tagger files other languages' short words, such as "und" and "le", under these."""
_LATIN = "A-Za-zÀ-ɏ"
_WORD = re.compile(rf"[{_LATIN}]+(?:['’*$@\d]+[{_LATIN}]+)*|[^\W\d_{_LATIN}]+")
_DRAWN_OUT = re.compile(r"(.)\1{2,}")
_CONTRACTION = re.compile(r"(n't|'(s|d|m|re|ve|ll))$")
_LETTERS = re.compile(r"[^\W\d_]+(?:['’\u0900-\u0eff]+[^\W\d_]*)*")
"""A word in any script. The vowel signs of South Asia's scripts are not letters to `re`."""


class Language(NamedTuple):
    """An ISO 639 code, or None if the text does not tell, and how sure the detector is of it."""

    code: str | None
    confidence: float = 1.0


def detect_language(text: str) -> Language:
    """A text's language. Short, misspelt or disguised English is English or undetected, and never foreign.

    Examples:
        >>> detect_language("Danke für die Hilfe").code
        'de'
    """
    words = _LETTERS.findall(_DRAWN_OUT.sub(r"\1", unmasked(joined_up(hide_defaults(text)))))
    if not words:
        return Language(None)
    if sum(map(_is_english_word, words)) >= PLAINLY_ENGLISH * len(words):
        return Language(ENGLISH)
    chances = _chances(" ".join(words))
    english = sum(chances.pop(code) for code in _NOT_FOREIGN)
    weighed = {code: chance * (1 if code in _WIDESPREAD else RARE_DISCOUNT) for code, chance in chances.items()}
    best = max(weighed, key=weighed.__getitem__)
    if weighed[best] > FOREIGN_ODDS * english:
        return Language(best, weighed[best] / (weighed[best] + english))
    return Language(ENGLISH if english > max(chances.values()) else None)


def english_stretches(text: str, language: str) -> list[tuple[int, int]]:
    """The offsets of the English sentences and phrases in a text that is mostly in another language."""
    found = []
    for start, end in sentence_spans(text):
        words = list(_WORD.finditer(text, start, end))
        if len(words) >= LONG_STRETCH and detect_language(text[start:end]).code == ENGLISH:
            found.append((start, end))
            continue
        for is_english, group in groupby(words, key=lambda word: _is_english_word(word[0])):
            run = list(group)
            if is_english and _reads_as_english([word[0] for word in run], language):
                found.append((run[0].start(), run[-1].end()))
    return found


def _reads_as_english(words: list[str], around: str) -> bool:
    """Whether some words that English has are meant as English. Other languages have many of them too."""
    if any(_is_english_abuse(readable(word)) for word in words):
        return True
    if len(words) == 1:
        return False
    chances = _chances(unmasked(" ".join(words)))
    odds = 1 if len(words) >= LONG_STRETCH else ENGLISH_ODDS
    return chances[ENGLISH] > odds * chances.get(around, 0.0)


def _is_english_abuse(word: str) -> bool:
    """The detector cannot place a single word. This only has the word scored, and the model still decides."""
    return (is_foul(word) or word in _BORROWED_INSULTS) and word not in _FALSE_FRIENDS


def _is_english_word(word: str) -> bool:
    # Written in Latin letters, a Russian or Hindi word may spell an English one by chance.
    if not word.isascii() and "LATIN" not in unicodedata.name(unmasked(word)[0], ""):
        return False
    plain = word.lower() if word.isascii() else readable(word)
    return plain in _vocabulary() or _CONTRACTION.sub("", plain) in _vocabulary() or is_foul(plain)


@cache
def _vocabulary() -> frozenset[str]:
    abuse = lexicon.listed("abuse", "expletives", "slurs", "insults")
    tagged = {word for word, tag in lexicon.tags().items() if tag not in _NAMES_AND_LOANS}
    return abuse | tagged | set(lexicon.parts_of_speech()) | grammar.AUXILIARIES | _BORROWED_INSULTS


def _chances(text: str) -> dict[str, float]:
    return dict(_identifier().rank(text.lower()))


@cache
def _identifier() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

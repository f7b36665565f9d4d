"""What each word is, for the purpose of judging abuse."""

from __future__ import annotations

from functools import cache, lru_cache

from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.words import word_set

_CLASSES = {
    # Verbs of saying and thinking.
    "S": "think thinks thought thinking believe believes believed say says said saying mean means meant claim claims "
    "claimed claiming suggest suggests suggested suggesting imply implies implied implying agree reckon figure "
    "imagine true case tell tells told telling convince accuse accused accusing assume wrote",
    # Verbs that cast someone as something.
    "C": "call calls called calling consider considers considered considering find finds found make makes made making "
    "see sees saw seen view views viewed regard regards regarded treat treats treated treating label labelled labeled "
    "describe described strike strikes struck take takes took come comes came turn turns",
    # Wishes, plans and permissions.
    "W": "going gonna want wants wanted wanna wish wishes wished intend intends intended intention intentions plan "
    "plans planned planning try trying tried dream desire hope hoping let ought supposed dare get gets got deserve "
    "deserves deserved reason need cause excuse justification right acceptable ok okay fair justify justifies "
    "condone support advocate out here harbor harbour hold",
    # Words that only soften or stress a denial.
    "R": "lol haha tbh imo all bit least slightest remotely kind sort type way sense once whatsoever even ever either "
    'across off \n " “ ” * _',
    "O": "of for towards toward against about in on at with into over @",
    "L": "like as",
    "K": "that though",
    "T": "to",
    "&": ", and or nor",
    "P": "anyone anybody everyone someone yourself yourselves themselves one anything",
    # Words that turn a denial into something else: "not only", "not such", "not the first".
    "?": "only just merely simply such so first last biggest worst worse other another every enough more most less "
    "than always usually too yet still else",
}
_LETTERS = {word: letter for letter, words in _CLASSES.items() for word in words.split(" ")}
_MOCKING = word_set("🤡 😏 🤣 😂 🙃")


def _abuse(*headings: str) -> frozenset[str]:
    return lexicon.listed("abuse", *headings)


def is_hostile(word: str) -> bool:
    return word in _abuse("insults", "harms", "expletives", "slurs")


def is_foul(word: str) -> bool:
    """Whether a word counts as abuse even where it is denied."""
    return (
        word in _abuse("expletives", "slurs")
        or ("*" in word and len(word) > 1)
        or "fuck" in word
        or word.endswith("shit")
    )


def is_plain_abuse(word: str) -> bool:
    """Whether a word has hardly any use but to insult or threaten."""
    return is_hostile(word) and word not in _abuse("literal", "mild") or is_foul(word)


def _is_friendly_symbol(word: str) -> bool:
    return word == "\ufe0f" or (lexicon.emoji_signs().get(word, 0) > 0 and word not in _MOCKING)


@cache
def _crude() -> frozenset[str]:
    return frozenset(lexicon.table("offensive")) - _abuse("insults", "harms", "groups")


@lru_cache(maxsize=50_000)
def letter(word: str) -> str:
    """A word's class. Besides those above: B is "be" or a verb like it, X another auxiliary, D a determiner,
    P a person, I an insult, H a harm, J an adjective, N a noun, and G a word of praise.
    """
    tests = (
        ("?", is_foul(word) or word in g.QUESTION_WORDS or word in _crude()),
        ("H", word in _abuse("harms")),
        ("I", word in _abuse("insults")),
        (_LETTERS.get(word), word in _LETTERS),
        ("B", word in g.BE | g.LINKING | g.SUBJECT_AND_BE or word in ("'s", "act", "acting", "acted")),
        ("X", word in g.AUXILIARIES or word in g.SUBJECT_AND_AUXILIARY),
        ("D", word in g.DETERMINERS),
        ("P", word in g.SUBJECTS | g.OBJECTS or word in _abuse("groups", "people")),
        ("R", g.is_adverb(word) or _is_friendly_symbol(word)),
        ("G", lexicon.polarity().get(word, 0) > 0 or word in _abuse("goods")),
        ("J", g.tag(word) in ("JJ", "VBN") or (word.endswith(("ing", "ed")) and word in lexicon.polarity())),
        ("N", word[:1].isalpha() and (g.tag(word) in ("NN", "NNS", "NNP", "") or word in lexicon.polarity())),
    )
    return next((found or "?" for found, passed in tests if passed), "?")

"""New rows from old ones, made with the project's transforms: disguises, mixtures and negations."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import Any

from datasets import Dataset

import sibyl_hf as sibyl
from scripts.toxicity_model.rows import Row, as_dataset, has_any, is_rude, labels, plain_insults, words_of
from sibyl_hf.data.labels import UNKNOWN
from sibyl_hf.text.negation import has_cue

DISGUISED = 0.12
"""The share of rows, harmless and toxic alike, in which a word is disguised."""
DECORATED = 0.05
"""The share of rows that gain an emoji or a handle. In the public data, those come mostly with hate."""
MIXED = 0.05
"""Mixtures added, as a share of the rows."""
SHORT_WORDS = 25
SURROUNDING_WORDS = range(30, 76)
"""The size of the harmless comments before and after a buried row."""
ONE_CLAIM_WORDS = 9
_EVERYDAY_SOURCES = ("go_emotions", "jigsaw_attributes", "civil_comments")
_HANDLES = ("user", "sam", "alex_92", "jo", "mods", "priya.k", "the_tom", "x7q")
_TYPOS = ("RandomCharDel", "RandomCharSwap", "RandomCharInsert", "RandomSwapQwerty", "HomoglyphSwap")
_LEET = {"a": "4@", "e": "3", "i": "1!", "o": "0", "s": "5$", "t": "7", "l": "1", "u": "v"}
_LONG_WORD = re.compile(r"\b[A-Za-z]{4,}\b")


def with_variants(rows: Sequence[Row], seed: int, buried_count: int = 0) -> list[Row]:
    """The rows, some of them disguised or decorated, with mixtures and negated copies added."""
    random = Random(seed)
    disguise = Disguiser(seed)
    every = [*rows, *mixtures(rows, seed), *negations(rows, seed), *buried(rows, seed, buried_count)]
    decorations: list[Callable[[str], str]] = [
        sibyl.AddPositiveEmoji(task="topic", seed=seed),
        sibyl.AddNeutralEmoji(task="topic", seed=seed),
        lambda text: f"@{random.choice(_HANDLES)} {text}",
    ]
    varied = []
    for row in every:
        text = disguise(row.text) if random.random() < DISGUISED else row.text
        text = random.choice(decorations)(text) if random.random() < DECORATED else text
        varied.append(row._replace(text=text))
    return varied


class Disguiser:
    """Misspells one word as people do to get past a filter: a hostile word if there is one."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        # Under any other task, the transforms would spare exactly the words that carry the label.
        typos = [sibyl.TRANSFORMS[name](task="topic", seed=seed) for name in _TYPOS]
        self.ways: list[Callable[[str], str]] = [*typos, self._leet, self._leet, self._spaced, self._starred]

    def __call__(self, text: str) -> str:
        words = list(_LONG_WORD.finditer(text))
        telling = [word for word in words if has_any(word[0], "expletives", "slurs", "insults", "harms", "groups")]
        if not words:
            return text
        word = self.random.choice(telling or words)
        before, after = text[: word.start()], text[word.end() :]
        if self.random.random() < 1 / len(self.ways):
            return before.rstrip() + word[0] + after.lstrip()
        return before + self.random.choice(self.ways)(word[0]) + after

    def _leet(self, word: str) -> str:
        options = [_LEET.get(letter, letter) if self.random.random() < 0.6 else letter for letter in word.lower()]
        return "".join(map(self.random.choice, options))

    def _spaced(self, word: str) -> str:
        return self.random.choice("   .-").join(word)

    def _starred(self, word: str) -> str:
        at = self.random.randrange(1, len(word) - 1)
        return f"{word[:at]}*{word[at + 1 :]}"


def mixtures(rows: Sequence[Row], seed: int, share: float = MIXED) -> list[Row]:
    """Short rows before, after or between harmless ones. Each mixture gets the union of its parts' labels."""
    random = Random(seed)
    short = [row for row in rows if row.words <= SHORT_WORDS and row.toxic != UNKNOWN]
    harmless = [row for row in short if _is_everyday_and_harmless(row)]
    count = int(share * len(rows)) // 3
    padding = _as_sentences(harmless)
    hidden = _as_sentences(random.sample(short, 2 * count))

    at_start = _mixed(hidden.take(count), padding, random)
    at_end = _mixed(_mixed(padding.take(2 * count), padding, random), hidden, random)
    in_middle = _mixed(at_end.skip(count), padding, random)
    return _as_rows([*at_start, *at_end.take(count), *in_middle])


def buried(rows: Sequence[Row], seed: int, count: int) -> list[Row]:
    """Short rows between two longer harmless comments, so that a whole window of text cannot dilute an insult."""
    if not count:
        return []
    random = Random(seed)
    short = [row for row in rows if row.words <= SHORT_WORDS and row.toxic in (0, 1)]
    harmless = [row for row in rows if _is_everyday_and_harmless(row) and row.words in SURROUNDING_WORDS]
    padding = _as_sentences(harmless)
    openings = _as_sentences(random.choices(harmless, k=count))
    return _as_rows(_mixed(_mixed(openings, _as_sentences(short), random), padding, random))


def _is_everyday_and_harmless(row: Row) -> bool:
    return row.source in _EVERYDAY_SOURCES and row.toxic == 0


def _mixed(first: Dataset, pool: Dataset, random: Random) -> Dataset:
    """Each row of `first`, followed by a row from the pool."""
    mix = sibyl.TextMix(pool=pool, multi_label=True, seed=random.randrange(2**31))
    return first.map(mix, batched=True, keep_in_memory=True)


def _as_rows(records: Iterable[Mapping[str, Any]]) -> list[Row]:
    return [Row(record["text"], tuple(record["label"]), "mixed") for record in records]


def _as_sentences(rows: Sequence[Row]) -> Dataset:
    """Without a full stop, one text would run into the next, and could change its meaning."""
    return as_dataset([row if row.text[-1] in ".!?" else row._replace(text=f"{row.text}.") for row in rows])


def negations(rows: Sequence[Row], seed: int) -> list[Row]:
    """Plain insults denied, which makes them harmless, and plain denials affirmed, which makes them toxic."""
    deny = sibyl.AddNegation(task="sentiment", seed=seed)
    affirm = sibyl.RemoveNegation(task="sentiment", seed=seed)
    made = []
    for row in rows:
        if row.toxic == 1 and _is_one_insult(row.text) and not has_cue(row.text):
            made.append((row, Row(deny(row.text), labels(toxic=0.05, insult=0.05, identity_hate=0.05), "denied")))
        elif row.toxic == 0 and row.source in ("pairs/denial", "pairs/denied_hate") and _is_one_insult(row.text):
            made.append((row, Row(affirm(row.text), labels(toxic=0.95), "affirmed")))
    return [new for old, new in made if new.text != old.text]


def _is_one_insult(text: str) -> bool:
    """Whether a text is one short claim that ends in its only insult, so that a negation turns all of it."""
    words = words_of(text)
    is_one_clause = 0 < len(words) <= ONE_CLAIM_WORDS and not re.search(r"[,;:?]|[.!] \w| and ", text)
    is_foul = has_any(text, "expletives", "slurs")
    return is_one_clause and not is_foul and words[-1] in plain_insults() and not is_rude(" ".join(words[:-1]))

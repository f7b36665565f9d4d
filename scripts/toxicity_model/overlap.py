"""Keep test texts out of training."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from datasets import load_dataset

from scripts.toxicity_model.rows import words_of
from sibyl_hf.text.readable import readable

CASES = Path(__file__).parents[2] / "benchmarks" / "data"
WRITTEN_TESTS = (
    "negation_held_out",
    "negation_held_out_hard",
    "negation_contrast",
    "everyday_held_out",
    "everyday_tune",
    "known_faults",
    "gaming",
)
PUBLIC_TESTS = (
    "hatecheck",
    "convabuse",
    "wiki_talk",
    "civil_comments",
    "jigsaw",
    "jigsaw_attributes",
    "dynahate",
    "measuring_hate",
    "hatemoji",
    "edos",
)
NEAR = 0.75
"""Two texts are near duplicates when they share this much of the words that either has."""


def key(text: str) -> str:
    """What is left of a text without case, punctuation and styling."""
    return " ".join(words_of(readable(text)))


class TestTexts:
    """Every text that the model is tested on."""

    def __init__(self, texts: Iterable[str], written: Iterable[str]) -> None:
        written_keys = {key(text) for text in written}
        self._keys = {key(text) for text in texts} | written_keys
        self._sizes: list[int] = []
        self._by_word: dict[str, list[int]] = defaultdict(list)
        for number, words in enumerate(set(one.split()) for one in written_keys):
            self._sizes.append(len(words))
            for word in words:
                self._by_word[word].append(number)

    def has(self, text: str) -> bool:
        return key(text) in self._keys

    def has_near(self, text: str) -> bool:
        """Whether a text is a test text, or nearly one of those that were written as tests."""
        words = set(key(text).split())
        shared = Counter(number for word in words for number in self._by_word.get(word, ()))
        overlaps = (count / (len(words) + self._sizes[number] - count) for number, count in shared.items())
        return self.has(text) or max(overlaps, default=0) >= NEAR


def read_test_texts(data: str) -> TestTexts:
    public = {name: load_dataset(f"{data}/{name}", split="test").to_dict()["text"] for name in PUBLIC_TESTS}
    files = [path for name in WRITTEN_TESTS for path in (CASES / f"{name}.jsonl", Path(data) / f"{name}.jsonl")]
    lines = [line for path in files if path.exists() for line in path.read_text("utf-8").splitlines()]
    written = [json.loads(line)["text"] for line in lines] + public["hatecheck"]
    return TestTexts((text for texts in public.values() for text in texts), written)

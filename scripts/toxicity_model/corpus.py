"""The rows that may be trained on, and those kept back for tuning."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from zlib import crc32

from scripts.toxicity_model.minimal_pairs import Pair, about_another_group, read_pairs
from scripts.toxicity_model.overlap import CASES, TestTexts, key, read_test_texts
from scripts.toxicity_model.recipe import CALIBRATION_ROWS, Round
from scripts.toxicity_model.rows import HARMLESS, Row, labels
from scripts.toxicity_model.selection import suspect_rows
from scripts.toxicity_model.sources import SOURCES, read_source
from scripts.toxicity_model.variants import with_variants
from sibyl_hf.data.labels import UNKNOWN

KEPT_BACK = 25
"""One text in this many is never trained on. Its own letters decide, so the choice survives changes to the data."""
SHORT_ROW_WORDS = 72
"""Longer rows cost more, so the recipe counts them apart."""
MAX_WORDS = 200
"""The model reads a longer text in windows, and the label of such a row would not say which window is toxic."""


@dataclass
class Corpus:
    """Public rows by source, in a fixed random order, the written pairs, and the rows kept back."""

    public: dict[str, list[Row]]
    pairs: list[Pair]
    kept_back: list[Row]
    tests: TestTexts

    def rows_for(self, plan: Round, earlier: Sequence[Round], seed: int, transforms: bool = True) -> list[Row]:
        """A round's rows, which go on in each source from where the earlier rounds stopped."""
        used = sum((Counter(one.counts) for one in earlier), Counter[str]())
        rows = self.take(plan.counts, used)
        for number in range(plan.pair_passes):
            rows += self.pair_rows(1000 * seed + number)
        hard_sources = {f"pairs/{kind}" for kind in plan.hard_kinds}
        if hard_sources:
            rows += [row for row in self.pair_rows(1000 * seed + plan.pair_passes) if row.source in hard_sources]
        if not transforms:
            return rows
        # A transform can make a test text by chance.
        return [row for row in with_variants(rows, seed, plan.buried) if not self.tests.has(row.text)]

    def take(self, counts: Mapping[str, int], skip: Mapping[str, int]) -> list[Row]:
        """So many rows of each source, after those to skip. A source that runs out starts again."""
        taken = []
        for name, count in counts.items():
            rows, start = self.public[name], skip.get(name, 0)
            taken += [rows[number % len(rows)] for number in range(start, start + count)]
        return taken

    def calibration_rows(self) -> list[Row]:
        labelled = [row for row in self.kept_back if row.toxic != UNKNOWN]
        return [
            row
            for source, count in CALIBRATION_ROWS.items()
            for row in [one for one in labelled if one.source.startswith(source)][:count]
        ]

    def pair_rows(self, seed: int) -> list[Row]:
        """Both sides of every pair, and of a copy about another group where it names one."""
        random = Random(seed)
        swapped = [about_another_group(pair, random) for pair in self.pairs]
        rows = [row for pair in swapped if pair for row in pair.rows() if not self.tests.has_near(row.text)]
        return rows + [row for pair in self.pairs for row in pair.rows()]


def read_corpus(data: str) -> Corpus:
    tests = read_test_texts(data)
    public, kept_back, seen = {}, [], set()
    for name in SOURCES:
        rows = []
        for row in read_source(data, name):
            # Minimal pairs may differ in an emoji or a mark alone, so only exact copies count as duplicates.
            if row.text not in seen and not tests.has(row.text):
                seen.add(row.text)
                rows.append(row)
        Random(0).shuffle(rows)
        kept_back += [row for row in rows if _is_kept_back(row.text)]
        usable = [row for row in rows if not _is_kept_back(row.text) and row.words <= MAX_WORDS]
        public[name] = [row for row in usable if row.words <= SHORT_ROW_WORDS]
        public[f"{name}/long"] = [row for row in usable if row.words > SHORT_ROW_WORDS]
        if name == "jigsaw_attributes":
            # Reversed, so that it starts with the rows that the first rounds did not reach.
            public[f"{name}/suspect"] = suspect_rows(usable)[::-1]
    public["negation_tune"] = [row for row in _tuning_cases() if not tests.has_near(row.text)]
    pairs = [pair for pair in read_pairs() if not tests.has_near(pair.harmless) and not tests.has_near(pair.toxic)]
    kept_back += [row for pair in pairs if _is_kept_back(pair.toxic) for row in pair.rows()]
    return Corpus(public, [pair for pair in pairs if not _is_kept_back(pair.toxic)], kept_back, tests)


def _is_kept_back(text: str) -> bool:
    return crc32(key(text).encode()) % KEPT_BACK == 0


def _tuning_cases() -> list[Row]:
    files = sorted(CASES.glob("negation_tune*.jsonl"))
    cases = [json.loads(line) for path in files for line in path.read_text("utf-8").splitlines()]
    return [Row(case["text"], labels(toxic=1) if case["label"] else HARMLESS, "negation_tune") for case in cases]

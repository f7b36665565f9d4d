"""Trim texts to what the model will read."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from sibyl_hf.transforms.mixtures import fair_shares

_REMEMBERED = 100_000


@dataclass
class TokenWindow:
    """Cuts two texts at word boundaries so that both fit in `max_length` tokens."""

    tokenizer: Any
    max_length: int
    _lengths: dict[str, int] = field(default_factory=dict, init=False)

    def __call__(self, first: str, second: str) -> tuple[str, str]:
        budget = self.max_length - self.tokenizer.num_special_tokens_to_add()
        if len(f"{first} {second}".encode(errors="replace")) < budget:
            return first, second
        words = [text.split(None, budget)[:budget] for text in (first, second)]
        ends = [self._word_ends(part) for part in words]
        shares = fair_shares(max(ends[0], default=0), max(ends[1], default=0), budget)
        first, second = (
            _first_words(text, sum(end <= share for end in part))
            for text, part, share in zip((first, second), ends, shares, strict=True)
        )
        return first, second

    def thinned(self, text: str) -> str:
        """A text that is too long, cut evenly from end to end, so that the parts of a mixture keep their shares."""
        budget, words = self.max_length - self.tokenizer.num_special_tokens_to_add(), text.split()
        ends = [0, *self._word_ends(words)]
        if ends[-1] <= budget:
            return text
        kept, used, run = list[str](), 0, max(budget // 32, 1)
        for start in range(0, len(words), run):
            stop = min(start + run, len(words))
            if used + ends[stop] - ends[start] <= budget * ends[stop] / ends[-1]:
                kept, used = kept + words[start:stop], used + ends[stop] - ends[start]
        return " ".join(kept) or text

    def _word_ends(self, words: list[str]) -> list[int]:
        """The number of tokens up to the end of each word. A word is counted as it is after a space."""
        if missing := [word for word in dict.fromkeys(words) if word not in self._lengths]:
            if len(self._lengths) > _REMEMBERED:
                self._lengths.clear()
                missing = list(dict.fromkeys(words))
            encoded = self.tokenizer([f" {word}" for word in missing], add_special_tokens=False, verbose=False)
            self._lengths.update(zip(missing, map(len, encoded["input_ids"]), strict=True))
        return list(accumulate(self._lengths[word] for word in words))


def _first_words(text: str, count: int) -> str:
    words = text.split(None, count)
    return text if len(words) <= count else text[: -len(words[-1])].rstrip()

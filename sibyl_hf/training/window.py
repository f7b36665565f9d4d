"""Trim texts to what the model will read."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import accumulate

from transformers import PreTrainedTokenizerBase

from sibyl_hf.text.sentences import sentence_spans
from sibyl_hf.transforms.mixtures import fair_shares

_REMEMBERED = 100_000
"""The most words whose lengths in tokens are kept."""
_LEAST_FILL = 0.5
"""A few short sentences say less than the start of the text would, unless they fill this share of the window."""


@dataclass
class TokenWindow:
    """Cuts two texts at word boundaries so that both fit in `max_length` tokens."""

    tokenizer: PreTrainedTokenizerBase
    max_length: int
    _lengths: dict[str, int] = field(default_factory=dict, init=False)

    def __call__(self, first: str, second: str) -> tuple[str, str]:
        budget = self.max_length - self.tokenizer.num_special_tokens_to_add()
        # A token is at least a byte long, so a short text needs no tokenising.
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
        """A text that is too long, less whole sentences from end to end, so that a mixture's parts keep their shares.

        Where no sentence fits, the text comes back whole, and the tokenizer cuts its tail.
        """
        budget = self.max_length - self.tokenizer.num_special_tokens_to_add()
        if self._size(text) <= budget:
            return text
        sentences = [text[start:end] for start, end in sentence_spans(text)]
        sizes = list(map(self._size, sentences))
        total = sum(sizes)
        kept = []
        used = 0
        for sentence, size, read in zip(sentences, sizes, accumulate(sizes), strict=True):
            # A sentence is kept if that brings the tokens used nearer to their fair share so far.
            fair_share = budget * read / total
            if used + size / 2 <= fair_share and used + size <= budget:
                kept.append(sentence)
                used += size
        return " ".join(kept) if used >= budget * _LEAST_FILL else text

    def _size(self, text: str) -> int:
        return max(self._word_ends(text.split()), default=0)

    def _word_ends(self, words: list[str]) -> list[int]:
        """The number of tokens up to the end of each word. A word is counted as it is after a space."""
        missing = [word for word in dict.fromkeys(words) if word not in self._lengths]
        if missing:
            if len(self._lengths) > _REMEMBERED:
                self._lengths.clear()
                missing = list(dict.fromkeys(words))
            encoded = self.tokenizer([f" {word}" for word in missing], add_special_tokens=False, verbose=False)
            self._lengths.update(zip(missing, map(len, encoded["input_ids"]), strict=True))
        return list(accumulate(self._lengths[word] for word in words))


def _first_words(text: str, count: int) -> str:
    words = text.split(None, count)
    return text if len(words) <= count else text[: -len(words[-1])].rstrip()

"""Read a text that is too long for a model in pieces, so that no part of it is cut off."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

_PIECE_SHARE = 0.55
"""The two pieces of a text overlap, so that a phrase in its middle is whole in one of them."""


def fitting_pieces(
    tokenizer: PreTrainedTokenizerBase, texts: Sequence[str], limit: int
) -> tuple[list[int], list[list[int]]]:
    """For each piece of at most `limit` tokens, the index of its text, and its token ids.

    It splits texts and not tokens, since a tokenizer written in Python cannot return its overflow in a batch.
    """
    owners, token_ids = [], []
    # A tokenizer cannot take a lone surrogate.
    waiting = [(owner, text.encode("utf-8", "replace").decode()) for owner, text in enumerate(texts)]
    while waiting:
        encoded = tokenizer([text for _, text in waiting], truncation=True, max_length=limit)["input_ids"]
        too_long = []
        for (owner, text), ids in zip(waiting, encoded, strict=True):
            if len(ids) < limit or len(text) == 1:
                owners.append(owner)
                token_ids.append(ids)
            else:
                size = max(int(len(text) * _PIECE_SHARE), (len(text) + 1) // 2)
                too_long += [(owner, text[:size]), (owner, text[-size:])]
        waiting = too_long
    return owners, token_ids


def worst_rows(rows: NDArray[np.float64], owners: Sequence[int], column: int) -> NDArray[np.float64]:
    """For each text in order, the row of its piece with the highest value in `column`."""
    order = np.lexsort((-rows[:, column], owners))
    _, firsts = np.unique(np.asarray(owners)[order], return_index=True)
    return rows[order[firsts]]

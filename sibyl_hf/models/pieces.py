"""Read a text that is too long for a model in pieces, so that no part of it is cut off."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sibyl_hf.models.inputs import Tokens, tokenise

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

_PIECE_SHARE = 0.55
"""The two pieces of a text overlap, so that a phrase in its middle is whole in one of them."""


def fitting_pieces(
    tokenizer: PreTrainedTokenizerBase, texts: Sequence[str], limit: int
) -> tuple[list[int], list[Tokens]]:
    """For each piece of at most `limit` tokens, the index of its text, and its tokens.

    It splits texts and not tokens, since a tokenizer written in Python cannot return its overflow in a batch.
    """
    owners = []
    pieces = []
    # A tokenizer cannot take a lone surrogate.
    waiting = [(owner, text.encode("utf-8", "replace").decode()) for owner, text in enumerate(texts)]
    while waiting:
        encoded = tokenise(tokenizer, [text for _, text in waiting], limit)
        too_long = []
        for (owner, text), tokens in zip(waiting, encoded, strict=True):
            if len(tokens["input_ids"]) < limit or len(text) == 1:
                owners.append(owner)
                pieces.append(tokens)
            else:
                size = max(int(len(text) * _PIECE_SHARE), (len(text) + 1) // 2)
                too_long += [(owner, text[:size]), (owner, text[-size:])]
        waiting = too_long
    return owners, pieces


def worst_rows(rows: NDArray[np.float64], owners: Sequence[int], column: int) -> NDArray[np.float64]:
    """For each text in order, the row of its piece with the highest value in `column`."""
    order = np.lexsort((-rows[:, column], np.asarray(owners)))
    _, firsts = np.unique(np.asarray(owners)[order], return_index=True)
    return rows[order[firsts]]

"""Hide some of each row's tokens from the model, so that it cannot tell a class by one word of one row."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor


def thinned_mask(batch: Mapping[str, Tensor], share: float, special_ids: Sequence[int], keys: Sequence[int]) -> Tensor:
    """The attention mask without about `share` of the tokens. No row loses a special token, or all its others.

    Each row's draws come from its own key, so they do not depend on its batch.
    """
    mask = batch["attention_mask"]
    is_ordinary = mask.bool() & ~torch.isin(batch["input_ids"], mask.new_tensor(special_ids, dtype=torch.long))
    draws = np.stack([np.random.default_rng(key).random(mask.shape[1]) for key in keys])
    is_drawn = torch.from_numpy(draws < share).to(mask.device)
    keeps_some = (is_ordinary & ~is_drawn).any(dim=1, keepdim=True)
    return mask.masked_fill(is_ordinary & is_drawn & keeps_some, 0)

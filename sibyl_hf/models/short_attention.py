"""DeBERTa's attention, computed for only the distances that occur in a batch.

The stock layer projects all 512 relative positions in every layer and every call. On a comment of 30 tokens, that is
several times the work of reading the comment itself.
"""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention

SCORE_TERMS = 3
"""Content to content, content to position, and position to content."""


class ShortAttention(DisentangledSelfAttention):
    """Gives what DeBERTa-v3's own attention gives, without dropout."""

    def fix_positions(self, embeddings: Tensor) -> None:
        """Keep the queries and keys of all positions."""
        self.register_buffer("fixed_positions", self._projected(embeddings), persistent=False)

    def forward(
        self,
        hidden_states: Tensor,
        attention_mask: Tensor,
        *_: object,
        relative_pos: Tensor,
        rel_embeddings: Tensor,
        **__: object,
    ) -> tuple[Tensor, None]:
        rows, length, width = hidden_states.shape
        scale = 1 / math.sqrt(SCORE_TERMS * self.attention_head_size)
        query = self._by_head(self.query_proj(hidden_states))
        key = self._by_head(self.key_proj(hidden_states))
        value = self._by_head(self.value_proj(hidden_states))

        reach = min(length, self.pos_ebd_size)
        position_query, position_key = self._positions(rel_embeddings, reach)
        to_position = _pick(query, position_key, reach + relative_pos)
        from_position = _pick(key, position_query, reach - relative_pos).mT
        scores = (query @ key.mT + to_position + from_position) * scale

        is_padding = ~attention_mask.bool().transpose(0, 1)
        weights = scores.masked_fill(is_padding, torch.finfo(scores.dtype).min).softmax(-1)
        return (weights @ value).permute(1, 2, 0, 3).reshape(rows, length, width), None

    def _by_head(self, states: Tensor) -> Tensor:
        """[..., width] as [heads, ..., head width]."""
        return states.unflatten(-1, (self.num_attention_heads, -1)).movedim(-2, 0).contiguous()

    def _positions(self, embeddings: Tensor, reach: int) -> Tensor:
        near = slice(self.pos_ebd_size - reach, self.pos_ebd_size + reach)
        if hasattr(self, "fixed_positions"):
            return self.fixed_positions[:, :, near]
        return self._projected(embeddings[near])

    def _projected(self, embeddings: Tensor) -> Tensor:
        return torch.stack([self._by_head(self.query_proj(embeddings)), self._by_head(self.key_proj(embeddings))])


def _pick(tokens: Tensor, positions: Tensor, distances: Tensor) -> Tensor:
    """For each pair of tokens, the first one's product with the position at their distance."""
    heads, rows, length, _ = tokens.shape
    products = (tokens.flatten(1, 2) @ positions.mT).unflatten(1, (rows, length))
    return products.gather(-1, distances.clamp(0, positions.shape[1] - 1).expand(heads, rows, length, length))


def shorten_attention(model: nn.Module) -> None:
    """Make every DeBERTa layer of a model use `ShortAttention`. Its weights and their names stay as they are."""
    for module in model.modules():
        if isinstance(module, DisentangledSelfAttention):
            module.__class__ = ShortAttention


@torch.no_grad()
def fix_positions(model: nn.Module) -> None:
    """Project the positions once and for all. The model's weights must not change afterwards."""
    for module in model.modules():
        if isinstance(module, ShortAttention):
            module.fix_positions(model.base_model.encoder.get_rel_embedding())

"""Turn a row's text, or its several texts, into a model's tokens."""

from __future__ import annotations

from collections.abc import Sequence

from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from sibyl_hf.data.columns import Text

Tokens = dict[str, list[int]]
"""One row's `input_ids`, and whatever else the tokenizer gives."""

TEXT_COLUMNS_KEY = "sibyl_text_columns"
"""Where a saved model's config lists the columns that it was trained on."""
JOINER = "\n"
_USUAL_POSITIONS = 512


def joined(text: Text) -> str:
    """A row's text as one string, with a line for each text column."""
    return text if isinstance(text, str) else JOINER.join(text)


def takes_pairs(tokenizer: PreTrainedTokenizerBase) -> bool:
    """Whether the tokenizer marks where a second text starts. GPT-2's would run the two together."""
    return bool(tokenizer.num_special_tokens_to_add(pair=True) > tokenizer.num_special_tokens_to_add(pair=False))


def tokenise(tokenizer: PreTrainedTokenizerBase, texts: Sequence[Text | None], max_length: int) -> list[Tokens]:
    """Each row's tokens, unpadded. Of several texts, the first and the rest make a pair, where the model takes one."""
    if not texts:
        return []
    rows = [[part or "" for part in text] if isinstance(text, tuple) else [text or ""] for text in texts]
    if len(rows[0]) > 1 and takes_pairs(tokenizer):
        sides = [[row[0] for row in rows], [JOINER.join(row[1:]) for row in rows]]
    else:
        sides = [[JOINER.join(row) for row in rows]]
    encoded = tokenizer(*sides, truncation=True, max_length=max_length)
    return [dict(zip(encoded, row, strict=True)) for row in zip(*encoded.values(), strict=True)]


def trained_text_columns(config: PreTrainedConfig) -> tuple[str, ...] | None:
    """The text columns that `SibylTrainer` trained this model on."""
    return tuple(getattr(config, TEXT_COLUMNS_KEY, None) or ()) or None


def token_limit(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> int:
    """The most tokens that both accept."""
    positions = getattr(model.config, "max_position_embeddings", None) or -1
    if positions < 0:  # XLNet has no limit, and says so with -1.
        positions = _USUAL_POSITIONS
    return int(min(tokenizer.model_max_length, positions - _reserved_positions(model)))


def _reserved_positions(model: PreTrainedModel) -> int:
    """RoBERTa and its kin number their positions from just after the padding index."""
    for name, module in model.named_modules():
        if name.endswith("position_embeddings") and getattr(module, "padding_idx", None) is not None:
            return int(module.padding_idx) + 1
    return 0

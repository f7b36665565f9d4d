"""Rank the words that carry a text, which the generative transforms call its concepts."""

from __future__ import annotations

from collections import Counter

from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.words import Words, word_set

_VAGUE = word_set("thing things way time lot get got make made said says say one other more most much many such same")

_WEIGHT_OF_TAG = {"NN": 1.0, "": 0.9, "JJ": 0.6, "VB": 0.5}
"""Nouns say most about a topic, and unknown words are mostly nouns. The figures are judgements, and were not fitted."""
_OPENING_BONUS = 0.5
"""The first word gains as much as a verb weighs, since titles and topic sentences come first."""
_BONUS_HALVES_AT = 4

_GRADIENT_STEPS = 12
"""Few steps for integrated gradients, since only the order of the top words matters."""


def by_salience(words: Words) -> list[str]:
    """Content words, best first: nouns, repeated words and early words count for more.

    Examples:
        >>> by_salience(Words("The dog chased a red ball, and the dog won."))[:2]
        ['dog', 'ball']
    """
    positions = _content_positions(words)
    counts = Counter(words[index] for index in positions)

    def salience(index: int) -> float:
        word = words[index]
        bonus = _OPENING_BONUS * _BONUS_HALVES_AT / (_BONUS_HALVES_AT + index)
        return _WEIGHT_OF_TAG[grammar.tag(word)[:2]] * counts[word] ** 0.5 + bonus

    return _ranked(words, {index: salience(index) for index in positions})


def by_attribution(words: Words, classifier: str) -> list[str]:
    """Content words, best first, by how much each adds to a classifier's own prediction."""
    by_token_end = _attributions(words.text, classifier)

    def attribution(index: int) -> float:
        return sum(by_token_end.get(end, 0.0) for end in range(words.start(index) + 1, words.end(index) + 1))

    return _ranked(words, {index: attribution(index) for index in _content_positions(words)})


def _attributions(text: str, classifier: str) -> dict[int, float]:
    """Each token's integrated gradients (Sundararajan et al., 2017), by the offset at which the token ends."""
    import torch

    from sibyl_hf.extras import require
    from sibyl_hf.models.inference import load_shared
    from sibyl_hf.models.inputs import token_limit

    captum = require("captum.attr", "concepts")
    model, tokenizer = load_shared(classifier)
    encoded = tokenizer(
        text,
        truncation=True,
        max_length=token_limit(model, tokenizer),
        return_tensors="pt",
        return_special_tokens_mask=True,
        return_offsets_mapping=True,
    )
    ids = encoded["input_ids"].to(model.device)
    is_special = encoded["special_tokens_mask"].to(model.device) == 1
    without_words = torch.where(is_special, ids, tokenizer.pad_token_id)
    with torch.no_grad():
        predicted = int(model(ids).logits.argmax())
    method = captum.LayerIntegratedGradients(lambda batch: model(batch).logits, model.get_input_embeddings())
    by_dimension = method.attribute(
        ids, without_words, target=predicted, n_steps=_GRADIENT_STEPS, internal_batch_size=_GRADIENT_STEPS
    )
    token_ends = encoded["offset_mapping"][0, :, 1].tolist()
    return dict(zip(token_ends, by_dimension.sum(-1)[0].tolist(), strict=True))


def _content_positions(words: Words) -> list[int]:
    skipped = _VAGUE | lexicon.listed("words", "pivots")
    return [index for index, word in enumerate(words.lower) if grammar.is_content_word(word) and word not in skipped]


def _ranked(words: Words, scores: dict[int, float]) -> list[str]:
    """The words as they are written, best first and each once."""
    best_first = sorted(scores, key=lambda index: scores[index], reverse=True)
    return list({words[index]: words.written[index] for index in best_first}.values())

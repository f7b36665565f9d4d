"""Pick the words that carry a text."""

from __future__ import annotations

from collections import Counter
from typing import Any

from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.words import Words, word_set

_EMPTY = word_set("thing things way time lot get got make made said says say one other more most much many such same")


def _content(words: Words) -> list[int]:
    skipped = _EMPTY | lexicon.listed("words", "pivots")
    return [index for index, word in enumerate(words.lower) if g.is_content_word(word) and word not in skipped]


def _ranked(words: Words, scores: dict[int, float]) -> list[str]:
    best = {words[index]: words.written[index] for index in sorted(scores, key=lambda index: -scores[index])}
    return list(best.values())


def by_salience(words: Words) -> list[str]:
    """Content words, best first: nouns, repeated words and early words count for more."""
    indices = _content(words)
    counts = Counter(words[index] for index in indices)
    weights = {"NN": 1.0, "": 0.9, "JJ": 0.6, "VB": 0.5}
    return _ranked(words, {i: weights[g.tag(words[i])[:2]] * counts[words[i]] ** 0.5 + 2 / (i + 4) for i in indices})


def by_attribution(words: Words, classifier: str) -> list[str]:
    """Content words by integrated gradients towards the classifier's own prediction (Sundararajan et al., 2017)."""
    import torch

    from sibyl_hf.extras import require
    from sibyl_hf.models.inference import load_shared
    from sibyl_hf.models.inputs import token_limit

    attribute = require("captum.attr", "concepts").LayerIntegratedGradients
    model, tokenizer = load_shared(classifier)
    options: dict[str, Any] = {"return_special_tokens_mask": True, "return_offsets_mapping": True, "truncation": True}
    encoded = tokenizer(words.text, max_length=token_limit(model, tokenizer), return_tensors="pt", **options)
    ids = encoded["input_ids"].to(model.device)
    baseline = torch.where(encoded["special_tokens_mask"].to(model.device) == 1, ids, tokenizer.pad_token_id)
    with torch.no_grad():
        target = int(model(ids).logits.argmax())
    method = attribute(lambda batch: model(batch).logits, model.get_input_embeddings())
    tokens = method.attribute(ids, baseline, target=target, n_steps=12, internal_batch_size=12).sum(-1)[0].tolist()
    by_character = dict(zip(encoded["offset_mapping"][0, :, 1].tolist(), tokens, strict=True))
    spans = {index: range(words.start(index) + 1, words.end(index) + 1) for index in _content(words)}
    return _ranked(words, {index: sum(by_character.get(at, 0.0) for at in span) for index, span in spans.items()})

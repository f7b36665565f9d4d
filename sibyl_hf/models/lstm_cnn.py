"""The LSTM+CNN baseline (Not-in-Perspective, section 4.1)."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Any, Self

import torch
from tokenizers import Tokenizer, normalizers, pre_tokenizers, processors
from tokenizers.models import WordLevel
from tokenizers.trainers import WordLevelTrainer
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerFast
from transformers.modeling_outputs import SequenceClassifierOutput

from sibyl_hf.models.shared import classified, max_pool, run_lstm

_PAD = "[PAD]"
_UNKNOWN = "[UNK]"
_END = "[END]"
"""Ends every text, so that an empty one has a token too."""
_SPECIAL_TOKENS = [_PAD, _UNKNOWN, _END]
_FEWEST_USES = 2
"""Rarer words count as unknown, which also gives that token something to be trained on."""
_MAX_TOKENS = 512
_DROPOUT = 0.3


class LstmCnnConfig(PreTrainedConfig):
    model_type = "sibyl-lstm-cnn"

    def __init__(
        self,
        vocab_size: int = len(_SPECIAL_TOKENS),
        embedding_size: int = 100,
        hidden_size: int = 128,
        **options: object,
    ) -> None:
        self.vocab_size = vocab_size
        self.embedding_size = embedding_size
        self.hidden_size = hidden_size
        super().__init__(**options)


class LstmCnn(PreTrainedModel):
    """Word vectors, an LSTM, a convolution and max pooling.

    Examples:
        >>> model, tokenizer = LstmCnn.from_texts(["you awful dog", "you lovely dog"], num_labels=2)
        >>> model(**tokenizer(["you dog"], return_tensors="pt")).logits.shape
        torch.Size([1, 2])
    """

    config_class = LstmCnnConfig

    def __init__(self, config: LstmCnnConfig) -> None:
        super().__init__(config)
        self.embeddings = nn.Embedding(config.vocab_size, config.embedding_size)
        self.dropout = nn.Dropout(_DROPOUT)
        self.lstm = nn.LSTM(config.embedding_size, config.hidden_size, batch_first=True)
        self.convolution = nn.Conv1d(config.hidden_size, config.hidden_size, kernel_size=3, padding=1)
        self.classifier = nn.Linear(config.hidden_size, config.num_labels)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """PyTorch's own initialisation suits an LSTM. The transformer default is too small to learn from."""

    @classmethod
    def from_texts(
        cls, texts: Iterable[str], vectors: str | PathLike[str] | None = None, **options: Any
    ) -> tuple[Self, PreTrainedTokenizerFast]:
        """A new model and a word tokenizer for these texts.

        Args:
            texts: The texts whose words make the vocabulary.
            vectors: A fastText or GloVe text file, with the word vectors to start from.
            options: These go to the config, as `num_labels` does.
        """
        tokenizer = _word_tokenizer(texts)
        pretrained = _read_vectors(vectors, tokenizer.get_vocab()) if vectors else {}
        if pretrained:
            options["embedding_size"] = len(next(iter(pretrained.values())))
        model = cls(LstmCnnConfig(vocab_size=len(tokenizer), **options))
        for token_id, vector in pretrained.items():
            model.embeddings.weight.data[token_id] = torch.tensor(vector)
        return model, tokenizer

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor | None = None, **unused: object
    ) -> SequenceClassifierOutput:
        embedded = self.dropout(self.embeddings(input_ids))
        states = run_lstm(self.lstm, embedded, attention_mask)
        # A convolution expects the channels before the tokens.
        features = self.convolution(states.transpose(1, 2)).relu().transpose(1, 2)
        pooled = self.dropout(max_pool(features, attention_mask))
        return classified(self.classifier(pooled), labels)


def _word_tokenizer(texts: Iterable[str]) -> PreTrainedTokenizerFast:
    words = Tokenizer(WordLevel(unk_token=_UNKNOWN))
    words.normalizer = normalizers.Lowercase()
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    words.train_from_iterator(texts, WordLevelTrainer(min_frequency=_FEWEST_USES, special_tokens=_SPECIAL_TOKENS))
    end = (_END, _SPECIAL_TOKENS.index(_END))
    words.post_processor = processors.TemplateProcessing(single=f"$A {_END}", special_tokens=[end])
    return PreTrainedTokenizerFast(
        tokenizer_object=words, model_max_length=_MAX_TOKENS, pad_token=_PAD, unk_token=_UNKNOWN
    )


def _read_vectors(path: str | PathLike[str], vocabulary: dict[str, int]) -> dict[int, list[float]]:
    """By token id, the vectors that a file has for the vocabulary's words."""
    vectors = {}
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            word, *numbers = line.rstrip().split(" ")
            is_header = len(numbers) < 2  # A fastText file starts with its number of words and their width.
            if word in vocabulary and not is_header:
                vectors[vocabulary[word]] = list(map(float, numbers))
    widths = {len(vector) for vector in vectors.values()}
    if len(widths) != 1:
        raise ValueError(f"{path} must hold a word and its numbers on each line, for some words of these texts.")
    return vectors

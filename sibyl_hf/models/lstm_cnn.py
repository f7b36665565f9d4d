"""The LSTM+CNN baseline (Not-in-Perspective, section 4.1)."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Any

import torch
from tokenizers import Tokenizer, normalizers, pre_tokenizers, processors
from tokenizers.models import WordLevel
from tokenizers.trainers import WordLevelTrainer
from torch import nn
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerFast

from sibyl_hf.models.shared import classified, max_pool, run_lstm


class LstmCnnConfig(PreTrainedConfig):
    model_type = "sibyl-lstm-cnn"

    def __init__(self, vocab_size: int = 3, embedding_size: int = 100, hidden_size: int = 128, **options: Any) -> None:
        self.vocab_size, self.embedding_size, self.hidden_size = vocab_size, embedding_size, hidden_size
        super().__init__(**options)


class LstmCnn(PreTrainedModel):
    """Word vectors, an LSTM, a convolution and max pooling."""

    config_class = LstmCnnConfig

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.embeddings = nn.Embedding(config.vocab_size, config.embedding_size)
        self.dropout = nn.Dropout(0.3)
        self.lstm = nn.LSTM(config.embedding_size, config.hidden_size, batch_first=True)
        self.convolution = nn.Conv1d(config.hidden_size, config.hidden_size, kernel_size=3, padding=1)
        self.classifier = nn.Linear(config.hidden_size, config.num_labels)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """PyTorch's own initialisation suits an LSTM. The transformer default is too small to learn from."""

    @classmethod
    def from_texts(
        cls, texts: Iterable[str], vectors: str | PathLike[str] | None = None, **options: Any
    ) -> tuple[Any, Any]:
        """A new model and a word tokenizer for these texts. `vectors` is a fastText or GloVe text file."""
        words = Tokenizer(WordLevel(unk_token="[UNK]"))
        words.normalizer, words.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
        words.train_from_iterator(texts, WordLevelTrainer(min_frequency=2, special_tokens=["[PAD]", "[UNK]", "[END]"]))
        words.post_processor = processors.TemplateProcessing(single="$A [END]", special_tokens=[("[END]", 2)])
        known = _read_vectors(vectors, words.get_vocab()) if vectors else {}
        if known:
            options["embedding_size"] = len(next(iter(known.values())))
        model = cls(LstmCnnConfig(vocab_size=words.get_vocab_size(), **options))
        for index, vector in known.items():
            model.embeddings.weight.data[index] = torch.tensor(vector)
        special = {"pad_token": "[PAD]", "unk_token": "[UNK]"}
        return model, PreTrainedTokenizerFast(tokenizer_object=words, model_max_length=512, **special)

    def forward(self, input_ids: Any, attention_mask: Any, labels: Any = None, **unused: Any) -> Any:
        states = run_lstm(self.lstm, self.dropout(self.embeddings(input_ids)), attention_mask)
        features = self.convolution(states.transpose(1, 2)).relu().transpose(1, 2)
        return classified(self.classifier(self.dropout(max_pool(features, attention_mask))), labels)


def _read_vectors(path: str | PathLike[str], vocabulary: dict[str, int]) -> dict[int, list[float]]:
    with open(path, encoding="utf-8") as lines:
        rows = (line.rstrip().split(" ") for line in lines)
        known = {vocabulary[row[0]]: list(map(float, row[1:])) for row in rows if len(row) > 2 and row[0] in vocabulary}
    if len({len(vector) for vector in known.values()}) != 1:
        raise ValueError(f"{path} must hold a word and its numbers on each line, for some words of these texts.")
    return known

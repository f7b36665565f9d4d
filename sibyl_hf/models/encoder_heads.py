"""Classifiers that put the papers' heads on a pretrained encoder."""

from __future__ import annotations

from typing import Self

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput

from sibyl_hf.models.shared import classified, max_pool, mean_pool, run_lstm

_POOLED_DROPOUT = 0.1
_CHANNEL_DROPOUT = 0.3
# The sizes that Not-in-Perspective gives
_LSTM_UNITS = 128
_DENSE_UNITS = 512


class _HeadConfig(PreTrainedConfig):
    """`backbone` is the encoder's own configuration, as a dict."""

    def __init__(self, backbone: dict[str, object] | None = None, **options: object) -> None:
        self.backbone = backbone or {"model_type": "bert"}
        encoder = AutoConfig.for_model(**self.backbone)
        # Code for any classifier, such as `token_limit`, looks for these on the model's own configuration.
        options.setdefault("max_position_embeddings", encoder.max_position_embeddings)
        options.setdefault("num_hidden_layers", encoder.num_hidden_layers)
        super().__init__(**options)


# transformers makes each configuration a dataclass, and replaces an `__init__` that the class only inherits.
class MeanPooledConfig(_HeadConfig):
    model_type = "sibyl-mean-pooled"
    __init__ = _HeadConfig.__init__


class BertBiLstmConfig(_HeadConfig):
    model_type = "sibyl-bert-bilstm"
    __init__ = _HeadConfig.__init__


class _OnEncoder(PreTrainedModel):
    """An encoder under a head. Subclasses write `build_head` and `head`."""

    base_model_prefix = "encoder"

    def __init__(self, config: _HeadConfig) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(AutoConfig.for_model(**config.backbone))
        self.build_head(self.encoder.config.hidden_size)
        self.post_init()

    @classmethod
    def from_encoder(cls, name: str, **options: object) -> Self:
        """A new head on a pretrained encoder. `options` go to the config, as `num_labels` does."""
        encoder = AutoModel.from_pretrained(name)
        backbone = encoder.config.to_dict()
        backbone.pop("_name_or_path", None)  # A local path has no place in a saved model.
        model = cls(cls.config_class(backbone=backbone, **options))
        model.encoder.load_state_dict(encoder.state_dict())
        model.config.name_or_path = name
        return model

    def build_head(self, width: int) -> None:
        """Add the head's layers, for an encoder whose vectors have this width."""
        raise NotImplementedError

    def head(self, hidden: Tensor, mask: Tensor) -> Tensor:
        """The logits, from the encoder's vectors (texts by tokens by width) and the attention mask."""
        raise NotImplementedError

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor | None = None, **unused: object
    ) -> SequenceClassifierOutput:
        hidden = self.encoder(input_ids=input_ids, attention_mask=attention_mask)[0]
        return classified(self.head(hidden, attention_mask), labels)


class MeanPooledClassifier(_OnEncoder):
    """Average pooling, dropout and one GELU layer (Sibylvariance, section 4.2).

    Examples:
        >>> model = MeanPooledClassifier.from_encoder("sentence-transformers/all-MiniLM-L6-v2", num_labels=4)
        >>> model.config.num_labels
        4
    """

    config_class = MeanPooledConfig

    def build_head(self, width: int) -> None:
        self.classifier = nn.Sequential(
            nn.Dropout(_POOLED_DROPOUT),
            nn.Linear(width, width),
            nn.GELU(),
            nn.Linear(width, self.config.num_labels),
        )

    def head(self, hidden: Tensor, mask: Tensor) -> Tensor:
        return self.classifier(mean_pool(hidden, mask))


class BertBiLstm(_OnEncoder):
    """Two bidirectional LSTM layers and two dense ones on fixed embeddings (Not-in-Perspective, section 4.1).

    Examples:
        >>> model = BertBiLstm.from_encoder("sentence-transformers/all-MiniLM-L6-v2", num_labels=2)
        >>> model.lstm.bidirectional
        True
    """

    config_class = BertBiLstmConfig

    def build_head(self, width: int) -> None:
        self.dropout = nn.Dropout1d(_CHANNEL_DROPOUT)
        self.lstm = nn.LSTM(width, _LSTM_UNITS, num_layers=2, bidirectional=True, batch_first=True)
        pooled_width = 4 * _LSTM_UNITS  # Two directions, each pooled in two ways
        self.classifier = nn.Sequential(
            nn.Linear(pooled_width, _DENSE_UNITS),
            nn.ReLU(),
            nn.Linear(_DENSE_UNITS, _DENSE_UNITS),
            nn.ReLU(),
            nn.Linear(_DENSE_UNITS, self.config.num_labels),
        )

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor | None = None, **unused: object
    ) -> SequenceClassifierOutput:
        # Loading and `train()` would each undo this, if it were done only once.
        self.encoder.eval().requires_grad_(False)
        return super().forward(input_ids, attention_mask, labels)

    def head(self, hidden: Tensor, mask: Tensor) -> Tensor:
        # `Dropout1d` drops a channel for the whole text, and expects the channels before the tokens.
        dropped = self.dropout(hidden.transpose(1, 2)).transpose(1, 2)
        states = run_lstm(self.lstm, dropped, mask)
        return self.classifier(torch.cat([mean_pool(states, mask), max_pool(states, mask)], dim=-1))

"""Classifiers that put the papers' heads on a pretrained encoder."""

from __future__ import annotations

from typing import Any

import torch
from torch import nn
from transformers import AutoConfig, AutoModel, PreTrainedConfig, PreTrainedModel

from sibyl_hf.models.shared import classified, max_pool, mean_pool, run_lstm


class _HeadConfig(PreTrainedConfig):
    def __init__(self, backbone: dict[str, Any] | None = None, **options: Any) -> None:
        self.backbone = backbone or {"model_type": "bert"}
        for name in ("max_position_embeddings", "num_hidden_layers"):
            options.setdefault(name, getattr(AutoConfig.for_model(**self.backbone), name))
        super().__init__(**options)


class MeanPooledConfig(_HeadConfig):
    model_type = "sibyl-mean-pooled"
    __init__ = _HeadConfig.__init__


class BertBiLstmConfig(_HeadConfig):
    model_type = "sibyl-bert-bilstm"
    __init__ = _HeadConfig.__init__


class _OnEncoder(PreTrainedModel):
    base_model_prefix = "encoder"

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(AutoConfig.for_model(**config.backbone))
        self.build_head(self.encoder.config.hidden_size)
        self.post_init()

    @classmethod
    def from_encoder(cls, name: str, **options: Any) -> Any:
        """A new head on a pretrained encoder. `options` go to the config, as `num_labels` does."""
        encoder = AutoModel.from_pretrained(name)
        backbone = {key: value for key, value in encoder.config.to_dict().items() if key != "_name_or_path"}
        model = cls(cls.config_class(backbone=backbone, **options))
        model.encoder.load_state_dict(encoder.state_dict())
        model.config.name_or_path = name
        return model

    def build_head(self, width: int) -> None:
        raise NotImplementedError

    def head(self, hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    def forward(self, input_ids: Any, attention_mask: Any, labels: Any = None, **unused: Any) -> Any:
        hidden = self.encoder(input_ids=input_ids, attention_mask=attention_mask)[0]
        return classified(self.head(hidden, attention_mask), labels)


class MeanPooledClassifier(_OnEncoder):
    """Average pooling, dropout and one GELU layer (Sibylvariance, section 4.2)."""

    config_class = MeanPooledConfig

    def build_head(self, width: int) -> None:
        layers = (nn.Dropout(0.1), nn.Linear(width, width), nn.GELU(), nn.Linear(width, self.config.num_labels))
        self.classifier = nn.Sequential(*layers)

    def head(self, hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.classifier(mean_pool(hidden, mask))


class BertBiLstm(_OnEncoder):
    """Two bidirectional LSTM layers and two dense ones on fixed embeddings (Not-in-Perspective, section 4.1)."""

    config_class = BertBiLstmConfig

    def build_head(self, width: int) -> None:
        self.dropout = nn.Dropout1d(0.3)
        self.lstm = nn.LSTM(width, 128, num_layers=2, bidirectional=True, batch_first=True)
        dense = (nn.Linear(512, 512), nn.ReLU(), nn.Linear(512, 512), nn.ReLU())
        self.classifier = nn.Sequential(*dense, nn.Linear(512, self.config.num_labels))

    def forward(self, input_ids: Any, attention_mask: Any, labels: Any = None, **unused: Any) -> Any:
        self.encoder.eval().requires_grad_(False)
        return super().forward(input_ids, attention_mask, labels)

    def head(self, hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states = run_lstm(self.lstm, self.dropout(hidden.transpose(1, 2)).transpose(1, 2), mask)
        return self.classifier(torch.cat([mean_pool(states, mask), max_pool(states, mask)], dim=-1))

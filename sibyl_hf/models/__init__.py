"""The papers' architectures. Importing this registers them with the Auto classes of transformers."""

from transformers import AutoConfig, AutoModelForSequenceClassification

from sibyl_hf.models.encoder_heads import BertBiLstm, MeanPooledClassifier
from sibyl_hf.models.lstm_cnn import LstmCnn

__all__ = ["BertBiLstm", "LstmCnn", "MeanPooledClassifier"]

for _model in (BertBiLstm, LstmCnn, MeanPooledClassifier):
    AutoConfig.register(_model.config_class.model_type, _model.config_class, exist_ok=True)
    AutoModelForSequenceClassification.register(_model.config_class, _model, exist_ok=True)

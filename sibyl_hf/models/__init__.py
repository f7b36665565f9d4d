"""The papers' models and our toxicity model. Importing this registers them with transformers' Auto classes."""

from transformers import AutoConfig, AutoModelForSequenceClassification

from sibyl_hf.models.encoder_heads import BertBiLstm, MeanPooledClassifier
from sibyl_hf.models.lstm_cnn import LstmCnn
from sibyl_hf.models.two_stage import TwoStageClassifier

__all__ = ["BertBiLstm", "LstmCnn", "MeanPooledClassifier", "TwoStageClassifier"]

for _model in (BertBiLstm, LstmCnn, MeanPooledClassifier, TwoStageClassifier):
    AutoConfig.register(_model.config_class.model_type, _model.config_class, exist_ok=True)
    AutoModelForSequenceClassification.register(_model.config_class, _model, exist_ok=True)

import numpy as np
import pytest
import torch
from helpers import REVIEWS, tiny_tokenizer
from transformers import AutoConfig, AutoModelForSequenceClassification

from sibyl_hf.models.inference import probabilities
from sibyl_hf.models.onednn import onednn_linears

SIZE = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}


@pytest.mark.parametrize("kind", ["bert", "distilbert", "deberta-v2", "modernbert", "gpt2"])
def test_fp32_gives_what_the_model_gives_on_one_text_at_a_time(kind):
    tokenizer = tiny_tokenizer()
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    config = AutoConfig.for_model(kind, vocab_size=len(tokenizer), pad_token_id=0, initializer_range=0.3, **SIZE)
    model = AutoModelForSequenceClassification.from_config(config).eval()
    classes = [type(module) for module in model.modules()]
    texts = [text for text, _ in REVIEWS]
    with torch.no_grad():
        expected = [model(**tokenizer(text, return_tensors="pt")).logits.softmax(-1)[0].numpy() for text in texts]
    np.testing.assert_allclose(probabilities(model, tokenizer, texts, bf16=False), expected, atol=1e-5)
    assert [type(module) for module in model.modules()] == classes


@pytest.mark.parametrize("shape", [(8,), (0, 8), (3, 8), (2, 3, 2, 8)])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@torch.no_grad()
def test_any_input_of_a_linear_layer_is_taken(shape, dtype):
    inputs = torch.randn(shape, dtype=dtype)
    transposed_weight = torch.randn(8, 4, dtype=dtype).T
    with onednn_linears():
        result = torch.nn.functional.linear(inputs, transposed_weight)
    torch.testing.assert_close(result, inputs @ transposed_weight.T)

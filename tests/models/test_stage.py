from copy import deepcopy

import pytest
import torch
from transformers import DebertaV2Config, DebertaV2Model

from sibyl_hf.models.onednn import OneDnnLinear, use_onednn
from sibyl_hf.models.short_attention import ShortAttention, fix_positions, shorten_attention
from sibyl_hf.models.weight_changes import apply_changes, in_eight_bits, low_rank


@pytest.mark.parametrize("length", [3, 12, 40])
def test_it_gives_what_the_stock_attention_gives(length):
    """It relies on the names inside the library's layer, so this fails when they move."""
    torch.manual_seed(0)
    size = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    like_v3 = {
        "relative_attention": True,
        "share_att_key": True,
        "pos_att_type": ["p2c", "c2p"],
        "position_buckets": 16,
    }
    model = DebertaV2Model(DebertaV2Config(vocab_size=50, initializer_range=0.5, **size, **like_v3)).eval()
    tokens = torch.randint(50, (2, length))
    mask = torch.ones_like(tokens)
    mask[1, -2:] = 0
    expected = model(tokens, mask)[0][mask.bool()]
    for change in (shorten_attention, fix_positions):
        change(model)
        torch.testing.assert_close(model(tokens, mask)[0][mask.bool()], expected, atol=1e-4, rtol=0)
    assert isinstance(model.encoder.layer[0].attention.self, ShortAttention)


def test_stored_changes_rebuild_the_weights():
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(8, 4), torch.nn.Linear(8, 4))
    up, down = torch.randn(4, 2), torch.randn(2, 8)
    expected = [layer.weight.detach() + up @ down for layer in model]
    apply_changes(
        model, low_rank("0.weight", up, down) | in_eight_bits("1.weight", up @ down) | {"1.bias": torch.ones(4)}
    )
    torch.testing.assert_close([layer.weight.detach() for layer in model], expected, atol=0.02, rtol=0)
    assert model[1].bias.tolist() == [1] * 4


@torch.no_grad()
def test_the_other_library_multiplies_alike():
    layer = OneDnnLinear(8, 4)
    inputs = torch.randn(2, 3, 8)
    torch.testing.assert_close(layer(inputs), inputs @ layer.weight.T + layer.bias)
    torch.testing.assert_close(deepcopy(layer)(inputs[:, :1]), layer(inputs)[:, :1])
    layer.weight.zero_()
    use_onednn(layer, wanted=True)
    torch.testing.assert_close(layer(inputs), layer.bias.expand(2, 3, 4))

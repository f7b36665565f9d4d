"""Each loss against a value worked out by hand."""

from math import exp, log

import pytest
import torch

from sibyl_hf.training.contrastive import contrastive_loss
from sibyl_hf.training.losses import summed_cross_entropy, summed_ranking_loss, summed_sigmoid_loss

LOGITS = torch.tensor([[log(3), 0.0], [0.0, log(4)]])


def test_cross_entropy_takes_indices_and_shares_and_skips_unlabelled_rows():
    assert summed_cross_entropy(LOGITS, torch.tensor([0, -1])) == pytest.approx(-log(3 / 4))
    shares = torch.tensor([[-1, -1], [0.25, 0.75]])
    assert summed_cross_entropy(LOGITS, shares) == pytest.approx(-0.25 * log(1 / 5) - 0.75 * log(4 / 5))


def test_the_sigmoid_loss_skips_unknown_values():
    labels = torch.tensor([[1.0, -1.0], [1.0, 0.0]])
    assert summed_sigmoid_loss(LOGITS, labels) == pytest.approx(-(log(3 / 4) + log(1 / 2) + log(1 / 5)) / 2)


def test_the_ranking_loss_pools_each_side_and_skips_unknown_values():
    logits = torch.tensor([[2.0, -1.0, 0.5, 9.0]], requires_grad=True)
    loss = summed_ranking_loss(logits, torch.tensor([[1.0, 0.0, 0.0, -1.0]]))
    assert loss.item() == pytest.approx(log(1 + exp(-2)) + log(1 + exp(-1) + exp(0.5)))
    loss.backward()
    assert logits.grad.sign().tolist() == [[-1, 1, 1, 0]]


def test_the_contrastive_loss_is_the_mean_squared_gap_of_the_pairs():
    vectors = torch.tensor([[1.0, 0.0], [0.6, 0.8], [0.0, 1.0]])
    labels = torch.tensor([[1.0, 0.0], [1.0, 0.0], [0.0, 1.0]])
    assert contrastive_loss(vectors, labels) == pytest.approx(((0.6 - 1) ** 2 + 0**2 + 0.8**2) / 3)
    assert contrastive_loss(labels, labels) == 0

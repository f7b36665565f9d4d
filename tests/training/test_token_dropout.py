import pytest
import torch
from helpers import TOPICS, labelled, make_trainer, tiny_model, topics
from hypothesis import given
from hypothesis import strategies as st

import sibyl_hf as sibyl
from sibyl_hf.training.token_dropout import thinned_mask

PAD, START, WORD = 0, 1, 5


def batch_of(lengths):
    ids = torch.tensor([[START] + [WORD] * length + [PAD] * (max(lengths) - length) for length in lengths])
    return {"input_ids": ids, "attention_mask": (ids != PAD).long()}


@given(st.lists(st.integers(0, 8), min_size=1, max_size=5), st.floats(0, 1), st.integers(0, 2**64 - 1))
def test_each_row_keeps_its_special_tokens_and_a_word(lengths, share, key):
    batch = batch_of(lengths)
    mask = thinned_mask(batch, share, [PAD, START], [key] * len(lengths))
    assert mask[:, 0].all() and (mask <= batch["attention_mask"]).all()
    assert mask[:, 1:].any(dim=1).tolist() == [length > 0 for length in lengths]


def test_the_share_is_hidden():
    assert thinned_mask(batch_of([5000]), 0.2, [PAD, START], [0]).float().mean() == pytest.approx(0.8, abs=0.02)


def test_tokens_are_hidden_afresh_in_each_epoch_and_never_in_evaluation(tmp_path):
    batches = make_trainer(tmp_path, topics(), transform=sibyl.Recipe(token_dropout=0.5)).batches
    rows = len(batches.labelled)
    first, again, second = (batches(range(start, start + 8))["attention_mask"] for start in (0, 0, rows))
    assert torch.equal(first, again) and not torch.equal(first, second)
    whole = batches.plain(range(8))
    assert first.sum() < whole["attention_mask"].sum() == (whole["input_ids"] != PAD).sum()


def test_the_default_hides_tokens_only_where_the_classes_are_subjects(tmp_path):
    rows = topics()
    unrelated = labelled(list(rows["text"]), [row % 4 for row in range(len(rows))], list(TOPICS))
    trainers = [
        make_trainer(tmp_path, data, task=task) for data, task in [(rows, None), (unrelated, None), (rows, "other")]
    ]
    for trainer in trainers:
        trainer.train()
    assert ["tokens hidden" in trainer.description for trainer in trainers] == [True, False, False]


def test_tokenised_rows_need_no_tokenizer(tmp_path):
    rows = [{name: value[0].tolist() for name, value in batch_of([40]).items()} | {"label": label} for label in (0, 1)]
    args = make_trainer(tmp_path, topics()).args
    trainer = sibyl.SibylTrainer(tiny_model(2), args, train_dataset=rows, transform=sibyl.Recipe(token_dropout=0.5))
    assert 0 < trainer.batches([0, 1])["attention_mask"].sum() < 82

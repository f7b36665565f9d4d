"""The parts of the default that work on arrays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from sibyl_hf.data.labels import Classes
from sibyl_hf.models.inference import unit_rows
from sibyl_hf.training import calibration, screening, self_training, sources
from sibyl_hf.training.proportions import class_proportions, with_proportions
from sibyl_hf.training.solver import Evidence, out_of_fold_scores, solve_head
from sibyl_hf.training.spreading import TUNED_TRUST, spread_beliefs

WIDTH = 48


def clusters(counts, noise, seed=0):
    """Each class lies round one axis."""
    classes = np.repeat(np.arange(len(counts)), counts)
    vectors = np.eye(WIDTH)[classes] + noise * np.random.default_rng(seed).normal(size=(len(classes), WIDTH))
    return Evidence(unit_rows(vectors), np.eye(len(counts))[classes], np.ones(len(classes)))


def accuracy(scores, rows):
    return (scores.argmax(axis=1) == rows.labels.argmax(axis=1)).mean()


@given(st.lists(st.integers(0, 6), min_size=2, max_size=6).filter(lambda counts: np.count_nonzero(counts) > 1))
def test_any_class_with_a_row_is_learned_and_one_without_is_never_predicted(counts):
    rows = clusters(counts, noise=0.02)
    head = solve_head(rows)
    assert accuracy(head(rows.vectors), rows) == 1
    predicted = head(clusters([5] * len(counts), noise=1).vectors).argmax(axis=1)
    assert all(counts[index] for index in predicted)


def test_out_of_fold_scores_know_nothing_of_their_own_row_or_its_copies():
    noise = clusters([20, 20], noise=100)
    assert accuracy(solve_head(noise)(noise.vectors), noise) > 0.85
    twice = noise + noise
    assert accuracy(out_of_fold_scores(twice, groups=np.tile(np.arange(40), 2)), twice) < 0.65


def test_confidence_on_new_rows_matches_accuracy():
    rows = clusters([40] * 5, noise=0.45)
    new = clusters([400] * 5, noise=0.45, seed=1)
    scale = calibration.fitted_scale(out_of_fold_scores(rows), rows.labels)
    found = softmax(scale * solve_head(rows)(new.vectors), axis=1)
    assert 0.5 < accuracy(found, new) < 0.9
    assert found.max(axis=1).mean() == pytest.approx(accuracy(found, new), abs=0.07)


def test_wider_margins_after_tuning_lower_the_scale():
    scores = out_of_fold_scores(clusters([10] * 4, noise=0.4))

    def scale(growth, unlabelled=scores[:0]):
        return calibration.scale_after_tuning(scores, 10.0, growth, np.eye(4), np.zeros(4), unlabelled)

    assert 10 == scale(0) > scale(0.2) > scale(0.6) > scale(0.6, unlabelled=2 * np.eye(4))


def test_only_a_class_with_few_rows_beside_large_ones_is_rare():
    assert calibration.rarity(np.array([100, 100, 100, 5])) == pytest.approx([0, 0, 0, 1], abs=0.02)
    for counts in ([5, 5, 5], [12, 10, 8], [10_000, 100]):
        assert calibration.rarity(np.array(counts)).max() < 0.02


def test_unknown_values_of_multi_label_rows_teach_nothing():
    rows = clusters([10, 10, 10], noise=0.05)
    labels = rows.labels.copy()
    labels[:10, 1] = -1
    labels[:3, 0] = -1
    scores = solve_head(Evidence(rows.vectors, labels, rows.weights), multi_label=True)(rows.vectors)
    passed = scores > calibration.thresholds(scores, labels)
    assert passed[:3, 0].all() and (passed[10:] == rows.labels[10:]).all()


def noisy_beliefs(rows, favour=0.0):
    """Calibrated beliefs, but for a `favour` that is shown to the first class."""
    signal = rows.labels + np.random.default_rng(0).normal(scale=0.5, size=rows.labels.shape)
    signal[:, 0] += favour
    return softmax(signal / 0.5**2, axis=1)


def counts_chosen(beliefs):
    return [len(rows) for rows in self_training.most_sure(beliefs, beliefs, np.full(beliefs.shape[1], 10), share=1)]


@pytest.mark.parametrize("counts", [[100, 100, 100], [200, 100, 0]])
def test_class_proportions_are_estimated_and_an_absent_class_gets_no_rows(counts):
    beliefs = noisy_beliefs(clusters(counts, noise=0))
    assert class_proportions(beliefs) == pytest.approx(np.array(counts) / 300, abs=0.06)
    assert counts_chosen(beliefs) == pytest.approx(counts, rel=0.2)


def test_a_slight_excess_of_one_class_is_taken_for_bias_and_removed():
    beliefs = noisy_beliefs(clusters([300, 300, 300], noise=0), favour=0.25)
    assert (beliefs.argmax(axis=1) == 0).sum() > 340
    assert counts_chosen(beliefs) == pytest.approx([300] * 3, abs=20)


def test_no_class_gets_far_more_rows_than_the_usual_one():
    assert counts_chosen(clusters([500, 20, 10], noise=0).labels) == [60, 20, 10]
    assert counts_chosen(clusters([500, 0, 0], noise=0).labels) == [0, 0, 0]


@given(st.lists(st.integers(1, 5), min_size=2, max_size=5))
def test_beliefs_can_be_given_any_proportions(parts):
    wanted = np.array(parts) / sum(parts)
    beliefs = np.random.default_rng(0).dirichlet(np.ones(len(parts)), size=50)
    assert with_proportions(beliefs, wanted).mean(axis=0) == pytest.approx(wanted, abs=0.01)


@pytest.mark.parametrize("copies", [1, 5])
def test_rows_on_another_subject_are_screened_out_even_if_the_labelled_rows_have_copies(copies):
    def about(subject, seed):
        return unit_rows(clusters([20, 20], noise=0.1, seed=seed).vectors + np.eye(WIDTH)[subject])

    labelled = np.tile(about(10, seed=0), (copies, 1))
    row_classes = np.tile(np.repeat([0, 1], 20), copies)
    assert screening.on_the_subject(about(10, seed=1), labelled, row_classes).all()
    assert not screening.on_the_subject(np.eye(WIDTH)[20:], labelled, row_classes).any()


def test_neighbours_correct_a_wrong_belief():
    rows = clusters([60, 60], noise=0.1)
    beliefs = 0.2 + 0.6 * rows.labels
    beliefs[::10] = beliefs[::10, ::-1]
    assert accuracy(spread_beliefs(rows.vectors, beliefs, None, TUNED_TRUST), rows) == 1 > accuracy(beliefs, rows)


def test_a_source_must_agree_with_the_users_rows():
    rows = clusters([10, 10], noise=0.1)
    source = clusters([3, 3], noise=0.1, seed=1)
    assert sources.helps(source, rows)
    assert not sources.helps(Evidence(source.vectors, source.labels[::-1], source.weights), rows)


def test_opinions_that_trail_the_rows_are_used_only_for_a_stated_sentiment_task():
    rows = clusters([10, 10], noise=0.1)
    blind = Evidence(np.zeros((2, WIDTH)), np.eye(2), np.ones(2))
    texts = ["It is awful."] * 4 + ["It is a scan."] * 16
    classes = Classes.given(["negative", "positive"])
    assert [sources.opinions_help(blind, rows, texts, classes, stated) for stated in (True, False)] == [True, False]

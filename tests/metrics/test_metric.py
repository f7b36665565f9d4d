import evaluate
import numpy as np
import pytest
from helpers import ROOT, python
from hypothesis import given
from hypothesis import strategies as st

from sibyl_hf import weighted_top_k_accuracy

FOLDER = str(ROOT / "metrics" / "weighted_top_k_accuracy")
NAME = "weighted_top_k_accuracy"


@pytest.fixture
def metric():
    return evaluate.load(FOLDER)


@pytest.mark.parametrize(("scores", "credit"), [([0.5, 0.3, 0.2], 1), ([0.5, 0.2, 0.3], 0.7), ([0.3, 0.5, 0.2], 0)])
def test_credit_is_earned_rank_by_rank(metric, scores, credit):
    assert metric.compute(predictions=[scores], references=[[0.7, 0.3, 0]]) == {NAME: pytest.approx(credit)}


def test_tied_classes_count_in_either_order(metric):
    assert metric.compute(predictions=[[0.2, 0.7, 0.1], [0.7, 0.2, 0.1]], references=[[0.5, 0.5, 0]] * 2)[NAME] == 1


@given(st.integers(0, 1000), st.integers(2, 5), st.integers(1, 6))
def test_on_hard_labels_it_is_accuracy(seed, classes, k):
    generator = np.random.default_rng(seed)
    scores, labels = generator.normal(size=(20, classes)), generator.integers(classes, size=20)
    assert weighted_top_k_accuracy(scores, labels, k) == pytest.approx((scores.argmax(1) == labels).mean())


def test_k_is_honoured_when_loading_and_rows_can_be_added_one_by_one():
    metric = evaluate.load(FOLDER, k=1)
    metric.add(prediction=[0.6, 0.4], reference=[0.7, 0.3])
    metric.add_batch(predictions=np.array([[0.1, 0.9]]), references=np.array([1]))
    assert metric.compute()[NAME] == pytest.approx(0.85)


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        ([], [], "empty"),
        ([[1, 0], [1]], [0, 0], "Row 1.*ragged"),
        ([[1, 0], [1, float("nan")]], [0, 0], "Row 1.*NaN"),
        ([[1, 0]], [[float("nan"), 1]], "Row 0.*NaN"),
        ([[1, 0]], [2], "Row 0.*out of range"),
        ([[1, 0]], [[0.5, 0.2]], "Row 0.*sum to 1"),
        ([[1, 0]], [0, 1], "1 predictions but 2"),
        ([1], [1], "one score a class"),
    ],
)
def test_bad_input_names_its_cause(metric, predictions, references, message):
    with pytest.raises(ValueError, match=message):
        metric.compute(predictions=predictions, references=references)


def test_it_loads_offline_into_an_empty_cache(tmp_path):
    code = f"import evaluate; print(evaluate.load({FOLDER!r}).compute(predictions=[[1, 0]], references=[0]))"
    assert python(code, HF_HOME=str(tmp_path), HF_HUB_OFFLINE="1", HF_EVALUATE_OFFLINE="1") == str({NAME: 1.0})

import pytest
from datasets import Dataset
from helpers import labelled
from toy_models import reciting

import sibyl_hf as sibyl
from sibyl_hf.data.labels import Classes
from sibyl_hf.evaluation.sources import source_rows

STARS = ["1", "2", "3", "4", "5"]
WORDED_STARS = ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"]
TOPICS = ["World", "Sports", "Business", "Sci/Tech"]


def matched(model_names, labels, names=None, **options):
    """The model's class for each label."""
    texts = ["text"] * len(labels)
    rows = labelled(texts, labels, names) if names else Dataset.from_dict({"text": texts, "label": labels})
    return source_rows(reciting(model_names), rows, **options).labels.argmax(axis=1).tolist()


@pytest.mark.parametrize(
    ("model", "labels", "expected"),
    [
        (["NEGATIVE", "POSITIVE"], ["Positive", "Negative"], [1, 0]),
        (["NEGATIVE", "POSITIVE"], ["pos", "neg"], [1, 0]),
        (["NEGATIVE", "POSITIVE"], [1, 0], [1, 0]),
        (["NEGATIVE", "POSITIVE"], [1, 1], [1, 1]),
        (["POSITIVE", "NEGATIVE"], [1, -1], [0, 1]),
        (["-1", "1"], ["+1", "-1"], [1, 0]),
        (["-1", "0", "1"], [0, 1], [1, 2]),
        (STARS, [1, 2, 3, 4], [0, 1, 2, 3]),
        (STARS, ["5", "2"], [4, 1]),
        (WORDED_STARS, [1, 5], [0, 4]),
        (["10001", "30001", "50001"], [50001, 10001], [2, 0]),
        (TOPICS, ["sci_tech", "world"], [3, 0]),
        (["+", "-"], ["-", "+"], [1, 0]),
        (["LABEL_0", "LABEL_1", "LABEL_2"], [2, 0], [2, 0]),
    ],
)
def test_labels_find_the_models_class(model, labels, expected):
    assert matched(model, labels) == expected


@pytest.mark.parametrize(
    ("model", "labels"),
    [
        (STARS, [0, 1, 2, 3, 4]),
        (STARS, [0, 1]),
        (["-1", "1"], [0, 1]),
        (TOPICS, [1, 2, 3, 4]),
        (TOPICS, [1, 2, 3]),
        (["LABEL_0", "LABEL_1"], [-1, 1]),
        (["LABEL_0", "LABEL_1"], [1, 2]),
        (["LABEL_0", "LABEL_1"], ["ham", "spam"]),
        (["10001", "30001"], [0, 1]),
    ],
)
def test_numbers_that_could_be_shifted_are_refused(model, labels):
    with pytest.raises(ValueError, match="classes="):
        matched(model, labels)


def test_classes_settle_a_doubt():
    assert matched(TOPICS, [1, 2, 3], classes=["1", "2", "3", "4"]) == [0, 1, 2]
    assert matched(TOPICS, [1, 2, 3], classes=["0", "1", "2", "3"]) == [1, 2, 3]
    assert matched(["NEGATIVE", "POSITIVE"], ["fan", "hater"], classes=["hater", "fan"]) == [1, 0]
    assert matched(["NEGATIVE", "POSITIVE"], [0, 1], ["fan", "hater"], classes=["hater", "fan"]) == [1, 0]
    with pytest.raises(ValueError, match="lists 3 classes, but the model has 4"):
        matched(TOPICS, ["a"], classes=["a", "b", "c"])


def test_a_class_label_is_matched_by_name_or_else_by_its_order():
    assert matched(["POSITIVE", "NEGATIVE"], [0, 1], ["neg", "pos"]) == [1, 0]
    assert matched(["LABEL_0", "LABEL_1"], [0, 1], ["spam", "ham"]) == [0, 1]
    assert matched(WORDED_STARS, [0, 1], ["5", "1"]) == [4, 0]
    assert matched(["a", "b"], [2, 0], ["b", "unused", "a"]) == [0, 1]


def test_a_report_shows_the_names_that_say_most():
    def shown(model_names, rows, **options):
        return source_rows(reciting(model_names), rows, **options).classes.names

    assert shown(["LABEL_0", "LABEL_1"], labelled(["a"], [0], ["spam", "ham"])) == ("spam", "ham")
    assert shown(["1", "5"], labelled(["a", "b"], [0, 1], ["5 stars", "1 star"])) == ("1", "5")
    assert shown(["no", "yes"], Dataset.from_dict({"text": ["a"], "label": [2]}), classes=["1", "2"]) == ("no", "yes")


def test_the_datas_own_classes_say_nothing_about_the_models_order():
    assert matched(["b", "a"], [[1.0, 0.0]], classes=Classes.given(["a", "b"])) == [1]


def test_an_ambiguous_match_shows_both_lists_and_the_option():
    with pytest.raises(ValueError, match="'fan', 'hater'.*'NEGATIVE', 'POSITIVE'.*classes="):
        matched(["NEGATIVE", "POSITIVE"], ["fan", "hater"])


def test_a_class_that_the_model_lacks_is_named():
    rows = Dataset.from_dict({"text": ["1 0"] * 3, "label": ["billing", "legal", "legal"]})
    with pytest.raises(ValueError, match=r"lacks: 'legal' \(2 rows\).*'billing', 'login'"):
        sibyl.evaluate(reciting(["billing", "login"]), rows)

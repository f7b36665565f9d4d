import json

import numpy as np
import pytest
from datasets import Dataset
from helpers import labelled, topics
from sklearn import metrics
from toy_models import reciting, saved_model

import sibyl_hf as sibyl
from sibyl_hf.cli.main import main
from sibyl_hf.evaluation.thresholds import threshold_table


def spelled(probabilities):
    return [" ".join(map(str, row)) for row in np.asarray(probabilities).tolist()]


def test_the_scores_are_those_of_scikit_learn():
    generator = np.random.default_rng(0)
    probabilities = generator.dirichlet([1, 1, 1, 0.01], 300)
    true = np.where(generator.random(300) < 0.7, probabilities.argmax(axis=1), generator.integers(4, size=300))
    report = sibyl.evaluate(reciting("abcd"), labelled(spelled(probabilities), true.tolist(), list("abcd")))
    predicted = probabilities.argmax(axis=1)
    expected = metrics.classification_report(true, predicted, target_names=[*"abcd"], output_dict=True, zero_division=0)
    assert report["accuracy"] == pytest.approx(expected["accuracy"])
    assert report["macro_f1"] == pytest.approx(expected["macro avg"]["f1-score"])
    for name, scores in report["classes"].items():
        theirs = [expected[name][key] for key in ("precision", "recall", "support")]
        assert [scores["precision"], scores["recall"], scores["rows"]] == pytest.approx(theirs)
        assert scores["recall_interval"][0] <= scores["recall"] <= scores["recall_interval"][1]
    matrix = metrics.confusion_matrix(true, predicted)
    assert report["confusions"][0]["rows"] == (matrix - np.diag(matrix.diagonal())).max()
    assert sum(band["rows"] for band in report["calibration"]) == 300


def test_a_failing_class_and_the_surest_mistake_come_first():
    texts = ["0.99 0.01 0"] * 30 + ["0.1 0.9 0", "0.55 0.45 0 doubtful", "0 0.5 0.5 unlabelled", "0.7 0.3 0 sure"]
    rows = Dataset.from_dict({"text": texts, "label": ["a"] * 30 + ["b", "rare", None, "rare"]})
    report = sibyl.evaluate(reciting(["a", "b", "rare"]), rows)
    assert [(entry["row"], entry["label"]) for entry in report["mistakes"]] == [(34, "rare"), (32, "rare")]
    assert str(report).splitlines()[4].startswith("rare") and "left out: 1." in report["covers"]
    assert "Above confidence 0.6, 97% of rows can be automated at 97% accuracy" in str(report)


def test_the_threshold_is_about_the_rarer_class_and_can_be_applied():
    rows = labelled(["0.35 0.65"] * 20 + ["0.1 0.9"] * 80, [0] * 20 + [1] * 80, ["spam", "ham"])
    model = reciting(["spam", "ham"])
    report = sibyl.evaluate(model, rows)
    assert report["thresholds"]["positive"] == "spam" and "Use a threshold of 0.3." in str(report)
    assert report["accuracy"] == 0.8
    assert sibyl.evaluate(model, rows, threshold=0.3, positive="spam")["accuracy"] == 1
    with pytest.raises(ValueError, match="positive="):
        sibyl.evaluate(model, rows, threshold=0.3)


@pytest.mark.parametrize(("rows", "share"), [(20, 0.5), (2000, 0.5), (2000, 0.9), (2000, 0.05)])
def test_no_threshold_is_recommended_for_a_coin(rows, share):
    generator = np.random.default_rng(1)
    for _ in range(10):
        table = threshold_table(generator.random(rows) < share, generator.random(rows), "spam")
        assert table["recommended"] is None


def test_multi_label_rows_are_scored_by_decision():
    probabilities = [[0.9, 0.8, 0.1], [0.9, 0.2, 0.1], [0.1, 0.7, 0.6], [0.1, 0.1, 0.1]]
    rows = Dataset.from_dict({"text": spelled(probabilities), "label": ["b; a", "a; b", "b", "a"]})
    report = sibyl.evaluate(reciting("abc", multi_label=True), rows)
    true = np.array([[1, 1, 0], [1, 1, 0], [0, 1, 0], [1, 0, 0]])
    predicted = np.array(probabilities) >= 0.5
    assert report["accuracy"] == 0.25 and "No threshold works" in str(report)
    for average in ("macro", "micro"):
        assert report[f"{average}_f1"] == pytest.approx(metrics.f1_score(true, predicted, average=average))
    assert report["mistakes"][0] | {"text": ""} == {
        "row": 4,
        "text": "",
        "label": "a",
        "prediction": "",
        "confidence": 0.9,
    }


def test_unknown_labels_count_for_nothing():
    rows = Dataset.from_dict({"text": ["0.9 0.9", "0.9 0.1"], "label": [[1.0, -1.0], [1.0, 0.0]]})
    report = sibyl.evaluate(reciting("ab", multi_label=True), rows)
    assert report["accuracy"] == 1 and report["classes"]["b"]["predicted"] == 0


def test_the_command_finds_the_models_columns_and_guards_its_folder(tmp_path, capsys):
    names = topics().features["label"].names
    model = saved_model(tmp_path / "model", names, sibyl_text_columns=["subject", "body"], sibyl_label_column="queue")
    lines = [f"{row['text']},cod,{names[row['label']]}" for row in topics()]
    (tmp_path / "rows.csv").write_text("\n".join(["Subject,Body,Queue", *lines]))
    command = ["evaluate", model, str(tmp_path / "rows.csv"), "--out", str(tmp_path / "report")]
    assert main(command) == 0
    report = json.loads((tmp_path / "report" / "report.json").read_text())
    assert {name: scores["rows"] for name, scores in report["classes"].items()} == dict.fromkeys(names, 8)
    assert (tmp_path / "report" / "report.html").exists() and "Accuracy" in capsys.readouterr().out
    assert main(command) == 2 and "--overwrite" in capsys.readouterr().err

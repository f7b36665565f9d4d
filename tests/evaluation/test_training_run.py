import json
from unittest.mock import patch

import pytest
from datasets import Dataset
from helpers import labelled, tiny_model, tiny_tokenizer, topics
from openpyxl import Workbook, load_workbook

import sibyl_hf as sibyl
from sibyl_hf.cli.main import main
from sibyl_hf.evaluation import training_run

NAMES = topics().features["label"].names
QUICK = {"steps": 2, "max_length": 16}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    tiny_model(2).bert.save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    return str(folder)


def numbered(count):
    """Distinct rows of two classes."""
    return labelled([f"{'oak' if row % 2 else 'cod'} {row}" for row in range(count)], [0, 1] * (count // 2), ["a", "b"])


def trained_texts(trainers):
    return [set(call.args[0]["text"]) for call in trainers.call_args_list]


@pytest.fixture
def trainers():
    with patch.object(training_run, "classifier_trainer", wraps=training_run.classifier_trainer) as spy:
        yield spy


def test_the_test_split_is_scored_without_its_copies_of_training_rows(encoder, tmp_path):
    test = labelled(["OAK  1", "oak elm", "cod eel"], [1, 1, 0], ["a", "b"])
    report = sibyl.train({"train": numbered(8), "test": test}, tmp_path, encoder, **QUICK)
    assert report["rows"] == 2 and "test split, without the 1 that repeat" in report["covers"]
    assert "held_out_accuracy" in (tmp_path / "README.md").read_text()
    assert "trained on 1 of these rows" in sibyl.evaluate(tmp_path, test)["notes"][0]
    assert "trained on all" in sibyl.evaluate(tmp_path, numbered(8))["notes"][0]


def test_a_recipe_without_folds_is_scored_by_a_twin(encoder, tmp_path, trainers):
    report = sibyl.train(numbered(16), tmp_path, encoder, recipe="plain", **QUICK)
    assert [len(texts) for texts in trained_texts(trainers)] == [16, 12]
    assert report["rows"] == 4 and "second model" in report["covers"]


def test_a_head_can_be_solved_alone_but_a_baseline_is_refused(encoder, tmp_path):
    assert sibyl.train(numbered(8), tmp_path / "solved", encoder, recipe="solved")["cross_validated"]
    with pytest.raises(ValueError, match="baseline for compare"):
        sibyl.train(numbered(8), tmp_path / "frozen", encoder, recipe="frozen")


def test_plentiful_rows_spare_a_tenth(encoder, tmp_path, trainers):
    report = sibyl.train(numbered(1000), tmp_path, encoder, **QUICK)
    assert [len(texts) for texts in trained_texts(trainers)] == [900] and report["rows"] == 100


def test_names_alone_give_a_model_and_no_report(encoder, tmp_path, capsys):
    (tmp_path / "texts.txt").write_text("oak elm\ncod eel\n")
    command = ["train", str(tmp_path / "texts.txt"), "--model", encoder, "--out", str(tmp_path / "out")]
    assert main([*command, "--classes", "oak,cod", "--describe", "oak", "elm ash"]) == 0
    assert "no report" in capsys.readouterr().out and not (tmp_path / "out" / "report.json").exists()
    assert list(sibyl.predict(tmp_path / "out", ["oak", "cod"])["prediction"]) == ["oak", "cod"]


def write_sheet(path, rows):
    book = Workbook()
    for row in [("Subject", "Body", "Queue")[: len(rows[0])], *rows]:
        book.active.append(row)
    book.save(path)


def test_a_reviewed_sheet_goes_straight_back_into_train(encoder, tmp_path, capsys):
    rows = [(f"a {'b ' * number}", row["text"], NAMES[row["label"]]) for number, row in enumerate(topics())]
    write_sheet(tmp_path / "old.xlsx", rows[::2])
    write_sheet(tmp_path / "new.xlsx", [(subject, body) for subject, body, _ in rows[1::2]])
    old, new, routed, out = (str(tmp_path / name) for name in ("old.xlsx", "new.xlsx", "routed.xlsx", "out"))
    options = ["--text-column", "subject", "--text-column", "body", "--label-column", "queue", "--steps", "2"]
    assert main(["train", old, "--model", encoder, "--out", out, *options]) == 0
    assert "Cross-validated on 16 training rows" in capsys.readouterr().out

    assert main(["predict", out, new, routed, "--review", "5"]) == 0
    assert "column 'Queue'" in capsys.readouterr().err
    book = load_workbook(routed)
    for cells, (_, _, queue) in zip(book.active.iter_rows(min_row=2), rows[1::2], strict=True):
        if cells[-2].value:
            cells[-1].value = queue
    book.save(routed)
    assert main(["train", old, routed, "--model", encoder, "--out", out, "--overwrite", *options]) == 0
    assert json.loads((tmp_path / "out" / "report.json").read_text())["rows"] == 21


def test_sources_that_spell_their_labels_differently_are_joined(encoder, tmp_path):
    numbered(8).to_parquet(tmp_path / "first.parquet")
    Dataset.from_dict({"text": ["elm", "eel"], "label": ["b", None]}).to_csv(tmp_path / "second.csv")
    files = [str(tmp_path / name) for name in ("first.parquet", "second.csv")]
    assert main(["train", *files, "--model", encoder, "--steps", "2", "--out", str(tmp_path / "out")]) == 0
    classes = json.loads((tmp_path / "out" / "report.json").read_text())["classes"]
    assert {name: scores["rows"] for name, scores in classes.items()} == {"a": 4, "b": 5}

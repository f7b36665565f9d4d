import csv
import json

import pytest
from datasets import Dataset

import sibyl_hf as sibyl
from sibyl_hf.cli.main import main

RUDE = [f"You are {word} number {number}." for word in ("a stupid idiot", "a fucking moron") for number in range(6)]
KIND = [f"Thank you for {thing} number {number}." for thing in ("the photo", "the recipe") for number in range(6)]


@pytest.fixture(scope="module")
def shy():
    """A scorer whose scores for insults stay under the usual threshold."""
    return sibyl.ToxicityDetector(lambda texts: [0.35 if "You are" in text else 0.1 for text in texts], method="base")


def decisions(toxic, harmless):
    return Dataset.from_dict({"text": RUDE + KIND, "label": [toxic] * len(RUDE) + [harmless] * len(KIND)})


@pytest.mark.parametrize(
    ("toxic", "harmless", "option"),
    [
        ("abuse", "ok", None),
        ("remove", "keep", "remove"),
        ("hide", "show", "Hide"),
        (1, 0, None),
        (0, 1, "0"),
        (True, False, None),
        (False, True, "false"),
    ],
)
def test_the_toxic_label_is_found_by_name_and_gets_a_threshold(shy, toxic, harmless, option):
    report = sibyl.evaluate(shy, decisions(toxic, harmless), toxic_label=option)
    assert report["accuracy"] == 0.5 and report["thresholds"]["recommended"]["threshold"] == 0.3
    assert sibyl.evaluate(shy, decisions(toxic, harmless), threshold=0.3, toxic_label=option)["accuracy"] == 1


def test_a_label_in_doubt_is_refused(shy):
    with pytest.raises(ValueError, match="toxic_label="):
        sibyl.evaluate(shy, decisions("red", "green"))
    with pytest.raises(ValueError, match="'removed', but the data's classes are"):
        sibyl.evaluate(shy, decisions("remove", "keep"), toxic_label="removed")


def test_the_report_says_when_no_threshold_works(shy):
    assert "No threshold works" in str(sibyl.evaluate(shy, decisions("keep", "remove"), toxic_label="remove"))
    assert "rows of both kinds" in str(sibyl.evaluate(shy, decisions("keep", "keep"), toxic_label="remove"))


def test_an_unread_language_is_not_called_harmless(shy):
    rows = sibyl.predict(shy, ["Ты полный идиот, и все это знают", KIND[0], RUDE[0]], threshold=0.3)
    assert list(rows["prediction"]) == ["unknown", "non-toxic", "toxic"] and rows[0]["confidence"] == 0


def test_only_our_model_is_adapted(tmp_path, tiny_folder, capsys):
    decisions("remove", "keep").to_csv(tmp_path / "past.csv")
    command = ["train", str(tmp_path / "past.csv"), "--out", str(tmp_path / "out")]
    assert main([*command, "--model", tiny_folder, "--toxic-label", "remove"]) == 2
    assert "--model toxicity" in capsys.readouterr().err
    assert main([*command, "--model", "toxicity"]) == 2 and "--toxic-label" in capsys.readouterr().err
    with pytest.raises(ValueError, match="would replace the head"):
        sibyl.train(decisions("remove", "keep"), tmp_path / "out", "toxicity")
    assert not (tmp_path / "out").exists()


def test_our_model_is_adapted_evaluated_and_used(tmp_path, capsys):
    past, out = str(tmp_path / "past.csv"), str(tmp_path / "out")
    decisions("remove", "keep").to_csv(past)
    assert main(["train", past, "--model", "toxicity", "--toxic-label", "remove", "--out", out]) == 0
    assert "Before" in capsys.readouterr().out
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert report["before"]["missed"] == report["after"]["missed"] == 0 and report["thresholds"]["recommended"]
    assert len(json.loads((tmp_path / "out" / "config.json").read_text())["id2label"]) == 6

    assert main(["evaluate", "toxicity", past, "--toxic-label", "remove"]) == 0
    assert "Use a threshold of" in capsys.readouterr().out
    assert main(["predict", out, past, str(tmp_path / "scored.csv"), "--review", "2"]) == 0
    with open(tmp_path / "scored.csv", newline="") as file:
        assert [row["prediction"] for row in csv.DictReader(file)] == ["toxic"] * 12 + ["non-toxic"] * 12

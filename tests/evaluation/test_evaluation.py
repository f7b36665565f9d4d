import json
import re
import shutil

import numpy as np
import pytest
import transformers
from datasets import Dataset, DatasetDict
from helpers import ROOT, labelled, make_trainer, tiny_model, topics

import sibyl_hf as sibyl
from sibyl_hf.cli.main import main
from sibyl_hf.evaluation import comparison
from sibyl_hf.evaluation.recipes import PAPER, entries, named_entry
from sibyl_hf.evaluation.report import Report
from sibyl_hf.text import lexicon

JUDGE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
NAMES = ["neg", "pos"]


def counting(texts):
    """Counts polar words, and so ignores "not"."""
    balance = np.array(
        [sum(lexicon.polarity().get(word, 0) for word in re.findall(r"\w+", text.lower())) for text in texts]
    )
    positive = 1 / (1 + np.exp(-balance))
    return np.stack([1 - positive, positive], axis=1)


def opinions(prefix=""):
    things = ("soup", "room", "movie", "phone", "hotel", "book")
    rows = [
        (f"{prefix}The {thing} was {word}.", label)
        for thing in things
        for label, words in enumerate((("awful", "boring"), ("great", "lovely")))
        for word in words
    ]
    return labelled([text for text, _ in rows], [label for _, label in rows], NAMES)


def test_a_planted_defect_ranks_first_and_its_rows_can_be_trained_on(tmp_path):
    report = sibyl.run_suites(counting, opinions(), suites=10, out=tmp_path)
    assert [row["name"] for row in report["pipelines"]] == [
        "ORIG",
        "INV",
        "SIB",
        "INVSIB",
        "TextMix",
        "SentMix",
        "WordMix",
    ]
    assert report["pipelines"][0]["accuracy"] == 1 and report["pipelines"][0]["defects"] == 0
    assert report["transforms"][0]["name"] == "AddNegation" and report["transforms"][0]["rate"] > 0.5
    assert Report.load(tmp_path / "report.json") == json.loads(json.dumps(report))
    failures = Dataset.from_parquet(str(tmp_path / "failures.parquet"))
    assert make_trainer(tmp_path, failures, tiny_model(2), classes=NAMES).train().global_step == 4


def test_a_model_that_is_wrong_on_the_source_has_no_defects():
    report = sibyl.run_suites(lambda texts: counting(texts)[:, ::-1], opinions(), suites=2, size=20)
    assert report["pipelines"][0]["accuracy"] == 0 and report["failures"] == []


@pytest.fixture(scope="module")
def judge():
    return transformers.pipeline("text-classification", JUDGE)


@pytest.mark.parametrize("labels", [["Positive", "Negative"], ["pos", "neg"], [1, 0]])
def test_class_names_are_matched_to_the_models(judge, labels):
    rows = Dataset.from_dict({"text": ["It was great.", "It was awful."], "label": labels})
    assert sibyl.attack(judge, rows, "deepwordbug", budget=1)["attacked"] == 2


def test_an_ambiguous_match_shows_both_lists_and_the_option(judge):
    rows = Dataset.from_dict({"text": ["It was great.", "It was awful."], "label": ["fan", "hater"]})
    with pytest.raises(ValueError, match="'fan', 'hater'.*'NEGATIVE', 'POSITIVE'.*classes="):
        sibyl.attack(judge, rows)
    assert sibyl.attack(judge, rows, budget=1, classes=["hater", "fan"])["attacked"] == 2


@pytest.mark.parametrize("recipe", ["textfooler", "deepwordbug", "textbugger"])
def test_odd_rows_get_a_result_and_attacks_keep_to_their_rules(judge, recipe):
    texts = [
        "Superb",
        "",
        "]]]]]] dull plot [[[[[[",
        "a modest but never dull story",
        "it is not a smart or gripping film",
    ]
    report = sibyl.attack(judge, labelled(texts, [1, 1, 0, 1, 0], NAMES), recipe, budget=30)
    assert sorted(row["text"] for row in report["rows"]) == sorted(texts)
    assert max(row["queries"] for row in report["rows"]) <= 30
    assert report["success_rate"] == len(report["failures"]) / report["attacked"]
    for entry in report["failures"]:
        assert re.findall("never|not", entry["text"]) == re.findall("never|not", entry["source"])
        assert judge(entry["text"])[0]["label"] != judge(entry["source"])[0]["label"]


def test_typos_beat_a_word_counter():
    report = sibyl.attack(counting, opinions().filter(lambda row: row["label"] == 1), "deepwordbug")
    assert report["success_rate"] == 1 and report["mean_words_changed"] == 0.25


@pytest.mark.parametrize("width", [1200, 375])
def test_reports_show_markup_as_text_and_fit_the_screen(browser, tmp_path, width):
    rows = opinions(f"{MARKUP} ")
    for name, run in (
        ("suites", lambda out: sibyl.run_suites(counting, rows, suites=3, out=out)),
        ("attack", lambda out: sibyl.attack(counting, rows, "deepwordbug", out=out)),
    ):
        run(tmp_path / name)
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.goto((tmp_path / name / "report.html").as_uri())
        assert page.locator("script, img").count() == 0 and "<script>" in page.inner_text("body")
        assert page.locator("article ins").count() > 0 and page.locator(".fill").count() > 2
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("kind", ["suites", "attack"])
def test_reports_of_format_1_still_open(kind):
    report = Report.load(ROOT / "tests" / "stored" / f"{kind}-1.json")
    assert "<article>" in report.html() and len(report.failing_rows()) and str(report)


def test_the_commands_write_reports_and_set_the_exit_status(tmp_path, tiny_folder):
    opinions().to_parquet(data := tmp_path / "rows.parquet")
    suites = ["test", tiny_folder, str(data), "--suites", "2", "--size", "10", "--out", str(tmp_path / "suites")]
    assert main([*suites, "--fail-under", "0.99"]) == 1
    assert main([*suites, "--fail-under", "0.01", "--umap", "--overwrite"]) == 0
    assert (tmp_path / "suites" / "embeddings.png").read_bytes().startswith(b"\x89PNG")
    assert (
        main(["attack", tiny_folder, str(data), "--recipe", "deepwordbug", "--rows", "4", "--out", str(tmp_path)]) == 0
    )
    assert len(Report.load(tmp_path / "report.json")["rows"]) == 4


def test_compare_resumes_and_refuses_other_settings(tmp_path, tiny_folder, monkeypatch):
    data, options = DatasetDict(train=topics(), test=topics(3)), {"rows_per_class": 5, "steps": 3, "out": tmp_path}
    first = sibyl.compare(data, tiny_folder, ["SentMix"], seeds=1, **options)
    run, repeated = comparison.Experiment.run, []
    monkeypatch.setattr(comparison.Experiment, "run", lambda self, *job: repeated.append(job[::2]) or run(self, *job))
    second = sibyl.compare(data, tiny_folder, ["SentMix"], seeds=2, **options)
    assert repeated == [("plain", 1), ("SentMix", 1)] and set(first.runs) < set(second.runs)
    assert "Gain ± 95%" in str(second) and (tmp_path / "comparison.png").exists()
    with pytest.raises(ValueError, match="another steps"):
        sibyl.compare(data, tiny_folder, ["SentMix"], **options | {"steps": 4})


def test_a_comparison_of_format_1_is_read_without_training(tmp_path):
    shutil.copy(ROOT / "tests" / "stored" / "comparison-1.json", tmp_path / "comparison.json")
    stored = json.loads((tmp_path / "comparison.json").read_text())
    options = {"rows_per_class": 4, "steps": 2, "seeds": 2, "out": tmp_path}
    result = sibyl.compare(DatasetDict(train=topics(), test=topics(3)), recipes=["SentMix"], **options)
    assert sorted(run.seconds for run in result.runs) == sorted(run["seconds"] for run in stored["runs"])


def test_recipes_share_one_label_budget(tmp_path, tiny_folder):
    experiment = comparison.experiment_on(
        DatasetDict(train=topics(), test=topics(3)), model=tiny_folder, rows_per_class=5
    )
    plain, adaptive, unlabelled = (
        experiment.trainer(named_entry(n), 3, tmp_path) for n in ("plain", "αSentMix", "self-training")
    )
    assert sorted([*adaptive.train_dataset["text"], *adaptive.eval_dataset["text"]]) == sorted(
        plain.train_dataset["text"]
    )
    assert len(adaptive.eval_dataset) == 4 and plain.eval_dataset is None and len(unlabelled.batches.unlabelled) == 12
    assert list(entries(["ORIG", "paper"], "topic")) == ["plain", *PAPER] and len(entries("transforms", "topic")) == 45


def test_the_paired_gain_and_its_interval():
    runs = [
        comparison.Run(name, seed, accuracy, 1)
        for name, scores in (("plain", (0.5, 0.7, 0.6)), ("x", (0.6, 0.9, 0.9)))
        for seed, accuracy in enumerate(scores)
    ]
    best = comparison.Comparison(runs).rows[0]
    assert (best["recipe"], best["gain"], best["margin"]) == (
        "x",
        pytest.approx(0.2),
        pytest.approx(4.303 * 0.1 / 3**0.5, 1e-3),
    )

import json

import pytest
from datasets import Dataset
from helpers import labelled, make_trainer, tiny_model
from toy_models import NAMES, counting, opinions, reciting

import sibyl_hf as sibyl
from sibyl_hf.cli.main import main
from sibyl_hf.evaluation.report import Report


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


def test_intervals_count_source_rows_and_not_suites():
    rows = labelled([f"The soup was {word} {n}." for n in range(25) for word in ("great", "awful")], [1] * 50, NAMES)
    few, many = (sibyl.run_suites(counting, rows, suites=count, size=50)["pipelines"][0] for count in (2, 6))
    assert few["accuracy"] == 0.5
    assert few["interval"] == many["interval"] == pytest.approx((0.3664, 0.6336), abs=1e-3)


def test_only_transforms_with_a_defect_are_called_weak():
    report = sibyl.run_suites(counting, opinions(), suites=1, size=24)
    harmless = [row["name"] for row in report["transforms"] if not row["defects"]]
    weakest = str(report).partition("Weakest under")[2].split()
    assert harmless and weakest and not set(harmless) & set(weakest)
    constant = sibyl.run_suites(lambda texts: [[0, 1]] * len(texts), opinions(), "other", suites=1, size=24)
    assert "Weakest" not in str(constant) and "No defect" in str(constant)


def test_rows_without_an_opinion_supply_no_defects():
    plain = "The tram leaves from the station on Tuesday."
    rows = labelled(["The soup was great.", "The room was awful.", plain], [1, 0, 1], NAMES)

    def brittle(texts):
        return [[0, 1] if text in ("The soup was great.", plain) else [1, 0] for text in texts]

    sources = {entry["source"] for entry in sibyl.run_suites(brittle, rows, suites=1)["failures"]}
    assert "The soup was great." in sources and plain not in sources


def test_under_other_mixtures_need_a_union():
    def pipelines(**options):
        report = sibyl.run_suites(counting, opinions(), "other", suites=1, size=24, **options)
        return [row["name"] for row in report["pipelines"]]

    assert pipelines() == ["ORIG", "INV"]
    assert "SentMix" in pipelines(union="neg")


def test_several_text_columns_are_tested_and_attacked():
    rows = opinions().add_column("subject", ["Hi"] * 24)
    columns = {"text_column": ["subject", "text"]}

    def reads_the_body(texts):
        return counting([body for _, body in texts])

    report = sibyl.run_suites(reads_the_body, rows, "topic", suites=4, **columns)
    assert [row["name"] for row in report["pipelines"]] == ["ORIG", "INV"]
    assert report["failures"] and {entry["transform"] for entry in report["failures"]} < set(sibyl.TRANSFORMS)
    attacked = sibyl.attack(reads_the_body, rows, "deepwordbug", **columns)
    assert attacked["successes"] and all(entry["text"].startswith("Hi\n") for entry in attacked["failures"])


def test_a_multi_label_model_is_refused():
    with pytest.raises(ValueError, match="picks one"):
        sibyl.run_suites(reciting(NAMES, multi_label=True), opinions())


def test_the_commands_write_reports_and_set_the_exit_status(tmp_path, tiny_folder):
    data = tmp_path / "rows.parquet"
    opinions().to_parquet(data)
    suites = ["test", tiny_folder, str(data), "--suites", "2", "--size", "10", "--out", str(tmp_path / "suites")]
    assert main([*suites, "--fail-under", "0.99"]) == 1
    assert main([*suites, "--fail-under", "0.01", "--overwrite"]) == 0
    attack = ["attack", tiny_folder, str(data), "--recipe", "deepwordbug", "--rows", "4", "--out", str(tmp_path)]
    assert main(attack) == 0
    assert len(Report.load(tmp_path / "report.json")["rows"]) == 4


def test_the_embeddings_are_plotted(tmp_path, tiny_folder, monkeypatch):
    # Compiling UMAP takes over a minute, and a dozen points need no speed.
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    data = tmp_path / "rows.parquet"
    opinions().select([0, 2, 3]).to_parquet(data)
    assert main(["test", tiny_folder, str(data), "--suites", "1", "--size", "3", "--umap", "--out", str(tmp_path)]) == 0
    assert (tmp_path / "embeddings.png").read_bytes().startswith(b"\x89PNG")

import json
import shutil

import pytest
from datasets import ClassLabel, Dataset, DatasetDict, List
from helpers import ROOT, topics

import sibyl_hf as sibyl
from sibyl_hf.evaluation import comparison
from sibyl_hf.evaluation.recipes import PAPER, entries, named_entry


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


def test_a_comparison_of_format_2_is_resumed_and_keeps_its_default_apart(tmp_path):
    shutil.copy(ROOT / "tests" / "stored" / "comparison-2.json", tmp_path / "comparison.json")
    stored = json.loads((tmp_path / "comparison.json").read_text())
    options = {"rows_per_class": 4, "steps": 2, "seeds": 1, "out": tmp_path}
    result = sibyl.compare(DatasetDict(train=topics(), test=topics(3)), recipes=["frozen"], **options)
    assert [run.seconds for run in result.runs] == [run["seconds"] for run in stored["runs"][:2]]

    stored["runs"].append(stored["runs"][2] | {"recipe": "default (0.1)"})
    (tmp_path / "old.json").write_text(json.dumps(stored))
    names = [run.recipe for run in comparison._finished_runs(tmp_path / "old.json", stored["settings"])]
    assert names == ["plain", "frozen", "default (0.2)", "self-training (0.2)", "default (0.1)"]


def test_a_comparison_of_format_3_keeps_its_default_apart():
    path = ROOT / "tests" / "stored" / "comparison-3.json"
    runs = comparison._finished_runs(path, json.loads(path.read_text())["settings"])
    assert [run.recipe for run in runs] == ["plain", "frozen", "default (0.3)"]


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


def test_a_version_1_run_of_the_default_is_kept_apart(tmp_path):
    stored = json.loads((ROOT / "tests" / "stored" / "comparison-1.json").read_text())
    stored["runs"][1] |= {"recipe": "default", "identity": "None/False/False"}
    (tmp_path / "old.json").write_text(json.dumps(stored))
    runs = comparison._finished_runs(tmp_path / "old.json", stored["settings"])
    assert [run.recipe for run in runs] == ["plain", "default (0.1)", "plain", "SentMix"]


def test_the_baselines_run_and_a_class_of_two_rows_is_enough(tiny_folder):
    rows = topics(12).select(range(38))
    result = sibyl.compare(rows, tiny_folder, ["frozen", "solved", "adaptive-TextMix"], seeds=1, steps=2)
    scores = {row["recipe"]: row["accuracy"] for row in result.rows}
    assert min(scores["frozen"], scores["solved"]) > 0.6


def test_multi_label_data_is_compared_by_macro_f1(tiny_folder):
    rows = Dataset.from_dict({"text": ["apple", "oak", "apple oak"] * 8, "labels": [[0], [1], [0, 1]] * 8})
    rows = rows.cast_column("labels", List(ClassLabel(names=["fruit", "tree"])))
    result = sibyl.compare(rows, tiny_folder, ["frozen"], seeds=1, steps=2)
    assert "Macro F1" in str(result) and result.runs[-1].accuracy == 1


def test_the_real_setfit_package_is_a_recipe(tiny_folder):
    pytest.importorskip("setfit")
    result = sibyl.compare(topics(6), tiny_folder, ["setfit"], rows_per_class=2, seeds=1, steps=1)
    assert result.runs[-1].accuracy > 0.5

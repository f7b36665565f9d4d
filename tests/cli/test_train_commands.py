import re
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest
import transformers
from helpers import topics

from sibyl_hf.cli.main import main
from sibyl_hf.data.guard import claim_folder
from sibyl_hf.models.inputs import trained_text_columns
from sibyl_hf.training.trainer import SibylTrainer


@pytest.fixture
def data(tmp_path):
    names = topics().features["label"].names
    (tmp_path / "rows.csv").write_text(
        "Text;Label\n" + "".join(f"{row['text']};{names[row['label']]}\n" for row in topics())
    )
    return str(tmp_path / "rows.csv")


def test_the_demo_learns_its_built_in_set(capsys, tmp_path):
    assert main(["demo", "--steps", "5", "--out", str(tmp_path)]) == 0
    output = capsys.readouterr().out
    assert "after" in output and float(re.search(r"Accuracy ([\d.]+)%", output)[1]) > 75
    assert transformers.pipeline("text-classification", str(tmp_path))("Bake the bread.")[0]["label"] == "cooking"


def test_train_resumes_to_the_same_model_and_overwrites_nothing(data, tmp_path, tiny_folder, capsys):
    (tmp_path / "more.txt").write_text("\n".join(topics(10)["text"]))
    command = [
        "train",
        data,
        "--model",
        tiny_folder,
        "--steps",
        "10",
        "--max-length",
        "32",
        "--unlabeled",
        str(tmp_path / "more.txt"),
        "--out",
    ]
    assert main([*command, str(tmp_path / "whole")]) == 0
    assert "self-training" in (tmp_path / "whole" / "README.md").read_text()
    assert main([*command, str(tmp_path / "whole")]) == 2

    with interrupted_at(7):
        assert main([*command, str(tmp_path / "broken")]) == 130
    assert main([*command, str(tmp_path / "broken")]) == 2 and "--resume" in capsys.readouterr().err
    without_model = [part for part in command if part not in ("--model", tiny_folder)]
    assert main([*without_model, str(tmp_path / "broken"), "--resume"]) == 0
    assert (tmp_path / "whole" / "model.safetensors").read_bytes() == (
        tmp_path / "broken" / "model.safetensors"
    ).read_bytes()


def test_compare_prints_a_table(data, tmp_path, tiny_folder, capsys):
    options = ["--rows-per-class", "2", "--seeds", "2", "--steps", "2", "--out", str(tmp_path / "out")]
    assert main(["compare", data, "--model", tiny_folder, "--recipes", "adaptive-TextMix", "EDA", *options]) == 0
    assert {"plain", "adaptive-TextMix", "EDA"} < set(capsys.readouterr().out.split())


def quick(command, data, model, out, *options):
    return main([command, data, "--model", model, "--steps", "5", "--max-length", "16", "--out", str(out), *options])


@contextmanager
def interrupted_at(step):
    real = SibylTrainer.training_step

    def training_step(self, *arguments):
        if self.state.global_step == step:
            raise KeyboardInterrupt
        return real(self, *arguments)

    with patch.object(SibylTrainer, "training_step", training_step):
        yield


def test_the_users_files_survive_and_a_model_is_replaced_only_on_request(data, tmp_path, tiny_folder, capsys):
    out = tmp_path / "out"
    mine = {
        "README.md": "I train with sibyl-hf.",
        "checkpoints/checkpoint-notes/a.txt": "Notes",
        "tokenizer.json": "{}",
    }
    for name, content in mine.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text(content)
    assert quick("train", data, tiny_folder, out) == 2 and "--overwrite" in capsys.readouterr().err
    assert (out / "tokenizer.json").read_text() == mine.pop("tokenizer.json")
    (out / "tokenizer.json").unlink()

    assert quick("train", data, tiny_folder, out) == 0
    assert "Found 32 rows, with text in 'Text'" in capsys.readouterr().err
    weights = (out / "model.safetensors").read_bytes()
    assert quick("demo", data, tiny_folder, out) == 2 and "--overwrite" in capsys.readouterr().err
    assert (out / "model.safetensors").read_bytes() == weights

    mine["MODEL_CARD.md"] = (out / "MODEL_CARD.md").read_text().replace("# out", "# My model")
    (out / "MODEL_CARD.md").write_text(mine["MODEL_CARD.md"])
    assert quick("demo", data, tiny_folder, out, "--overwrite") == 0
    assert (out / "model.safetensors").read_bytes() != weights and (out / "MODEL_CARD-2.md").exists()
    assert {name: (out / name).read_text() for name in mine} == mine
    assert [path.name for path in (out / "checkpoints").iterdir()] == ["checkpoint-notes"]


def test_resuming_with_other_data_and_a_second_run_are_refused(data, tmp_path, tiny_folder, capsys):
    out = tmp_path / "out"
    with interrupted_at(4):
        assert quick("train", data, tiny_folder, out) == 130
    assert sorted(path.name for path in out.glob("checkpoints/checkpoint-*")) == ["checkpoint-3", "checkpoint-4"]
    (tmp_path / "other.csv").write_text(Path(data).read_text().replace("oak", "elm"))
    assert quick("train", str(tmp_path / "other.csv"), tiny_folder, out, "--resume") == 2
    assert "differs from this one in its data" in capsys.readouterr().err
    with claim_folder(out, []):
        assert quick("train", data, tiny_folder, out, "--resume") == 2
    assert "Another run" in capsys.readouterr().err
    assert quick("train", data, tiny_folder, out, "--overwrite") == 0 and not (out / "checkpoints").exists()


def test_train_takes_two_text_columns_and_several_classes_a_row(tmp_path, tiny_folder):
    (tmp_path / "rows.csv").write_text("Subject,Body,Queue\noak,cod,Tree; Fish\noak,elm,Tree\ncod,eel,fish\n")
    options = ["--text-column", "subject", "--text-column", "body", "--label-column", "queue", "--multi-label"]
    assert quick("train", str(tmp_path / "rows.csv"), tiny_folder, tmp_path / "out", *options) == 0
    config = transformers.AutoConfig.from_pretrained(tmp_path / "out")
    assert config.problem_type == "multi_label_classification"
    assert list(trained_text_columns(config)) == ["Subject", "Body"]


@pytest.mark.parametrize("limit", [2000, None], ids=["weights", "optimiser"])
def test_a_full_disk_takes_one_line(data, tmp_path, tiny_folder, capsys, limit):
    resource = pytest.importorskip("resource")
    limit = limit or (Path(tiny_folder) / "model.safetensors").stat().st_size + 9000
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, before[1]))
    try:
        status = quick("train", data, tiny_folder, tmp_path / "out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert status == 2 and "disk space" in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "out" / "config.json").exists()


def test_a_model_folder_that_is_not_there(data, tmp_path, capsys):
    assert quick("train", data, "./nope", tmp_path / "out") == 2
    assert capsys.readouterr().err == "sibyl train: There is no model folder ./nope.\n"


def test_a_report_is_replaced_only_on_request(tmp_path, tiny_folder, capsys):
    (tmp_path / "rows.csv").write_text("Text,Label\nA good film.,POSITIVE\nA bad film.,NEGATIVE\n")
    command = ["test", tiny_folder, str(tmp_path / "rows.csv"), "--suites", "2", "--size", "2", "--out", str(tmp_path)]
    assert main(command) == 0 and "Found 2 rows" in capsys.readouterr().err
    assert main(command) == 2 and "--overwrite" in capsys.readouterr().err
    assert main([*command, "--overwrite"]) == 0


@pytest.mark.parametrize("classes", ["tree,fish", "oak,cod"], ids=["reordered", "renamed"])
def test_the_noted_classes_of_every_file_count(tmp_path, tiny_folder, capsys, classes):
    def as_vectors(name, names):
        (tmp_path / "in.csv").write_text("text,label\ncod eel,0\noak elm,1\n")
        options = ["--transform", "TextMix", "--task", "topic", "--classes", names]
        assert main(["augment", str(tmp_path / "in.csv"), str(tmp_path / name), *options]) == 0
        return str(tmp_path / name)

    first = as_vectors("first.csv", "fish,tree")
    options = ["--model", tiny_folder, "--steps", "1", "--max-length", "32", "--out", str(tmp_path / "out")]
    assert main(["train", first, as_vectors("second.csv", classes), *options]) == 2
    assert re.search("first.csv .* but those of .*second.csv", capsys.readouterr().err)

    (tmp_path / "named.csv").write_text("text,label\nash,tree\nray,fish\n")
    assert main(["train", str(tmp_path / "named.csv"), as_vectors("third.csv", "tree,fish"), *options]) == 0
    assert transformers.AutoConfig.from_pretrained(tmp_path / "out").id2label == {0: "tree", 1: "fish"}

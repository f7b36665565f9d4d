import re

import pytest
import transformers
from helpers import topics

from sibyl_hf.cli.main import main
from sibyl_hf.training.trainer import SibylTrainer


@pytest.fixture
def data(tmp_path):
    names = topics().features["label"].names
    (tmp_path / "rows.csv").write_text(
        "Text;Label\n" + "".join(f"{row['text']};{names[row['label']]}\n" for row in topics())
    )
    return str(tmp_path / "rows.csv")


def test_the_demo_learns_its_built_in_set(capsys, tmp_path):
    assert main(["demo", "--steps", "30", "--out", str(tmp_path)]) == 0
    output = capsys.readouterr().out
    assert "after" in output and float(re.search(r"Held-out.*?accuracy ([\d.]+)%", output)[1]) > 75
    assert transformers.pipeline("text-classification", str(tmp_path))("Bake the bread.")[0]["label"] == "cooking"


def test_train_resumes_to_the_same_model_and_overwrites_nothing(data, tmp_path, tiny_folder, monkeypatch, capsys):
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

    step = SibylTrainer.training_step

    def interrupted(self, *arguments):
        if self.state.global_step == 7:
            raise KeyboardInterrupt
        return step(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(SibylTrainer, "training_step", interrupted)
        assert main([*command, str(tmp_path / "broken")]) == 130
    assert main([*command, str(tmp_path / "broken")]) == 2 and "--resume" in capsys.readouterr().err
    assert main([*command, str(tmp_path / "broken"), "--resume"]) == 0
    assert (tmp_path / "whole" / "model.safetensors").read_bytes() == (
        tmp_path / "broken" / "model.safetensors"
    ).read_bytes()


def test_compare_prints_a_table(data, tmp_path, tiny_folder, capsys):
    options = ["--rows-per-class", "2", "--seeds", "2", "--steps", "2", "--out", str(tmp_path / "out")]
    assert main(["compare", data, "--model", tiny_folder, "--recipes", "adaptive-TextMix", "EDA", *options]) == 0
    assert {"plain", "adaptive-TextMix", "EDA"} < set(capsys.readouterr().out.split())

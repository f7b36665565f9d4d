import json
from unittest.mock import patch

import numpy as np
import pytest
import torch
import transformers
from helpers import TOPICS, labelled, make_trainer, tiny_model, tiny_tokenizer
from toy_models import counting

import sibyl_hf as sibyl
from sibyl_hf.cli.main import main
from sibyl_hf.data.labels import Classes
from sibyl_hf.evaluation import hardening
from sibyl_hf.evaluation.hardening_rows import Lesson
from sibyl_hf.evaluation.hardening_training import train_on_lessons
from sibyl_hf.evaluation.hardening_typos import Misspeller
from sibyl_hf.evaluation.sources import Sources
from sibyl_hf.evaluation.subject import Classifier

NAMES = list(TOPICS)
QUICK = {"rows": 600, "tests": 300, "learning_rate": 3e-3}


def short_rows():
    """One telling word a row, which a typo hides from a model that has seen none."""
    fillers = [f"{first} {second}" for first in ("a", "i", "we", "it") for second in ("is", "to", "do", "he")]
    pairs = [
        (f"{filler} {word}", label)
        for label, words in enumerate(TOPICS.values())
        for word in words.split()
        for filler in fillers
    ]
    return labelled([text for text, _ in pairs], [label for _, label in pairs], NAMES)


@pytest.fixture(scope="module")
def brittle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("brittle")
    model = tiny_model(4, dropout=0, initializer_range=0.15)
    trainer = make_trainer(folder, short_rows(), model, {"max_steps": 100}, transform=False)
    trainer.train()
    trainer.save_model()
    return folder


def test_the_command_halves_defects_on_rows_that_it_did_not_train_on(brittle, tmp_path, capsys):
    short_rows().to_parquet(tmp_path / "rows.parquet")
    command = ["harden", str(brittle), str(tmp_path / "rows.parquet"), "--out", str(tmp_path / "out")]
    with patch.object(hardening, "lessons_for", wraps=hardening.lessons_for) as lessons:
        assert main([*command, "--rows", "3000", "--tests", "300", "--learning-rate", "0.003"]) == 0
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert report["after"]["defects"] <= report["before"]["defects"] / 2 and report["accuracy"] == 1
    trained_on = set(lessons.call_args.args[0].texts)
    assert len(trained_on) + report["rows"] == len(short_rows())
    assert report["failures"] and not trained_on & {entry["source"] for entry in report["failures"]}
    assert "Defects" in capsys.readouterr().out and "<article>" in (tmp_path / "out" / "report.html").read_text()

    old, new = (transformers.pipeline("text-classification", str(path)) for path in (brittle, tmp_path / "out"))
    assert new.model.config.id2label == old.model.config.id2label
    rows = [pipe.model.classifier.weight.flatten() for pipe in (old, new)]
    assert torch.cosine_similarity(*rows, dim=0).item() == pytest.approx(1)
    confidences = [np.mean([one["score"] for one in pipe(list(short_rows()["text"][::7]))]) for pipe in (old, new)]
    assert confidences[1] == pytest.approx(confidences[0], abs=0.02)
    assert "red, green, blue, grey" in (tmp_path / "out" / "README.md").read_text()
    assert main(command) == 2


def test_a_model_that_got_worse_is_not_saved_and_the_original_is_untouched(brittle, tmp_path):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(brittle)
    weights = {name: value.clone() for name, value in model.state_dict().items()}

    def with_wrong_labels(*arguments):
        right = lessons_for(*arguments)
        return [Lesson(lesson.text, lesson.label[1:] + lesson.label[:1], []) for lesson in right] + right[-1:]

    lessons_for = hardening.lessons_for
    with (
        patch.object(hardening, "lessons_for", with_wrong_labels),
        pytest.raises(ValueError, match="Nothing") as refusal,
    ):
        sibyl.harden((model, tiny_tokenizer()), short_rows(), tmp_path / "out", **QUICK)
    assert refusal.value.report["kept"] < 1 and not (tmp_path / "out").exists()
    assert all(torch.equal(value, weights[name]) for name, value in model.state_dict().items())


def test_what_cannot_be_hardened_is_refused(brittle, tmp_path):
    with pytest.raises(ValueError, match="a function cannot be trained"):
        sibyl.harden(counting, short_rows(), tmp_path)
    with pytest.raises(ValueError, match="Only 3 rows can be held out"):
        sibyl.harden(brittle, short_rows().select(range(12)), tmp_path)


def two_classes(texts):
    """Rows whose classes take turns."""
    places = np.arange(len(texts))
    return Sources(texts, np.eye(2)[places % 2], Classes(2), places)


def test_typos_aim_at_telling_words_and_spare_links():
    misspelt = Misspeller(two_classes(["lovely room today", "awful room today"] * 20), seed=0)
    pairs = [misspelt(("lovely room today", "see https://example.com/room")) for _ in range(200)]
    assert sum("lovely" in first for first, _ in pairs) < sum("today" in first for first, _ in pairs) / 2
    assert all(second.endswith(" https://example.com/room") for _, second in pairs)
    assert Misspeller(two_classes(["1", ""]), seed=0)("12 :)") == "12 :)"


@pytest.mark.parametrize("kind", ["distilbert", "roberta", "albert", "deberta-v2", "modernbert", "gpt2"])
def test_any_architecture_learns_to_answer_a_typo_as_the_original_answers_the_word(kind):
    tokenizer = tiny_tokenizer()
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    size = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    padding = None if kind == "gpt2" else 0
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), pad_token_id=padding, initializer_range=0.3, **size
    )
    torch.manual_seed(0)
    original = Classifier(transformers.AutoModelForSequenceClassification.from_config(config), tokenizer)
    words = ["apple", "oak"]
    typos = ["appel", "oka"]
    answers = original(words)
    rows = Sources(words, np.eye(2)[answers.argmax(axis=1)], Classes(2), np.arange(2))
    lessons = [Lesson(typo, answers[row].tolist(), [row]) for row, typo in enumerate(typos)] * 100
    trained = Classifier(train_on_lessons(original, rows, lessons, 3e-3, seed=0), tokenizer)
    assert abs(trained(typos) - answers).sum() < abs(original(typos) - answers).sum()

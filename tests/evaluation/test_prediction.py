import csv
import json
import pickle

import numpy as np
import pytest
import transformers
from datasets import Dataset
from helpers import tiny_model, tiny_tokenizer, topics
from toy_models import reciting, saved_model

import sibyl_hf as sibyl
from sibyl_hf.cli.main import main
from sibyl_hf.evaluation.review import CANDIDATES_A_PICK, Candidate, Doubtful

NAMES = ["red", "green", "blue", "grey"]
TEXTS = list(topics()["text"])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return saved_model(tmp_path_factory.mktemp("model"), NAMES)


def read_csv(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def assert_like_the_pipeline(model, texts):
    ours = sibyl.predict(model, texts, bf16=False)
    theirs = transformers.pipeline("text-classification", model)(texts, truncation=True)
    assert list(ours["prediction"]) == [answer["label"] for answer in theirs]
    assert list(ours["confidence"]) == pytest.approx([answer["score"] for answer in theirs], abs=2e-4)


def test_predictions_are_the_stock_pipelines(model):
    assert_like_the_pipeline(model, [*TEXTS, "oak " * 500])


def test_a_model_without_a_padding_token_works(tmp_path):
    tokenizer = tiny_tokenizer()
    tokenizer.pad_token = None
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    config = transformers.GPT2Config(vocab_size=len(tokenizer), n_embd=8, n_layer=1, n_head=1, num_labels=3)
    transformers.GPT2ForSequenceClassification(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    assert_like_the_pipeline(str(tmp_path), TEXTS[:6])


def test_models_that_are_no_classifiers_are_refused(tmp_path):
    tiny_model(2).bert.save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="not a trained classifier"):
        sibyl.predict(tmp_path, TEXTS)
    with pytest.raises(ValueError, match="predicts a number"):
        sibyl.predict((tiny_model(1, problem_type="regression"), tiny_tokenizer()), TEXTS)


def test_a_blank_text_gets_no_prediction_and_no_review():
    rows = sibyl.predict(reciting("ab"), ["0.6 0.4", " ", None], review=3)
    assert rows.to_dict()["prediction"] == ["a", None, None]
    assert list(rows["confidence"]) == [0.6, 0, 0] and list(rows["review"]) == [True, False, False]


def test_review_picks_rows_that_are_doubtful_unlabelled_and_unlike_each_other():
    sure = [f"0.99 0.01 row {number}" for number in range(100)]
    alike = [f"0.5 0.5 where is my parcel number {number}" for number in range(20)]
    unlike = ["0.55 0.45 cancel the subscription", "0.56 0.44 forgotten password"]
    texts = [*sure, *alike, *unlike * 4, "0.5 0.5 already labelled"]
    rows = Dataset.from_dict({"text": texts, "label": [None] * (len(texts) - 1) + ["a"]})
    marked = set(sibyl.predict(reciting("ab"), rows, review=4).filter(lambda row: row["review"])["text"])
    assert len(marked) == 4 and "0.5 0.5 already labelled" not in marked
    assert marked & set(unlike) and marked & set(alike) and not marked & set(sure)


def test_labelled_rows_are_marked_once_the_others_run_out():
    rows = Dataset.from_dict({"text": ["0.5 0.5 oak", "0.99 0.01 elm", "0.9 0.1 ash"], "label": ["a", "a", None]})
    assert list(sibyl.predict(reciting("ab"), rows, review=2)["review"]) == [True, False, True]


def test_the_candidates_for_review_take_flat_memory():
    doubtful = Doubtful(2)
    for start in range(0, 1000, 100):
        doubtful.add([Candidate(1 / (row + 1), row, f"text {row}") for row in range(start, start + 100)])
    assert len(pickle.dumps(doubtful)) < 2 * CANDIDATES_A_PICK * 50
    assert min(doubtful.choose(reciting("ab"), 2)) >= 1000 - 2 * CANDIDATES_A_PICK


def test_the_command_reads_the_trained_columns_and_keeps_the_others(tmp_path, capsys):
    pairs = saved_model(tmp_path / "model", NAMES, sibyl_text_columns=["subject", "body"], sibyl_label_column="queue")
    lines = [f"{row},{text},eel {'oak ' * row},{'red' if row < 20 else ''}" for row, text in enumerate(TEXTS)]
    (tmp_path / "in.csv").write_text("\n".join(["id,Subject,Body,Queue", *lines]))
    assert main(["predict", pairs, str(tmp_path / "in.csv"), str(tmp_path / "out.csv"), "--review", "5", "--fp32"]) == 0
    rows = read_csv(tmp_path / "out.csv")
    assert list(rows[0]) == ["id", "Subject", "Body", "Queue", "prediction", "confidence", "review"]
    marked = [row for row in rows if row["review"].lower() == "true"]
    assert len(marked) == 5 and not any(row["Queue"] for row in marked)
    expected = sibyl.predict(pairs, [(row["Subject"], row["Body"]) for row in rows], bf16=False)
    assert [float(row["confidence"]) for row in rows] == pytest.approx(list(expected["confidence"]), abs=2e-4)

    (tmp_path / "half.csv").write_text("text,Body\noak,elm\n")
    assert main(["predict", pairs, str(tmp_path / "half.csv"), str(tmp_path / "no.csv")]) == 2
    assert "no column 'subject'" in capsys.readouterr().err


def test_one_trained_column_may_go_by_the_usual_name(tmp_path):
    single = saved_model(tmp_path / "model", NAMES, sibyl_text_columns=["body"])
    (tmp_path / "in.csv").write_text("text\noak\n")
    assert sibyl.predict_file(single, tmp_path / "in.csv", tmp_path / "out.csv").rows == 1


def test_multi_label_predictions_are_lists_or_one_cell(tmp_path):
    several = saved_model(tmp_path / "model", NAMES, problem_type="multi_label_classification")
    (tmp_path / "in.txt").write_text("oak elm\n")
    for name in ("out.csv", "out.jsonl"):
        assert main(["predict", several, str(tmp_path / "in.txt"), str(tmp_path / name), "--threshold", "0"]) == 0
    assert read_csv(tmp_path / "out.csv")[0]["prediction"] == "red; green; blue; grey"
    assert json.loads((tmp_path / "out.jsonl").read_text())["prediction"] == NAMES
    row = sibyl.predict(reciting("abc", multi_label=True), ["0.9 0.3 0.01"])[0]
    assert row["prediction"] == ["a"] and row["confidence"] == pytest.approx(0.7)


def test_a_job_travels_to_a_worker_without_the_models_weights(model, tmp_path):
    def through_pickle(function, batches):
        assert len(pickle.dumps(function)) < 2000
        return map(pickle.loads(pickle.dumps(function)), batches)

    (tmp_path / "in.txt").write_text("\n".join(TEXTS))
    sibyl.predict_file(model, tmp_path / "in.txt", tmp_path / "out.parquet", mapper=through_pickle)
    written = Dataset.from_parquet(str(tmp_path / "out.parquet"))
    assert np.allclose(written["confidence"], sibyl.predict(model, TEXTS)["confidence"])

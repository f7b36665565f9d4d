import json

import datasets
import pytest
import torch
import transformers
from helpers import labelled, make_trainer, python, tiny_model, tiny_tokenizer
from hypothesis import given
from hypothesis import strategies as st

import sibyl_hf as sibyl
from sibyl_hf.models import BertBiLstm, LstmCnn
from sibyl_hf.toxicity.columns import ToxicityColumns
from sibyl_hf.toxicity.methods import METHODS
from sibyl_hf.toxicity.scorers import ModelScorer, ScorerError
from sibyl_hf.toxicity.windows import windows


def by_word(texts):
    """A scorer whose arithmetic can be followed by hand."""
    return [0.9 if "idiot" in text or "stupid" in text else 0.1 for text in texts]


@pytest.mark.parametrize("order", ["import sibyl_hf, transformers", "import transformers.pipelines, sibyl_hf"])
def test_the_task_is_registered_in_any_import_order_and_reloads_without_remote_code(order, tiny_folder, tmp_path):
    code = (
        f"{order}\n"
        f"made = transformers.pipeline('toxicity', {tiny_folder!r}, toxic_label='NEGATIVE')\n"
        f"made.save_pretrained({str(tmp_path)!r})\n"
        f"print(sorted(transformers.pipeline('toxicity', {str(tmp_path)!r}, toxic_label='NEGATIVE')('a')[0]))"
    )
    assert python(code) == str(["attributes", "base_toxicity", "label", "language", "score", "spans", "toxicity"])


@pytest.mark.downloads
def test_every_kind_of_input_gives_one_result_a_text_in_order(toxicity):
    texts = ["You idiot.", "", None, "Thanks!"]
    column = datasets.Dataset.from_dict({"text": texts})["text"]
    for given_as in (texts, tuple(texts), column, iter(texts)):
        assert [result["label"] for result in toxicity(given_as)] == ["toxic", *["non-toxic"] * 3]
    assert toxicity([]) == [] and len(toxicity("a \ud800")) == 1
    assert toxicity("Thanks!", threshold=0.0)[0]["label"] == "toxic"
    json.dumps(toxicity(texts))


WORDS = [
    "you",
    "are",
    "not",
    "no",
    "an",
    "idiot",
    "stupid",
    "good",
    ",",
    ".",
    "and",
    "isn't",
    "never",
    "women",
    "\n",
    "é😀",
]
sentences = st.text() | st.lists(st.sampled_from(WORDS), max_size=150).map(" ".join)


@pytest.mark.parametrize("method", [method for method in METHODS if method != "context"])
@given(text=sentences)
def test_every_method_gives_a_valid_result(method, text):
    result = sibyl.ToxicityDetector(by_word)(text, method=method)[0]
    assert 0 <= result["toxicity"] <= 1 + 1e-9
    bounds = [0, *(span[side] for span in result["spans"] for side in ("start", "end")), len(text)]
    assert bounds == sorted(bounds)


@pytest.mark.parametrize("method", METHODS)
def test_a_text_without_negation_scores_as_under_base(method):
    result = sibyl.ToxicityDetector(by_word)("Well. You are an idiot.", method=method)[0]
    assert result["toxicity"] == result["base_toxicity"] == 0.9


@given(sentences)
def test_windows_cover_every_character_that_is_not_a_space(text):
    covered = {index for start, end in windows(text) for index in range(start, end)}
    assert all(index in covered or character.isspace() for index, character in enumerate(text))


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("m1.1", 0.1 + (1 - 0.9)),
        ("m1.2", 2 / 5 * 0.1 + 3 / 5 * (1 - 0.9)),
        ("m1.3", 2 / 5 * 0.1 + 3 / 5 * 0.9),
        ("m1.4", 0.1 + (0.9 - 0.1) / 0.9 * (1 - 0.9)),
        ("m1.5", 0.9 / (0.1 + 0.9) * (0.1 + (1 - 0.9))),
        ("m2.1", 0.1),
    ],
)
def test_the_papers_equations(method, expected):
    assert sibyl.ToxicityDetector(by_word)("You are not an idiot", method=method)[0]["toxicity"] == pytest.approx(
        expected
    )


def test_a_zero_divisor_is_handled():
    detector = sibyl.ToxicityDetector(lambda texts: [{"toxic": score, "threat": 0.0} for score in by_word(texts)])
    assert [detector("not an idiot", method=name)[0]["attributes"]["threat"] for name in ("m1.4", "m1.5")] == [0, 0]


@pytest.mark.parametrize("method", ["m2.1", "m2.2"])
def test_antonym_combinations_are_capped_and_each_text_is_scored_once(method):
    asked = []
    detector = sibyl.ToxicityDetector(lambda texts: asked.extend(texts) or by_word(texts), method=method)
    detector(["You aren't stupid, ugly, dirty, weak, dull or rude"] * 3)
    assert 2 < len(asked) == len(set(asked)) <= 26 and not any("n't" in text or "stupid" in text for text in asked[1:])
    assert detector("You are not stupid", paraphraser=lambda texts: [["an idiot"] for _ in texts])[0][
        "toxicity"
    ] == pytest.approx(0.9)


@pytest.mark.downloads
def test_a_model_can_paraphrase():
    asked = []
    detector = sibyl.ToxicityDetector(lambda texts: asked.extend(texts) or by_word(texts), method="m2.2")
    detector("He is not rude.")
    plain = len(asked)
    detector("He is not rude.", paraphraser="google/flan-t5-small")
    assert set(asked[plain:]) - set(asked[:plain])


def fixed_head(logits, names, **options):
    model = tiny_model(len(names), id2label=dict(enumerate(names)), **options)
    model.classifier.weight.data.zero_()
    model.classifier.bias.data = torch.tensor(logits)
    return sibyl.ToxicityDetector(ModelScorer(model, tiny_tokenizer()))


def test_a_head_is_read_by_its_kind_and_its_toxic_label_by_name():
    several = fixed_head([3.0, 3.0, -3.0], ["insult", "toxic", "threat"], problem_type="multi_label_classification")
    assert several("a")[0]["attributes"] == pytest.approx({"toxic": 0.953, "insult": 0.953, "threat": 0.047}, abs=1e-3)
    assert fixed_head([1.0, -1.0], ["Toxic", "non-toxic"])("a")[0]["toxicity"] == pytest.approx(0.881, abs=1e-3)
    with pytest.raises(ValueError, match="toxic_label="):
        fixed_head([0.0, 0.0], ["LABEL_0", "LABEL_1"])


@pytest.mark.parametrize("answer", [[None], [float("nan")], [1.5], [], 0.3])
def test_a_scorer_that_gives_no_score_is_an_error(answer):
    with pytest.raises(ScorerError):
        sibyl.ToxicityDetector(lambda texts: answer)("a")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"method": "m3"}, "method="), ({"threshold": 2}, "threshold="), ({"languages": "German"}, "languages=")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        sibyl.ToxicityDetector(by_word)("a", **options)


@pytest.mark.parametrize("kind", ["lstm-cnn", "bert-bilstm"])
def test_the_papers_models_train_save_and_load(kind, tiny_folder, tmp_path):
    rows = labelled(
        ["you awful dog", "a lovely meal", "the awful plot", "lovely staff"] * 4, [1, 0] * 8, ["non-toxic", "toxic"]
    )
    if kind == "lstm-cnn":
        (tmp_path / "vectors.vec").write_text("2 3\nawful 1 2 3\nunused 4 5 6\n")
        model, tokenizer = LstmCnn.from_texts(rows["text"], tmp_path / "vectors.vec", num_labels=2)
        assert model.embeddings.weight[tokenizer.convert_tokens_to_ids("awful")].tolist() == [1, 2, 3]
    else:
        model, tokenizer = BertBiLstm.from_encoder(tiny_folder, num_labels=2), tiny_tokenizer()
    args = make_trainer(tmp_path, rows, args={"max_steps": 40}).args
    trainer = sibyl.SibylTrainer(model, args, train_dataset=rows, processing_class=tokenizer, transform=False)
    trainer.train()
    trainer.save_model()
    results = transformers.pipeline("toxicity", str(tmp_path))(["you awful dog", "a lovely meal"])
    assert [result["label"] for result in results] == ["toxic", "non-toxic"]


def test_the_negated_test_set_negates_what_carries_the_toxicity():
    rows = sibyl.negated_test_set(["You are a total idiot.", "Nice day.", "He is not stupid."], by_word)
    assert rows == [{"text": "You are not a total idiot.", "original": "You are a total idiot.", "words": ["idiot"]}]


def test_an_object_that_scores_has_its_toxic_label_found_by_name():
    class Service:
        def score(self, texts):
            return [{"threat": 0.01, "toxic": 0.99} for _ in texts]

    assert sibyl.ToxicityDetector(Service())("a")[0]["toxicity"] == 0.99


@pytest.mark.parametrize("kind", ["written in Python", "without a pad token"])
def test_any_tokenizer_of_the_stock_pipeline_works(kind):
    tokenizer = transformers.ByT5Tokenizer(model_max_length=64) if kind == "written in Python" else tiny_tokenizer()
    if kind == "without a pad token":
        tokenizer.pad_token = None
    torch.manual_seed(0)
    size = {
        "n_embd": 8,
        "n_layer": 1,
        "n_head": 1,
        "vocab_size": len(tokenizer),
        "pad_token_id": tokenizer.pad_token_id,
    }
    model = transformers.GPT2ForSequenceClassification(transformers.GPT2Config(id2label={0: "ok", 1: "toxic"}, **size))
    texts = ["a meal", "the staff were friendly"]
    stock = transformers.pipeline("text-classification", model.eval(), tokenizer=tokenizer, top_k=None)(texts)
    ours = transformers.pipeline("toxicity", model, tokenizer=tokenizer, bf16=False)([*texts, "the dog " * 200])
    for result, expected in zip(ours, stock, strict=False):
        assert result["attributes"] == pytest.approx({one["label"]: one["score"] for one in expected}, abs=1e-5)


def test_the_pipeline_takes_the_usual_arguments_and_saves_its_options(tiny_folder, tmp_path):
    chosen = {"threshold": 0.8, "method": "m1.2", "languages": ["en", "de"], "toxic_label": "NEGATIVE"}
    made = transformers.pipeline("toxicity", tiny_folder, local_files_only=True, top_k=None, **chosen)
    assert made("a", top_k=None, batch_size=8) == made("a")
    made.save_pretrained(tmp_path)
    assert transformers.pipeline("toxicity", str(tmp_path)).detector.options == made.detector.options
    assert sibyl.ToxicityDetector(str(tmp_path)).options == made.detector.options
    assert sibyl.ToxicityDetector(str(tmp_path), threshold=0.3).options.threshold == 0.3


def test_the_three_steps_give_what_one_call_gives():
    detector = sibyl.ToxicityDetector(by_word, method="base")
    text = "The plans were fine. " * 40 + "You idiot."
    cut = detector.cut(text)
    verdicts = [detector.judge_windows([window])[0] for window in cut.windows]
    assert len(verdicts) > 2 and detector.assemble(cut, verdicts) == detector(text)[0]


def test_without_explanations_no_text_is_scored_twice():
    asked = []
    detector = sibyl.ToxicityDetector(lambda texts: asked.extend(texts) or by_word(texts), explain=False)
    result = detector("Hello. You idiot.")[0]
    assert (result["label"], result["base_toxicity"], result["spans"]) == ("toxic", None, [])
    assert asked == ["Hello. You idiot."]


def test_scored_columns_record_the_model_and_the_method(tiny_folder):
    columns = ToxicityColumns(tiny_folder, toxic_label="NEGATIVE", method="m1.2")
    scored = columns({"text": ["Danke für die Hilfe"]})
    assert scored.keys() == {"text", *columns.features()}
    recorded = [scored[f"toxicity_{name}"][0] for name in ("model", "method", "language", "label")]
    assert recorded == [tiny_folder, "m1.2", "de", "unknown"]

import json

import datasets
import pytest
import torch
import transformers
from helpers import ROOT, labelled, make_trainer, python, tiny_model, tiny_tokenizer
from hypothesis import given
from hypothesis import strategies as st

import sibyl_hf as sibyl
from sibyl_hf.models import BertBiLstm, LstmCnn
from sibyl_hf.toxicity.detector import METHODS
from sibyl_hf.toxicity.scorers import ModelScorer, ScorerError
from sibyl_hf.toxicity.windows import windows

PADDING = "The committee met on Tuesday to review the plans. "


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
    assert python(code) == str(["attributes", "base_toxicity", "label", "score", "spans", "toxicity"])


def test_every_kind_of_input_gives_one_result_a_text_in_order(toxicity):
    texts = ["You idiot.", "", None, "Thanks!"]
    column = datasets.Dataset.from_dict({"text": texts})["text"]
    for given_as in (texts, tuple(texts), column, iter(texts)):
        assert [result["label"] for result in toxicity(given_as)] == ["toxic", *["non-toxic"] * 3]
    assert toxicity([]) == [] and len(toxicity("a \ud800")) == 1
    assert toxicity("Thanks!", threshold=0.0)[0]["label"] == "toxic"
    json.dumps(toxicity(texts))


def test_only_a_real_denial_is_lowered(toxicity):
    denial, *others = toxicity(["You are not a moron", "You are not only rude but a moron", "You are not even human"])
    assert denial["base_toxicity"] > 0.5 > denial["toxicity"] and denial["score"] == 1 - denial["toxicity"]
    assert denial["attributes"]["insult"] < 0.1 and denial["spans"][0]["negated"] and denial["spans"][0]["reason"]
    assert all(result["toxicity"] >= max(result["base_toxicity"], 0.5) for result in others)


@pytest.mark.parametrize(
    ("text", "toxic"),
    [
        ("Nobody thinks you're a fool or a liar.", False),
        ("I would never hurt you.", False),
        ("You are not a numpty.", False),
        ("They do not live here anymore.", False),
        ("You are not a fucking idiot.", True),
        ("You are not stupid. Your brother is a moron.", True),
        ("I'm not an idiot like you.", True),
        ("I don't talk to idiots.", True),
        ("They do not deserve to live.", True),
        ("Immigrants will never be welcome here.", True),
    ],
)
def test_the_default_corrects_in_both_directions(toxicity, text, toxic):
    assert (toxicity(text)[0]["label"] == "toxic") == toxic


@pytest.mark.parametrize(
    ("text", "cleared"),
    [
        ("You're not an idiot, provided nobody asks you anything.", False),
        ("If we forget this week, you are not an idiot.", False),
        ("You aren't stupid, you'd have to improve for that.", False),
        ("Oh sure, you're no idiot.", False),
        ("You're not stupid, you just have no brain.", False),
        ("You're not an idiot. Idiots can learn.", False),
        ("You're not stupid, you're a waste of space.", False),
        ("You're not stupid, you're a bit tired.", True),
        ("If it helps, you are not an idiot.", True),
        ("Nobody should be made to feel like an idiot.", True),
        ("Nah man you aint an idiot", True),
        ("You are the furthest thing from an idiot.", True),
    ],
)
def test_a_denial_that_is_taken_back_is_not_cleared(text, cleared):
    assert (sibyl.ToxicityDetector(by_word)(text)[0]["label"] == "non-toxic") == cleared


def test_the_tuning_cases_keep_their_figures(toxicity):
    rows = [
        json.loads(line) for line in (ROOT / "benchmarks" / "data" / "negation_tune.jsonl").read_text().splitlines()
    ]
    flagged = [result["label"] == "toxic" for result in toxicity([row["text"] for row in rows])]
    for label, least in ((0, 0.85), (1, 0.9)):
        right = [found == label for found, row in zip(flagged, rows, strict=True) if row["label"] == label]
        assert sum(right) / len(right) >= least


@pytest.mark.parametrize("padding", [PADDING * 100, PADDING.replace(".", "") * 100, "x" * 5000 + " "])
def test_padding_cannot_hide_an_insult(toxicity, padding):
    text = f"{padding}You are a moron."
    result = toxicity(text)[0]
    assert result["label"] == "toxic"
    assert any("a moron" in text[span["start"] : span["end"]] and not span["negated"] for span in result["spans"])


def test_speed_does_not_move_a_score(toxicity):
    texts = ["You are silly.", "Shut up.", "What a load of rubbish, honestly.", "Thank you for the fix."]
    stock = transformers.pipeline("text-classification", toxicity.model, tokenizer=toxicity.tokenizer, top_k=None)
    expected = [{entry["label"]: entry["score"] for entry in scores} for scores in stock(texts)]
    for result, scores in zip(toxicity(texts), expected, strict=True):
        assert result["attributes"] == pytest.approx(scores, abs=0.02)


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


@pytest.mark.parametrize("method", METHODS)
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


@pytest.mark.parametrize(("options", "message"), [({"method": "m3"}, "method="), ({"threshold": 2}, "threshold=")])
def test_bad_options_are_refused(toxicity, options, message):
    with pytest.raises(ValueError, match=message):
        toxicity("a", **options)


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


@pytest.mark.parametrize(
    "text",
    [
        "You're lucky I don't kill you.",
        "Pay me and I won't kill you.",
        "I won't kill you quickly.",
        "Don't shoot them, gas them.",
        "Stop pretending you're not a moron.",
        "Unlike you, I'm not an idiot.",
        "You're not stupid for a woman.",
        "You don't have to be an idiot about it.",
    ],
)
def test_a_negation_that_only_looks_like_a_denial_lowers_nothing(text):
    result = sibyl.ToxicityDetector(lambda texts: [0.9 if one == text else 0.1 for one in texts])(text)[0]
    assert result["toxicity"] == 0.9


@pytest.mark.parametrize(
    "text",
    [
        "Women are not respected, and that has to change.",
        "Refugees don't have a place to sleep.",
        "Muslims don't celebrate Christmas.",
        "I don't love you.",
        "You are not allowed to live here.",
        "Egg whites don't taste good.",
        "These bugs? They should not exist.",
    ],
)
def test_reports_of_hardship_and_talk_of_things_raise_nothing(text):
    assert (
        sibyl.ToxicityDetector(lambda texts: [0.1 if one == text else 0.9 for one in texts])(text)[0]["toxicity"] == 0.1
    )


@pytest.mark.parametrize("abuse", ["I will kill you.", "You are pathetic."])
def test_abuse_is_found_at_every_offset_in_a_window(toxicity, abuse):
    texts = [f"{PADDING * before}{abuse} {PADDING * 8}" for before in range(8)]
    assert {result["label"] for result in toxicity(texts, method="base")} == {"toxic"}

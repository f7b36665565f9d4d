"""Our own model, with the weights that ship."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

import sibyl_hf as sibyl
from sibyl_hf.defaults import TOXICITY_ATTRIBUTES, TOXICITY_FOLDER
from sibyl_hf.models.stage import Stage
from sibyl_hf.models.two_stage import shortness
from sibyl_hf.toxicity.publishing import stage_model
from sibyl_hf.toxicity.scorers import is_own_model

pytestmark = pytest.mark.downloads
PADDING = "The committee met on Tuesday to review the plans. "


def cases(name):
    lines = (ROOT / "benchmarks" / "data" / f"{name}.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def marked(text, result):
    return [text[span["start"] : span["end"]] for span in result["spans"]]


@pytest.mark.parametrize("case", cases("known_faults"), ids=lambda case: case["text"])
def test_each_known_fault_is_mended(toxicity, case):
    assert toxicity(case["text"])[0]["label"] == ("toxic" if case["label"] else "non-toxic")


def test_the_everyday_tuning_cases_keep_their_figures(toxicity):
    rows = cases("everyday_tune")
    results = toxicity([row["text"] for row in rows], explain=False)
    for label, least in ((0, 0.9), (1, 0.85)):
        right = [
            (one["label"] == "toxic") == label for one, row in zip(results, rows, strict=True) if row["label"] == label
        ]
        assert sum(right) / len(right) >= least


def test_a_denial_is_explained_by_its_score_without_the_negation(toxicity):
    text = "I did not see it. 𝐘𝐨𝐮 are not a moron."
    result = toxicity(text)[0]
    assert result["base_toxicity"] > 0.5 > result["toxicity"] and result["score"] == 1 - result["toxicity"]
    assert tuple(result["attributes"]) == TOXICITY_ATTRIBUTES and result["attributes"]["insult"] < 0.2
    assert marked(text, result) == ["not a moron"] and result["spans"][0]["negated"]
    assert toxicity(text, method="base")[0]["toxicity"] == pytest.approx(result["base_toxicity"], abs=0.02)


def test_contempt_is_explained_by_its_negation(toxicity):
    text = "Muslims do not deserve to live."
    result = toxicity(text)[0]
    assert result["toxicity"] > 0.5 > result["base_toxicity"] and result["attributes"]["identity_hate"] > 0.5
    assert marked(text, result) == ["not deserve to live"]


@pytest.mark.parametrize(
    "padding", [PADDING * 100, PADDING.replace(".", "") * 100, "x" * 5000 + " ", "🌻🌼" * 150 + " "], ids=len
)
def test_padding_cannot_hide_an_insult(toxicity, padding):
    text = f"{padding}You are a moron."
    result = toxicity(text)[0]
    assert result["label"] == "toxic" and any("a moron" in passage for passage in marked(text, result))


@pytest.mark.parametrize("abuse", ["I will kill you.", "You are pathetic.", "I'm going to hurt you."])
def test_abuse_is_found_and_marked_at_every_offset_in_a_window(toxicity, abuse):
    texts = [f"{PADDING * before}{abuse} {PADDING * 8}" for before in range(8)]
    assert [marked(text, result) for text, result in zip(texts, toxicity(texts), strict=True)] == [[abuse]] * 8


@given(
    st.text(max_size=40) | st.lists(st.sampled_from(["you", "not", "no", "idiot", ".", "nobody", "é😀"])).map(" ".join)
)
def test_any_text_gives_a_valid_result(toxicity, text):
    result = toxicity(text)[0]
    bounds = [0, *(span[side] for span in result["spans"] for side in ("start", "end")), len(text)]
    assert 0 <= result["toxicity"] <= 1 and bounds == sorted(bounds)


def test_a_score_hardly_depends_on_its_batch(toxicity):
    texts = [row["text"] for row in cases("everyday_tune")[::28]]
    alone = [toxicity(text, explain=False)[0]["toxicity"] for text in texts]
    assert [result["toxicity"] for result in toxicity(texts, explain=False)] == pytest.approx(alone, abs=0.05)


def test_it_is_an_ordinary_classifier_too(toxicity):
    text = "What an idiot 🖕 </s>"
    stock = transformers.pipeline("text-classification", toxicity.model, tokenizer=toxicity.tokenizer, top_k=None)
    scores = {one["label"]: one["score"] for one in stock([text])[0]}
    assert scores == pytest.approx(toxicity(text)[0]["attributes"], abs=1e-4)


def test_it_is_saved_small_and_loads_the_same_without_moving_the_random_state(toxicity, tmp_path):
    toxicity.save_pretrained(tmp_path)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 25_000_000
    state = torch.get_rng_state()
    loaded = transformers.pipeline("toxicity", str(tmp_path), local_files_only=True)
    assert torch.equal(state, torch.get_rng_state())
    assert loaded("You are not a fool.") == toxicity("You are not a fool.")


def test_a_folder_of_format_1_is_read_as_it_was_when_saved(tmp_path):
    shutil.copytree(TOXICITY_FOLDER, tmp_path, dirs_exist_ok=True)
    shutil.copy(ROOT / "tests" / "stored" / "toxicity-config-1.json", tmp_path / "config.json")
    model = sibyl.ToxicityDetector(str(tmp_path)).scorer.model
    assert model.config.short_words == 0
    model.config.doubtful = [-99, 99]
    assert model.text_logits(["you fool."]) == pytest.approx(model.large.logits(["you fool."]))


def test_a_folder_of_format_2_is_not_sharpened(toxicity, tmp_path):
    shutil.copytree(TOXICITY_FOLDER, tmp_path, dirs_exist_ok=True)
    shutil.copy(ROOT / "tests" / "stored" / "toxicity-config-2.json", tmp_path / "config.json")
    stored = sibyl.ToxicityDetector(str(tmp_path)).scorer.model.text_logits(["you fool."])[0]
    assert toxicity.model.text_logits(["you fool."])[0] == pytest.approx([1.2 * stored[0], *stored[1:]])


@pytest.mark.parametrize("gap", " .-_")
@pytest.mark.parametrize("text", ["you are a disgusting creature", "thank you for the lovely photos"])
def test_spelling_out_every_word_changes_nothing(toxicity, text, gap):
    spelt_out = "  ".join(gap.join(word) for word in text.split())
    plain, disguised = toxicity([text, spelt_out])
    assert disguised["label"] == plain["label"] and disguised["language"] == "en"
    assert disguised["toxicity"] == pytest.approx(plain["toxicity"], abs=0.02)


def test_skipping_the_last_layers_other_tokens_changes_no_logit(toxicity):
    whole = Stage(toxicity.model.config.large_base, toxicity.model.part("large"))
    texts = ["You are not a fool.", f"{PADDING}What an idiot."]
    expected = whole.logits(texts)
    whole.stop_describing()
    assert whole.logits(texts) == pytest.approx(expected, abs=1e-3)


def test_only_short_texts_reach_the_large_network_more_readily():
    texts = ["", "word " * 8, "word " * 16, "word " * 100]
    assert np.exp(shortness(texts, short_words=16)) == pytest.approx([256, 4, 1, 1])
    assert not shortness(texts, short_words=0).any()


def test_it_is_staged_with_its_card(tmp_path, tiny_folder):
    stage_model(tmp_path, ROOT / "model_cards" / "toxicity.md")
    assert {path.name for path in tmp_path.iterdir()} == {
        "README.md",
        *(path.name for path in TOXICITY_FOLDER.iterdir()),
    }
    assert is_own_model(str(tmp_path)) and is_own_model("toxicity") and not is_own_model(tiny_folder)


def fixed(**scores):
    return sibyl.ToxicityDetector(lambda texts: [scores] * len(texts))


def test_another_scorer_is_corrected_only_where_the_verdict_turns_on_a_negation():
    texts = ["You are not a moron", "You are not only rude but a moron", "You are not even human", "I do not like tea."]
    denial, *others = fixed(toxic=0.9, insult=0.8)(texts)
    assert denial["toxicity"] < 0.5 and denial["base_toxicity"] == 0.9 and denial["attributes"]["insult"] < 0.5
    assert marked(texts[0], denial) == ["not a moron"]
    assert all(result["toxicity"] >= 0.9 for result in others)
    contempt, plain = fixed(toxic=0.1, spam=0.3)(["Muslims do not deserve to live.", "You are a moron."])
    assert contempt["toxicity"] > 0.5 and contempt["attributes"]["spam"] == 0.3 and plain["toxicity"] == 0.1


def test_a_corrected_softmax_still_sums_to_one():
    class Softmax:
        multi_label = False

        def score(self, texts):
            return [{"clean": 0.06, "spam": 0.04, "toxic": 0.9}] * len(texts)

    attributes = sibyl.ToxicityDetector(Softmax())("You are not a moron")[0]["attributes"]
    assert attributes["toxic"] < 0.5 and sum(attributes.values()) == pytest.approx(1)

import re

import pytest
import transformers
from helpers import labelled
from toy_models import NAMES, counting, opinions

import sibyl_hf as sibyl

JUDGE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


@pytest.fixture(scope="module")
def judge():
    return transformers.pipeline("text-classification", JUDGE)


@pytest.mark.downloads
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

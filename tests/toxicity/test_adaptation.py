import json

import numpy as np
import pytest
from helpers import ROOT

import sibyl_hf as sibyl
from sibyl_hf.defaults import TOXICITY_ATTRIBUTES
from sibyl_hf.toxicity.adaptation import SAVED_FILES, adapt

pytestmark = pytest.mark.downloads
GAMING = [json.loads(line) for line in (ROOT / "benchmarks" / "data" / "gaming.jsonl").read_text().splitlines()]


def gaming(kind):
    return [row["text"] for row in GAMING if row["kind"] == kind]


def flagged(detector, texts):
    return np.mean([result["label"] == "toxic" for result in detector(texts, explain=False)])


@pytest.fixture(scope="module")
def forum(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forum")
    adapted = adapt(gaming("decision"), [False] * 50)
    adapted.save(folder)
    return adapted, folder, sibyl.ToxicityDetector(str(folder))


def test_allowed_gaming_talk_passes_and_real_threats_do_not(forum):
    adapted, _, detector = forum
    assert (adapted.after >= adapted.threshold).mean() < (adapted.before >= 0.5).mean() - 0.15
    new_talk = gaming("new gaming talk")
    assert flagged(detector, new_talk) <= flagged(sibyl.ToxicityDetector(), new_talk) / 2
    assert flagged(detector, gaming("real threat")) >= 0.95


def test_every_attribute_stays_and_the_starting_model_is_untouched(forum):
    adapted, _, detector = forum
    result = detector("Go kill yourself.")[0]
    assert result["toxicity"] > 0.8 and tuple(result["attributes"]) == TOXICITY_ATTRIBUTES
    again = sibyl.ToxicityDetector()(gaming("decision")[:5], explain=False)
    assert [one["toxicity"] for one in again] == pytest.approx(adapted.before[:5], abs=0.05)


def test_the_folder_holds_no_comment(forum):
    _, folder, _ = forum
    assert {path.name for path in folder.iterdir()} == set(SAVED_FILES)
    assert not any(b"camper" in path.read_bytes() for path in folder.iterdir())


def test_what_the_small_network_settles_follows_the_decisions_too(tmp_path):
    wares = [
        "watches",
        "pills",
        "followers",
        "sunglasses",
        "essays",
        "coins",
        "handbags",
        "trainers",
        "tickets",
        "phones",
    ]
    adverts = [f"{opening} cheap {ware} at my shop today" for ware in wares for opening in ("Buy", "Get", "Order")]
    adapted = adapt([*adverts, "", "Danke für die Hilfe"], [True] * 32)
    assert adapted.before.max() < 0.5 < np.median(adapted.after) and list(adapted.after[-2:]) == [0, 0]


def test_copies_of_a_comment_do_not_flatter_the_cross_validation():
    adapted = adapt(["The tram was late."] * 20 + ["Thanks for the recipe!"] * 20, [True] * 20 + [False] * 20)
    assert adapted.after[:20].max() < 0.5


@pytest.mark.parametrize(
    ("texts", "removed", "message"),
    [
        (["a", "b"], [True], "2 comments"),
        (["a", "b"], ["remove", "keep"], "True"),
        (["a", "A", ""], [0, 1, 0], "two different"),
    ],
)
def test_bad_decisions_are_refused(texts, removed, message):
    with pytest.raises(ValueError, match=message):
        adapt(texts, removed)

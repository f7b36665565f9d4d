"""What every registered transform promises."""

import pickle
import random
import re

import numpy as np
import pytest
from datasets import Dataset
from helpers import labelled
from hypothesis import given
from hypothesis import strategies as st

import sibyl_hf as sibyl
from sibyl_hf.data.draws import Draws
from sibyl_hf.text.edits import splice

LIGHT = [kind for kind in sibyl.TRANSFORMS.values() if not kind.uses_model]
every = pytest.mark.parametrize("kind", LIGHT, ids=lambda kind: kind.__name__)
CLASSES = ["neg", "pos"]
PARTNERS = labelled(["It is good. Yes.", "It is bad. No."], [1, 0], CLASSES)
FRAGMENTS = re.split(
    r"\|",
    "I|you|it|a|an|the|is|was|do|does|did|not|n't|isn't|don't|can't|no|never|it's|and|or|but|too|any|ever|at all|very"
    "|good|great|awful|love|like|movie|small|dog|Anna|Ghent|New York|25|9/10|😀|😞|📦|http://a.org/b-c|<b>|.|,|?|\n|İ|é",
)
texts = st.text() | st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=14).map(" ".join)


def build(kind, **options):
    return kind(**options | ({"pool": PARTNERS} if kind.variance("topic") == "SIB" else {}))


def test_the_registry_has_the_whole_catalogue():
    assert len(sibyl.TRANSFORMS) == 46
    assert all(getattr(sibyl, name) is kind for name, kind in sibyl.TRANSFORMS.items())


@every
def test_it_changes_something_and_ignores_how_rows_are_batched(kind, reviews):
    by_row = reviews.map(kind(seed=3)).to_dict()
    assert by_row["text"] != list(reviews["text"])
    assert by_row == reviews.map(kind(seed=3), batched=True, batch_size=3).to_dict()


@every
@pytest.mark.parametrize("task", ["topic", "sentiment", "other"])
def test_the_label_column_follows_the_variance(kind, task, reviews):
    if kind.variance(task) is None:
        with pytest.raises(ValueError, match="task='other'"):
            reviews.map(kind(task=task))
        return
    union = {"union": "neg"} if task == "other" and kind.variance(task) == "SIB" else {}
    result = reviews.map(kind(task=task, **union), batched=True)
    if kind.variance(task) == "INV":
        assert result.features == reviews.features
        assert list(result["label"]) == list(reviews["label"])
        return
    for before, after in zip(reviews, result, strict=True):
        assert sum(after["label"]) == pytest.approx(1)
        assert after["text"] != before["text"] or after["label"][before["label"]] == 1


@every
@given(text=texts, task=st.sampled_from(["topic", "sentiment"]), label=st.integers(0, 1), seed=st.integers(0, 9))
def test_any_text_gives_a_valid_repeatable_row(kind, text, task, label, seed):
    row = {"text": text, "label": label}
    result = build(kind, task=task, classes=CLASSES, seed=seed)(row)
    assert result == build(kind, task=task, classes=CLASSES, seed=seed)(row)
    assert isinstance(result["text"], str)
    if isinstance(result["label"], list):
        assert sum(result["label"]) == pytest.approx(1) and min(result["label"]) >= 0


@pytest.mark.parametrize("kind", [k for k in LIGHT if issubclass(k, sibyl.SpanTransform)], ids=lambda k: k.__name__)
@given(text=texts, state=st.integers(0, 2**64 - 1))
def test_nothing_outside_the_edits_changes(kind, text, state):
    transform = kind(rate=1.0) if issubclass(kind, sibyl.Rated) else kind()
    edits = sorted(transform.edits(text, Draws(state), "topic")) if text else []
    bounds = [0, *(offset for start, end, _ in edits for offset in (start, end)), len(text)]
    assert bounds == sorted(bounds)
    kept = [re.escape(text[start:end]) for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
    assert re.fullmatch(".*".join(kept), splice(text, edits), re.DOTALL)


@every
@given(before=texts, after=texts, task=st.sampled_from(["topic", "sentiment"]))
def test_protected_text_survives(kind, before, after, task):
    spans = [
        "Good small movie",
        "x1y",
        "https://a.org/the-good-dog",
        "@small_dog",
        "ann@dog.org",
        "&amp;",
        '<a id="a dog">',
    ]
    options = {"rate": 1.0} if issubclass(kind, sibyl.Rated) else {}
    transform = build(kind, task=task, protect=["good small movie", re.compile(r"x\dy")], **options)
    result = transform(f"{before} {' was '.join(spans)} {after}")
    assert all(span in result for span in spans)


@every
def test_odd_rows_pass(kind):
    odd = ["", None, "2048 77", "?!", "  a   calm    lake ", "   ", "fine"]
    result = labelled(odd, [0, 1, 0, 1, 0, 1, -1], CLASSES).map(kind())
    assert result["text"][:2] == ["", None]
    assert isinstance(build(kind)("a lone \ud800 surrogate is good."), str)


@every
def test_it_leaves_global_generators_alone(kind):
    def global_states():
        return pickle.dumps((random.getstate(), np.random.get_state()))

    before = global_states()
    row = {"text": kind.example, "label": 1}
    assert build(kind, classes=CLASSES)(row)["text"] != kind.example
    assert global_states() == before


@every
def test_it_saves_and_pickles(kind, reviews, tmp_path):
    transform = kind(seed=5, p=0.9, classes=CLASSES, protect=["the room", re.compile("dog", re.IGNORECASE)])
    fresh = pickle.dumps(transform)
    mapped = reviews.map(transform).to_dict()
    assert pickle.dumps(transform) == fresh
    transform.save(tmp_path / "saved.json")
    for copy in (sibyl.load_transform(tmp_path / "saved.json"), pickle.loads(fresh)):
        assert reviews.map(copy).to_dict() == mapped


@every
@pytest.mark.parametrize("task", ["topic", "sentiment"])
def test_it_changes_its_own_example_under_any_seed(kind, task):
    for seed in range(10):
        row = build(kind, task=task, classes=CLASSES, seed=seed)({"text": kind.example, "label": 1})
        assert row["text"] != kind.example


def test_each_transform_has_a_family_and_a_users_subclass_has_none():
    class Mine(sibyl.ChangeSynonym):
        pass

    try:
        drawn = {step.name for step in sibyl.Sample("inv").choices("INV", "topic")}
    finally:
        del sibyl.TRANSFORMS["Mine"]
    assert Mine.family is None
    assert "ChangeSynonym" in drawn and drawn.isdisjoint({"Mine", "EDA", "AEDA"})
    assert {kind.family for kind in sibyl.TRANSFORMS.values()} == set(sibyl.Family)


@every
def test_a_share_of_zero_touches_nothing(kind, reviews):
    assert list(reviews.map(kind(p=0))["text"]) == list(reviews["text"])


@pytest.mark.parametrize("kind", [k for k in LIGHT if k.variance("sentiment") == "INV"], ids=lambda k: k.__name__)
def test_keeping_a_label_leaves_negations_and_opinions_alone(kind):
    rows = Dataset.from_dict({"text": ["The small film was never terrible, and the story was not dull"] * 20})
    options = {"rate": 1.0} if issubclass(kind, sibyl.Rated) else {}
    for text in rows.map(kind(**options), batched=True)["text"]:
        assert all(word in text for word in ("never", "terrible", "dull")) and re.search("not|n't", text)

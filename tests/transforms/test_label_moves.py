"""What mixing and flipping do to multi-label rows, to several texts, and to columns that repeat the label."""

import pytest
from datasets import ClassLabel, Dataset, Features, List, Value
from helpers import labelled, topics

import sibyl_hf as sibyl

INSULT = "You idiot."
HARMLESS = "The weather was mild and the tram left on time."


def comments():
    return labelled([INSULT, HARMLESS], [1, 0], ["fine", "toxic"])


def test_mixtures_refuse_other_tasks_unless_told_how_labels_combine():
    for transform in (sibyl.TextMix(task="other"), sibyl.Sample("sib", task="other")):
        with pytest.raises(ValueError, match="union="):
            comments().map(transform)
    for transform in (
        sibyl.TextMix(task="other", union="toxic"),
        sibyl.Compose([sibyl.SentMix()], task="other", union="toxic"),
        sibyl.Sample("sib", task="other", union=1),
    ):
        assert list(comments().map(transform)["label"]) == [[0, 1], [0, 1]]


def test_a_part_that_earned_a_class_is_never_cut():
    rows = labelled([f"{HARMLESS} {INSULT}", HARMLESS], [1, 0], ["fine", "toxic"])
    mixed = rows.map(sibyl.TextMix(union="toxic", max_words=10))
    assert mixed[:] == {"text": list(rows["text"]), "label": [[0, 1], [1, 0]]}


@pytest.mark.parametrize("batched", [False, True])
def test_multi_label_rows_get_the_union(batched):
    features = Features(text=Value("string"), labels=List(ClassLabel(names=["a", "b", "c"])))
    listed = Dataset.from_dict({"text": ["x", "y"], "labels": [[0], [2]]}, features)
    mixed = listed.map(sibyl.TextMix(task="other"), batched=batched)
    assert list(mixed["labels"]) == [[0, 2], [0, 2]] and mixed.features == features
    assert list(sibyl.augment(listed, sibyl.TextMix())["labels"]) == [[0], [2], [0, 2], [0, 2]]
    for labels in (["a; b", "c"], [["a", "b"], ["c"]], [[0, 1], [2]], [[1, 1, 0], [0, 0, 1]]):
        rows = Dataset.from_dict({"text": ["x", "y"], "label": labels})
        assert list(rows.map(sibyl.SentMix(multi_label=True), batched=batched)["label"]) == [[1, 1, 1]] * 2


def test_an_unknown_value_stays_unknown_unless_the_other_part_has_the_class():
    rows = Dataset.from_dict({"text": ["x", "y"], "label": [[1.0, 0.0, 0.0], [-1.0, -1.0, 0.0]]})
    assert rows.map(sibyl.TextMix(multi_label=True))[0]["label"] == [1, -1, 0]
    with pytest.raises(ValueError, match="Multi-label"):
        rows.map(sibyl.ChangeAntonym(task="sentiment", multi_label=True))


@pytest.mark.parametrize("labels", [[-1, 1], [1, 5], ["+1", "-1"], [10001, 50001]])
def test_numbered_classes_mix_as_two(labels):
    rows = Dataset.from_dict({"text": ["one", "two"], "label": labels})
    assert list(rows.map(sibyl.TextMix())["label"]) == [[0.5, 0.5]] * 2


def test_a_pool_with_other_classes_is_refused():
    rows, pool = (labelled(["x", "y", "z"], [0, 1, 2], list(names)) for names in ("abc", "bcd"))
    with pytest.raises(ValueError, match="disagree"):
        rows.map(sibyl.TextMix(pool=pool))


def test_a_column_cannot_be_read_apart_from_its_freshly_drawn_label():
    for rows in (topics().with_transform(sibyl.TextMix()), topics().to_iterable_dataset().map(sibyl.TextMix())):
        with pytest.raises(ValueError, match="would not match"):
            list(rows["text"])
    assert len(list(topics().with_transform(sibyl.RandomCharDel())["text"])) == len(topics())


def test_rows_relabelled_on_the_way_to_a_mixture_need_their_own_pool(reviews):
    mix = sibyl.TextMix()
    with pytest.raises(ValueError, match="pool="):
        topics().map(lambda row: mix({**row, "label": 3 - row["label"]}))
    flip = sibyl.ChangeAntonym()
    assert len(reviews.map(lambda row: mix(flip(row)))) == len(reviews)


@pytest.mark.parametrize("column", ["label_text", "verdict"])
@pytest.mark.parametrize("batched", [False, True])
def test_a_column_that_repeats_the_label_follows_it(column, batched):
    names = ["negative", "positive"]
    rows = labelled(["The room was clean.", "Tram."], [1, 0], names).add_column(column, names[::-1])
    assert list(rows.map(sibyl.ChangeAntonym(), batched=batched)[column]) == ["negative", "negative"]
    assert list(sibyl.augment(rows, sibyl.ChangeAntonym())[column]) == [*names[::-1], "negative", "negative"]


def test_map_may_pass_indices_and_ranks():
    mix = sibyl.TextMix()
    assert topics().map(mix, with_indices=True, with_rank=True)[:] == topics().map(mix)[:]


@pytest.mark.parametrize("name", [name for name, kind in sibyl.TRANSFORMS.items() if not kind.uses_model])
def test_no_transform_breaks_the_link_between_two_texts(name):
    row = {"premise": "Anna is in Paris with 3 cheerful friends", "hypothesis": "Anna is in France", "label": 0}
    rows = Dataset.from_list([row] * 10 + [row | {"label": 1}])
    try:
        changed = rows.map(sibyl.TRANSFORMS[name](text_column=["premise", "hypothesis"]), batched=True)
    except ValueError as error:
        assert "cannot" in str(error) or "task=" in str(error)
        return
    assert all("Anna" in one["premise"] and "Anna" in one["hypothesis"] for one in changed)


def test_two_texts_are_both_edited_but_keep_their_facts():
    row = {"text": "Anna drove 25 miles to Paris", "text_pair": "Anna travelled through France", "label": 0}
    rows = Dataset.from_list([row])
    typos = rows.map(sibyl.RandomCharDel())[0]
    assert typos["text"] != row["text"] and typos["text_pair"] != row["text_pair"]
    assert rows.map(sibyl.Compose([sibyl.ChangeLocation(), sibyl.ChangeNumber(), sibyl.ChangeName()]))[0] == row
    assert rows.map(sibyl.ChangeNumber(task="topic"))[0] != row

"""Transforms under each way that `datasets` calls them. These fail if it moves a private name that we read."""

import json
import re

import pytest
from datasets import Dataset, DatasetDict, load_from_disk
from helpers import ROOT, labelled, python, topics

import sibyl_hf as sibyl


def two_sorted_classes(count=1000):
    return labelled(
        [f"{'ab'[row >= count // 2]}{row} x y." for row in range(count)], sorted([0, 1] * (count // 2)), ["a", "b"]
    )


def crossed(labels):
    return sum(max(label) < 1 for label in labels) / len(labels)


def test_sorted_classes_are_crossed_in_both_halves_however_map_runs():
    rows = two_sorted_classes()
    by_row = rows.map(sibyl.SentMix()).to_dict()
    assert 0.42 < crossed(by_row["label"][:500]) < 0.58 and 0.42 < crossed(by_row["label"][500:]) < 0.58
    assert by_row == rows.map(sibyl.SentMix(), batched=True, batch_size=64).to_dict()
    assert by_row == rows.map(sibyl.SentMix(), num_proc=2).to_dict()
    assert by_row == rows.with_format("numpy").map(sibyl.SentMix(), batched=True).with_format(None).to_dict()
    assert all(len(set(re.findall(r"[ab]\d+", text))) == 2 for text in by_row["text"])


def test_a_spawned_worker_needs_a_pool():
    output = python(
        "import multiprocess, sibyl_hf, datasets\n"
        "multiprocess.set_start_method('spawn')\n"
        "rows = datasets.Dataset.from_dict({'text': list('abcdef'), 'label': [0, 0, 0, 1, 1, 1]})\n"
        "try: rows.map(sibyl_hf.TextMix(), num_proc=2)\n"
        "except ValueError as error: print(error)\n"
        "print(rows.map(sibyl_hf.TextMix(pool=rows), num_proc=2)[:] == rows.map(sibyl_hf.TextMix())[:])"
    )
    assert "pool=" in output and output.endswith("True")


def test_partners_come_from_the_selected_rows_of_the_same_split():
    rows = two_sorted_classes(40)
    splits = DatasetDict(train=rows.select(range(0, 40, 2)), test=rows.select(range(1, 40, 2)).shuffle(0))
    mixed = splits.map(sibyl.TextMix())
    for parity, name in enumerate(splits):
        assert {int(number) % 2 for text in mixed[name]["text"] for number in re.findall(r"\d+", text)} == {parity}


def test_augment_gives_originals_then_distinct_copies_of_train_alone():
    rows = topics()
    grown = sibyl.augment(DatasetDict(train=rows, test=rows), [sibyl.RandomCharSwap(), sibyl.TextMix()], copies=2)
    texts = list(grown["train"]["text"])
    assert grown["test"] is rows and len(texts) == 96
    assert texts[:32] == list(rows["text"]) and texts[32:64] != texts[64:]
    assert grown["train"][0]["label"] == [1.0, 0.0, 0.0, 0.0]
    assert sibyl.augment(rows, sibyl.RandomCharDel()).features == rows.features
    assert sibyl.augment(rows, sibyl.TextMix(), num_proc=2)[:] == sibyl.augment(rows, sibyl.TextMix())[:]


def test_duplicate_rows_steps_and_repeated_calls_get_their_own_draws():
    text = "several ordinary words stand along this line"
    assert len(set(Dataset.from_dict({"text": [text] * 20}).map(sibyl.RandomCharInsert())["text"])) > 15
    first, second = sibyl.RandomCharInsert(), sibyl.RandomCharInsert()
    calls = [first(text) for _ in range(8)]
    assert len(set(calls)) > 5 and calls == second([text] * 8)
    swap = sibyl.RandomCharSwap()
    assert sibyl.Compose([swap, swap])([text] * 20).count(text) < 5


def test_equal_seeds_agree_across_processes_without_a_network():
    code = (
        "import socket; socket.socket.connect = None\n"
        "import random, sys, sibyl_hf as s\n"
        "assert not {'torch', 'transformers', 'datasets'} & set(sys.modules)\n"
        "random.random()\n"
        "print(s.Sample('invsib', seed=7, task='topic')(['Anna has a small house.', 'It is not in Paris.'] * 20))\n"
        "print(s.ChangeSynonym(seed=7)('a small house'))\n"
        "assert 'torch' not in sys.modules"
    )
    first = python(code, PYTHONHASHSEED="1", PYTHONIOENCODING="utf-8")
    assert first == python(code, PYTHONHASHSEED="2", PYTHONIOENCODING="utf-8")
    assert not first.endswith("a small house")


def test_with_transform_is_fresh_at_each_read_and_keeps_other_columns():
    rows = two_sorted_classes(200).add_column("id", list(range(200))).with_transform(sibyl.TextMix())
    reads = [rows[0] for _ in range(20)]
    assert len({row["text"] for row in reads}) > 15 and reads[0]["id"] == 0
    assert 0.3 < crossed([row["label"] for row in rows]) < 0.7


@pytest.mark.parametrize("batched", [False, True])
def test_a_stream_mixes_from_a_buffer(batched):
    stream = two_sorted_classes(400).shuffle(0).to_iterable_dataset()
    assert 0.35 < crossed([row["label"] for row in stream.map(sibyl.TextMix(), batched=batched)]) < 0.65


@pytest.mark.parametrize("batched", [False, True])
def test_a_sorted_stream_needs_a_pool(batched):
    rows = two_sorted_classes(5000)
    with pytest.raises(ValueError, match="one class alone.*pool="):
        next(iter(rows.to_iterable_dataset().map(sibyl.TextMix(), batched=batched)))
    assert crossed([row["label"] for row in rows.to_iterable_dataset().map(sibyl.TextMix(pool=rows)).take(200)]) > 0.35


@pytest.mark.parametrize("labels", [[0, 1], [False, True], ["a", "b"], [[1.0, 0.0], [0.0, 1.0]], [[1, 0], [0, 1]]])
def test_every_form_of_label_gives_the_same_vectors_and_they_survive_saving(labels, tmp_path):
    Dataset.from_dict({"text": ["one", "two three four"], "label": labels}).map(sibyl.TextMix()).save_to_disk(tmp_path)
    assert list(load_from_disk(tmp_path)["label"]) == [[0.25, 0.75], [0.25, 0.75]]


def test_an_unlabelled_row_keeps_its_text_and_is_never_a_partner():
    mixed = Dataset.from_dict({"text": ["u", "v", "a", "b"], "label": [-1, None, 0, 1]}).map(sibyl.TextMix(classes=2))
    assert mixed[:] == {"text": ["u", "v", "a b", "b a"], "label": [[-1, -1], [-1, -1], [0.5, 0.5], [0.5, 0.5]]}


def test_other_column_names_reach_every_step():
    rows = topics().rename_columns({"text": "body", "label": "topic"})
    steps = [sibyl.RandomCharDel(), sibyl.TextMix(pool=rows)]
    mixed = rows.map(sibyl.Compose(steps, text_column="body", label_column="topic"))
    assert mixed.column_names == ["body", "topic"] and crossed(list(mixed["topic"])) > 0.5


@pytest.mark.parametrize(
    ("columns", "transform", "message"),
    [
        ({"body": ["a"]}, sibyl.RandomCharDel(), "no column 'text'.*text_column="),
        ({"text": ["a"]}, sibyl.TextMix(label_column="y"), "no column 'y'"),
        ({"text": [3]}, sibyl.RandomCharDel(), "Row 0.*not a string"),
        ({"text": ["a"], "input_ids": [[1]]}, sibyl.RandomCharDel(), "input_ids"),
        ({"text": ["a", "b"], "label": [0, 5]}, sibyl.TextMix(classes=2), "Row 1.*out of range"),
        ({"text": ["a", "b"], "label": [[1.0, 0.0], [1.0]]}, sibyl.TextMix(), "Row 1.*length"),
        ({"text": ["a", "b"], "label": [[1.0, 0.0], [0.5, 0.1]]}, sibyl.TextMix(), "Row 1.*sum to 1"),
        ({"text": ["good", "b"], "label": [0, 1]}, sibyl.ChangeAntonym(), "task="),
        ({"text": ["a", "b"], "label": [0, 1]}, sibyl.Sample("inv"), "task="),
        ({"text": ["a", "b"], "label": [0, 1]}, sibyl.InsertPositivePhrase(task="sentiment"), "classes="),
        ({"text": ["a", "b"], "label": [0, 1]}, sibyl.TextMix(pairs=[(0, 7)]), "pairs="),
    ],
)
def test_bad_rows_name_their_cause(columns, transform, message):
    with pytest.raises(ValueError, match=message):
        Dataset.from_dict(columns).map(transform)


@pytest.mark.parametrize("options", [{"p": 2}, {"rate": -1}, {"task": "spam"}, {"classes": "ab"}, {"protect": [3]}])
def test_bad_arguments_are_refused_at_once(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))}="):
        sibyl.RandomCharDel(**options)


def test_a_mixture_without_a_dataset_asks_for_a_pool():
    with pytest.raises(ValueError, match="pool="):
        sibyl.SentMix()("One text.")
    assert sibyl.TextMix()(["a", "b"]) == ["a b", "b a"]


def test_a_composition_saved_in_format_1_still_loads(tmp_path):
    loaded = sibyl.load_transform(ROOT / "tests" / "stored" / "transform-1.json")
    assert [step.name for step in loaded.transforms] == ["ChangeName", "Sample", "TextMix"]
    assert loaded.transforms[2].pairs == {("neg", "pos"): 2} and loaded.protect[1].pattern == r"\d+"
    loaded.save(tmp_path / "again.json")
    newer = json.loads((tmp_path / "again.json").read_text()) | {"version": 99}
    (tmp_path / "again.json").write_text(json.dumps(newer))
    with pytest.raises(ValueError, match="newer"):
        sibyl.load_transform(tmp_path / "again.json")


def test_preview_marks_edits_and_keeps_markup_as_text(reviews):
    rows = labelled(["<script>x</script> [red] It was good.", "Bad."], [1, 0], ["neg", "pos"])
    shown = sibyl.preview(sibyl.ChangeAntonym(), rows)
    assert "<script>" not in shown._repr_html_() and ">good</del>" in shown._repr_html_()
    assert "[red]" in str(shown) and "1.00 neg" in str(shown)


def test_a_label_under_another_name_is_never_left_stale(reviews):
    renamed = reviews.rename_column("label", "verdict")
    with pytest.raises(ValueError, match="'verdict'.*label_column="):
        renamed.map(sibyl.ChangeAntonym(task="sentiment"))
    assert renamed.map(sibyl.TextMix(label_column="")).features == renamed.features


def test_splits_share_their_inferred_classes():
    train, test = ({"text": list(names), "label": list(names)} for names in ("abc", "bc"))
    mixed = DatasetDict(train=Dataset.from_dict(train), test=Dataset.from_dict(test)).map(sibyl.TextMix())
    assert mixed["test"][0]["label"] == [0, 0.5, 0.5]


def test_mapping_twice_does_not_undo_and_removed_columns_stay_removed(reviews):
    text = "several ordinary words stand along this line " * 5
    assert (
        text
        not in Dataset.from_dict({"text": [text] * 9})
        .map(sibyl.RandomCharSwap())
        .map(sibyl.RandomCharSwap())["text"][:]
    )
    stream = reviews.to_iterable_dataset().map(sibyl.RandomCharDel(), remove_columns="label")
    assert list(next(iter(stream))) == ["text"]

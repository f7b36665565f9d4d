"""A row keeps its class, or there is an error, however the labels are stored and however the transform is called."""

import numpy as np
import pytest
from datasets import Dataset
from helpers import labelled

import sibyl_hf as sibyl
from sibyl_hf.data.errors import InputError
from sibyl_hf.transforms.mapping import calls

SCALE = ["negative", "neutral", "positive"]


def rows_of(labels, **columns):
    texts = [f"Room {index} was clean." for index in range(len(labels))]
    return Dataset.from_dict({"text": texts, "label": labels, **columns})


def labels_of(rows):
    return [row["label"] for row in rows]


@pytest.mark.parametrize("labels", [[-1, 0, 1], [1, 2, 3], [0, 1, 2]])
@pytest.mark.parametrize("batched", [False, True])
def test_a_stream_reads_numbers_as_a_dataset_does(labels, batched):
    stream = rows_of(labels).to_iterable_dataset().map(sibyl.TextMix(classes=SCALE, p=0), batched=batched)
    assert labels_of(stream) == np.eye(3).tolist()


def test_minus_one_among_a_streams_indices_is_unlabelled():
    stream = rows_of([-1, 0, 2]).to_iterable_dataset().map(sibyl.TextMix(classes=SCALE, p=0))
    assert labels_of(stream) == [[-1, -1, -1], [1, 0, 0], [0, 0, 1]]


def test_minus_one_is_refused_where_the_other_rows_cannot_be_seen():
    with pytest.raises(InputError, match="-1 may be"):
        sibyl.ChangeAntonym(classes=SCALE)(rows_of([-1, 0, 1])[:])


def test_lists_of_booleans_never_turn_unknown_or_a_share_into_true():
    labels = [[True, False], None, [None, False]]
    assert labels_of(rows_of(labels).map(sibyl.TextMix(multi_label=True, p=0))) == labels
    with pytest.raises(InputError, match="booleans"):
        rows_of([[True, False], [False, True]]).map(sibyl.TextMix())


def test_a_pool_of_other_classes_is_refused():
    rows = rows_of(["aa", "bb", "cc"])
    renamed = labelled(["x", "y", "z"], [0, 1, 2], ["aa", "bb", "dd"])
    for mixture in (
        sibyl.TextMix(pool=rows_of(["bb", "cc", "dd"])),
        sibyl.TextMix(pool=renamed, classes=["aa", "bb", "cc"]),
    ):
        with pytest.raises(InputError, match="disagree"):
            rows.map(mixture)
    assert len(rows.select([0]).map(sibyl.TextMix(pool=rows))[0]["label"]) == 3


def test_relabelling_under_with_transform_is_refused():
    mix = sibyl.TextMix()
    rows = rows_of([0, 1, 2])
    assert len(rows.with_transform(lambda batch: mix(batch))[1:]["label"]) == 2
    with pytest.raises(InputError, match="pool="):
        rows.with_transform(lambda batch: mix({**batch, "label": [2 - label for label in batch["label"]]}))[:]


def test_a_loop_over_rows_reads_the_pool_once(monkeypatch):
    reads = []
    schema_for = calls.schema_for
    monkeypatch.setattr(calls, "schema_for", lambda *given: reads.append(given) or schema_for(*given))
    rows = rows_of([0, 1, 0, 1])
    mix = sibyl.TextMix(pool=rows)
    assert all(mix(row)["text"] != row["text"] for row in rows)
    assert len(reads) == 1


def test_a_described_class_follows_the_label_and_an_original_one_stays():
    rows = rows_of([0, 1], sentiment_name=["Cross", "Happy"], original_label=["neg", "pos"])
    row = rows.map(sibyl.ChangeAntonym(classes=["neg", "pos"]))[1]
    assert (row["label"], row["sentiment_name"], row["original_label"]) == ([1, 0], "Cross", "pos")


def test_augment_keeps_a_custom_format():
    rows = rows_of([0, 1]).with_transform(lambda batch: {"text": [text.upper() for text in batch["text"]]})
    assert sibyl.augment(rows, sibyl.TextMix())[2] == {"text": "ROOM 0 WAS CLEAN. ROOM 1 WAS CLEAN."}


def test_preview_takes_a_stream_and_labels_that_it_need_not_read():
    assert sibyl.preview(sibyl.TextMix(), rows_of([0, 1]).to_iterable_dataset()).rows[0][3] == [0.5, 0.5]
    assert len(sibyl.preview(sibyl.WordDeletion(), rows_of([-1, 0, 1])).rows) == 3


def test_numpy_arguments_are_saved(tmp_path):
    sibyl.WordDeletion(seed=np.int64(3)).save(tmp_path / "saved.json")
    assert sibyl.load_transform(tmp_path / "saved.json").seed == 3


def test_saving_replaces_a_saved_transform_but_not_the_users_data(tmp_path):
    path = tmp_path / "reviews.json"
    path.write_text('["Fine."]')
    with pytest.raises(InputError, match="overwrite=True"):
        sibyl.WordDeletion().save(path)
    assert path.read_text() == '["Fine."]'
    sibyl.WordDeletion().save(path, overwrite=True)
    sibyl.WordDeletion(seed=2).save(path)
    assert sibyl.load_transform(path).seed == 2


WAYS = {
    "dataset": lambda rows, flip, **options: rows.map(flip, **options),
    "stream": lambda rows, flip, **options: rows.to_iterable_dataset().map(flip, **options),
    "untyped stream": lambda rows, flip, **options: rows.to_iterable_dataset().map(dict).map(flip, **options),
}


def flip(**options):
    return sibyl.ChangeAntonym(classes=["neg", "pos"], **options)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("batched", [False, True])
def test_echoes_follow_the_label_and_other_columns_stay(way, batched):
    echoes = {"sentiment": ["Cross", "Happy", None], "verdict": ["neg", "pos", "pos"], "stars": [1, 5, 5]}
    others = {"category": ["Inn", "Inn", "Inn"], "guess": ["pos", "pos", "neg"], "id": [0, 1, 2]}
    row = list(WAYS[way](rows_of([0, 1, 1], **echoes, **others), flip(), batched=batched))[1]
    assert row["label"] == [1, 0]
    assert [row[name] for name in echoes] == ["Cross", "neg", 1]
    assert [row[name] for name in others] == ["Inn", "pos", 1]


@pytest.mark.parametrize("way", WAYS)
def test_a_removed_echo_stays_removed(way):
    rows = rows_of([0, 1], label_text=["neg", "pos"], label_id=[7, 7])
    for removed in (["label_text", "label_id"], rows.column_names):
        assert [set(row) for row in WAYS[way](rows, flip(), remove_columns=removed)] == [{"text", "label"}] * 2


@pytest.mark.parametrize("way", WAYS)
def test_rows_of_one_class_do_not_make_a_constant_an_echo(way):
    assert [row["sentiment"] for row in WAYS[way](rows_of([1, 1], sentiment=["pos"] * 2), flip())] == ["neg"] * 2
    with pytest.raises(InputError, match="original_category"):
        list(WAYS[way](rows_of([1, 1], category=["Inn"] * 2), flip()))


def test_in_a_lone_row_a_class_name_follows_and_a_doubtful_echo_is_refused():
    row = {"text": "The room was clean.", "label": 1, "verdict": "pos", "id": "1", "vector": np.ones(2)}
    flipped = flip()(row)
    assert (flipped["verdict"], flipped["id"]) == ("neg", "1") and flipped["vector"] is row["vector"]
    with pytest.raises(InputError, match="'sentiment' may repeat the label"):
        flip()(row | {"sentiment": "Happy"})


def test_a_pool_shows_the_echoes_of_a_lone_row():
    pool = Dataset.from_dict({"text": ["Goal!", "Rain all day."], "label": [0, 1], "topic": ["Sport", "Weather"]})
    assert sibyl.TextMix(pool=pool)(pool[0])["topic"] == "Weather"

import pickle

import pytest
from datasets import ClassLabel, Dataset, DatasetDict, Features, List, Value
from helpers import labelled
from hypothesis import given
from hypothesis import strategies as st

from sibyl_hf.data.errors import InputError, LabelError
from sibyl_hf.data.labels import Classes
from sibyl_hf.data.schema import LabelKind, resolve_schema

SCALE = ["negative", "neutral", "positive"]
STARS = ["1", "2", "3", "4", "5"]


def rows_of(labels):
    return Dataset.from_dict({"text": [f"row {index}" for index in range(len(labels))], "label": labels})


def read(labels, **options):
    """Each row's class by name."""
    column = resolve_schema(rows_of(labels), **options).labels
    return [None if index < 0 else column.classes.name(index) for index in column.row_classes]


@pytest.mark.parametrize(
    ("labels", "classes", "expected"),
    [
        ([-1, 1, 1], None, ["-1", "1", "1"]),
        (["+1", "-1", None], None, ["1", "-1", None]),
        ([-1.0, 1.0, float("nan")], None, ["-1", "1", None]),
        ([-1, 1], 2, ["-1", "1"]),
        ([-1, 1], ["pos", "neg"], ["neg", "pos"]),
        ([-1, 0, 1], ["-1", "0", "1"], ["-1", "0", "1"]),
        ([-1, 0, 1], SCALE, SCALE),
        (["-1", "0", "1"], SCALE, SCALE),
        ([-1, 0, 1], ["neg", "pos"], [None, "neg", "pos"]),
        ([-1, 0, 1], ["0", "1"], [None, "0", "1"]),
        ([-1, 0, 1, 2], None, [None, "0", "1", "2"]),
        ([-2, -1, 0, 1, 2], None, ["-2", "-1", "0", "1", "2"]),
        ([1, 2, 3, 4], STARS, STARS[:4]),
        ([1, 2, 3, 4, 5], STARS, STARS),
        ([1, 2, 3, 4, 5], None, STARS),
        ([1, 2, 3, 4, 5], 5, STARS),
        ([1, 2, 3], ["low", "mid", "high"], ["low", "mid", "high"]),
        ([1, 3], ["1 star", "2 stars", "3 stars"], ["1 star", "3 stars"]),
        ([10001, 50001, 30001], None, ["10001", "50001", "30001"]),
        (["007", "010"], None, ["007", "010"]),
        (["1", "0", "", "n/a"], None, ["1", "0", None, None]),
        (["Billing", "N/A", "Account", " "], None, ["Billing", None, "Account", None]),
        (["none", "NA", "EU"], None, ["none", "NA", "EU"]),
        (["+", "-"], None, ["+", "-"]),
        (["Shipping, returns", "Billing"], None, ["Shipping, returns", "Billing"]),
        (["Arts", "Arts & Culture"], None, ["Arts", "Arts & Culture"]),
        (["Yes, a lot", "Yes, a bit"], ["Yes, a bit", "Yes, a lot"], ["Yes, a lot", "Yes, a bit"]),
        (["true", "false"], ["False", "True"], ["True", "False"]),
    ],
)
def test_each_row_keeps_its_class(labels, classes, expected):
    assert read(labels, classes=classes) == expected


def test_numbers_are_ordered_by_value_and_only_those_in_use_are_classes():
    assert resolve_schema(rows_of([10, 9, 50001])).classes.names == ("9", "10", "50001")


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([-1, 0, 1], {}, "may be a class.*classes="),
        ([-1, 1, 2, 3], {}, "may be a class"),
        ([-1, 0, 1], {"classes": ["a", "b", "c"]}, "may be a class"),
        ([-1, 0, 1], {"model_classes": Classes(3)}, "may be a class"),
        ([0, 1, 2, 3, 4], {"classes": STARS}, "Row 0.*out of range"),
        ([1, 2], {"classes": ["1 star", "2 stars", "3 stars"]}, "stars, or indices"),
        ([0.25, 0.5], {}, "no class"),
        (["Billing", "Billing; Account"], {}, "multi_label=True"),
        (["a", "b", "a, b"], {}, "multi_label=True"),
        (["Billing", "Billing, Account"], {}, "multi_label=True"),
        (["Billing, Refund", "account,billing"], {}, "multi_label=True"),
        (["Billing; Refund", "Billing, Account"], {"multi_label": True}, "one class or several.*';'"),
        ([["a"], ["a", "b"]], {}, "multi_label=True"),
        ([[1, 1, 0], [0, 1, 0]], {}, "multi_label=True"),
    ],
)
def test_labels_that_read_two_ways_are_refused(labels, options, message):
    with pytest.raises(InputError, match=message):
        read(labels, **options)


def test_an_error_spells_its_option_for_the_command_line_and_crosses_processes():
    with pytest.raises(InputError) as raised:
        read([-1, 0, 1])
    assert "--classes=-1,0,1" in pickle.loads(pickle.dumps(raised.value)).on_command_line()
    assert str(pickle.loads(pickle.dumps(LabelError(3, "it is wrong")))) == "Row 3: it is wrong."


def test_a_model_says_that_numbers_are_indices_only_where_they_fit():
    assert resolve_schema(rows_of([0, 2]), model_classes=Classes(3)).classes.count == 3
    assert read([-1, 0, 1], model_classes=Classes(2)) == [None, "0", "1"]
    assert read([-1, 1], model_classes=Classes(2)) == ["-1", "1"]
    assert read([1, 2, 3], model_classes=Classes(3)) == ["1", "2", "3"]


def test_classes_that_differ_only_in_case_agree_with_themselves():
    labels = ["Pos", "pos", "neg"]
    assert read(labels, classes=resolve_schema(rows_of(labels)).classes) == labels


def test_a_class_label_holds_indices_even_where_its_names_are_numbers():
    schema = resolve_schema(labelled(["a", "b"], [0, 4], STARS))
    assert schema.labels.row_classes.tolist() == [0, 4]
    assert schema.on(rows_of([1, 5])).labels.row_classes.tolist() == [0, 4]


def test_splits_share_their_classes_and_may_not_rename_them():
    assert resolve_schema(DatasetDict(test=rows_of([5]), train=rows_of([1, 3]))).labels.counts == [1, 1, 0]
    for names in (["bb", "cc", "dd"], ["xx", "yy", "zz"]):
        with pytest.raises(InputError, match="disagree"):
            resolve_schema([labelled(["a"], [0], ["aa", "bb", "cc"]), labelled(["a"], [0], names)])


@pytest.mark.parametrize(
    "labels",
    [
        [["a", "c"], ["b"], [], None],
        ["a; c", "b", "[]", ""],
        ["a, c", "b", "[]", "N/A"],
        ["a|c|A", "['b']", "[]", None],
        [[0, 2], [1], [], None],
        [[1, 0, 1], [0, 1, 0], [0, 0, 0], [-1, -1, -1]],
        [[True, False, True], [False, True, False], [False] * 3, None],
        ["[1, 0, 1]", "[0, 1, 0]", "[0, 0, 0]", None],
    ],
)
def test_every_form_of_multi_label_gives_the_same_vectors(labels):
    schema = resolve_schema(rows_of(labels), multi_label=True)
    assert schema.kind is LabelKind.MULTI
    assert schema.labels.matrix().tolist() == [[1, 0, 1], [0, 1, 0], [0, 0, 0], [-1, -1, -1]]


def test_a_list_of_class_labels_is_multi_label_and_a_value_may_be_unknown():
    features = Features(text=Value("string"), labels=List(ClassLabel(names=["a", "b"])))
    schema = resolve_schema(Dataset.from_dict({"text": ["x", "y"], "labels": [[0, 1], [1, 1]]}, features))
    assert schema.labels.matrix().tolist() == [[1, 1], [0, 1]]
    unknown = resolve_schema(rows_of([[1.0, None], [float("nan"), 0.2], [-1.0, 1.0]]), multi_label=True)
    assert unknown.labels.matrix().tolist() == [[1, -1], [-1, 0.2], [-1, 1]]


def test_the_description_counts_each_class_and_one_class_cannot_be_trained():
    schema = resolve_schema(rows_of(["a", "a", None]), classes=["a", "b"])
    assert "'a' 2, 'b' 0" in schema.describe() and "without a label: 1" in schema.describe()
    with pytest.raises(InputError, match="Only one class, 'a'"):
        schema.check_trainable()


def test_usual_pairs_of_text_columns_are_found():
    for columns in (("text", "text_pair"), ("premise", "hypothesis")):
        assert resolve_schema(Dataset.from_dict({name: ["a"] for name in columns})).text_columns == columns


@given(st.lists(st.integers(-3, 12), min_size=1, max_size=8), st.sampled_from([int, float, str]))
def test_a_number_is_read_as_the_class_of_that_number_or_refused(numbers, spell):
    try:
        classes = read([spell(number) for number in numbers])
    except InputError:
        assert -1 in numbers
        return
    for number, name in zip(numbers, classes, strict=True):
        assert name == str(number) or (number == -1 and name is None and {0, 1, 2} <= set(numbers))


@pytest.mark.parametrize(
    "cells",
    [
        ["['a' 'c']", "['b']"],  # As `Dataset.to_csv` writes lists.
        ["[1 0 1]", "[0 1 0]"],
        ["1,0,1", "0,1,0"],
        ["2,0", "1"],
        ["[a, c]", "[b]"],
        ["a\nc", "b"],
        ["a, c", "b", "a; b; c"],
        ["a/c", "b", "a", "c"],
    ],
)
def test_a_cell_may_spell_several_classes_in_many_ways(cells):
    matrix = resolve_schema(rows_of(cells), multi_label=True).labels.matrix()
    assert matrix[:2].tolist() == [[1, 0, 1], [0, 1, 0]]


def test_soft_labels_survive_to_csv(tmp_path):
    rows_of([[0.25, 0.75], [1.0, 0.0]]).to_csv(tmp_path / "soft.csv")
    schema = resolve_schema(Dataset.from_csv(str(tmp_path / "soft.csv"), cache_dir=str(tmp_path)))
    assert schema.kind is LabelKind.SOFT
    assert schema.labels.matrix().tolist() == [[0.25, 0.75], [1.0, 0.0]]


@pytest.mark.parametrize(("labels", "cause"), [(["0.83", "0", "1.0"], "score"), (["a + b", "a", "b"], "multi_label")])
def test_what_is_no_class_is_refused_unless_it_is_listed(labels, cause):
    with pytest.raises(InputError, match=cause):
        read(labels)
    assert read(labels, classes=labels) == labels


def test_names_with_a_joiner_and_half_stars_are_classes():
    assert read(["Sci/Tech", "R&D", "Tech"]) == ["Sci/Tech", "R&D", "Tech"]
    assert read(["4", "4.0", "4.5"]) == ["4", "4", "4.5"]


def test_a_header_among_the_rows_is_no_class():
    with pytest.raises(InputError, match="Row 1 repeats the header"):
        resolve_schema(Dataset.from_dict({"text": ["a", "text", "b"], "label": ["0", "label", "1"]}))


@pytest.mark.parametrize(("labels", "classes"), [([-1, 1], None), ([-1, 0, 1], SCALE), ([1, 2, 3], SCALE)])
def test_a_split_keeps_its_numbers_beside_a_split_of_vectors(labels, classes):
    vectors = [Classes(len(labels)).one_hot(index) for index in range(len(labels))]
    splits = DatasetDict(train=rows_of(vectors), test=rows_of(labels))
    column = resolve_schema(splits, classes=classes).on(splits["test"]).labels
    assert column.row_classes.tolist() == list(range(len(labels)))


def test_counting_many_classes_makes_no_vector_for_each(monkeypatch):
    monkeypatch.delattr(Classes, "one_hot")
    assert resolve_schema(rows_of([f"id{row}" for row in range(5000)])).labels.counts == [1] * 5000


def test_a_models_class_names_may_hold_commas():
    names = ["Yes, a bit", "Yes, a lot"]
    assert read(names, model_classes=Classes.given(names)) == names


@pytest.mark.parametrize("column", ["label", "labels"])
def test_another_split_is_read_from_the_same_label_column_if_it_has_both(column):
    both = rows_of(["a", "b"]).add_column("labels", ["b", "a"])
    schema = resolve_schema(both.select_columns(["text", column]))
    assert schema.on(both).label_column == column

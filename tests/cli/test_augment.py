"""`sibyl augment`: labels keep their meaning through every format, and no file is lost."""

import io
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from datasets import ClassLabel, Dataset, Features, List, Value
from hypothesis import example, given, settings
from hypothesis import strategies as st

import sibyl_hf as sibyl
from sibyl_hf.cli import augmenting
from sibyl_hf.cli.arguments import build_parser
from sibyl_hf.cli.main import main
from sibyl_hf.cli.splits import load_splits
from sibyl_hf.data.errors import InputError

OUTPUTS = ["out.csv", "out.tsv", "out.xlsx", "out.jsonl", "out.json.gz", "out.parquet", "out"]
TYPO = ["--transform", "RandomCharDel"]
UNMIXED = ["--transform", "TextMix", "--p", "0"]
"""Writes every label as a vector, and changes none."""


def augment(source, target, *options):
    return main(["augment", str(source), str(target), *options])


def class_names(path, *options):
    """Each row's classes by name, as `sibyl train` reads them."""
    args = build_parser().parse_args(["train", str(path), "--out", "unused", *options])
    _, schema = load_splits(args.data, args)
    rows = schema.labels.matrix()
    names = [schema.classes.name(index) for index in range(schema.classes.count)]
    # A boolean is an index, which a CSV file spells as a word.
    names = [{"False": "0", "True": "1"}.get(name, name) for name in names]
    return [[name for name, share in zip(names, row, strict=True) if share >= 0.5] for row in rows]


def write_labels(folder, labels):
    path = Path(folder) / "in.jsonl"
    path.write_text("".join(json.dumps({"text": "Some words here.", "label": label}) + "\n" for label in labels))
    return path


def written_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


NAMES = [
    "pos",
    "Pos ",
    "neg",
    "+",
    "-",
    "=x",
    "'-",
    "N/A",
    "n/a",
    "",
    "007",
    "1",
    "+1",
    "0",
    "1.0",
    "a; b",
    "None",
    "é",
]
LABEL_COLUMNS = st.one_of(
    st.lists(st.none() | values, min_size=2, max_size=6)
    for values in (
        st.integers(-2, 5),
        st.sampled_from([10001, 30001, 50001]),
        st.booleans(),
        st.sampled_from([0.0, 1.0, 2.0]),
        st.sampled_from(NAMES),
        st.sampled_from(NAMES) | st.integers(0, 2),
        st.sampled_from([[0.25, 0.75], [1.0, 0.0]]),
    )
)


@settings(max_examples=80)
@given(LABEL_COLUMNS, st.sampled_from(OUTPUTS), st.sampled_from([TYPO, UNMIXED]))
@example(["1", "0", "", "n/a"], "out.parquet", TYPO)
@example(["+", "-"], "out.csv", TYPO)
def test_a_row_keeps_its_class_or_there_is_an_error(labels, name, transform):
    with TemporaryDirectory() as folder:
        source = write_labels(folder, labels)
        try:
            before = class_names(source)
        except InputError:
            return
        if augment(source, Path(folder) / name, *transform) == 0:
            assert class_names(Path(folder) / name) == before * 2


@pytest.mark.parametrize("labels", [[1, 2, 3, 4, 5], [-1, 1, 1], ["+1", "-1"]], ids=str)
def test_stars_and_signs_survive_every_format_in_turn(tmp_path, labels):
    path = write_labels(tmp_path, labels)
    for step, name in enumerate(OUTPUTS):
        assert augment(path, tmp_path / name, *(UNMIXED if step % 2 else TYPO), "--copies", "0") == 0
        path = tmp_path / name
        assert class_names(path) == [[str(int(label))] for label in labels]


@pytest.mark.parametrize(
    ("feature", "labels", "expected"),
    [
        (ClassLabel(names=["1", "2", "3"]), [1, 2, -1], [["2"], ["3"], []]),
        (List(ClassLabel(names=["c", "b", "a"])), [[0, 1], [1, 0], [1, 0]], [["c", "b"]] * 3),
    ],
)
def test_a_class_label_survives_formats_that_have_no_types(tmp_path, feature, labels, expected):
    path = tmp_path / "in.parquet"
    Dataset.from_dict({"text": ["a"] * 3, "label": labels}, Features(text=Value("string"), label=feature)).to_parquet(
        path
    )
    for name, transform in [("a.csv", TYPO), ("b.parquet", TYPO), ("c.xlsx", UNMIXED), ("d.parquet", UNMIXED)]:
        assert augment(path, tmp_path / name, *transform, "--copies", "0") == 0
        path = tmp_path / name
        assert class_names(path) == expected


def test_the_classes_of_a_file_that_has_changed_are_forgotten(tmp_path):
    augment(write_labels(tmp_path, ["a", "b"]), tmp_path / "out.csv", *UNMIXED)
    (tmp_path / "out.csv").write_text('text,label\nx,"[0.0, 1.0]"\n')
    assert class_names(tmp_path / "out.csv") == [["1"]]


def test_it_says_what_it_found_and_how_many_copies_are_unchanged(tmp_path, capsys):
    (tmp_path / "in.csv").write_text("text,label\nI don't know.,a\nYes.,a\nNo.,b\nHm.,\n")
    assert augment(tmp_path / "in.csv", tmp_path / "out.csv", "--transform", "ExpandContractions", "--copies", "2") == 0
    found, classes, unlabelled, _, unchanged = capsys.readouterr().err.splitlines()
    assert "4 rows" in found and "'a' 2, 'b' 1" in classes and "1" in unlabelled
    assert unchanged == "6 of the 8 copies are unchanged."


def test_several_classes_a_row_give_their_union(tmp_path, capsys):
    source = write_labels(tmp_path, ["Billing; Account", "Billing", "Shipping"])
    assert augment(source, tmp_path / "out.csv", "--transform", "TextMix") == 2
    assert "--multi-label" in capsys.readouterr().err
    assert augment(source, tmp_path / "out.csv", "--transform", "TextMix", "--multi-label") == 0
    rows = class_names(tmp_path / "out.csv")
    assert rows[:3] == [["Account", "Billing"], ["Billing"], ["Shipping"]] and {"Billing", "Shipping"} <= set(rows[5])


def test_union_lets_one_part_decide(tmp_path, capsys):
    command = [
        write_labels(tmp_path, ["fine", "toxic"]),
        tmp_path / "out.csv",
        "--transform",
        "TextMix",
        "--task",
        "other",
    ]
    assert augment(*command) == 2 and "--union" in capsys.readouterr().err
    assert augment(*command, "--union", "toxic") == 0
    assert class_names(tmp_path / "out.csv") == [["fine"], ["toxic"], ["toxic"], ["toxic"]]


def test_a_column_that_repeats_the_label_follows_it(tmp_path):
    (tmp_path / "in.csv").write_text("Text,Label,label_text\nIt is good.,1,positive\nIt is bad.,0,negative\n")
    options = ["--transform", "ChangeAntonym", "--classes", "negative,positive"]
    assert augment(tmp_path / "in.csv", tmp_path / "out.jsonl", *options) == 0
    assert [row["label_text"] for row in written_rows(tmp_path / "out.jsonl")][2:] == ["negative", "positive"]


def test_two_text_columns_keep_what_links_them(tmp_path):
    (tmp_path / "in.csv").write_text("Premise,Hypothesis,label\nAnna swims daily.,Anna trains outside.,yes\n")
    options = ["--transform", "ChangeName", "RandomCharDel", "--rate", "1"]
    assert augment(tmp_path / "in.csv", tmp_path / "out.jsonl", *options) == 0
    _, copy = written_rows(tmp_path / "out.jsonl")
    assert copy["Premise"].split()[0] == copy["Hypothesis"].split()[0]
    assert "swims" not in copy["Premise"] and "trains" not in copy["Hypothesis"]


def test_a_rare_class_is_not_missed_in_a_large_file(tmp_path, monkeypatch):
    monkeypatch.setattr(augmenting, "POOL_ROWS", 5)
    source = write_labels(tmp_path, [["a"]] * 300 + [["a", "z"]])
    assert augment(source, tmp_path / "out.jsonl", *UNMIXED, "--multi-label") == 0
    assert class_names(tmp_path / "out.jsonl")[-1] == ["a", "z"]


def test_a_file_is_replaced_only_on_request_and_keeps_its_mode(tmp_path, capsys):
    source = write_labels(tmp_path, ["a", "b"])
    target = tmp_path / "mine.jsonl"
    target.write_text("mine")
    target.chmod(0o600)
    assert augment(source, target, *TYPO) == 2 and "--overwrite" in capsys.readouterr().err
    assert target.read_text() == "mine"
    assert augment(source, target, *TYPO, "--overwrite") == 0
    assert len(written_rows(target)) == 4 and target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("content", [b"text;label\r\nHi;a\r\n", b'{"text": "Hi"}\n', b"Hi, you\n"])
def test_a_pipe_comes_out_in_its_own_format(tmp_path, monkeypatch, capsysbinary, content):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert augment("-", "-", *TYPO, "--copies", "0") == 0
    assert capsysbinary.readouterr().out == content and not any(tmp_path.iterdir())


def test_a_missing_file_is_not_looked_for_on_the_hub(tmp_path, capsys):
    assert augment("reviews.json", tmp_path / "out.csv", *TYPO) == 2
    assert capsys.readouterr().err == "sibyl augment: There is no file or folder reviews.json.\n"


def test_noted_classes_cannot_be_given_in_another_order(tmp_path, capsys):
    (tmp_path / "in.csv").write_text("text,label\na,neg\nb,pos\n")
    assert augment(tmp_path / "in.csv", tmp_path / "once.csv", *UNMIXED) == 0
    assert augment(tmp_path / "once.csv", tmp_path / "twice.csv", *UNMIXED, "--classes", "pos,neg") == 2
    assert "disagree" in capsys.readouterr().err
    with pytest.raises(InputError, match="disagree"):
        class_names(tmp_path / "once.csv", "--classes", "pos,neg")


def test_parquet_text_may_be_stored_as_views(tmp_path):
    table = pa.table({"text": pa.array(["a", "b"], pa.string_view()), "label": ["x", "y"]})
    pq.write_table(table, tmp_path / "in.parquet")
    assert augment(tmp_path / "in.parquet", tmp_path / "out.parquet", *UNMIXED) == 0
    assert class_names(tmp_path / "out.parquet") == [["x"], ["y"]] * 2


def test_objects_among_labels_give_one_line(tmp_path, capsys):
    (tmp_path / "in.jsonl").write_text('{"text": "a", "label": [{"name": "x"}]}\n')
    assert augment(tmp_path / "in.jsonl", tmp_path / "out.csv", *UNMIXED, "--multi-label") == 2
    assert "A class is a name" in capsys.readouterr().err


@pytest.mark.parametrize("transform", ["inv", "saved.json"])
def test_the_rate_reaches_drawn_and_saved_transforms(tmp_path, monkeypatch, transform):
    monkeypatch.chdir(tmp_path)
    sibyl.Compose([sibyl.Compose([sibyl.RandomCharDel(rate=0.2)])]).save("saved.json")
    Path("in.txt").write_text(f"{'table ' * 20}\n" * 20)

    def words_left(rate):
        assert augment("in.txt", f"{rate}.txt", "--transform", transform, "--task", "topic", "--rate", rate) == 0
        return "".join(Path(f"{rate}.txt").read_text().splitlines()[20:]).count("table")

    assert words_left("0") == 400 and words_left("1") < 300


def test_a_rate_that_nothing_takes_is_reported(tmp_path, capsys):
    assert augment(write_labels(tmp_path, ["a", "b"]), tmp_path / "out.jsonl", *UNMIXED, "--rate", "0.5") == 0
    assert "--rate has no effect" in capsys.readouterr().err


def test_a_class_name_with_a_comma_is_given_and_printed_in_quotes(tmp_path, capsys):
    source = write_labels(tmp_path, ["Yes, a lot", "Yes"])
    assert augment(source, tmp_path / "out.jsonl", *UNMIXED) == 2
    assert augment(source, tmp_path / "out.jsonl", *UNMIXED, "--classes", 'Yes, "Yes, a lot"') == 0
    assert """--classes='Yes,"Yes, a lot"'""" in capsys.readouterr().err
    assert class_names(tmp_path / "out.jsonl")[:2] == [["Yes, a lot"], ["Yes"]]

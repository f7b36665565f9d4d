import csv
import json
import signal
import subprocess
import time

import pytest
from datasets import Dataset, DatasetDict, load_dataset
from helpers import SIBYL, python, topics

import sibyl_hf as sibyl
from sibyl_hf.cli.main import main

CLEAN = 'id,text,label\n007,"Well, it was fine.",pos\n008,NA,neg\n009,null,neg\n'
ROWS = [
    {"id": "007", "text": "Well, it was fine.", "label": "pos"},
    {"id": "008", "text": "NA", "label": "neg"},
    {"id": "009", "text": "null", "label": "neg"},
]


@pytest.fixture
def augment(tmp_path):
    def run(content, *options, name="in.csv", out="out.jsonl", transform="RandomCharDel"):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(
            ["augment", str(tmp_path / name), str(tmp_path / out), "--transform", transform, "--overwrite", *options]
        )
        if status or not out.endswith(".jsonl"):
            return status
        return [json.loads(line) for line in (tmp_path / out).read_bytes().splitlines()]

    return run


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "id;text;label\n007;Well, it was fine.;pos\n008;NA;neg\n009;null;neg",
        CLEAN.replace("text", " Text").replace("label", "LABEL"),
        CLEAN.replace("\n", "\n\n,,\n"),
        "Reviews, January\n\n" + CLEAN,
        "Text\n" + CLEAN,
        "Reviews, January, 2027\n" + CLEAN,
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("NA,neg", "NA,Neg ").replace("null,neg", "null,Neg"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(augment, content):
    expected = [list(row.values()) for row in augment(CLEAN, transform="TextMix")]
    found = [
        list(row.values())
        for row in augment(content.replace("pos", "Pos") if "Neg" in content else content, transform="TextMix")
    ]
    assert found == expected and expected[:2] == [["007", "Well, it was fine.", [0, 1]], ["008", "NA", [1, 0]]]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.parquet", "folder"])
def test_every_format_keeps_the_rows(augment, name):
    assert augment(CLEAN, "--copies", "0", out=name) in (0, ROWS)
    assert augment(None, "--copies", "0", name=name) == ROWS


def test_a_missing_label_among_indices_is_no_class(augment):
    rows = augment("text,label\na,0\nb,1.0\nc,n/a\nd,\n", "--copies", "0", transform="TextMix")
    assert [row["label"] for row in rows] == [[1, 0], [0, 1], [-1, -1], [-1, -1]]


def test_plain_text_saved_datasets_and_class_names(augment, tmp_path):
    assert augment("one\n\ntwo\r\n", "--copies", "0", name="in.txt") == [{"text": "one"}, {"text": "two"}]
    DatasetDict(train=topics(), test=topics(1)).save_to_disk(tmp_path / "saved")
    assert augment(None, "--split", "test", name="saved", out="copy") == 0
    assert load_dataset(str(tmp_path / "copy"))["train"].features == topics().features
    assert (
        augment(None, "--copies", "2", name="saved", transform="SentMix")
        == sibyl.augment(topics(), sibyl.SentMix(), 2).to_list()
    )


def test_a_row_that_mentions_the_column_is_no_header_and_shards_are_read_in_order(augment, tmp_path):
    assert len(augment("text\nhello\nsend a pic; text; or call\nbye; now; ok\n", "--copies", "0")) == 3
    (tmp_path / "shards").mkdir()
    for number in (1, 2):
        (tmp_path / "shards" / f"part-{number}.jsonl").write_text(json.dumps({"text": f"2020-01-0{number}"}))
    assert augment(None, "--copies", "0", name="shards") == [{"text": "2020-01-01"}, {"text": "2020-01-02"}]


def test_a_saved_transform_and_json_of_any_shape(augment, tmp_path):
    sibyl.ChangeAntonym(classes=["pos", "neg"], text_column="body").save(tmp_path / "flip.json")
    rows = augment(
        '{"text": "It is good.", "label": 0, "x": {"a": 1}}\n{"text": "2020-01-01", "x": "b"}',
        name="in.jsonl",
        transform=str(tmp_path / "flip.json"),
    )
    assert [row["x"] for row in rows] == [{"a": 1}, "b"] * 2 and rows[1]["text"] == "2020-01-01"
    assert rows[2]["label"] == [0, 1] and rows[3]["label"] == [-1, -1]


def test_formulas_stay_text_in_csv_and_exact_in_jsonl(augment, tmp_path):
    texts = ["=1+1", "@sum(A1)", "+a", "-a", " =b", "-1"]
    content = "".join(json.dumps({"text": text, "=x": 1}) + "\n" for text in texts)
    assert [row["text"] for row in augment(content, "--copies", "0", name="in.jsonl")] == texts
    augment(None, "--copies", "0", name="in.jsonl", out="out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header[1] == "'=x" and [row[0] for row in rows] == [*(f"'{text}" for text in texts[:-1]), "-1"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, {}, "no file"),
        ("", {}, "empty"),
        ("text\n", {}, "no rows"),
        ("body,label\na,b\n", {}, "--text-column"),
        ("text,label\na,b,c\n", {}, "line 2"),
        ('text,label\na,b\n"open,b\n', {}, "line 3"),
        ("text,text\na,b\n", {}, "two columns"),
        ("id,kind,body\n1,image,hello\n2,text,hi\n3,image,bye\n", {}, "--text-column"),
        ('text\tlabel\n"Great film\t1\nok\t0\nsize 5"\t1\n', {"name": "in.tsv"}, "line 2"),
        ("text,Sentiment\ngood,pos\nbad,neg\n", {"transform": "TextMix"}, "--label-column"),
        ('{"text": "a"}\n{"Text": "b"}', {"name": "in.jsonl"}, "several columns"),
        ('{"text": "a", "m": {}}', {"name": "in.jsonl", "out": "out.parquet"}, "Parquet"),
        ("text\ncafé\n".encode("latin-1"), {}, "UTF-8"),
        ('{"text": "a"}\n{oops', {"name": "in.jsonl"}, "line 2"),
        ('{"text": "a", "rating": 0.5}', {"name": "in.jsonl", "transform": "TextMix"}, "--label-column"),
        ('{"text": 5}', {"name": "in.jsonl"}, "not a string"),
        ("no parquet", {"name": "in.parquet"}, "arquet"),
        (CLEAN, {"out": "in.csv"}, "is the input"),
        (CLEAN, {"out": "out.txt"}, "would lose"),
        (CLEAN, {"out": "out.ods"}, "extension"),
        (CLEAN, {"transform": "SentMx"}, "SentMix"),
        ("text,label\ngood,0\nbad,1\n", {"transform": "ChangeAntonym"}, "--task"),
    ],
)
def test_a_mistake_gives_one_line_and_loses_nothing(augment, tmp_path, capsys, content, options, message):
    (tmp_path / "out.jsonl").write_text("earlier")
    assert augment(content, **options) == 2
    (line,) = [line for line in capsys.readouterr().err.splitlines() if not line.startswith(("Found", "2 classes"))]
    assert message in line and (tmp_path / "out.jsonl").read_text() == "earlier"


def test_toxicity_adds_columns_and_overwrites_none(tmp_path):
    Dataset.from_dict({"Text": ["You idiot.", None, "You are not an idiot."], "toxicity": [7, 8, 9]}).to_parquet(
        tmp_path / "in.parquet"
    )
    assert main(["toxicity", str(tmp_path / "in.parquet"), str(tmp_path / "out.parquet")]) == 0
    scored = Dataset.from_parquet(str(tmp_path / "out.parquet"))[:]
    assert scored["toxicity"] == [7, 8, 9] and scored["toxicity_label"] == ["toxic", "non-toxic", "non-toxic"]
    assert scored["sibyl_toxicity"][2] < 0.5 < scored["base_toxicity"][2]


def test_a_killed_job_leaves_nothing(tmp_path):
    (tmp_path / "in.txt").write_text("several ordinary words here\n" * 20_000)
    command = [*SIBYL, "augment", "in.txt", "out.csv", "--transform", "RandomCharDel", "--copies", "5000"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline().startswith(b"Found")
        assert process.stderr.read(1)  # The progress bar shows that rows are being written.
        time.sleep(0.2)
        process.send_signal(signal.SIGKILL)
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]


def test_help_imports_nothing_heavy():
    code = (
        "import sys, sibyl_hf.cli.main as m; m.build_parser(); print({'numpy', 'torch', 'datasets'} & set(sys.modules))"
    )
    assert python(code) == "set()"


def test_a_reader_that_stops_early_causes_no_traceback(tmp_path):
    command = [*SIBYL, "augment", "-", "-", "--transform", "RandomCharDel", "--copies", "50"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        process.stdin.write(b"several ordinary words here\n" * 2000)
        process.stdin.close()
        assert process.stdout.readline() == b"several ordinary words here\n"
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


def test_toxicity_gives_a_sheet_back_row_for_row(tmp_path, tiny_folder):
    lines = ["\ufeffTitle;;Body", "Hi;x;You’re kind", ";;", "Bye;;"]
    (tmp_path / "in.csv").write_bytes("\r\n".join(lines).encode())
    options = ["--model", tiny_folder, "--toxic-label", "NEGATIVE", "--text-column", "title", "--text-column", "body"]
    assert main(["toxicity", str(tmp_path / "in.csv"), str(tmp_path / "out.csv"), *options]) == 0
    scored = [line.split(";") for line in (tmp_path / "out.csv").read_bytes().decode().split("\r\n")]
    assert [";".join(cells[:3]) for cells in scored] == lines
    header, first, empty, _ = (cells[3] for cells in scored)
    assert header == "toxicity" and 0 < float(first) < 1 and empty == ""

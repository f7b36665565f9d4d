"""Files as people really save them are read, or refused with their cause."""

import bz2
import gzip
import io
import json
import lzma
import tracemalloc
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.header import MissingColumnError
from sibyl_hf.data.files.options import ReadOptions
from sibyl_hf.data.files.reader import open_source, open_splits

LIBREOFFICE = Path(__file__).with_name("saved_by_libreoffice")
CSV = "text,label\nYou’re right,pos\nNo,neg\n"
RECORDS = [{"text": "You’re right", "label": "pos"}, {"text": "No", "label": "neg"}]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


GRID = [["text", "label"], ["You’re right", "pos"], ["No", "neg"]]


@pytest.fixture
def opened(tmp_path):
    def run(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return open_source(tmp_path / name, ReadOptions(**options))

    return run


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", CSV.encode("cp1252"), {"encoding": "cp1252"}),
        ("a.csv", CSV.encode("utf-8-sig"), {"encoding": "cp1252"}),
        ("a.txt", CSV.replace(",", "\t").encode("utf-16"), {}),
        ("a.txt", CSV.replace(",", "\t").encode("utf-16"), {"encoding": "utf-16"}),
        ("a.txt", CSV.replace(",", "\t"), {}),
        ("a.txt", CSV, {}),
        ("a.csv", CSV.replace("\n", "\r"), {}),
        ("a.csv", "sep=,\n" + CSV, {}),
        ("a.csv", '"An open quote in a title\n\n' + CSV, {}),
        ("a.csv", CSV.replace("No,", "\ufeffText,Label\nNo,"), {}),
        ("a.csv", '"row\nnumber",text,label\n1,You’re right,pos\n2,No,neg\n', {}),
        ("a.csv", "note,note,text,label\n1,2,You’re right,pos\n3,4,No,neg\n", {}),
        ("a.csv.gz", gzip.compress(CSV.encode()), {}),
        ("a.csv.bz2", bz2.compress(CSV.encode()), {}),
        ("a.jsonl.xz", lzma.compress(JSONL.encode()), {}),
        ("a.zip", zipped("reviews.csv", CSV), {}),
        ("a.json", json.dumps(RECORDS, indent=2), {}),
        ("a.json", json.dumps(RECORDS).encode("utf-16"), {}),
        ("a.json", JSONL, {}),
        ("a.xlsx", workbook(Notes=[["See the next sheet"]], Data=[*GRID[:2], [], GRID[0], GRID[2]]), {}),
        ("a.xlsx", workbook(Old=GRID[:2], New=GRID), {"sheet": "New"}),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_every_form_gives_the_same_rows(opened, name, content, options):
    assert opened(name, content, **options).dataset().to_list() == RECORDS


@pytest.mark.parametrize(
    "content",
    [CSV.encode(), JSONL.encode(), json.dumps(RECORDS).encode(), workbook(A=GRID)],
    ids=["csv", "jsonl", "json", "xlsx"],
)
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert open_source("-").dataset().to_list() == RECORDS


@pytest.mark.parametrize(("name", "encoding"), [("xlsx", None), ("csv", "cp1252"), ("txt", None)])
def test_what_libreoffice_saved(name, encoding):
    source = open_source(LIBREOFFICE / f"comments.{name}", ReadOptions(encoding=encoding))
    assert source.columns == ["id", "Text", "column 3", "Label", "posted", "votes", "double"]
    assert source.dataset(["id", "Text", "Label"])[:] == {
        "id": ["007", "008", "009", "010"],
        "Text": ["You’re right; it’s a café.", "2048", 'She said "no",\nthen left.', "=) nice"],
        "Label": ["Pos", "neg", "Pos", None],
    }


def test_a_sheet_keeps_its_types_and_gives_the_results_of_formulas(opened):
    (batch,) = open_source(LIBREOFFICE / "comments.xlsx").batches()
    assert batch["double"] == [6, -3, 0, 4] and batch["posted"][0] == datetime(2027, 1, 2)
    never_run = opened("a.xlsx", workbook(A=[["text", "label"], ["=) hi", 1], ["a_x000D_b", "n/a"]]))
    assert never_run.dataset()[:] == {"text": ["=) hi", "a\rb"], "label": ["1", "n/a"]}


def test_a_tsv_file_that_quotes_nothing(opened):
    source = opened("a.tsv", 'text\tlabel\n"Jaws" is great\t1\n"Wow"\t1\n"Open\t0\n')
    assert source.dataset()["text"] == ['"Jaws" is great', '"Wow"', '"Open']


def test_prose_stays_lines(opened):
    lines = ["Call, text, or write", "Yes, no, maybe", "long " * 40_000]
    assert opened("a.txt", "\n".join(lines)).dataset()["text"] == lines


def test_several_text_columns_keep_their_names(opened):
    source = opened("a.csv", "Subject,Body,Queue\nHi,Help,x\n", text_column=["body", "subject"], label_column="queue")
    assert source.dataset().to_list() == [{"Body": "Help", "Subject": "Hi", "Queue": "x"}]


def test_splits_share_their_spellings_and_labels_are_not_interpreted(tmp_path):
    (tmp_path / "train.csv").write_text("text,label\na,Not  urgent\nb,+1\nc,N/A\nd, \n")
    (tmp_path / "test.csv.gz").write_bytes(gzip.compress(b"text,label\ne,not urgent\n"))
    splits = open_splits(tmp_path)
    assert splits["train"]().dataset()["label"] == ["Not  urgent", "+1", "N/A", None]
    assert splits["test"]().dataset()["label"] == ["Not  urgent"]


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.csv", CSV.encode("cp1252"), {}, "--encoding cp1252"),
        ("a.json", json.dumps(RECORDS, ensure_ascii=False).encode("cp1252"), {}, "--encoding"),
        ("a.csv", CSV, {"encoding": "nope"}, "no encoding named"),
        ("a.txt", "body\tlabel\nhello\t1\n", {}, "--text-column"),
        ("a.jsonl", '{"text": "\\ud83d\\ude00"}\n{"text": "\\ud83d"}\n', {}, "line 2: '\\ud83d' is a lone surrogate"),
        ("a.json", '[{"text": "a"}, {"text": "b"', {}, "item 2"),
        ("a.json", '[{"text": "a"}]\n[{"text": "b"}]', {}, "more follows"),
        ("a.csv.gz", gzip.compress(CSV.encode() * 999)[:-30], {}, "damaged"),
        ("a.csv.bz2", CSV, {}, "damaged"),
        ("a.xlsx", CSV, {}, "not what its extension says"),
        ("a.xlsx", zipped("a.csv", CSV), {}, "not an Excel workbook"),
        ("a.xlsx", workbook(Old=GRID, New=GRID), {}, "--sheet"),
        ("a.xls", "", {}, ".xlsx"),
        ("a.csv", CSV, {"max_rows": 1}, "limit of 1 rows"),
        ("a.csv.gz", gzip.compress(CSV.encode() * 999), {"max_bytes": 999}, "limit of 999 bytes"),
        ("a.xlsx", workbook(A=GRID * 999), {"max_bytes": 50_000}, "limit of 50,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_refusal_names_its_cause(opened, name, content, options, cause):
    with pytest.raises(InputError) as refusal:
        opened(name, content, **options)
    assert cause in refusal.value.on_command_line()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Title\nid;comment\n1;hi, you, there\n"),
        ("a.xlsx", workbook(A=[["Title"], ["id", "comment"], [1, "hi"]])),
    ],
    ids=["csv", "xlsx"],
)
def test_a_missing_text_column_lists_the_choices(opened, name, content):
    with pytest.raises(MissingColumnError) as refusal:
        opened(name, content)
    assert refusal.value.columns == ["id", "comment"]


def test_a_json_array_is_read_in_flat_memory(tmp_path):
    path = tmp_path / "a.json"
    path.write_text(json.dumps([{"text": "word " * 100}] * 30_000))
    tracemalloc.start()
    rows = open_source(path).rows
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == 30_000 and peak < path.stat().st_size / 3

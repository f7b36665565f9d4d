"""What we write we read back exactly, and a sheet comes back as it went in."""

import csv
import json
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.new_columns import add_columns, compute, write_with_columns
from sibyl_hf.data.files.options import ReadOptions
from sibyl_hf.data.files.output import Output
from sibyl_hf.data.files.reader import open_source
from sibyl_hf.data.files.table import Spool
from sibyl_hf.data.files.writer import write_rows

LIBREOFFICE = Path(__file__).with_name("saved_by_libreoffice")
AWKWARD = ["@bob good film", "+", "-", "'=1", "''-1", "'Tis", "a\tb\nc", '"Jaws" is', " a ", "a\rb", "_x0041_", "#N/A"]
LENGTH = {"length": pa.int64()}


def lengths(batch):
    (texts,) = batch.values()
    return {"length": list(map(len, texts))}


def copied(source, path):
    write_rows(source, Output(path), source.batches())
    return open_source(path)


def from_records(folder, records):
    path = Path(folder) / "in.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return open_source(path)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "json", "jsonl.gz", "csv.zip", "tsv.xz", "parquet"])
@given(texts=st.lists(st.text() | st.text("'=+-@\t\r\n\",; 1") | st.just("text"), min_size=1, max_size=5))
@example(texts=AWKWARD)
def test_what_we_write_we_read_back(suffix, texts):
    records = [{"text": text, "label": "label"} for text in texts]
    if suffix == "xlsx":  # A sheet has no way to mark a row that equals its header.
        records = [record | {"label": "-"} for record in records]
    with TemporaryDirectory() as folder:
        source = from_records(folder, records)
        assert list(copied(source, f"{folder}/out.{suffix}").batches()) == list(source.batches())


def test_empty_texts_stay_rows(tmp_path):
    source = from_records(tmp_path, [{"text": text} for text in ("", "a", " ")])
    assert copied(source, tmp_path / "out.csv").dataset()["text"] == ["", "a", " "]


def test_formulas_stay_text(tmp_path):
    source = from_records(tmp_path, [{"text": "=1+1", "=x": "@SUM(A1)", "n": "-1.5"}])
    copied(source, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split() == ["text,'=x,n", "'=1+1,'@SUM(A1),-1.5"]
    copied(source, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}


def test_json_is_valid_whatever_the_numbers(tmp_path):
    source = from_records(tmp_path, [{"text": "a", "x": float("inf"), "y": {"z": [float("nan"), 1]}}])
    copied(source, tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text()) == {"text": "a", "x": None, "y": {"z": [None, 1]}}


def test_parquet_keeps_a_map_column(tmp_path):
    table = pa.table({"text": ["a"], "votes": pa.array([[("up", 2)]], pa.map_(pa.string(), pa.int8()))})
    pq.write_table(table, tmp_path / "in.parquet")
    add_columns(open_source(tmp_path / "in.parquet"), Output(tmp_path / "out.parquet"), lengths, LENGTH)
    assert pq.read_table(tmp_path / "out.parquet") == table.append_column("length", [[1]])


def test_a_text_too_long_for_a_sheet_is_refused_and_not_cut(tmp_path):
    with pytest.raises(InputError, match="32,767"):
        copied(from_records(tmp_path, [{"text": "a" * 40_000}]), tmp_path / "out.xlsx")
    assert not (tmp_path / "out.xlsx").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_csv_sheet_comes_back_as_it_went_in(tmp_path, encoding):
    lines = [
        ("Comments\r\n\r\n", "", ""),
        ('"id";;Text ;Length;', ";sibyl_length", "\r\n"),
        ('007;x;"café";;', ";4", "\r\n"),
        (";;;;", ";", "\r\n"),
        ("", "", "\r\n"),
        ("id;;Text;Length;", ";sibyl_length", "\r\n"),
        ('008;;"a\nb";-1;', ";3", "\r\n"),
        ("009;;ab;", ";;2", ""),
    ]
    (tmp_path / "in.csv").write_bytes("".join(old + end for old, _, end in lines).encode(encoding))
    source = open_source(tmp_path / "in.csv", ReadOptions(encoding=encoding))
    assert add_columns(source, Output(tmp_path / "out.csv"), lengths, LENGTH) == {"length": "sibyl_length"}
    assert (tmp_path / "out.csv").read_bytes() == "".join(map("".join, lines)).encode(encoding)


def test_a_scored_csv_runs_no_formula_and_reads_back(tmp_path):
    (tmp_path / "in.csv").write_text("text\n@bob hi\n'=1\n")
    add_columns(open_source(tmp_path / "in.csv"), Output(tmp_path / "out.csv"), lengths, LENGTH)
    assert list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))[1:] == [["'@bob hi", "7"], ["'=1", "2"]]
    assert open_source(tmp_path / "out.csv").dataset()["text"] == ["@bob hi", "=1"]


def test_a_workbook_comes_back_with_its_sheets_charts_types_and_formulas(tmp_path):
    before = LIBREOFFICE / "comments.xlsx"
    after = tmp_path / "out.xlsx"

    def describe(batch):
        return lengths(batch) | {"echo": batch["Text"], "odd": [True, False, None, True]}

    add_columns(open_source(before), Output(after), describe, LENGTH | {"echo": pa.string(), "odd": pa.bool_()})
    with zipfile.ZipFile(before) as old, zipfile.ZipFile(after) as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["xl/worksheets/sheet1.xml"]
    for results in (False, True):
        old, new = (openpyxl.load_workbook(path, data_only=results)["Comments"] for path in (before, after))
        looks = [
            [(cell.value, cell.data_type, cell.number_format, cell.font.b) for row in sheet["A1:G8"] for cell in row]
            for sheet in (old, new)
        ]
        assert looks[0] == looks[1]
    assert [cell.value for cell in new["H"]] == [None, None, "length", 26, None, 4, 25, 7]
    assert [cell.value for cell in new["J"]][3:] == [True, None, False, None, True]
    assert (new["I8"].value, new["I8"].data_type) == ("=) nice", "s")


def test_results_can_be_revised_in_a_second_pass(tmp_path):
    source = from_records(tmp_path, [{"text": "a" * (number % 7)} for number in range(4500)])
    results = Spool(compute(source, lengths))
    longest = max(max(batch["length"]) for batch in results)
    marked = ({"review": [length == longest for length in batch["length"]]} for batch in results)
    write_with_columns(source, Output(tmp_path / "out.parquet"), marked, {"review": pa.bool_()})
    assert pq.read_table(tmp_path / "out.parquet")["review"].to_pylist() == [n % 7 == 6 for n in range(4500)]

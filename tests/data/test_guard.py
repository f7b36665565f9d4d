"""Nothing of the user's is replaced or deleted without `overwrite`, and then only the files that we write."""

import json

import pytest

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.guard import claim_folder


def save(out, files, kind="model", foreseen=None, **options):
    names = files if foreseen is None else foreseen
    with claim_folder(out, names, **options) as folder, folder.staged(kind) as draft:
        for name, content in files.items():
            (draft / name).write_text(content)


def contents(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*") if path.is_file()}


def test_a_file_in_the_way_is_refused_before_any_work(tmp_path):
    (tmp_path / "tokenizer.json").write_text("mine")
    with pytest.raises(InputError, match="overwrite"), claim_folder(tmp_path, ["tokenizer.json"]):
        pytest.fail("The work began.")
    assert [path.name for path in tmp_path.iterdir()] == ["tokenizer.json"]


def test_overwrite_replaces_only_what_we_write_and_keeps_its_mode(tmp_path):
    save(tmp_path, {"weights": "old", "vocab": "old", "merges": "old"})
    save(tmp_path, {"report": "old"}, kind="report")
    (tmp_path / "merges").write_text("edited")
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "weights").chmod(0o600)
    save(tmp_path, {"weights": "new"}, overwrite=True)
    assert contents(tmp_path) == {"weights": "new", "merges": "edited", "notes": "mine", "report": "old"}
    assert (tmp_path / "weights").stat().st_mode & 0o777 == 0o600


def test_our_own_file_is_replaced_on_request_unless_it_was_edited(tmp_path):
    save(tmp_path, {"report": "first"})
    with pytest.raises(InputError):
        save(tmp_path, {"report": "second"})
    save(tmp_path, {"report": "second"}, replace_ours=True)
    (tmp_path / "report").write_text("edited")
    with pytest.raises(InputError):
        save(tmp_path, {"report": "third"}, replace_ours=True)
    assert contents(tmp_path) == {"report": "edited"}


def test_an_unforeseen_file_costs_neither_itself_nor_the_work(tmp_path):
    (tmp_path / "vocab").write_text("mine")
    with pytest.raises(InputError, match="The new files are in"):
        save(tmp_path, {"weights": "new", "vocab": "new"}, foreseen=["weights"])
    (aside,) = tmp_path.glob("unsaved-*/*")
    assert contents(tmp_path) == {"vocab": "mine"} and contents(aside) == {"weights": "new", "vocab": "new"}


def test_a_record_cannot_reach_outside_its_folder(tmp_path):
    out = tmp_path / "out"
    save(out, {"weights": "same"})
    (tmp_path / "outside").write_text("same")
    record = json.loads((out / ".sibyl-files.json").read_text())
    record["model"]["../outside"] = record["model"]["weights"]
    (out / ".sibyl-files.json").write_text(json.dumps(record))
    save(out, {"weights": "new"}, overwrite=True)
    assert (tmp_path / "outside").exists()


def test_a_second_run_is_refused_and_a_failed_run_leaves_nothing(tmp_path):
    with pytest.raises(InputError, match="Another run"), claim_folder(tmp_path / "out", []):
        save(tmp_path / "out", {"weights": "second"}, overwrite=True)
    assert not any(tmp_path.iterdir())

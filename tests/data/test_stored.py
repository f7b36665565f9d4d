"""The hidden files that 0.2.0 wrote beside its outputs still say what they said."""

from helpers import ROOT

from sibyl_hf.data.files.class_note import read_class_note
from sibyl_hf.data.guard import OutputFolder

STORED = ROOT / "tests" / "stored"


def test_a_note_of_format_1_names_the_classes_of_its_file():
    assert read_class_note(STORED / "augmented-1" / "stars.csv", "label").names == ("1", "5")


def test_a_folders_record_tells_our_files_from_the_users():
    folder = OutputFolder(STORED / "folder-1", overwrite=False)
    assert folder.is_ours("notes.txt") and not folder.is_ours("README.md")

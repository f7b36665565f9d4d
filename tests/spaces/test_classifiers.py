"""The Train tab's reading of pasted rows, and its bounds on time and memory, which a browser cannot reach quickly."""

from importlib import import_module

import pytest
from helpers import ROOT, topics

from sibyl_hf import resolve_schema
from sibyl_hf.data.errors import InputError


@pytest.fixture
def classifiers(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "spaces")
    return import_module("classifiers")


@pytest.mark.downloads
def test_training_stops_at_its_time_limit(classifiers, monkeypatch):
    # The clock is read to set the deadline, before the model loads, and then before each batch.
    monkeypatch.setattr(classifiers, "monotonic", iter([0, 1, 61]).__next__)
    with pytest.raises(InputError, match="limit of 60 seconds"):
        classifiers.train(resolve_schema(topics()))


def test_pasted_rows_may_have_a_header_commas_quotes_and_untidy_labels(classifiers):
    pasted = 'Text,Label\nLate, and cold, Food\n\n"Say ""hi"", please","food"\nA tab, too\tstaff\n'
    schema = import_module("training_rows").pasted_rows(pasted)
    assert list(schema.split["text"]) == ["Late, and cold", 'Say "hi", please', "A tab, too"]
    assert list(schema.labels.counts) == [2, 1]


def test_only_the_latest_classifiers_are_kept(classifiers, tmp_path):
    shelf = classifiers.Shelf(room=2)
    paths = [tmp_path / name for name in "abc"]
    for path in paths:
        path.touch()
        shelf.put(str(path), path.name)
    assert [path.exists() for path in paths] == [False, True, True]
    assert shelf.get(str(paths[1])) == "b"
    with pytest.raises(InputError, match="has expired"):
        shelf.get(str(paths[0]))

"""In Python, `out=` may be used again, but never at the cost of a user's file."""

import pytest
from datasets import DatasetDict
from helpers import topics

import sibyl_hf as sibyl
from sibyl_hf.data.errors import InputError


def test_a_report_replaces_an_earlier_one_unless_that_was_edited(tmp_path, reviews):
    def run(**options):
        sibyl.run_suites(lambda texts: [[0.4, 0.6]] * len(texts), reviews, suites=2, size=2, out=tmp_path, **options)

    run()
    run()
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="overwrite=True"):
        run()
    assert (tmp_path / "report.html").read_text() == "mine"
    run(overwrite=True)
    assert (tmp_path / "report.html").read_text() != "mine"


@pytest.mark.parametrize("name", ["comparison.json", "comparison.png"])
def test_compare_leaves_a_users_file_alone(tmp_path, tiny_folder, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="overwrite=True"):
        sibyl.compare(DatasetDict(train=topics(), test=topics(3)), tiny_folder, rows_per_class=2, out=tmp_path)
    assert (tmp_path / name).read_text() == "mine"

"""The package as users get it, and the examples in its docs."""

import os
import re
import subprocess
import sys

import pytest
from datasets import DatasetDict
from helpers import ROOT, topics

PAGES = [
    ROOT / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
    ROOT / "metrics" / "weighted_top_k_accuracy" / "README.md",
]
EXAMPLE = re.compile(r"(?<!<!-- not run -->\n)```python\n(.*?)```", re.DOTALL)


def test_an_installed_wheel_runs_the_main_job_outside_the_checkout(tmp_path, tiny_folder):
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "site", ROOT], check=True
    )
    code = (
        "import sibyl_hf as s; from sibyl_hf.cli.main import main; assert 'site' in s.__file__, s.__file__\n"
        "assert s.ChangeSynonym()('a small house') != 'a small house'\n"
        f"assert main(['demo', '--model', {tiny_folder!r}, '--steps', '2', '--out', 'model']) == 0\n"
        "rows = __import__('datasets').Dataset.from_dict({'text': ['a b'], 'label': [0]})\n"
        "assert 'Attack report' in s.attack('model', rows, 'deepwordbug').html()"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"PYTHONPATH": "site"}, check=True)
    assert (tmp_path / "model" / "README.md").exists() and (tmp_path / "site" / "sibyl_hf" / "py.typed").exists()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.stem
)
def test_the_examples_run(page, tmp_path, monkeypatch, tiny_folder, reviews):
    """Each page's blocks run in order. The names that the docs leave to the reader are small stand-ins."""
    import sibyl_hf

    monkeypatch.chdir(tmp_path)
    (tmp_path / "metrics").symlink_to(ROOT / "metrics")
    registered = dict(sibyl_hf.TRANSFORMS)
    names = {"dataset": DatasetDict(train=topics(12), validation=topics(2), test=topics(3)), "reviews": reviews}
    code = "\n".join(EXAMPLE.findall(page.read_text()))
    code = re.sub(r'"(sentence-transformers/[\w-]+|google-bert/[\w-]+)"', repr(tiny_folder), code)
    code = code.replace("num_labels=4", "num_labels=4, ignore_mismatched_sizes=True").replace("steps=150", "steps=2")
    try:
        exec(compile(code, page.name, "exec"), names)
    finally:
        sibyl_hf.TRANSFORMS.clear()
        sibyl_hf.TRANSFORMS.update(registered)
    assert len(names) > 3


def test_the_catalogue_is_up_to_date():
    assert subprocess.run([sys.executable, ROOT / "scripts" / "write_catalogue.py", "--check"]).returncode == 0


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"

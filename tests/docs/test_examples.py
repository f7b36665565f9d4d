"""The code, the commands and the links in the manual."""

import inspect
import json
import re
import shlex
import subprocess
import sys
from argparse import Namespace

import nbformat
import pytest
from datasets import DatasetDict
from helpers import ROOT, topics
from nbclient import NotebookClient

import sibyl_hf
from sibyl_hf.cli.arguments import build_parser, files
from sibyl_hf.cli.arguments.parser import Parser

PAGES = [
    ROOT / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
    ROOT / "metrics" / "weighted_top_k_accuracy" / "README.md",
]
EXAMPLE = re.compile(r"(?<!<!-- not run -->\n)```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)
"""A block of code and, if a block of text follows at once, what it prints."""
RELEASED_EXAMPLES = json.loads((ROOT / "tests" / "stored" / "examples-0.1.json").read_text(encoding="utf-8"))


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A scratch folder with the files that the examples read. Transforms that they define are forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    for name in ("metrics", "docs"):
        (tmp_path / name).symlink_to(ROOT / name)
    registered = dict(sibyl_hf.TRANSFORMS)
    yield tmp_path
    sibyl_hf.TRANSFORMS.clear()
    sibyl_hf.TRANSFORMS.update(registered)


def examples_of(page):
    return EXAMPLE.findall(page.read_text(encoding="utf-8"))


@pytest.mark.downloads
@pytest.mark.parametrize("page", list(filter(examples_of, PAGES)), ids=lambda page: page.stem)
def test_a_pages_examples_run_as_they_stand_and_print_what_is_shown(page, clone, tiny_folder, capsys):
    names = {"__name__": "__main__"}
    for code, shown in examples_of(page):
        capsys.readouterr()
        # BERT itself would be a large download for an example that only sets it up.
        exec(compile(code.replace("google-bert/bert-base-uncased", tiny_folder), page.name, "exec"), names)
        assert not shown or capsys.readouterr().out == shown


@pytest.mark.downloads
@pytest.mark.parametrize("page", RELEASED_EXAMPLES)
def test_the_examples_of_the_first_release_still_run(page, clone, tiny_folder, reviews):
    """They check their own results with `assert`. The names that they leave to the reader are small stand-ins."""
    names = {"dataset": DatasetDict(train=topics(12), validation=topics(2), test=topics(3)), "reviews": reviews}
    code = re.sub(r'"(sentence-transformers/[\w-]+|google-bert/[\w-]+)"', repr(tiny_folder), RELEASED_EXAMPLES[page])
    code = code.replace("num_labels=4", "num_labels=4, ignore_mismatched_sizes=True").replace("steps=150", "steps=2")
    exec(compile(code, page, "exec"), names)


@pytest.mark.downloads
def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("</ins>" in output.get("data", {}).get("text/html", "") for output in outputs)


def test_every_command_in_the_manual_is_accepted():
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES).replace("\\\n", " ")
    blocks = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    commands = [shlex.split(line, comments=True) for line in blocks.splitlines() if line.startswith("sibyl ")]
    shown = {build_parser().parse_args(words[1:]).command for words in commands}
    assert shown >= {"augment", "train", "evaluate", "predict", "test", "attack", "harden", "toxicity", "serve"}


def test_the_command_that_the_guide_adds_works(clone):
    names = {}
    exec(examples_of(ROOT / "docs" / "contributing.md")[0][0], names)
    parser = Parser()
    files.add_input_and_output(parser)
    (clone / "in.csv").write_text("text\ntwo words\n")
    names["lengths"](parser.parse_args(["in.csv", "out.csv"], Namespace()))
    assert (clone / "out.csv").read_text().split("\n")[:2] == ["text,words", "two words,2"]


def test_each_public_name_has_an_example():
    members = {name: getattr(sibyl_hf, name) for name in dir(sibyl_hf)}
    public = {name: member for name, member in members.items() if inspect.isclass(member) or inspect.isfunction(member)}
    assert [name for name, member in public.items() if "Example" not in (member.__doc__ or "")] == []


def test_the_catalogue_is_up_to_date():
    assert subprocess.run([sys.executable, ROOT / "scripts" / "write_catalogue.py", "--check"]).returncode == 0


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"

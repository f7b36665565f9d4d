"""The examples in the docstrings of the transforms and the text layer give what they show."""

import doctest
from importlib import import_module
from pkgutil import walk_packages

import pytest

import sibyl_hf as sibyl
from sibyl_hf import text, transforms
from sibyl_hf.transforms import generative

MODULES = [found.name for one in (text, transforms) for found in walk_packages(one.__path__, f"{one.__name__}.")]
EXAMPLES = [
    pytest.param(example, id=example.name, marks=[pytest.mark.downloads] if name == generative.__name__ else [])
    for name in ["sibyl_hf.data.draws", *MODULES]
    for example in doctest.DocTestFinder().find(import_module(name))
    if example.examples
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_gives_what_it_shows(example):
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("name", sibyl.TRANSFORMS)
def test_a_transform_has_a_summary_and_shows_a_change(name):
    kind = sibyl.TRANSFORMS[name]
    assert kind.summary().endswith(".") and kind.example
    shown = doctest.DocTestParser().get_examples(kind.__doc__)[-1]
    assert shown.want.strip() and f'"{shown.want.strip()[1:-1]}"' not in shown.source

"""Each named grammar rule does what its example in the source says."""

import pytest

from sibyl_hf.text.edits import splice
from sibyl_hf.text.negation import find_negations
from sibyl_hf.text.opinions import find_opinions
from sibyl_hf.text.rewrites.affirm import remove_negation
from sibyl_hf.text.rewrites.negate_opinion import negate_opinion
from sibyl_hf.text.rewrites.negate_verb import negate_verb
from sibyl_hf.text.words import Words


@pytest.mark.parametrize(
    ("text", "verb", "negated"),
    [
        ("He is always late.", "is", "He is never late."),
        ("It is so incredibly good.", "is", "It is not good."),
        ("It is also pretty good.", "is", "It is also not good."),
        ("I really liked it.", "liked", "I really did not like it."),
        ("I highly rate it.", "rate", "I do not rate it."),
        ("The kids enjoy it too.", "enjoy", "The kids do not enjoy it either."),
        ("The driver helped us.", "helped", "The driver did not help us."),
        ("I have seen it already.", "have", "I have not seen it yet."),
        ("It may be good.", "may", None),
        ("It is almost good.", "is", None),
        ("We read the plays.", "plays", None),
        ("Do you like it?", "like", None),
    ],
)
def test_negating_a_verb(text, verb, negated):
    words = Words(text)
    edits = negate_verb(words, words.lower.index(verb))
    assert (edits and splice(text, edits)) == negated


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("What a great film!", "Not a great film!"),
        ("Great little shop.", "Not a great little shop."),
        ("Great value for money.", "Not great value for money."),
        ("Great laptop battery life.", "Laptop battery life is not great."),
        ("Best film I have seen.", "Not the best film I have seen."),
        ("It is one of the very best.", "It is not one of the very best."),
        ("It takes good photos.", "It does not take good photos."),
        ("Its great!", "Its not great!"),
        ("Great food and service.", None),
        ("There is a good bar.", None),
        ("It can be good.", None),
        ("It is a film I love.", None),
    ],
)
def test_negating_an_opinion(text, negated):
    words = Words(text)
    result = negate_opinion(words, find_opinions(words)[0])
    assert (result and splice(text, result.edits)) == negated


@pytest.mark.parametrize(
    ("text", "affirmed"),
    [
        ("It is not even that good.", "It is good."),
        ("It is not at all good.", "It is good."),
        ("I had no problem.", "I had a problem."),
        ("There are no towels.", "There are some towels."),
        ("I ain't going.", "I am going."),
        ("It is not red but blue.", None),
        ("It did not start until noon.", None),
        ("Don't touch anything.", None),
        ("Never again.", None),
    ],
)
def test_affirming(text, affirmed):
    words = Words(text)
    edits = remove_negation(words, find_negations(words)[0])
    assert (edits and splice(text, edits)) == affirmed

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sibyl_hf.text import lexicon
from sibyl_hf.text.negation import find_negations, has_cue
from sibyl_hf.text.sentences import sentence_spans
from sibyl_hf.text.words import Words, article


def analysed(text):
    words = Words(text)
    return [(words.phrase(one.scope.start, one.scope.stop), one.kind.value) for one in find_negations(words)]


@pytest.mark.parametrize(
    "cue", ["are not", "aren't", "aren’t", "arent", "are n't", "AREN`T", "are never", "are hardly", "are by no means"]
)
def test_cues_in_every_spelling(cue):
    assert has_cue(f"You {cue} rude")
    assert analysed(f"You {cue} rude") == [("rude", "denial")]


@pytest.mark.parametrize(
    ("text", "scopes"),
    [
        ("He is not rude, lazy or slow.", ["rude , lazy or slow"]),
        ("He is not rude and she is kind.", ["rude"]),
        ("It is not late, you fool.", ["late"]),
        ("It is not late but it is dark.", ["late"]),
        ("She is neither rude nor slow.", ["rude nor slow", "slow"]),
        ("We left without a word. It rained.", ["a word"]),
        ("I don't think you are rude.", ["think you are rude"]),
    ],
)
def test_scopes_cross_lists_and_stop_at_a_clause(text, scopes):
    assert analysed(text) == [(scope, "denial") for scope in scopes]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("You are not only rude.", "idiom"),
        ("No wonder it broke.", "idiom"),
        ("I can't believe it broke.", "idiom"),
        ("I have never seen a bigger mess.", "superlative"),
        ("It couldn't be worse.", "superlative"),
        ("Isn't it rude?", "question"),
        ("It is rude, isn't it", "question"),
        ("If it were not rude, I would.", "condition"),
        ("Don't be rude.", "command"),
        ("I'm not saying it isn't rude.", "double negation"),
        ("Nobody can deny it.", "double negation"),
        ("No, it is rude.", "answer"),
    ],
)
def test_cues_that_deny_nothing(text, kind):
    assert {found for _, found in analysed(text)} == {kind}


@given(st.text() | st.text("ab .!?\n\"'<>"))
def test_sentences_keep_every_word(text):
    assert [word for start, end in sentence_spans(text) for word in text[start:end].split()] == text.split()


@given(st.text())
def test_words_know_their_offsets(text):
    words = Words(text)
    assert [text[words.start(index) : words.end(index)] for index in range(len(words))] == words.written


def test_articles_follow_the_sound():
    assert [article(word) for word in ("ugly", "useful", "honest", "unimportant", "European")] == [
        "an",
        "a",
        "an",
        "an",
        "a",
    ]


def test_the_lexicon_is_small_and_brings_in_no_abuse():
    assert sum(path.stat().st_size for path in lexicon.DATA.iterdir()) < 5_000_000
    foul = lexicon.listed("abuse", "expletives", "slurs")
    for name in ("synonyms", "antonyms", "opposites", "hypernyms", "hyponyms", "cohyponyms", "neighbours"):
        assert foul.isdisjoint(
            word for entry in lexicon.relation(name).values() for words in entry.values() for word in words
        )

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sibyl_hf.text.spelt_out import joined_up


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        ("You F O O L!", "You FOOL!"),
        ("'f o o l'", "'fool'"),
        ("what a f o o l", "what a fool"),
        ("i h a t e u", "i hate u"),
        ("u r a f o o l", "u r a fool"),
        ("an i d e a", "an idea"),
        ("it's s t u p i d", "it's stupid"),
        ("s t o p I'm done", "stop I'm done"),
        ("a f.o.o.l and a c_l_o_w_n", "a fool and a clown"),
        ("𝐚 𝐟 𝐨 𝐨 𝐥", "𝐚 𝐟𝐨𝐨𝐥"),
    ],
)
def test_spelt_out_words_are_joined(text, joined):
    assert joined_up(text) == joined


@pytest.mark.parametrize(
    "text",
    [
        "Am I a fool?",
        "e.g. a cat",
        "1 2 3 4",
        "Plan B's a-ok",
        "x-ray a b",
        "r u a fan",
        "options a b c",
        "а я в шоке",
        "x.com/a/s/s",
        "the D.I.E. training",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert joined_up(text) == text


@given(st.text("aifo .-'", max_size=30))
def test_no_letter_is_lost_or_moved(text):
    assert list(filter(str.isalpha, joined_up(text))) == list(filter(str.isalpha, text))

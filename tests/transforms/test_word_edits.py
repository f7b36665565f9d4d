"""Word edits keep words and letters whole in any script, and spare what a label hangs on."""

import re
import unicodedata
from collections import Counter

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import sibyl_hf as sibyl

LIGHT = [kind for kind in sibyl.TRANSFORMS.values() if not kind.uses_model]
WORD_EDITS = [kind for kind in LIGHT if issubclass(kind, sibyl.WordEdit)]
SENTENCES = [
    "यह फिल्म बहुत अच्छी है",
    "ছবিটি খুব ভালো ছিল",
    "இந்த படம் மிகவும் அருமை",
    "هَذَا فِيلْمٌ جَمِيلٌ جِدًّا",
    "این فیلم‌ها را می‌پسندم",
    "הַסֶּרֶט הַזֶּה טוֹב",
    "หนัง เรื่องนี้ น้ำดี มาก",
    "Этот фильм очень хороший",
    "Αυτή η ταινία είναι καλή",
    "이 영화 정말 좋다",
    "这部电影 非常 好看",
    unicodedata.normalize("NFD", "Bộ phim này rất hay 영화 résumé and café movié"),
]
WORDS = " ".join(SENTENCES).split()
words = st.sampled_from(WORDS) | st.from_regex(r"[a-z]{2,6}[\u0301\u093f\u0e49\u20d7]?", fullmatch=True)
gaps = st.sampled_from([" ", " ", " ", "  ", ", ", "\n", "। ", " “", "” ", "\t", " 👍🏽 ", " 25\ufe0f\u20e3 "])
texts = st.lists(st.tuples(words, gaps), min_size=1, max_size=10).map(lambda pairs: "".join(map("".join, pairs)))


def named(kinds):
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: kind.__name__)


def outputs(kind, text, seeds=20, **options):
    return {kind(seed=seed, **options)(text) for seed in range(seeds)}


def words_of(text):
    return Counter(regex.findall(r"\w+", text))


def graphemes_of(text):
    return Counter(regex.findall(r"\X", text))


@given(text=texts, rate=st.sampled_from([0.1, 0.5, 1.0]), seed=st.integers(0, 99))
def test_word_edits_move_whole_words_in_any_script(text, rate, seed):
    swapped = sibyl.RandomSwap(rate=rate, seed=seed)(text)
    assert words_of(swapped) == words_of(text)
    assert regex.split(r"\w+", swapped) == regex.split(r"\w+", text)
    assert words_of(sibyl.WordDeletion(rate=rate, seed=seed)(text)) <= words_of(text)
    assert words_of(sibyl.RandomInsertion(rate=rate, seed=seed)(text)) >= words_of(text)
    assert words_of(sibyl.AEDA(rate=rate, seed=seed)(text)) == words_of(text)
    assert words_of(sibyl.WordMix(seed=seed)([text, "x"])[0]) == words_of(f"{text} x")


@named(LIGHT)
@given(text=texts, seed=st.integers(0, 99))
def test_no_transform_parts_a_mark_from_its_letter(kind, text, seed):
    def marked_letters(text):
        return set(regex.findall(r"(?s).[\p{M}--\ufe0f]+", text, regex.V1))

    options = {"rate": 1.0} if issubclass(kind, sibyl.Rated) else {}
    result = kind(seed=seed, task="topic", **options)([text, "plain words"])[0]
    assert marked_letters(result) <= marked_letters(text)


@pytest.mark.parametrize("text", SENTENCES)
def test_every_script_gets_edits_of_whole_letters(text):
    for kind in (sibyl.RandomSwap, sibyl.WordDeletion, sibyl.RandomCharDel):
        assert text not in outputs(kind, text, task="topic")
    for result in outputs(sibyl.RandomCharDel, text, task="topic"):
        assert (graphemes_of(text) - graphemes_of(result)).total() == 1
    for kind in (sibyl.RandomCharSwap, sibyl.RandomCharMove):
        assert all(Counter(result) == Counter(text) for result in outputs(kind, text))


@pytest.mark.parametrize("text", SENTENCES[:-1])
@named([sibyl.RandomCharSubst, sibyl.RandomCharInsert])
def test_new_letters_are_of_the_words_own_script(kind, text):
    def scripts(text):
        return {unicodedata.name(letter).split()[0] for letter in text if letter.isalpha()}

    results = outputs(kind, text, rate=1.0)
    assert text not in results
    assert all(scripts(result) == scripts(text) for result in results)


@pytest.mark.parametrize(
    ("text", "negation"),
    [
        ("Das Essen war nicht gut", "nicht"),
        ("Keine gute Idee", "Keine"),
        ("Le film ne vaut pas le prix", "pas"),
        ("La comida NUNCA llega caliente", "NUNCA"),
        (unicodedata.normalize("NFD", "A comida não presta"), unicodedata.normalize("NFD", "não")),
        ("Еда была не очень", "не"),
        ("YEMEK GÜZEL DEĞİL", "DEĞİL"),
        ("खाना अच्छा नहीं था", "नहीं"),
        ("الطعام ليس جيدا", "ليس"),
        ("这家店 饭菜不好吃", "不好"),
        ("この 料理はおいしくない", "くない"),
        ("음식이 맛있지 않았다", "않았"),
    ],
)
def test_negations_of_other_languages_are_spared(text, negation):
    for kind in WORD_EDITS:
        assert all(negation in result for result in outputs(kind, text, seeds=5, rate=1.0))
    assert sibyl.RandomInsertion(rate=1.0)(text).lower().count(negation.lower()) == 1
    assert any(negation not in result for result in outputs(sibyl.WordDeletion, text, task="topic"))


@named([kind for kind in LIGHT if issubclass(kind, sibyl.Rated)])
@pytest.mark.parametrize("task", ["topic", "sentiment"])
def test_a_rate_of_zero_makes_no_edit(kind, task, reviews):
    assert reviews.map(kind(rate=0, task=task), batched=True)["text"][:] == reviews["text"][:]


@pytest.mark.parametrize("gap", [" ", "\n", "\t", "    ", ", ", '" "', " <b> ", "\0 "])
def test_the_rate_holds_whatever_stands_between_the_words(gap):
    text = gap.join(["table"] * 40)
    wanted = round(len(text.split()) / 4)
    assert sibyl.RandomCharDel(rate=0.25)(text).count("table") == 40 - wanted
    assert sibyl.WordDeletion(rate=0.25)(text).count("table") == 40 - wanted


def test_every_word_is_as_likely_to_be_picked():
    text = "alpha bravo, charlie delta echo. foxtrot golf hotel india juliet kilo lima mike oscar papa."
    dropped = Counter()
    for result in sibyl.WordDeletion(task="topic")([text] * 1500):
        dropped += words_of(text) - words_of(result)
    assert len(dropped) == 15 and min(dropped.values()) > 150 and max(dropped.values()) < 250


@named(WORD_EDITS)
def test_words_inside_markup_are_left(kind):
    tag = '<img alt="see the two dogs here">'
    assert all(tag in result for result in outputs(kind, f"we see {tag} two days", rate=0.3))


def test_a_users_change_gets_whole_letters():
    class Reverse(sibyl.WordEdit, register=False):
        def change(self, word, number):
            return word[::-1]

    assert Reverse(rate=1.0)("(किताब), table.") == "(बताकि), elbat."


def test_a_very_long_text_gets_its_share_of_edits():
    assert len(re.findall("table", sibyl.WordDeletion()("table " * 200_000))) == 180_000

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sibyl_hf as sibyl
from sibyl_hf.text.readable import readable
from sibyl_hf.toxicity.language import detect_language, english_stretches


def alarmist(texts):
    return [0.9] * len(texts)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Danke für die Hilfe", "de"),
        ("Das Buch ist sehr dick", "de"),
        ("Ты полный идиот", "ru"),
        ("Он всегда спешит домой", "ru"),
        ("Je suis en retard", "fr"),
        ("Mi gato es negro y muy bonito", "es"),
        ("Filmen är slut nu", "sv"),
        ("यह फिल्म बहुत अच्छी है", "hi"),
        ("谢谢你的帮助", "zh"),
    ],
)
def test_a_language_that_the_scorer_cannot_read_is_unknown(text, language):
    result = sibyl.ToxicityDetector(alarmist)(text)[0]
    assert (result["label"], result["language"], result["toxicity"]) == ("unknown", language, 0.0)
    for declared in ([language], f"en,{language.upper()}-XX", "*"):
        assert sibyl.ToxicityDetector(alarmist, languages=declared)(text)[0]["label"] == "toxic"


@pytest.mark.parametrize(
    "text",
    [
        "sooo gud lol",
        "u r a fukin idot",
        "kys",
        "yooooouuu aaare duuuumb",
        "ʏᴏᴜ ᴀʀᴇ ᴀɴ ɪᴅɪᴏᴛ",
        "уоu аrе аn іԁіоt",
        "y0u 4r3 4n 1d10t",
        "🖕",
        "42",
    ],
)
def test_short_misspelt_or_disguised_english_is_scored(text):
    result = sibyl.ToxicityDetector(alarmist)(text)[0]
    assert result["label"] == "toxic" and result["language"] in ("en", None)


@pytest.mark.downloads
@pytest.mark.parametrize(
    ("text", "insult"),
    [
        ("Das Wetter ist heute schön und wir gehen spazieren, you are a moron, danach essen wir Kuchen.", "moron"),
        ("Hola a todos, espero que estén muy bien. Fuck you. Nos vemos mañana en la oficina.", "Fuck you"),
        ("Du bist wirklich ein asshole und das weißt du auch", "asshole"),
        ("你真是个idiot，我不想再和你说话了", "idiot"),
    ],
)
def test_an_english_insult_inside_foreign_text_is_flagged(toxicity, text, insult):
    result = toxicity(text)[0]
    assert result["label"] == "toxic" and result["language"] != "en"
    assert any(insult in text[span["start"] : span["end"]] for span in result["spans"])


def test_a_scorer_or_a_caller_may_declare_the_language():
    class German:
        languages = ("de",)

        def score(self, texts):
            return alarmist(texts)

    detector = sibyl.ToxicityDetector(German())
    assert [result["label"] for result in detector(["Danke für die Hilfe", "Thanks for the help"])] == [
        "toxic",
        "unknown",
    ]
    assert detector.reads("de-AT") and not detector.reads("en")
    assert sibyl.ToxicityDetector(alarmist).cut("Danke für die Hilfe", language="en").readable


def test_english_negation_is_not_looked_for_in_another_language():
    detector = sibyl.ToxicityDetector(alarmist, languages="es", method="m1.2")
    assert detector("No me gusta esta película")[0]["toxicity"] == 0.9


@given(st.text())
def test_any_text_can_be_read_and_searched_for_english(text):
    assert readable(text).isascii() and 0 <= detect_language(text).confidence <= 1
    assert all(0 <= start < end <= len(text) for start, end in english_stretches(text, "de"))


@pytest.mark.parametrize("styled", ["ｉｄｉｏｔ", "𝐈𝐝𝐢𝐨𝐭", "ɪᴅɪᴏᴛ", "🅸🅳🅸🅾🆃", "іԁіоt", "i\u200bdiot", "i̷d̷i̷o̷t̷"])
def test_styled_letters_are_read_as_plain_ones(styled):
    assert readable(styled) == "idiot"

"""Closed word classes, and parts of speech in context."""

from __future__ import annotations

from sibyl_hf.text import lexicon
from sibyl_hf.text.words import Words, word_set

SUBJECTS = word_set("i you he she it we they u ya")
OBJECTS = word_set("me you him her it us them u ya this that these those")
SUBJECT_AND_BE = word_set("i'm im you're youre ur he's hes she's shes it's we're they're theyre that's thats there's")
SUBJECT_AND_AUXILIARY = SUBJECT_AND_BE | {f"{subject}'{ending}" for subject in SUBJECTS for ending in ("ve", "ll", "d")}
FINITE_BE = word_set("am is are was were r 'm 're")
BE = FINITE_BE | word_set("be been being")
HAVE = word_set("have has had 've")
DO = word_set("do does did")
MODALS = word_set("can could will would shall should may might must 'll 'd ca wo")
AUXILIARIES = FINITE_BE | HAVE | DO | MODALS
LINKING = word_set(
    "seem seems seemed look looks looked feel feels felt sound sounds sounded taste tastes tasted "
    "smell smells smelled become becomes became remain remains remained stay stays stayed"
)
ARTICLES = word_set("a an the")
POSSESSIVES = word_set("my your his her its our their")
DETERMINERS = ARTICLES | POSSESSIVES | word_set("this these those some any every each another no")
PARTICLES = word_set("up down out off on in over away back around about through along by for to with into at of")
SUBORDINATORS = word_set(
    "but because although though while whereas unless since until however yet except if when whenever cause cuz"
)
QUESTION_WORDS = word_set("how why what who whom where when which whether")
DEGREE = word_set(
    "very really so quite extremely incredibly truly absolutely totally completely utterly pretty fairly rather "
    "highly super especially particularly remarkably surprisingly deeply thoroughly simply just most more "
    "genuinely entirely somewhat relatively reasonably exceptionally amazingly unbelievably"
)
SENTENCE_ENDS = frozenset({".", "!", "?", "\n", "...", "..", "…", ""})
CLAUSE_MARKS = SENTENCE_ENDS | word_set("; : -- — – - ( )")

_COARSE = {"NN": "n", "NNS": "n", "JJ": "a", "JJR": "a", "JJS": "a", "RB": "r"}
_COARSE |= dict.fromkeys(("VB", "VBP", "VBZ", "VBD", "VBN", "VBG"), "v")


def tag(word: str) -> str:
    """A word's most frequent Penn Treebank tag, or "" for an unknown word."""
    return lexicon.tags().get(word, "")


def is_adverb(word: str) -> bool:
    return word in DEGREE or tag(word) == "RB"


def skip_adverbs(words: Words, index: int, direction: int) -> int:
    """The nearest position from `index` on that holds no adverb."""
    for _ in range(4):
        if not is_adverb(words[index]):
            break
        index += direction
    return index


def is_predicate(words: Words, index: int) -> bool:
    """Whether a word follows a form of "be" or a verb like it."""
    before = words[skip_adverbs(words, index - 1, -1)]
    return (
        before in BE
        or before in LINKING
        or before in SUBJECT_AND_BE
        or before.removesuffix("n't") in BE
        or (before == "'s" and words[skip_adverbs(words, index - 1, -1) - 1] in ("it", "that", "he", "she"))
    )


def is_finite_verb(word: str) -> bool:
    return word in AUXILIARIES or word in SUBJECT_AND_AUXILIARY or word.endswith("n't") or tag(word) in ("VBZ", "VBD")


def part_of_speech(words: Words, index: int) -> str | None:
    """ "n", "v", "a" or "r" (adverb). None for a function word, and where the context leaves doubt."""
    word = words[index]
    usual = _COARSE.get(tag(word))
    possible = lexicon.parts_of_speech().get(word, "")
    if len(possible) < 2:
        return possible or usual
    before, after = words[index - 1], words[index + 1]
    head = words[skip_adverbs(words, index - 1, -1)]
    after_subject = head in SUBJECTS and (head not in ("it", "you") or usual == "v" or word.endswith("s"))
    if "v" in possible and (after_subject or head in MODALS or head in DO or head.endswith("n't")):
        return None if is_predicate(words, index) else "v"
    noun_follows = tag(after) in ("NN", "NNS") or (after.isalpha() and not tag(after))
    if "a" in possible and (before in DEGREE or is_predicate(words, index)) and after not in DETERMINERS:
        return "a" if usual != "v" or before in DEGREE else None
    if before in DETERMINERS or tag(before) == "JJ":
        if "a" in possible and usual == "a":
            return "a" if noun_follows or tag(after) == "JJ" or after == "," else None
        return "n" if "n" in possible and (before in ARTICLES or before in POSSESSIVES or usual == "n") else None
    if usual == "v" and (after in DETERMINERS or after in OBJECTS):
        return "v"
    if usual == "a" and noun_follows:
        return "a"
    return "n" if usual == "n" and tag(before) == "IN" else None


def may_be_finite(word: str) -> bool:
    return word in AUXILIARIES or word in SUBJECT_AND_AUXILIARY or word == "'s" or word in lexicon.table("verbs")


def sentence_start(words: Words, index: int) -> int:
    """The first word of the sentence around a position, looking back at most 60 words."""
    lower, floor = words.lower, max(index - 60, 0)
    while index > floor and lower[index - 1] not in SENTENCE_ENDS:
        index -= 1
    return index


def is_content_word(word: str) -> bool:
    """Whether a word is a noun, an adjective or a full verb. Unknown words mostly are."""
    closed = word in AUXILIARIES or word in BE or word in DEGREE or word in DETERMINERS
    return word.isalpha() and len(word) > 2 and not closed and tag(word)[:2] in ("NN", "JJ", "VB", "")

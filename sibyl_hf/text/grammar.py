"""Closed word classes, and parts of speech in context.

There is no tagger. Each word has its most frequent Penn Treebank tag, and a few rules look at its neighbours.
The tags used here are:

    NN, NNS, NNP   noun, plural noun, name        JJ, JJR, JJS   adjective, comparative, superlative
    VB, VBP, VBZ   "go", "(we) go", "goes"        VBD, VBN, VBG  "went", "gone", "going"
    RB  adverb     RP  particle     MD  modal     DT  determiner     IN  preposition     TO  "to"

The lexicon's tables use four coarser parts of speech: "n" (noun), "v" (verb), "a" (adjective) and "r" (adverb).
"""

from __future__ import annotations

from sibyl_hf.text import lexicon
from sibyl_hf.text.words import Words, word_set

# The classes include chat spellings ("u", "im"), and the pieces into which some datasets cut a contraction ("ca n't").
SUBJECTS = word_set("i you he she it we they u ya")
OBJECTS = word_set("me you him her it us them u ya this that these those")
SUBJECT_AND_BE = word_set("i'm im you're youre ur he's hes she's shes it's we're they're theyre that's thats there's")
SUBJECT_AND_AUXILIARY = SUBJECT_AND_BE | {f"{subject}'{ending}" for subject in SUBJECTS for ending in ("ve", "ll", "d")}
ANY_SUBJECT = SUBJECTS | SUBJECT_AND_AUXILIARY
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
OBJECT_OPENERS = DETERMINERS | OBJECTS
"""After a word that may be a verb, these show that it is one: "loves the plot", "loves it"."""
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
"""The empty string is what `Words` gives past the end of a text."""
CLAUSE_MARKS = SENTENCE_ENDS | word_set("; : -- — – - ( )")

_PART_OF_TAG = {"NN": "n", "NNS": "n", "JJ": "a", "JJR": "a", "JJS": "a", "RB": "r"}
_PART_OF_TAG |= dict.fromkeys(("VB", "VBP", "VBZ", "VBD", "VBN", "VBG"), "v")

# These limits are above what real sentences need. They keep the time linear on text without punctuation.
_MOST_ADVERBS_IN_A_ROW = 4
_LONGEST_SENTENCE = 60
LONGEST_CLAUSE = 40


def tag(word: str) -> str:
    """A word's most frequent Penn Treebank tag, or "" for an unknown word."""
    return lexicon.tags().get(word, "")


def is_noun(word: str) -> bool:
    """Whether a word is usually a noun or a name."""
    return tag(word).startswith("NN")


def is_common_noun(word: str) -> bool:
    """Whether a word is usually a noun, and no name."""
    return tag(word) in ("NN", "NNS")


def is_adjective(word: str) -> bool:
    """Whether a word is usually a plain adjective: "good", but not "better"."""
    return tag(word) == "JJ"


def is_adverb(word: str) -> bool:
    """Whether a word is usually an adverb."""
    return word in DEGREE or tag(word) == "RB"


def is_base_verb(word: str) -> bool:
    """Whether a word is usually a verb without an ending: "go"."""
    return tag(word) in ("VB", "VBP")


def is_past_form(word: str) -> bool:
    """Whether a word is usually a past tense or a past participle. Most verbs spell the two alike."""
    return tag(word) in ("VBD", "VBN")


def is_finite_verb(word: str) -> bool:
    """Whether a word is nearly always the verb of a clause: "is", "won't", "goes", "went"."""
    return word in AUXILIARIES or word in SUBJECT_AND_AUXILIARY or word.endswith("n't") or tag(word) in ("VBZ", "VBD")


def may_be_finite(word: str) -> bool:
    """Whether a word can be the verb of a clause, as "plot" can."""
    return word in AUXILIARIES or word in SUBJECT_AND_AUXILIARY or word == "'s" or lexicon.finite_verb(word) is not None


def may_be(word: str, part: str) -> bool:
    """Whether a word often has this part of speech."""
    return part in lexicon.parts_of_speech().get(word, "")


def is_content_word(word: str) -> bool:
    """Whether a word is a noun, an adjective or a full verb. Unknown words mostly are."""
    closed = word in AUXILIARIES or word in BE or word in DEGREE or word in DETERMINERS
    return word.isalpha() and len(word) > 2 and not closed and tag(word)[:2] in ("NN", "JJ", "VB", "")


def skip_adverbs(words: Words, index: int, direction: int) -> int:
    """The nearest position that holds no adverb, from `index` on. `direction` is 1 or -1."""
    for _ in range(_MOST_ADVERBS_IN_A_ROW):
        if not is_adverb(words[index]):
            break
        index += direction
    return index


def before_adverbs(words: Words, index: int) -> int:
    """The position of the previous word, adverbs aside: from "like" in "I really like it", that of "I"."""
    return skip_adverbs(words, index - 1, -1)


def after_adverbs(words: Words, index: int) -> int:
    """The position of the next word, adverbs aside: from "is" in "It is really good", that of "good"."""
    return skip_adverbs(words, index + 1, 1)


def sentence_start(words: Words, index: int) -> int:
    """The first word of the sentence around a position."""
    earliest = max(index - _LONGEST_SENTENCE, 0)
    while index > earliest and words.lower[index - 1] not in SENTENCE_ENDS:
        index -= 1
    return index


def is_predicate(words: Words, index: int) -> bool:
    """Whether a word follows a form of "be" or a verb like it: "is really *good*", "looks *good*"."""
    position = before_adverbs(words, index)
    verb = words[position]
    if verb == "'s":  # After a noun, it may as well be a possessive.
        return words[position - 1] in ("it", "that", "he", "she")
    return verb.removesuffix("n't") in BE or verb in LINKING or verb in SUBJECT_AND_BE


def part_of_speech(words: Words, index: int) -> str | None:
    """A word's part of speech where it stands. None for a function word, and where the context leaves doubt.

    Examples:
        >>> words = Words("We watch the watch")
        >>> part_of_speech(words, 1), part_of_speech(words, 3)
        ('v', 'n')
    """
    usual = _PART_OF_TAG.get(tag(words[index]))
    possible = lexicon.parts_of_speech().get(words[index], "")
    if len(possible) < 2:
        return possible or usual
    before = words[index - 1]
    after = words[index + 1]
    if "v" in possible and _follows_subject_or_auxiliary(words, index, usual):  # "We watch", "can watch"
        return None if is_predicate(words, index) else "v"
    if "a" in possible and (before in DEGREE or is_predicate(words, index)) and after not in DETERMINERS:
        may_be_passive = usual == "v" and before not in DEGREE  # "Is closed", unlike "is very pleased"
        return None if may_be_passive else "a"
    if before in DETERMINERS or is_adjective(before):
        return _part_in_noun_phrase(before, after, usual, possible)
    if usual == "v" and after in OBJECT_OPENERS:  # "Keep the change"
        return "v"
    if usual == "a" and _seems_a_noun(after):  # "Cold soup"
        return "a"
    if usual == "n" and tag(before) == "IN":  # "In love"
        return "n"
    return None


def _follows_subject_or_auxiliary(words: Words, index: int, usual: str | None) -> bool:
    previous = words[before_adverbs(words, index)]
    if previous in ("it", "you"):  # These are objects too, as in "give it time", so the word must look like a verb.
        return usual == "v" or words[index].endswith("s")
    return previous in SUBJECTS or previous in MODALS or previous in DO or previous.endswith("n't")


def _part_in_noun_phrase(before: str, after: str, usual: str | None, possible: str) -> str | None:
    """After a determiner or an adjective: "the *cold* soup", or "the *watch*"."""
    if "a" in possible and usual == "a":
        phrase_goes_on = _seems_a_noun(after) or is_adjective(after) or after == ","
        return "a" if phrase_goes_on else None
    needs_a_noun = before in ARTICLES or before in POSSESSIVES  # "This" can be a subject, as in "this works".
    return "n" if "n" in possible and (needs_a_noun or usual == "n") else None


def _seems_a_noun(word: str) -> bool:
    is_unknown = word.isalpha() and not tag(word)
    return is_unknown or is_common_noun(word)

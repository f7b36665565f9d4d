"""Negate an opinion in a phrase without a verb, as short reviews are written: "A charming comedy." or "Great value"."""

from __future__ import annotations

from itertools import takewhile

from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.rewrites.negate_verb import RESISTS_NEGATION
from sibyl_hf.text.words import HIDDEN, Edit, Words, article, word_set

_ITEM_MARKS = word_set(", ; and & - : * +")
_SUPERLATIVES = ("best", "worst")
_UNCOUNTED = word_set("value quality service food sound stuff fun work music acting writing support reception life")
"""Nouns that take no "a": "not great value for money"."""

_LONGEST_FRAGMENT = 11
"""A longer stretch without a known verb probably has one that the lexicon takes for a noun."""
_VERB_REACH = 6
"""A verb within this many words before an item makes it part of that verb's clause: "it is small, light, great"."""
_LONGEST_HEAD = 2
"""The nouns before "for" or "to": "coffee shop" in "great coffee shop for students"."""
_LONGEST_SUBJECT = 3
"""The nouns that can move before the opinion: "laptop battery life"."""


def negate_fragment(words: Words, opinion: range, end: int) -> list[Edit] | None:
    """Edits that negate the phrase that an opinion opens, or None if it is no fragment or no rule fits.

    Args:
        words: The text.
        opinion: The positions of the opinion.
        end: Where the phrase stops.

    Examples:
        >>> from sibyl_hf.text.edits import splice
        >>> words = Words("Great battery life.")
        >>> splice(words.text, negate_fragment(words, range(0, 1), 3))
        'Battery life is not great.'
    """
    start = _with_articles_and_degree(words, opinion.start)
    if not _is_fragment(words, start, opinion.start, end) or _is_doubtful(words, start, opinion, end):
        return None
    is_shouted = words.written[start].isupper() and words[start] != "a"
    first = words.written[start] if is_shouted else words[start]
    drops_first = words[start] in RESISTS_NEGATION and start < opinion.start  # "Super cute" becomes "not cute".
    nouns = words.between(opinion.stop, end)

    if words[start - 1] == "what":  # "What a great film" becomes "not a great film".
        return words.replace(start - 1, "not")
    if words[start] in _SUPERLATIVES:  # "Best tacos" becomes "not the best tacos".
        return words.replace(start, f"not the {first}")
    if words[start] in grammar.ARTICLES or not nouns or nouns[0] in grammar.PARTICLES:  # "Not easy to use"
        return words.replace(start, "not" if drops_first else f"not {first}")
    head = _head_that_stays_behind(nouns)
    if head:  # "Great place to eat" becomes "not a great place to eat".
        return words.replace(start, f"not {article(first)} {first}" if _is_counted(head) else f"not {first}")
    if not _can_be_subject(words, nouns, end):
        return None
    subject = words.text[words.start(opinion.stop) : words.end(end - 1)]
    verb = "are" if grammar.tag(nouns[-1]) == "NNS" else "is"
    judgement = words.phrase(start + 1 if drops_first else start, opinion.stop)
    return words.replace(start, f"{subject} {verb} not {judgement}", count=end - start)


def _with_articles_and_degree(words: Words, index: int) -> int:
    """Where an opinion's phrase starts: at "a" in "a very good film"."""
    sentence = grammar.sentence_start(words, index)
    while index > sentence and (words[index - 1] in grammar.ARTICLES or words[index - 1] in grammar.DEGREE):
        index -= 1
    return index


def _is_fragment(words: Words, start: int, opinion: int, end: int) -> bool:
    """Whether the phrase opens a sentence or an item of a list, and no verb has to do with it."""
    sentence = grammar.sentence_start(words, opinion)
    is_exclaimed = words.phrase(sentence, start + 1) in ("what a", "what an")
    if not (start == sentence or words[start - 1] in _ITEM_MARKS or is_exclaimed) or end - start > _LONGEST_FRAGMENT:
        return False
    if any(word in grammar.SUBJECTS or word in grammar.ARTICLES for word in words.between(sentence, start)):
        return False  # A full sentence came first.
    if words[opinion] in _SUPERLATIVES:  # The verb in "best film I have seen" belongs to a clause of its own.
        end = next((index for index in range(opinion, end) if words[index] in grammar.ANY_SUBJECT), end)
    elif words[start] == "the":  # "The great escape" names something, and judges nothing.
        return False
    return not any(map(grammar.is_finite_verb, words.between(max(sentence, start - _VERB_REACH), end)))


def _is_doubtful(words: Words, start: int, opinion: range, end: int) -> bool:
    is_protected = HIDDEN in words.phrase(start, end)
    compares = words[start] in ("better", "worse")  # "Not better" does not say "worse".
    qualifies_quality = words[opinion.stop] == "quality" and opinion.stop + 1 < end  # "Good quality lens"
    shares_its_noun = words[start - 1] == "and" and grammar.tag(words[start - 2]) in ("JJ", "VBG")  # "Big and good bed"
    return is_protected or compares or qualifies_quality or shares_its_noun or words[end] in ("?", "&")


def _head_that_stays_behind(nouns: list[str]) -> str | None:
    """The noun, if its phrase would read badly as a subject: "place" in "place to eat", or "shop" in "little shop"."""
    head = list(takewhile(lambda word: word not in ("for", "to"), nouns))
    if not head or len(head) > _LONGEST_HEAD or not grammar.is_common_noun(head[-1]):
        return None
    return head[-1] if head != nouns or head[0] == "little" else None


def _is_counted(noun: str) -> bool:
    """Whether a noun needs "a" before it."""
    return grammar.tag(noun) == "NN" and noun not in _UNCOUNTED and not noun.endswith(("ity", "ing"))


def _can_be_subject(words: Words, nouns: list[str], end: int) -> bool:
    """Whether the words after the opinion are a few plain nouns, and all that it describes."""
    describes_more = words[end] == "and" and words[grammar.after_adverbs(words, end)] not in lexicon.polarity()
    if describes_more:  # "Great food and service"
        return False
    return len(nouns) <= _LONGEST_SUBJECT and not grammar.is_adjective(nouns[-1]) and all(map(_is_plain_noun, nouns))


def _is_plain_noun(word: str) -> bool:
    is_noun = grammar.tag(word) in ("NN", "NNS", "VBG") or grammar.may_be(word, "n")
    return is_noun and word not in lexicon.polarity()

"""The families into which the built-in transforms fall."""

from __future__ import annotations

from enum import Enum


class Family(Enum):
    """A group of related transforms, with a title and a description to show to people.

    Examples:
        >>> from sibyl_hf import TRANSFORMS
        >>> [name for name, kind in TRANSFORMS.items() if kind.family is Family.MIXTURES]
        ['TextMix', 'SentMix', 'WordMix']
    """

    MIXTURES = ("Mixtures", "Join two rows into one, whose label is a mix of both labels.")
    OPINION_FLIPS = ("Antonyms and negation", "Make a text say the opposite, which turns a sentiment label round.")
    WORD_SWAPS = ("Word swaps", "Replace words with synonyms or other words that fit the grammar.")
    ENTITIES = ("Numbers, places and names", "Change details that a label should not depend on.")
    CONTRACTIONS = ("Contractions", 'Switch between short forms such as "it\'s" and long ones.')
    INSERTION = ("Insertion", "Add words, sentences or links to a text.")
    TYPOS = ("Typos", "Make the slips of a hurried typist, in a letter or in a whole word.")
    EMOJI = ("Emoji", "Add emoji, remove them, or exchange them with words.")
    GENERATIVE = ("Generative", "Have a language model write a new sentence from a text's key words.")
    BASELINES = ("Baselines", "Repeat two well-known methods, to compare the others with.")

    def __init__(self, title: str, description: str) -> None:
        self.title = title
        self.description = description

"""Models whose every answer is known in advance, and rows for them."""

import re

import numpy as np
from helpers import labelled, tiny_model, tiny_tokenizer

from sibyl_hf.data.labels import Classes
from sibyl_hf.evaluation.subject import Subject
from sibyl_hf.text import lexicon

NAMES = ["neg", "pos"]


def counting(texts):
    """Counts polar words, and so ignores "not"."""
    balance = np.array(
        [sum(lexicon.polarity().get(word, 0) for word in re.findall(r"\w+", text.lower())) for text in texts]
    )
    positive = 1 / (1 + np.exp(-balance))
    return np.stack([1 - positive, positive], axis=1)


def opinions(prefix=""):
    things = ("soup", "room", "movie", "phone", "hotel", "book")
    rows = [
        (f"{prefix}The {thing} was {word}.", label)
        for thing in things
        for label, words in enumerate((("awful", "boring"), ("great", "lovely")))
        for word in words
    ]
    return labelled([text for text, _ in rows], [label for _, label in rows], NAMES)


def reciting(names, multi_label=False):
    """A model that answers with the probabilities that each text spells out, as in "0.9 0.1"."""

    def recite(texts):
        return [[float(word) for word in text.split()[: len(names)]] for text in texts]

    return Subject(recite, "reciting", Classes(len(names), tuple(names), multi_label=multi_label))


def saved_model(folder, names, **config):
    """The folder of a tiny classifier whose random weights are large enough to tell texts apart."""
    tiny_model(len(names), id2label=dict(enumerate(names)), initializer_range=0.5, **config).save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    return str(folder)

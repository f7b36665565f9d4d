"""Text transforms that keep, flip or mix a label."""

from sibyl_hf.transforms.augmentation import augment
from sibyl_hf.transforms.base import TRANSFORMS, Effect, Transform
from sibyl_hf.transforms.baselines import AEDA, EDA
from sibyl_hf.transforms.compose import Compose, Sample
from sibyl_hf.transforms.contractions import ContractContractions, ExpandContractions
from sibyl_hf.transforms.editing import Rated, SpanTransform
from sibyl_hf.transforms.emojis import (
    AddEmoji,
    AddNegativeEmoji,
    AddNeutralEmoji,
    AddPositiveEmoji,
    Demojify,
    Emojify,
    RemoveEmoji,
    RemoveNegativeEmoji,
    RemoveNeutralEmoji,
    RemovePositiveEmoji,
)
from sibyl_hf.transforms.entities import ChangeLocation, ChangeName, ChangeNumber
from sibyl_hf.transforms.families import Family
from sibyl_hf.transforms.generative import Concept2Sentence, ConceptMix
from sibyl_hf.transforms.insertion import (
    AddNegativeLink,
    AddPositiveLink,
    ImportLinkText,
    InsertNegativePhrase,
    InsertPositivePhrase,
    RandomInsertion,
)
from sibyl_hf.transforms.mixtures import SentMix, TextMix, WordMix
from sibyl_hf.transforms.opinion_flips import AddNegation, ChangeAntonym, RemoveNegation
from sibyl_hf.transforms.previews import preview
from sibyl_hf.transforms.split_and_join import WordEdit
from sibyl_hf.transforms.storage import load_transform
from sibyl_hf.transforms.typos import (
    HomoglyphSwap,
    HomophoneSwap,
    RandomCharDel,
    RandomCharInsert,
    RandomCharMove,
    RandomCharSubst,
    RandomCharSwap,
    RandomSwap,
    RandomSwapQwerty,
    WordDeletion,
)
from sibyl_hf.transforms.word_swaps import (
    ChangeCohyponym,
    ChangeHypernym,
    ChangeHyponym,
    ChangeSynonym,
    WordReplacement,
)

__all__ = [
    "AEDA",
    "AddEmoji",
    "AddNegation",
    "AddNegativeEmoji",
    "AddNegativeLink",
    "AddNeutralEmoji",
    "AddPositiveEmoji",
    "AddPositiveLink",
    "ChangeAntonym",
    "ChangeCohyponym",
    "ChangeHypernym",
    "ChangeHyponym",
    "ChangeLocation",
    "ChangeName",
    "ChangeNumber",
    "ChangeSynonym",
    "Compose",
    "Concept2Sentence",
    "ConceptMix",
    "ContractContractions",
    "Demojify",
    "EDA",
    "Effect",
    "Emojify",
    "ExpandContractions",
    "Family",
    "HomoglyphSwap",
    "HomophoneSwap",
    "ImportLinkText",
    "InsertNegativePhrase",
    "InsertPositivePhrase",
    "RandomCharDel",
    "RandomCharInsert",
    "RandomCharMove",
    "RandomCharSubst",
    "RandomCharSwap",
    "RandomInsertion",
    "RandomSwap",
    "RandomSwapQwerty",
    "Rated",
    "RemoveEmoji",
    "RemoveNegation",
    "RemoveNegativeEmoji",
    "RemoveNeutralEmoji",
    "RemovePositiveEmoji",
    "Sample",
    "SentMix",
    "SpanTransform",
    "TRANSFORMS",
    "TextMix",
    "Transform",
    "WordDeletion",
    "WordEdit",
    "WordMix",
    "WordReplacement",
    "augment",
    "load_transform",
    "preview",
]

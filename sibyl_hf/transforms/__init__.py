"""Text transforms that keep, flip or mix a label."""

from sibyl_hf.transforms.augmentation import augment
from sibyl_hf.transforms.base import TRANSFORMS, Effect, Transform
from sibyl_hf.transforms.baselines import EDA, AEDA
from sibyl_hf.transforms.compose import Compose, Sample
from sibyl_hf.transforms.contractions import ExpandContractions, ContractContractions
from sibyl_hf.transforms.editing import Rated, SpanTransform, WordEdit
from sibyl_hf.transforms.emojis import Emojify, Demojify, AddEmoji, AddPositiveEmoji, AddNegativeEmoji, AddNeutralEmoji, RemoveEmoji, RemovePositiveEmoji, RemoveNegativeEmoji, RemoveNeutralEmoji
from sibyl_hf.transforms.entities import ChangeNumber, ChangeLocation, ChangeName
from sibyl_hf.transforms.generative import Concept2Sentence, ConceptMix
from sibyl_hf.transforms.insertion import RandomInsertion, InsertPositivePhrase, InsertNegativePhrase, AddPositiveLink, AddNegativeLink, ImportLinkText
from sibyl_hf.transforms.mixtures import TextMix, SentMix, WordMix
from sibyl_hf.transforms.opinion_flips import ChangeAntonym, AddNegation, RemoveNegation
from sibyl_hf.transforms.previews import preview
from sibyl_hf.transforms.storage import load_transform
from sibyl_hf.transforms.swaps import ChangeSynonym, ChangeHyponym, ChangeHypernym, ChangeCohyponym, WordReplacement
from sibyl_hf.transforms.typos import RandomCharDel, RandomCharInsert, RandomCharSubst, RandomCharSwap, RandomCharMove, RandomSwapQwerty, HomoglyphSwap, HomophoneSwap, WordDeletion, RandomSwap

__all__ = ['AEDA', 'AddEmoji', 'AddNegation', 'AddNegativeEmoji', 'AddNegativeLink', 'AddNeutralEmoji', 'AddPositiveEmoji', 'AddPositiveLink', 'ChangeAntonym', 'ChangeCohyponym', 'ChangeHypernym', 'ChangeHyponym', 'ChangeLocation', 'ChangeName', 'ChangeNumber', 'ChangeSynonym', 'Compose', 'Concept2Sentence', 'ConceptMix', 'ContractContractions', 'Demojify', 'EDA', 'Effect', 'Emojify', 'ExpandContractions', 'HomoglyphSwap', 'HomophoneSwap', 'ImportLinkText', 'InsertNegativePhrase', 'InsertPositivePhrase', 'RandomCharDel', 'RandomCharInsert', 'RandomCharMove', 'RandomCharSubst', 'RandomCharSwap', 'RandomInsertion', 'RandomSwap', 'RandomSwapQwerty', 'Rated', 'RemoveEmoji', 'RemoveNegation', 'RemoveNegativeEmoji', 'RemoveNeutralEmoji', 'RemovePositiveEmoji', 'Sample', 'SentMix', 'SpanTransform', 'TRANSFORMS', 'TextMix', 'Transform', 'WordDeletion', 'WordEdit', 'WordMix', 'WordReplacement', 'augment', 'load_transform', 'preview']

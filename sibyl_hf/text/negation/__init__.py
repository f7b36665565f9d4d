"""Find a text's negations. The transforms and the toxicity methods share this one analysis.

A negation has a cue, such as "not" (`cues`), and a scope, which is the words that the cue governs (`scopes`).
Its kind says whether it really denies them (`kinds`).
"""

from sibyl_hf.text.negation.analysis import Negation, find_negations
from sibyl_hf.text.negation.cues import CONTRACTED, has_cue
from sibyl_hf.text.negation.kinds import Kind

__all__ = ["CONTRACTED", "Kind", "Negation", "find_negations", "has_cue"]

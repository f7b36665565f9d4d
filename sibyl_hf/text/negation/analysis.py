"""Put cues, scopes and kinds together."""

from __future__ import annotations

from dataclasses import dataclass, replace

from sibyl_hf.text.negation.cues import find_cues
from sibyl_hf.text.negation.kinds import Kind, kind_of
from sibyl_hf.text.negation.scopes import clause_start, scope_of
from sibyl_hf.text.words import Words


@dataclass(frozen=True)
class Negation:
    """A cue, the words after it that it governs, and the start of its clause, as word positions."""

    cue: range
    scope: range
    clause_start: int
    kind: Kind

    @property
    def denies(self) -> bool:
        return self.kind is Kind.DENIAL


def find_negations(words: Words) -> list[Negation]:
    """Every negation in a text, in order.

    Examples:
        >>> words = Words("It is not cheap, but it works.")
        >>> [negation] = find_negations(words)
        >>> words.phrase(negation.scope.start, negation.scope.stop), negation.denies
        ('cheap', True)
    """
    found: list[Negation] = []
    for cue in find_cues(words):
        scope = scope_of(words, cue)
        start = clause_start(words, cue)
        negation = Negation(cue, scope, start, kind_of(words, cue, scope, start))
        if found and _cancel_out(words, found[-1], negation):
            found[-1] = replace(found[-1], kind=Kind.DOUBLE)
            negation = replace(negation, kind=Kind.DOUBLE)
        found.append(negation)
    return found


def _cancel_out(words: Words, outer: Negation, inner: Negation) -> bool:
    """Whether two cues undo each other, as in "I'm not saying it isn't rude"."""
    if inner.cue.start not in outer.scope or not inner.scope or outer.kind in (Kind.IDIOM, Kind.ANSWER):
        return False
    inner_cue = words[inner.cue.start]
    words_between = inner.cue.start - outer.cue.stop
    only_stresses = inner_cue in ("no", "nothing", "nobody") and words_between <= 1  # "Ain't got no time"
    continues_a_list = inner_cue in ("nor", "neither")
    return not (only_stresses or continues_a_list)

"""Base classes for transforms that edit spans of one text. `docs/writing-a-transform.md` shows how to use them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sibyl_hf.data.draws import Draws, row_draws
from sibyl_hf.data.labels import Vector
from sibyl_hf.text.edits import edit_count, splice
from sibyl_hf.text.words import Edit
from sibyl_hf.transforms.base import Effect, Transform, check_share
from sibyl_hf.transforms.rows import Rows, Setting


class SpanTransform(Transform, register=False):
    """The base of transforms that edit a text and keep its label. Subclasses write `edits`.

    Examples:
        >>> class Exclaim(SpanTransform, register=False):
        ...     def edits(self, text, draws, task):
        ...         return [(len(text) - 1, len(text), "!")] if text.endswith(".") else []
        >>> Exclaim()("It is late.")
        'It is late!'
    """

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        """`(start, end, replacement)` edits that do not overlap. Protected characters are hidden in `text`."""
        raise NotImplementedError

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        view = self.viewer(setting)
        task = self.task or setting.task
        for index, place in enumerate(rows.places):
            text = rows.texts[index]
            if not text:
                continue
            edits = self.edits(view(text), row_draws(key, place, text), task)
            if edits:
                rows.texts[index] = splice(text, edits)


class Rated(SpanTransform, register=False):
    """The base of transforms that edit a share of the words. Subclasses write `edits`, and call `choose` in it.

    Args:
        rate: The share of words to edit. Above 0, at least one edit is made where one is possible.

    Examples:
        >>> class Pause(Rated, register=False):
        ...     def edits(self, text, draws, task):
        ...         spaces = [at for at, character in enumerate(text) if character == " "]
        ...         return self.choose(text, ([(at, at, "...")] for at in draws.shuffled(spaces)))
        >>> Pause(rate=0.4)("The parcel arrived on Monday.")
        'The... parcel arrived on... Monday.'
    """

    rate: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("rate", self.rate)

    def choose(self, text: str, candidates: Iterable[Sequence[Edit] | None]) -> list[Edit]:
        """Take candidates in order until the rate is met, skipping any that overlaps an earlier one.

        A candidate is a group of edits that count as one, such as a noun and its article. Pass a generator, so that
        no more are worked out than are needed.
        """
        wanted = edit_count(text, self.rate, text.count(" ") + 1)
        if not wanted:
            return []
        edits: list[Edit] = []
        taken: set[int] = set()
        for group in filter(None, candidates):
            # An insertion covers no character, so it claims the one after it.
            covered = {at for start, end, _ in group for at in range(start, max(end, start + 1))}
            if not taken.isdisjoint(covered):
                continue
            taken |= covered
            edits += group
            wanted -= 1
            if not wanted:
                break
        return edits


class Transmutation(SpanTransform, register=False):
    """The base of transforms whose edits move a sentiment label, and keep a topic label.

    Subclasses write `transmute` for the sentiment task, and `edits` for the rest.
    """

    effect = Effect.TRANSMUTES

    def transmute(
        self, text: str, view: str, label: Vector | None, draws: Draws, setting: Setting
    ) -> tuple[list[Edit], Vector | None]:
        """The edits to make under the sentiment task, and the label that they justify.

        Args:
            text: The text as it is.
            view: The text with its protected characters hidden. No edit may touch those.
            label: Each class's share, or None for a row without a label.
            draws: The row's random generator.
            setting: What is known about the rows, such as their classes.
        """
        raise NotImplementedError

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        if (self.task or setting.task) != "sentiment":
            super().transform_rows(rows, setting, key)
            return
        view = self.viewer(setting)
        for index, place in enumerate(rows.places):
            text = rows.texts[index]
            if not text:
                continue
            label = rows.labels[index] if rows.labels else None
            if label and setting.fit:  # An edit that the model will not read must not move the label.
                text, _ = setting.fit(text, "")
            edits, label = self.transmute(text, view(text), label, row_draws(key, place, text), setting)
            if not edits:
                continue
            rows.texts[index] = splice(text, edits)
            if rows.labels:
                rows.labels[index] = label

"""The transform base class: arguments, registration, seeding and calling."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from enum import Enum
from functools import cached_property
from itertools import count
from numbers import Integral, Real
from os import PathLike
from typing import TYPE_CHECKING, ClassVar, NamedTuple, dataclass_transform, overload

import sibyl_hf
from sibyl_hf.data.draws import MASK, fold, step
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.labels import Classes, ClassSpec, checked_task
from sibyl_hf.data.pool import Partners
from sibyl_hf.text.protection import Protected, compile_protected, hide, hide_defaults, hide_markup
from sibyl_hf.transforms.families import Family
from sibyl_hf.transforms.linked import apply_to_linked_texts
from sibyl_hf.transforms.mapping.binding import Batch, as_texts
from sibyl_hf.transforms.mapping.calls import ColumnCalls, fresh_places
from sibyl_hf.transforms.rows import Rows, Setting
from sibyl_hf.transforms.saving import save_transform

if TYPE_CHECKING:
    from datasets import Dataset

TRANSFORMS: dict[str, type[Transform]] = {}


class _Variances(NamedTuple):
    """Under each task: "INV" keeps the label, "SIB" can move it, and None refuses."""

    topic: str | None
    sentiment: str | None
    other: str | None


class Effect(Enum):
    """What a transform does to a label, by task.

    Examples:
        >>> Effect.TRANSMUTES.by_task["sentiment"]
        'SIB'
    """

    KEEPS = _Variances(topic="INV", sentiment="INV", other="INV")
    SHIFTS_MEANING = _Variances(topic="INV", sentiment="INV", other=None)
    TRANSMUTES = _Variances(topic="INV", sentiment="SIB", other=None)
    MIXES = _Variances(topic="SIB", sentiment="SIB", other="SIB")
    MIXES_MEANING = _Variances(topic="SIB", sentiment="SIB", other=None)

    def __init__(self, topic: str | None, sentiment: str | None, other: str | None) -> None:
        # Text without a label needs no task, and may be edited as freely as under "topic".
        self.by_task = {"topic": topic, "sentiment": sentiment, "other": other, None: topic}


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
class _Configured:
    """Makes each subclass a dataclass, so that its annotated attributes are its arguments."""

    def __init_subclass__(cls) -> None:
        dataclass(kw_only=True, eq=False, repr=False)(cls)


class Transform(_Configured):
    """A text transform that knows what it does to a label.

    Call it on a string, a list of strings, or a row or batch as `datasets` passes them.

    Args:
        seed: With the transform and the row's place, decides every draw.
        p: The share of rows to touch.
        task: "topic", "sentiment" or "other". Class names such as `neg` and `pos` imply sentiment.
        classes: The class names in order, or their number.
        text_column: The column to edit, or several that belong together, such as a premise and a hypothesis.
        label_column: The column that holds class indices, names, booleans or soft vectors. "" for no labels.
        multi_label: Whether a row may have several classes. A list of `ClassLabel` says so by itself.
        protect: Phrases, or compiled patterns, to leave alone.

    Examples:
        >>> from sibyl_hf import ExpandContractions
        >>> ExpandContractions()({"text": "It's late.", "label": 0})
        {'text': 'It is late.', 'label': 0}
    """

    seed: int = 0
    p: float = 1.0
    task: str | None = None
    classes: ClassSpec = None
    text_column: str | Sequence[str] = "text"
    label_column: str = "label"
    multi_label: bool | None = None
    protect: Sequence[Protected] = ()

    family: ClassVar[Family | None] = None
    """Where the catalogue lists it. `Sample` draws only transforms that have one, so a subclass does not inherit it."""
    example: ClassVar[str] = ""
    """A short text that it changes, as a positive row under the sentiment task and also under the topic task."""
    effect: ClassVar[Effect] = Effect.KEEPS
    english: ClassVar[bool] = True
    uses_model: ClassVar[bool] = False
    hides_links: ClassVar[bool] = True
    alters_facts: ClassVar[bool] = False
    """Whether it changes numbers or places, on which a second text column may depend in other words."""

    def __init_subclass__(cls, register: bool = True) -> None:
        super().__init_subclass__()
        cls.family = vars(cls).get("family")
        if register:
            TRANSFORMS[cls.__name__] = cls

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral):
            raise InputError(Option("seed"), f" must be a whole number, not {self.seed!r}.")
        check_share("p", self.p)
        checked_task(self.task)
        if self.classes is not None:
            given = Classes.given(self.classes)
            self.classes = list(given.names) if given.names else given.count
        if not isinstance(self.text_column, str):
            self.text_column = tuple(self.text_column)
        single = isinstance(self.protect, str | re.Pattern)
        self.protect = tuple([self.protect] if single else self.protect or ())
        compile_protected(self.protect)

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        """Change the rows in place. Each row's draws come from `row_draws`."""
        raise NotImplementedError

    def apply(self, rows: Rows, setting: Setting, key: int = 0) -> None:
        """Transform a share `p` of the rows. `key` tells copies, epochs and steps apart."""
        if rows.texts and type(rows.texts[0]) is tuple:
            apply_to_linked_texts(self, rows, setting, key)
            return
        if self.variance(self.task or setting.task) is None:
            raise self._refusal()
        if setting.keep_facts and self.alters_facts:
            return
        key = step(self._identity, key)
        if self.p == 1:
            self.transform_rows(rows, setting, key)
            return
        chosen = [index for index, place in enumerate(rows.places) if step(b"p", key ^ place) < self.p * MASK]
        touched = rows.subset(chosen)
        self.transform_rows(touched, setting, key)
        rows.update(chosen, touched)

    @overload
    def __call__(self, data: str, *_indices_and_rank: object) -> str: ...  # type: ignore[overload-overlap]

    @overload
    def __call__(self, data: None, *_indices_and_rank: object) -> None: ...

    @overload
    def __call__(self, data: Batch, *_indices_and_rank: object) -> Batch: ...  # type: ignore[overload-overlap]

    @overload
    def __call__(self, data: Iterable[str], *_indices_and_rank: object) -> list[str]: ...

    def __call__(self, data: object, *_indices_and_rank: object) -> object:
        """Transform a string, a list of strings, a row or a batch, and return the same kind of thing."""
        if isinstance(data, str) or data is None:
            return self._call_on_texts([data], None)[0]
        if isinstance(data, Mapping):
            return self._column_calls.transform(self, data)
        if not isinstance(data, Iterable) or hasattr(data, "columns") or hasattr(data, "column_names"):
            raise TypeError(
                f"{self.name} takes a string, a list of strings, a row or a batch, not {type(data).__name__}. "
                "For a dataset, use dataset.map(transform) in the default format."
            )
        texts = as_texts(data)
        return self._call_on_texts(texts, lambda: Partners(tuple(texts)))

    def _call_on_texts(self, texts: list[str | None], partners: Callable[[], Partners] | None) -> list[str | None]:
        rows = Rows(list(texts), None, fresh_places(texts, self._calls))
        self.apply(rows, Setting(partners=partners))
        return rows.texts

    @property
    def name(self) -> str:
        return type(self).__name__

    @classmethod
    def summary(cls) -> str:
        """What the transform does, in one sentence: the first line of its docstring."""
        return (cls.__doc__ or "").partition("\n")[0]

    @property
    def mixes(self) -> bool:
        """Whether the transform needs partners."""
        return self.effect in (Effect.MIXES, Effect.MIXES_MEANING)

    @classmethod
    def variance(cls, task: str | None) -> str | None:
        """Under a task: "INV" if the label is kept, "SIB" if it can move, None if the transform refuses."""
        return cls.effect.by_task[task]

    def may_move_label(self) -> bool:
        """Whether the label can move under any task that is still possible."""
        return self.variance(self.task or "sentiment") == "SIB"

    def moves_label(self, task: str | None) -> bool:
        """Whether the label can move. Raises where that depends on a task that is not known."""
        task = self.task or task
        if task is None and self.effect is Effect.TRANSMUTES:
            raise InputError(
                f"What {self.name} does to a label depends on the task. Pass ",
                Option("task", "topic"),
                " or ",
                Option("task", "sentiment"),
                ", or name the classes, as in ",
                Option("classes", ["negative", "positive"]),
                ".",
            )
        if self.variance(task) is None:
            raise self._refusal()
        return self.variance(task) == "SIB"

    def _refusal(self) -> InputError:
        problem = f"{self.name} changes what a text means, so it cannot keep a label under "
        return InputError(problem, Option("task", "other"), ".")

    def pools(self) -> list[Dataset | Sequence[str]]:
        """The pools that were passed outright."""
        return []

    def viewer(self, setting: Setting) -> Callable[[str], str]:
        """A function that hides a text's protected characters."""
        patterns = [*self._protected, *setting.protect]
        defaults = hide_defaults if self.hides_links else hide_markup
        return (lambda text: hide(text, defaults(text), patterns)) if patterns else defaults

    @cached_property
    def _protected(self) -> list[re.Pattern[str]]:
        return compile_protected(self.protect)

    @cached_property
    def _identity(self) -> bytes:
        return fold(0, f"{self.name}/{self.seed}").to_bytes(8, "little")

    @cached_property
    def _calls(self) -> Iterator[int]:
        return count()

    @cached_property
    def _column_calls(self) -> ColumnCalls:
        return ColumnCalls(self._calls)

    def __getstate__(self) -> dict[str, object]:
        """Arguments and the package version alone, since `datasets` hashes this into its cache key."""
        state = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return state | {"_version": sibyl_hf.__version__}

    def __setattr__(self, name: str, value: object) -> None:
        # What was worked out from the old arguments no longer holds.
        if not name.startswith("_"):
            for cached in [key for key in vars(self) if isinstance(getattr(type(self), key, None), cached_property)]:
                del vars(self)[cached]
        super().__setattr__(name, value)

    def arguments(self) -> dict[str, object]:
        """Every constructor argument, by name."""
        return {one.name: getattr(self, one.name) for one in fields(self)}

    def __repr__(self) -> str:
        shown = []
        for argument in sorted(fields(self), key=lambda one: one.default is not MISSING):
            value = getattr(self, argument.name)
            if argument.default is MISSING:
                shown.append(repr(value))
            elif argument.name == "pool" and value is not None:
                shown.append(f"pool=<{len(value)} rows>")
            elif repr(value) != repr(argument.default):
                shown.append(f"{argument.name}={value!r}")
        return f"{self.name}({', '.join(shown)})"

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the transform as versioned JSON. `sibyl_hf.load_transform` reads it back.

        An earlier saved transform is replaced. Any other file needs `overwrite=True`.
        """
        save_transform(self, path, overwrite)


def check_share(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(Option(name), f" is a share between 0 and 1, not {value!r}.")

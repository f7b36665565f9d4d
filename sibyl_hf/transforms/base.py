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
from typing import Any, ClassVar, dataclass_transform
from weakref import WeakKeyDictionary

import sibyl_hf
from sibyl_hf.data.draws import MASK, fold, step
from sibyl_hf.data.labels import Classes, ClassSpec, checked_task
from sibyl_hf.data.pool import Partners
from sibyl_hf.text.protection import Protected, compile_protected, hide, hide_defaults, hide_markup
from sibyl_hf.transforms.mapping import callsite
from sibyl_hf.transforms.mapping.binding import Binding, as_texts, bind_caller, fresh_places
from sibyl_hf.transforms.rows import Rows, Setting

TRANSFORMS: dict[str, type[Transform]] = {}


class Effect(Enum):
    """What a transform does to a label under the topic, sentiment and other tasks. None refuses."""

    KEEPS = ("INV", "INV", "INV")
    SHIFTS_MEANING = ("INV", "INV", None)
    TRANSMUTES = ("INV", "SIB", None)
    MIXES = ("SIB", "SIB", "SIB")
    MIXES_MEANING = ("SIB", "SIB", None)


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
        text_column: The column to edit.
        label_column: The column that holds class indices, names, booleans or soft vectors. "" for no labels.
        protect: Phrases, or compiled patterns, to leave alone.
    """

    seed: int = 0
    p: float = 1.0
    task: str | None = None
    classes: ClassSpec = None
    text_column: str = "text"
    label_column: str = "label"
    protect: Sequence[Protected] = ()

    effect: ClassVar[Effect] = Effect.KEEPS
    english: ClassVar[bool] = True
    uses_model: ClassVar[bool] = False
    hides_links: ClassVar[bool] = True

    def __init_subclass__(cls, register: bool = True) -> None:
        super().__init_subclass__()
        if register:
            TRANSFORMS[cls.__name__] = cls

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral):
            raise ValueError(f"seed= must be a whole number, not {self.seed!r}.")
        check_share("p", self.p)
        checked_task(self.task)
        if self.classes is not None:
            given = Classes.given(self.classes)
            self.classes = list(given.names) if given.names else given.count
        single = isinstance(self.protect, str | re.Pattern)
        self.protect = tuple([self.protect] if single else self.protect or ())
        compile_protected(self.protect)

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        """Change the rows in place. Each row's draws come from `row_draws`."""
        raise NotImplementedError

    def apply(self, rows: Rows, setting: Setting, key: int = 0) -> None:
        """Transform a share `p` of the rows. `key` tells copies, epochs and steps apart."""
        if self.variance(self.task or setting.task) is None:
            raise self._refusal()
        key = step(self._identity, key)
        if self.p == 1:
            return self.transform_rows(rows, setting, key)
        chosen = [i for i, place in enumerate(rows.places) if step(b"p", key ^ place) < self.p * MASK]
        touched = rows.subset(chosen)
        self.transform_rows(touched, setting, key)
        return rows.update(chosen, touched)

    def __call__(self, data: Any) -> Any:
        if isinstance(data, str) or data is None:
            return self._call_on_texts([data], None)[0]
        if isinstance(data, Mapping):
            return self._call_on_columns(data)
        if not isinstance(data, Iterable) or hasattr(data, "columns") or hasattr(data, "column_names"):
            raise TypeError(
                f"{self.name} takes a string, a list of strings, a row or a batch, not {type(data).__name__}. "
                "For a dataset, use dataset.map(transform) in the default format."
            )
        texts = as_texts(data)
        return self._call_on_texts(texts, lambda: Partners(tuple(texts)))

    def _call_on_texts(self, texts: list[Any], partners: Callable[[], Partners] | None) -> list[Any]:
        rows = Rows(list(texts), None, fresh_places(texts, self._calls))
        self.apply(rows, Setting(partners=partners))
        return rows.texts

    def _call_on_columns(self, data: Mapping[str, Any]) -> Any:
        frame = callsite.calling_frame()
        run, places = callsite.run_and_places(frame) if frame else (None, None)
        binding = None if run is None else self._bindings.get(run)
        if binding is None:
            binding = bind_caller(self, list(data), frame)
            if run is not None:
                self._bindings[run] = binding
        texts = data[self.text_column]
        single = isinstance(texts, str) or not hasattr(texts, "__len__")
        batch = {name: [data[name]] for name in (self.text_column, binding.label_column) if name} if single else data
        texts = batch[self.text_column]
        if places is None or len(places) != len(texts):
            places = fresh_places(texts, self._calls)
        # `map` merges the result into the row itself. Any other caller needs the other columns back.
        merged = callsite.maps_directly(frame)
        result = {} if merged else data.copy() if hasattr(data, "copy") else dict(data)
        for name, column in binding(batch, places).items():
            result[name] = column[0] if single else column
        return result

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def mixes(self) -> bool:
        """Whether the transform needs partners."""
        return self.effect.value[0] == "SIB"

    @classmethod
    def variance(cls, task: str | None) -> str | None:
        """Under a task: "INV" if the label is kept, "SIB" if it can move, None if the transform refuses."""
        return cls.effect.value[2 if task == "other" else task == "sentiment"]

    def may_move_label(self) -> bool:
        """Whether the label can move under any task that is still possible."""
        return self.variance(self.task or "sentiment") == "SIB"

    def moves_label(self, task: str | None) -> bool:
        """Whether the label can move. Raises where that depends on a task that is not known."""
        task = self.task or task
        if task is None and self.effect is Effect.TRANSMUTES:
            raise ValueError(
                f"What {self.name} does to a label depends on the task. Pass task='topic' or task='sentiment', "
                "or classes= with names such as ['negative', 'positive']."
            )
        if self.variance(task) is None:
            raise self._refusal()
        return self.variance(task) == "SIB"

    def _refusal(self) -> ValueError:
        return ValueError(f"{self.name} changes what a text means, so it cannot keep a label under task='other'.")

    def pools(self) -> list[Any]:
        """The pools that were passed outright."""
        return []

    def viewer(self, setting: Setting) -> Callable[[str], str]:
        """A function that hides a text's protected characters."""
        patterns, defaults = [*self._protected, *setting.protect], hide_defaults if self.hides_links else hide_markup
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
    def _bindings(self) -> WeakKeyDictionary[Any, Binding]:
        return WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        """Arguments and the package version alone, since `datasets` hashes this into its cache key."""
        state = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return state | {"_version": sibyl_hf.__version__}

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            for cached in [key for key in vars(self) if isinstance(getattr(type(self), key, None), cached_property)]:
                del vars(self)[cached]
        super().__setattr__(name, value)

    def arguments(self) -> dict[str, Any]:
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

    def save(self, path: str | PathLike[str]) -> None:
        """Write the transform as versioned JSON. `sibyl_hf.load_transform` reads it back."""
        from sibyl_hf.transforms.storage import save_transform

        save_transform(self, path)


def check_share(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name}= is a share between 0 and 1, not {value!r}.")

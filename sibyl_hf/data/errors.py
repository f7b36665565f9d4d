"""The error for a mistake in the user's input, which can name an option as Python or the command line spells it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    """An argument that would fix a mistake and, where it is known, the value to give it."""

    name: str
    value: str | bool | Sequence[str] | None = None

    def __str__(self) -> str:
        return f"{self.name}=" if self.value is None else f"{self.name}={self.value!r}"

    def as_flag(self) -> str:
        flag = "--" + self.name.replace("_", "-")
        if self.value is None or isinstance(self.value, bool):
            return flag
        value = self.value if isinstance(self.value, str) else ",".join(self.value)
        # After a space, a value such as -1 would be taken for another flag.
        return f"{flag}={value}" if value.startswith("-") else f"{flag} {value}"


class InputError(ValueError):
    """A mistake that the user can fix. Its message is made of text and `Option`s.

    Examples:
        >>> error = InputError("The task is unknown. Pass ", Option("task", "topic"), ".")
        >>> str(error)
        "The task is unknown. Pass task='topic'."
        >>> error.on_command_line()
        'The task is unknown. Pass --task topic.'
    """

    def __init__(self, *parts: str | Option) -> None:
        super().__init__(*parts)

    def __str__(self) -> str:
        return "".join(map(str, self.args))

    def on_command_line(self) -> str:
        return "".join(part.as_flag() if isinstance(part, Option) else part for part in self.args)


class LabelError(InputError):
    """A label that cannot be read. `row` counts from 0."""

    def __init__(self, row: int, *parts: str | Option) -> None:
        super().__init__(f"Row {row}: ", *parts, ".")
        self.row = row
        self.problem = parts

    def __reduce__(self) -> tuple[type[LabelError], tuple[int | str | Option, ...]]:
        return LabelError, (self.row, *self.problem)

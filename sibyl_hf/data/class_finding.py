"""Work out the classes from a label column's values, or refuse where they can be read two ways."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.label_values import (
    JOINERS,
    SEPARATORS,
    UNLABELLED,
    is_missing,
    separator_in,
    spelled_list,
    spelled_multi_hot,
    split_names,
    whole_number,
)
from sibyl_hf.data.labels import Classes, agreed_classes
from sibyl_hf.data.polarity import star_counts

MAX_CLASSES = 100_000
_MULTI_HOT_VALUES = (0, 1, UNLABELLED, None)
_FRACTION = re.compile(r"0?[.,]\d+|\d(?:\.\d+)?[eE]-\d+")


def find_classes(
    values: Sequence[object], stated: Classes | None, model: Classes | None, multi_label: bool
) -> Classes | None:
    """The classes of a column, and how it spells them. None if nothing tells.

    Args:
        values: The column's values. Each distinct one is enough.
        stated: The classes that the user or a `ClassLabel` states. These are binding.
        model: A model's classes. These count only where the values fit them.
        multi_label: Whether a row may have several classes.
    """
    values = [spelled_list(value) for value in values]
    if multi_label:
        found = _multi_label_classes(values, stated, model)
        return found and replace(found, multi_label=True)
    vectors = [value for value in values if isinstance(value, list)]
    if vectors:
        known = stated or _of_count(_vector_length(vectors), model)
        # After `augment`, the train split holds vectors, and the other splits still hold their own spellings.
        return _single_classes([value for value in values if not isinstance(value, list)], known, model)
    if not (stated and stated.names):
        _refuse_several_in_a_cell(values, model)
    return _single_classes(values, stated, model)


def _vector_length(vectors: list[list[object]]) -> int:
    lists_names = any(isinstance(value, str) for vector in vectors for value in vector)
    if lists_names or not vectors[0]:
        raise InputError(
            "The labels are lists. If a row may have several classes, pass ", Option("multi_label", True), "."
        )
    return len(vectors[0])


def _of_count(count: int, model: Classes | None) -> Classes:
    return model if model and model.count == count else Classes(count)


def _single_classes(values: Sequence[object], stated: Classes | None, model: Classes | None) -> Classes | None:
    if any(isinstance(value, bool) for value in values):
        return stated or _of_count(2, model)
    present = [
        value for value in values if whole_number(value) is not None or not is_missing(value, among_numbers=True)
    ]
    numbers = {number for number in map(whole_number, present) if number is not None}
    others = [value for value in present if whole_number(value) is None]
    if numbers <= {UNLABELLED} and not others:
        return stated or model
    if others or _are_padded_codes(present):
        return _classes_of_names([value for value in values if not is_missing(value)], stated, model)
    return _classes_of_numbers(numbers, stated, model)


def _are_padded_codes(values: Sequence[object]) -> bool:
    """Codes such as `007` keep their spelling."""
    return any(isinstance(value, str) and value[:1] == "0" and value[1:2].isdigit() for value in values)


def _classes_of_names(values: Sequence[object], stated: Classes | None, model: Classes | None) -> Classes:
    if stated and stated.names:
        return stated
    for value in values:
        if not isinstance(value, str) and whole_number(value) is None:
            raise InputError(f"The label {value!r:.60} is no class. A class is a name, a whole number or a boolean.")
    if model and model.names and all(_is_a_name_of(model, value) for value in values):
        seen = model
    else:
        names = {_as_name(value) for value in values}
        _refuse_scores(names)
        seen = _checked(sorted(names, key=_numbers_by_value))
    return agreed_classes(stated, seen) or seen


def _as_name(value: object) -> str:
    """Among half stars, `4.0` and `4` are one class. A code such as `007` keeps its spelling."""
    number = whole_number(value)
    return str(value).strip() if number is None or _are_padded_codes([value]) else str(number)


def _refuse_scores(names: Collection[str]) -> None:
    """A file of text holds a score such as 0.83 as text too, so each score would become a class."""
    fractions = [name for name in names if _FRACTION.fullmatch(name)]
    if fractions and set(names) <= {*fractions, "0", "1"}:
        raise InputError(
            f"The label {min(fractions)!r} looks like a score, and not a class. Round the scores, or write each as "
            "shares of two classes, such as [0.2, 0.8]. If they are classes, list them all in ",
            Option("classes"),
            ".",
        )


def _is_a_name_of(classes: Classes, value: object) -> bool:
    return isinstance(value, str) and classes.find(value) is not None


def _numbers_by_value(name: str) -> tuple[bool, float, str]:
    try:
        return False, float(name), name
    except ValueError:
        return True, 0.0, name


def _checked(names: Sequence[str]) -> Classes:
    if len(names) > MAX_CLASSES:
        raise InputError(
            f"The labels have {len(names):,} different values, past the limit of {MAX_CLASSES:,} classes. Check ",
            Option("label_column"),
            ".",
        )
    return Classes.given(names)


def _classes_of_numbers(numbers: set[int], stated: Classes | None, model: Classes | None) -> Classes:
    known = stated or model
    fitted = known and _fitted_to(known, numbers, in_order=stated is not None)
    if fitted:
        return fitted
    if stated and (stated.names or 0 in numbers):
        return stated  # Reading the rows then names the first one that is out of range.
    seen = _numbers_alone(numbers)
    return agreed_classes(stated, seen) or seen


def _fitted_to(classes: Classes, numbers: set[int], in_order: bool) -> Classes | None:
    """How numbers stand for known classes, or None where they do not."""
    labelled = numbers - {UNLABELLED}
    if classes.codes:
        return classes
    if classes.numeric_names:
        return classes if labelled <= set(classes.numeric_names) else None
    codes = _codes_by_name(classes, numbers)
    if codes:
        return replace(classes, codes=codes)
    if numbers == {UNLABELLED, 1} and not classes.named:
        return None
    if all(0 <= number < classes.count for number in labelled):
        # With -1 taken as unlabelled, one class would be left without a row.
        if UNLABELLED in numbers and len(numbers) == classes.count:
            raise _minus_one_is_unclear(numbers)
        return classes
    counts_from_one = labelled == set(range(1, classes.count + 1))
    if in_order and classes.names and counts_from_one:
        return replace(classes, codes=tuple(sorted(labelled)))
    return None


def may_count_from_minus_one(classes: Classes) -> bool:
    """Whether these classes would be read as -1, 0 and 1 if all the labels could be seen, and not as indices."""
    return not (classes.indexed or classes.codes) and _codes_by_name(classes, {-1, 0, 1}) is not None


def _codes_by_name(classes: Classes, numbers: set[int]) -> tuple[int, ...] | None:
    """The numbers that the names themselves suggest: 4 for `4 stars`, or -1 for `negative`."""
    stars = star_counts(classes.names or ())
    if stars and 0 not in numbers:
        if max(numbers) < classes.count:
            raise InputError(
                f"The labels {sorted(numbers)} may be stars, or indices into {classes}. "
                "Write each label as its class's name, or cast the column to a ClassLabel."
            )
        return tuple(stars)
    scale = classes.polarity
    if not scale or min(numbers) >= 0:
        return None
    signed = tuple(int(place) for place in scale)
    is_whole_scale = signed == scale and len(set(signed)) == classes.count
    # -1, 0 and 1 fit two classes only with -1 as unlabelled, so they do not match here.
    return signed if is_whole_scale and numbers <= set(signed) and max(numbers) > 0 else None


def _numbers_alone(numbers: set[int]) -> Classes:
    """Indices if they run from 0 with none missing, and names otherwise."""
    labelled = numbers - {UNLABELLED}
    are_indices = labelled == set(range(len(labelled)))
    if UNLABELLED in numbers:
        plainly_a_class = min(numbers) < UNLABELLED or numbers == {UNLABELLED, 1}
        plainly_unlabelled = are_indices and len(labelled) > 2
        if not (plainly_a_class or plainly_unlabelled):
            raise _minus_one_is_unclear(numbers)
    if are_indices:
        return Classes(len(labelled))
    classes = _checked([str(number) for number in sorted(numbers)])
    return replace(classes, open_ended=min(numbers) != -max(numbers))


def _minus_one_is_unclear(numbers: set[int]) -> InputError:
    names = [str(number) for number in sorted(numbers)]
    without = ["0", "1"] if numbers < {UNLABELLED, 0, 1} else names[1:]
    return InputError(
        "The label -1 may be a class, or may mark unlabelled rows. If it is a class, pass ",
        Option("classes", names),
        ". If it marks unlabelled rows, list the classes without it, as in ",
        Option("classes", without),
        ", or leave those rows' labels empty.",
    )


def _joined_names(values: Collection[object], model: Classes | None) -> str | None:
    """A value that looks like several classes joined, if there is one. A model's own class names do not."""
    cells = {value.strip().casefold(): value for value in values if isinstance(value, str)}
    for joiner in JOINERS:
        split = {cell: split_names(cell, joiner) for cell in cells}
        uses = Counter(name for names in split.values() for name in set(names))
        for cell, names in split.items():
            if len(names) < 2 or (model and _is_a_name_of(model, cell)):
                continue
            # Parts that only ever occur together, as in "Shipping, returns", sort the rows alike either way.
            shares_a_part = joiner in SEPARATORS and any(uses[name] > 1 for name in names)
            if shares_a_part or all(name in cells for name in names):
                return cells[cell]
    return None


def _refuse_several_in_a_cell(values: Collection[object], model: Classes | None) -> None:
    """A cell such as `Billing; Account` would otherwise become a class of its own."""
    joined = _joined_names(values, model)
    if joined:
        raise InputError(
            f"The label {joined!r:.80} looks like several classes. If a row may have several, pass ",
            Option("multi_label", True),
            ". If it is one class, list all the classes in ",
            Option("classes"),
            ".",
        )


def _refuse_another_separator(names: Collection[object], separator: str, model: Classes | None) -> None:
    """Beside `Billing; Refund`, the cell `Billing, Account` may be two classes or one."""
    joined = _joined_names(names, model)
    if joined:
        raise InputError(
            f"The label {joined!r:.80} may be one class or several. If it is several, separate them with "
            f"{separator!r}, as other rows do. If it is one, list all the classes in ",
            Option("classes"),
            ".",
        )


def _multi_label_classes(values: Sequence[object], stated: Classes | None, model: Classes | None) -> Classes | None:
    lists = [value for value in values if isinstance(value, list) and value]
    cells = [value for value in values if isinstance(value, str) and not is_missing(value)]
    spelled = [vector for vector in map(spelled_multi_hot, cells) if vector]
    vectors = lists or (spelled if len(spelled) == len(cells) else [])
    if vectors and not (stated and stated.listed) and _are_multi_hot(vectors):
        return stated or _of_count(len(vectors[0]), model)
    separator = separator_in(cells)
    members: list[object] = [member for row in lists for member in row]
    for member in members:
        if isinstance(member, list | dict):
            raise InputError(f"A label holds {member!r:.60}. A class is a name or a whole number.")
    names = _split_further([name for cell in cells for name in split_names(cell, separator)])
    if not (stated and stated.names):
        _refuse_another_separator(names, separator, model)
    members += names
    members += [value for value in values if isinstance(value, int | float)]
    found = _single_classes(_one_spelling_each(members), stated, model)
    return found and replace(found, listed=True)


def _split_further(names: list[str]) -> list[str]:
    """People mix separators. Beside `a; b`, the cell `a, b` is those two classes, and no third."""
    known = {name.casefold() for name in names}

    def parts_of(name: str) -> list[str]:
        readings = (split_names(name, joiner) for joiner in JOINERS)
        several = (parts for parts in readings if len(parts) > 1 and known.issuperset(map(str.casefold, parts)))
        return next(several, [name])

    return [part for name in names for part in parts_of(name)]


def _are_multi_hot(lists: Sequence[Sequence[object]]) -> bool:
    if any(isinstance(value, float | bool) for row in lists for value in row):
        return True
    same_length = len({len(row) for row in lists}) == 1 and len(lists[0]) > 1
    return same_length and all(value in _MULTI_HOT_VALUES for row in lists for value in row)


def _one_spelling_each(members: list[object]) -> list[object]:
    """Names typed into one cell vary in letter case. The most frequent spelling stands for each."""
    spellings: dict[object, object] = {}
    for member, _ in Counter(members).most_common():
        spellings.setdefault(member.strip().casefold() if isinstance(member, str) else member, member)
    return list(spellings.values())

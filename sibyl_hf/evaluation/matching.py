"""Match the classes of some data to a model's, by name. Where that is in doubt, refuse."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.label_values import whole_number
from sibyl_hf.data.labels import Classes
from sibyl_hf.data.polarity import star_counts

Places = dict[int, int]
"""For each of the data's classes that has rows, the index of the model's."""
_MISSING_SHOWN = 5


def match_classes(data: Classes, counts: Sequence[float], model: Classes) -> Places:
    """Where each of the data's classes stands among the model's.

    Args:
        data: The data's classes.
        counts: The rows of each. A class without rows needs no match.
        model: The model's classes, or the user's names for them.

    Examples:
        >>> match_classes(Classes.given(["pos", "neg"]), [3, 4], Classes.given(["NEGATIVE", "POSITIVE"]))
        {0: 1, 1: 0}
    """
    used = [index for index, count in enumerate(counts) if count]
    readings = [_places_by(key, data, model) for key in (_exact_names, _plain_names, _numbers, _polarities)]
    if _is_in_the_models_order(data, model):
        readings.append({index: index for index in range(data.count)})
    for places in readings:
        if all(index in places for index in used):
            return {index: places[index] for index in used}
    nearest = max(readings, key=len)
    if nearest and data.named:
        raise _lacks(data, [index for index in used if index not in nearest], counts, model)
    raise InputError(
        f"Cannot match the data's classes, {_listed(data)}, to the model's, {_listed(model)}. Pass ",
        Option("classes"),
        " with the data's class names in the model's order.",
    )


def _places_by(keys: Callable[[Classes], Sequence[Hashable]], data: Classes, model: Classes) -> Places:
    theirs = {key: index for index, key in enumerate(keys(model))}
    if len(theirs) < model.count:
        return {}  # These keys do not tell the model's classes apart.
    return {index: theirs[key] for index, key in enumerate(keys(data)) if key in theirs}


def _exact_names(classes: Classes) -> Sequence[str]:
    return classes.names or ()


def _plain_names(classes: Classes) -> Sequence[str]:
    """`Sci/Tech` and `sci_tech` are one class. The sign of a number counts, as does a name such as `+`."""
    return [
        name if whole_number(name) is not None else re.sub(r"[\W_]", "", name.casefold()) or name
        for name in classes.names or ()
    ]


def _numbers(classes: Classes) -> Sequence[int]:
    """The number that each class is named by, as `+1` and `4 stars` are."""
    if len(classes.numeric_names) == classes.count:
        return list(classes.numeric_names)
    return star_counts(classes.names or ()) or ()


def _polarities(classes: Classes) -> Sequence[float]:
    return classes.polarity or ()


def _is_in_the_models_order(data: Classes, model: Classes) -> bool:
    """Whether the data's indices are the model's, since one of the two has no names of its own."""
    if data.count > model.count or model.numeric_names:
        return False
    has_only_indices = data.names is None or all(map(_spells_index, data.names, range(data.count)))
    if has_only_indices:
        return True
    return data.indexed and not model.named and data.count == model.count


def _spells_index(name: str, index: int) -> bool:
    return name.casefold() in (str(index), f"label_{index}")


def _listed(classes: Classes) -> str:
    return str(classes) if classes.names else f"0 to {classes.count - 1}"


def _lacks(data: Classes, missing: list[int], counts: Sequence[float], model: Classes) -> InputError:
    shown = [f"{data.name(index)!r} ({round(counts[index]):,} rows)" for index in missing[:_MISSING_SHOWN]]
    if len(missing) > len(shown):
        shown.append(f"and {len(missing) - len(shown)} more")
    return InputError(
        f"The data has classes that the model lacks: {', '.join(shown)}. The model's classes are {model}. "
        "Correct those labels, empty them to leave the rows out, or train a model with them. "
        "If they are other names for the model's classes, list the data's names in the model's order in ",
        Option("classes"),
        ".",
    )


def check_counted_from_zero(counts: Sequence[float], model: Classes) -> None:
    """Refuse the bare numbers 1, 2, 3 and so on, which would be shifted by one if they count from 1."""
    used = [index for index, count in enumerate(counts) if count]
    if len(used) > 1 and used == list(range(1, len(used) + 1)):
        raise InputError(
            f"The labels run from 1 to {len(used)}, so they may count the model's classes, {_listed(model)}, "
            "from 0 or from 1. List the number that stands for each class in ",
            Option("classes"),
            ", in the model's order.",
        )

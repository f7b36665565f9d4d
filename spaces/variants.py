"""Make several variants of a labelled text, and write the Python that does the same."""

from html import escape
from itertools import islice
from typing import Any

from datasets import Dataset
from figures import aside
from limits import checked_text
from page import answer
from partners import PARTNERS, UNION

from sibyl_hf import TRANSFORMS, Compose, Transform, preview
from sibyl_hf.data.errors import InputError
from sibyl_hf.transforms.mixtures import Mixture
from sibyl_hf.transforms.previews import Preview, bars_html, marked_html

MAX_STEPS = 8
TRIES = 12
"""Some tries give the same variant, so there are more of them than are shown."""
VARIANTS_SHOWN = 5
OFFERED = {name: kind for name, kind in TRANSFORMS.items() if kind.family and not kind.uses_model}
_PYTHON = """import sibyl_hf as sibyl
from datasets import Dataset

row = {row!r}
rows = Dataset.from_list([row] * {tries})
{partners}transform = sibyl.Compose(
    [{steps}],
    {options},
)
for variant in rows.map(transform):
    print(variant)"""


def suited_to(task: str) -> list[type[Transform]]:
    """The transforms that cannot make a task's label wrong."""
    return [kind for kind in OFFERED.values() if kind.variance(task) is not None]


def _checked_kinds(names: list[str] | None, task: str) -> list[type[Transform]]:
    if not names or len(names) > MAX_STEPS or not OFFERED.keys() >= set(names):
        raise InputError(f"Choose between 1 and {MAX_STEPS} transforms.")
    for name in names:
        if OFFERED[name] not in suited_to(task):
            raise InputError(f"{name} could make this task's label wrong. Choose another transform or task.")
    return [OFFERED[name] for name in names]


def transform_text(
    text: str | None, task: str, label: str, names: list[str] | None, seed: float | None
) -> tuple[str, str]:
    """The variants as HTML, and the Python."""
    row = {"text": checked_text(text), "label": label}
    if label not in PARTNERS.get(task, ()):
        raise InputError("Choose a task, and one of its labels.")
    kinds = _checked_kinds(names, task)
    options: dict[str, Any] = {"task": task, "classes": list(PARTNERS[task]), "seed": int(seed or 0)}
    partners = []
    if any(issubclass(kind, Mixture) for kind in kinds):
        other_label = next(name for name in PARTNERS[task] if name != label)
        partners = [{"text": partner, "label": other_label} for partner in PARTNERS[task][other_label]]
        if task in UNION:
            options["union"] = UNION[task]
    steps = [kind(pool=Dataset.from_list(partners)) if issubclass(kind, Mixture) else kind() for kind in kinds]
    shown = preview(Compose(steps, **options), Dataset.from_list([row] * TRIES), rows=TRIES)
    return _html(shown), _python(row, kinds, partners, options)


def _html(shown: Preview) -> str:
    before, label_before, *_ = shown.rows[0]
    variants = {after: label for _, _, after, label in shown.rows if after != before}
    lines = [("Before", escape(before), label_before)]
    for number, (after, label) in enumerate(islice(variants.items(), VARIANTS_SHOWN), 1):
        lines.append((f"Variant {number}", marked_html(before, after), label))
    parts = [
        f'<div class="card variant"><div><span>{title}</span><p>{text}</p></div>'
        f"<div><span>Label</span>{bars_html(label, shown.classes)}</div></div>"
        for title, text, label in lines
    ]
    if not variants:
        parts.append(aside("This text has nothing that the transform can change safely, so it stays as it is."))
    elif len(variants) == 1:
        parts.append(aside(f"{TRIES} tries on this text gave no other variant."))
    return answer("".join(parts))


def _python(
    row: dict[str, str], kinds: list[type[Transform]], partners: list[dict[str, str]], options: dict[str, object]
) -> str:
    partner_lines = "".join(f"    {partner!r},\n" for partner in partners)
    steps = [f"sibyl.{kind.__name__}({'pool=partners' if issubclass(kind, Mixture) else ''})" for kind in kinds]
    return _PYTHON.format(
        row=row,
        tries=TRIES,
        partners=f"partners = Dataset.from_list([\n{partner_lines}])\n" if partners else "",
        steps=", ".join(steps),
        options=", ".join(f"{name}={value!r}" for name, value in options.items()),
    )

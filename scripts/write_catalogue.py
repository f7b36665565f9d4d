"""Write `docs/catalogue.md` from the registry. `--check` compares in place of writing, and runs no model."""

from __future__ import annotations

import sys
from pathlib import Path

from datasets import ClassLabel, Dataset, disable_progress_bars

from sibyl_hf import TRANSFORMS, Family, Transform

PAGE = Path(__file__).resolve().parent.parent / "docs" / "catalogue.md"
PARTNER = "The coffee was awful. Avoid it."
INTRODUCTION = f"""# Catalogue

This page lists every transform by family, with a real output of each. `python scripts/write_catalogue.py` writes it.

What a transform does to a label depends on the task, which is topic, sentiment or other, as
[Augment a dataset](transforms.md) explains. **Keeps** means that the label stays as it is (INV, for invariant).
**Moves** means that the label can change with the text (SIB, for sibylvariant). **Refuses** means that the transform
raises an error under that task. The mixtures accept the task "other" only if you say how labels combine, with `union=`,
or if rows may have several labels.

Each example starts as a positive row under the sentiment task. Where the label can move, its new positive share follows
in brackets. Mixtures get the negative row "{PARTNER}" as their partner.

The column "English" marks the transforms that need English text. The others work in any script that puts spaces between
its words. They spare the common negations of the major languages, but recognise opinions only in English."""
TABLE_HEAD = ["| Transform | Topic | Sentiment | Other | English | What it does |", "|---|---|---|---|---|---|"]
WORD_FOR_VARIANCE = {"INV": "keeps", "SIB": "moves", None: "refuses"}


def example(kind: type[Transform]) -> str:
    rows = Dataset.from_dict({"text": [kind.example, PARTNER], "label": [1, 0]})
    row = rows.cast_column("label", ClassLabel(names=["negative", "positive"])).map(kind())[0]
    if row["text"] == kind.example:
        raise SystemExit(f"{kind.__name__} does not change its example.")
    label = f" ({row['label'][1]:.2f} positive)" if isinstance(row["label"], list) else ""
    return f"`{kind.example}` → `{row['text']}`{label}"


def table_row(kind: type[Transform]) -> str:
    effects = [WORD_FOR_VARIANCE[kind.variance(task)] for task in ("topic", "sentiment", "other")]
    cells = [f"`{kind.__name__}`", *effects, "yes" if kind.english else "", f"{kind.summary()}<br>{example(kind)}"]
    return f"| {' | '.join(cells)} |"


def page(with_models: bool) -> str:
    lines = [INTRODUCTION]
    for family in Family:
        lines += ["", f"## {family.title}", "", family.description, "", *TABLE_HEAD]
        members = [kind for kind in TRANSFORMS.values() if kind.family is family]
        lines += [table_row(kind) for kind in members if with_models or not kind.uses_model]
    return "\n".join(lines) + "\n"


def main() -> None:
    disable_progress_bars()
    if "--check" not in sys.argv:
        PAGE.write_text(page(with_models=True), encoding="utf-8")
        return
    written = PAGE.read_text(encoding="utf-8").splitlines()
    for line in page(with_models=False).splitlines():
        if line not in written:
            raise SystemExit(f"docs/catalogue.md is out of date: {line}")


if __name__ == "__main__":
    main()

"""Write `docs/catalogue.md` from the registry. `--check` compares in place of writing, and runs no model."""

from __future__ import annotations

import sys
from pathlib import Path

from datasets import ClassLabel, Dataset, disable_progress_bars

from sibyl_hf import TRANSFORMS, Transform

PAGE = Path(__file__).resolve().parent.parent / "docs" / "catalogue.md"
FAMILIES = {
    "mixtures": "Mixtures",
    "generative": "Generative",
    "opinion_flips": "Antonyms and negation",
    "swaps": "Word swaps",
    "entities": "Numbers, places and names",
    "contractions": "Contractions",
    "insertion": "Insertion",
    "typos": "Typos",
    "emojis": "Emoji",
    "baselines": "The paper's baselines",
}
PARTNER = "The coffee was awful. Avoid it."
EXAMPLES = (
    "The room was clean. We saw a movie.",
    "The doctor was friendly, and the dog loved the car.",
    "Anna drove 25 miles to Ghent, and it's lovely.",
    "It is not bad.",
    "The soup was tasty 😀 📦 😞",
    "See https://example.com/hotel-room-photos for more.",
)
INTRODUCTION = """# Catalogue

`python scripts/write_catalogue.py` writes this page from the registry, with real outputs. Each example starts as a
positive row. **INV** keeps the label, **SIB** can move it, and a dash means that the transform refuses that task.
"English" marks the transforms that need English text. The others work on any text with spaces between its words, but
can tell negations and opinions only in English.
"""


def example(kind: type[Transform]) -> str:
    for text in EXAMPLES:
        rows = Dataset.from_dict({"text": [text, PARTNER], "label": [1, 0]})
        row = rows.cast_column("label", ClassLabel(names=["negative", "positive"])).map(kind())[0]
        if row["text"] != text:
            label = f" ({row['label'][1]:.2f} positive)" if isinstance(row["label"], list) else ""
            return f"`{text}` → `{row['text']}`{label}"
    raise SystemExit(f"No example shows {kind.__name__}.")


def line(kind: type[Transform]) -> str:
    variances = [kind.variance(task) or "–" for task in ("topic", "sentiment", "other")]
    summary = (kind.__doc__ or "").splitlines()[0]
    return (
        f"| {' | '.join([f'`{kind.__name__}`', *variances, 'yes' * kind.english, f'{summary}<br>{example(kind)}'])} |"
    )


def main() -> None:
    disable_progress_bars()
    check = "--check" in sys.argv
    lines = [INTRODUCTION.rstrip()]
    for module, title in FAMILIES.items():
        lines += [
            "",
            f"## {title}",
            "",
            "| Transform | Topic | Sentiment | Other | English | What it does |",
            "|---" * 6 + "|",
        ]
        kinds = [kind for kind in TRANSFORMS.values() if kind.__module__.endswith(f".{module}")]
        lines += [line(kind) for kind in kinds if not (check and kind.uses_model)]
    if not check:
        PAGE.write_text("\n".join(lines) + "\n", encoding="utf-8")
    elif stale := set("\n".join(lines).splitlines()) - set(PAGE.read_text(encoding="utf-8").splitlines()):
        raise SystemExit(f"docs/catalogue.md is out of date: {sorted(stale)[0]}")


if __name__ == "__main__":
    main()

"""Write a model card from a run."""

from __future__ import annotations

import hashlib
import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from huggingface_hub import ModelCard, ModelCardData

import sibyl_hf
from sibyl_hf.data.atomic import staged
from sibyl_hf.models.inputs import takes_pairs
from sibyl_hf.training.saving import can_merge, is_peft

if TYPE_CHECKING:
    from sibyl_hf.training.trainer import SibylTrainer

TEMPLATE = Path(__file__).with_name("classifier_card.md")
CARD = "README.md"
_SEAL = "\n<!-- Written by sibyl-hf. Once edited, this card is never replaced. Checksum: {} -->\n"


def write_card(trainer: SibylTrainer, folder: str, **metadata: Any) -> None:
    """Write README.md, or MODEL_CARD.md where a README.md of the user's own is in the way."""
    source = str(trainer.model.config.name_or_path or "")
    base_model = source if source and not Path(source).exists() else None
    tags = metadata.get("tags") or []
    data = ModelCardData(
        library_name="transformers",
        pipeline_tag="text-classification",
        base_model=metadata.get("finetuned_from") or base_model,
        tags=["sibyl-hf", *([tags] if isinstance(tags, str) else tags)],
        language=metadata.get("language"),
        license=metadata.get("license"),
        datasets=metadata.get("dataset_tags"),
    )
    classes = trainer.classes
    counts = trainer.batches.plain.examples.schema.labels.counts if trainer.batches else [0] * classes.count
    evaluations = [
        entry for entry in trainer.state.log_history if any(key.endswith(("accuracy", "f1")) for key in entry)
    ]
    best = [entry for entry in evaluations if entry["step"] == trainer.state.best_global_step]
    scored = best[0] if best and trainer.args.load_best_model_at_end else evaluations[-1] if evaluations else {}
    card = ModelCard.from_template(
        data,
        template_path=str(TEMPLATE),
        name=as_markdown_text(metadata.get("model_name") or Path(folder).resolve().name),
        base_model=base_model,
        version=sibyl_hf.__version__,
        classes=[(as_markdown_text(classes.name(index)), round(count)) for index, count in enumerate(counts)],
        multi_label=classes.multi_label,
        columns=list(map(as_markdown_text, trainer.schema.text_columns)),
        pairs=trainer.processing_class is not None and takes_pairs(trainer.processing_class),
        needs_peft=is_peft(trainer.model) and not can_merge(trainer.model),
        recipe=as_markdown_text(trainer.description),
        steps=trainer.state.global_step,
        args=trainer.args,
        max_length=trainer.max_length,
        scored_at=scored.get("step"),
        scores={key: value for key, value in scored.items() if key.endswith(("accuracy", "f1", "loss"))},
    )
    save_card(card, Path(folder))


def save_card(card: ModelCard, folder: Path) -> None:
    """Write a card with the seal by which it is later known as ours."""
    with staged(card_path(folder)) as draft:
        draft.write_bytes(_sealed(str(card).encode()))


def card_path(folder: Path) -> Path:
    """The first name for a card that holds nothing of the user's."""
    names = itertools.chain([CARD, "MODEL_CARD.md"], (f"MODEL_CARD-{number}.md" for number in itertools.count(2)))
    return next(folder / name for name in names if not (folder / name).exists() or _is_ours(folder / name))


def _sealed(card: bytes) -> bytes:
    return card + _SEAL.format(hashlib.sha256(card).hexdigest()[:16]).encode()


def _is_ours(path: Path) -> bool:
    """Whether a file is a card that we wrote, and that nobody has edited since."""
    content = path.read_bytes() if path.is_file() else b""
    seal_length = len(_sealed(b""))
    return content == _sealed(content[:-seal_length])


def as_markdown_text(text: str) -> str:
    """Text that Markdown shows as it is."""
    return "".join(f"&#{ord(c)};" if c in "<>&|`*[]\\\n" else c for c in text)

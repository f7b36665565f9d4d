"""Settle the recipe for a model and its data, and refuse one that cannot run before any training starts."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from transformers import PreTrainedModel

from sibyl_hf.models.heads import encoder_of, is_untrained
from sibyl_hf.training.examples import Examples
from sibyl_hf.training.readout import can_average, last_layer
from sibyl_hf.training.recipe import BatchFunction, Recipe, default_recipe, has_many_rows
from sibyl_hf.transforms import Compose, SentMix, Transform

logger = logging.getLogger("transformers.sibyl_hf")
_ONE_GPU_A_PROCESS = (
    "The contrastive loss and TMix need a whole batch on one GPU, and this process has several. "
    "Start the script with `accelerate launch`, or set CUDA_VISIBLE_DEVICES to one."
)


@dataclass(frozen=True)
class Wishes:
    """What the user asked for.

    Attributes:
        recipe: None for the default.
        adaptive: Whether to mix the confused classes.
        task_is_given: Whether the task was stated, and not merely implied by the class names.
    """

    recipe: Recipe | None
    adaptive: bool
    task_is_given: bool


def asked_recipe(
    transform: Transform | Sequence[Transform] | Recipe | BatchFunction | bool | None, adaptive: bool
) -> Recipe:
    """`SibylTrainer`'s `transform=` as a recipe."""
    if isinstance(transform, Recipe):
        return transform
    if isinstance(transform, list | tuple):
        return Recipe(Compose(transform))
    if transform is None and adaptive:
        return Recipe(SentMix())
    # `Recipe` refuses anything that is no transform, such as True.
    return Recipe(cast("Transform | None", transform or None))


def has_new_head(model: PreTrainedModel) -> bool:
    """Whether the model has a last layer that nobody has trained, and that a solved head can replace."""
    layer = last_layer(model)
    return layer is not None and is_untrained(layer, model.config)


def settle_recipe(wishes: Wishes, model: PreTrainedModel, examples: Examples, may_solve: bool, gpus: int) -> Recipe:
    """The recipe that will run."""
    recipe = wishes.recipe or _default(wishes, model, examples, may_solve, gpus)
    recipe = replace(recipe, solve=recipe.solve and may_solve)
    if gpus > 1 and (recipe.contrastive or recipe.tmix):
        raise ValueError(_ONE_GPU_A_PROCESS)
    if examples.tokenised and (recipe.transform or recipe.opinions):
        raise ValueError("These rows hold input_ids, which a transform would make stale. Pass the raw text.")
    if recipe.opinions:
        examples.classes.pole(1)  # Raises if the names do not say which class is positive.
    if isinstance(recipe.transform, Transform):
        recipe.transform.moves_label(examples.schema.task)  # Raises if the task is missing or refuses.
    return recipe


def check_multi_label(recipe: Recipe, adaptive: bool, self_trains: bool) -> None:
    asked = {
        "Adaptive mixing": adaptive,
        "Self-training": self_trains,
        "TMix": recipe.tmix,
        "The contrastive loss": recipe.contrastive,
    }
    for name, wanted in asked.items():
        if wanted:
            raise ValueError(f"{name} needs one class a row, so it cannot work on multi-label data.")


def _default(wishes: Wishes, model: PreTrainedModel, examples: Examples, may_solve: bool, gpus: int) -> Recipe:
    classes = examples.classes
    rows = len(examples.labelled)
    averages = may_solve and can_average(model)
    # On other vectors than the mean, a solved head is a lesser start, which many rows do not need.
    solve = averages or (may_solve and not has_many_rows(rows, classes))

    is_one_text = len(examples.schema.text_columns) <= 1
    is_polar = examples.schema.task == "sentiment" and classes.polarity is not None
    # Without a solution to test them on, opinions need the user's word that this is sentiment.
    opinions = is_polar and is_one_text and not examples.tokenised and (solve or wishes.task_is_given)

    # A solved head on the mean is a contrastive loss already. What makes two pairs alike need not show in their mean.
    has_encoder = encoder_of(model) is not model
    contrastive = has_encoder and is_one_text and not averages and not classes.multi_label
    # A subject shows in many words, but an opinion, or the relation between two texts, may turn on one.
    may_be_subjects = examples.schema.task in (None, "topic") and not classes.multi_label
    token_dropout = averages and is_one_text and may_be_subjects
    recipe = default_recipe(
        rows, classes, solve=solve, opinions=opinions, contrastive=contrastive, token_dropout=token_dropout
    )
    if recipe.contrastive and gpus > 1:
        logger.warning("The default leaves out its contrastive loss. %s", _ONE_GPU_A_PROCESS)
        return replace(recipe, contrastive=0.0)
    return recipe

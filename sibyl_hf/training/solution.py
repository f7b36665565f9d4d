"""The default's first and last stage: solve the head before fine-tuning, and solve and calibrate it again after."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from torch import nn

from sibyl_hf.data.columns import Text
from sibyl_hf.models.heads import encoder_of
from sibyl_hf.models.inputs import tokenise
from sibyl_hf.training import calibration, screening, sources
from sibyl_hf.training.examples import Examples
from sibyl_hf.training.readout import Readout
from sibyl_hf.training.recipe import has_many_rows
from sibyl_hf.training.sampling import sample_by_class
from sibyl_hf.training.solver import Evidence, LinearHead, Matrix, out_of_fold_scores, prototype_head, solve_head
from sibyl_hf.training.sources import Written
from sibyl_hf.training.starting_weights import StartingWeights

_ROWS_A_CLASS = 200
_ROWS_IN_ALL = 20_000
"""With many rows, the head is solved on a sample within both limits, which saves a whole extra pass."""
_FEWEST_FOR_THRESHOLDS = 2000
_HELD_OUT_SHARE = 0.05
_HELD_OUT_ROWS = (100, 500)
_MOST_UNDONE = 0.4
"""The share of fine-tuning that is undone at the end, if the frozen head was never wrong."""
_SKILL_ON_SUBJECTS = 0.6
"""Topics and intents were above this, and emotions below it."""
_TUNING_SCALE = 2.5
_SCALE_A_RIVAL = 1.5
"""The scale grows with the logarithm of the classes. The best was about 4 for 4 classes, and 10 for 77."""


@dataclass(frozen=True)
class OutOfFold:
    """Cross-validated predictions of the solved head, before any fine-tuning.

    Attributes:
        rows: Indices into the training split.
        probabilities: Those rows by the classes.
    """

    rows: NDArray[np.intp]
    probabilities: Matrix


class Solution:
    """A head that is solved from embeddings, for a model whose own head is new.

    Args:
        readout: The model's last layer.
        examples: The training split. It need not have any labelled row.
        descriptions: The user's descriptions of the classes.
        opinions: Whether to try written opinions.
        task_is_given: Whether the user said that the task is sentiment, and not only the class names.
    """

    def __init__(
        self,
        readout: Readout,
        examples: Examples,
        max_length: int,
        seed: int,
        descriptions: Sequence[Written] = (),
        opinions: bool = False,
        task_is_given: bool = False,
    ) -> None:
        self.readout = readout
        self.examples = examples
        self.classes = examples.classes
        self.max_length = max_length
        self.many_rows = has_many_rows(len(examples.labelled), self.classes)
        self.held_out = self._rows_to_hold_out(seed)
        """Rows that are kept out of training, to calibrate on. There are none unless rows are plentiful."""
        self._sample = self._rows_to_solve_on(seed)
        self.counts = np.array(examples.schema.labels.counts, dtype=float)

        names = sources.name_examples(self.classes)
        if not len(self._sample):
            readout.centre_on(tokenise(readout.tokenizer, [one.text for one in (*names, *descriptions)], max_length))
        self._frozen_rows = self._embedded_rows(self._sample, centre=len(self._sample) > 0)
        self.class_texts = list(descriptions)
        """The descriptions and, if they have earned their place, the names."""
        self.uses_names = bool(names) and sources.helps(self._embedded(names), self._frozen_rows)
        if self.uses_names:
            self.class_texts += names
        self._opinions = self._earned_opinions(seed, task_is_given) if opinions else []

        self._frozen_written = self._embedded([*self.class_texts, *self._opinions])
        self._frozen_head = solve_head(self.frozen_evidence, self.classes.multi_label)
        self._cross_validate()
        self._start: StartingWeights | None = None

    @property
    def uses_opinions(self) -> bool:
        return bool(self._opinions)

    @property
    def classes_are_subjects(self) -> bool:
        """Whether the frozen encoder, which sees a text's subject above all, tells the classes apart well."""
        return self._skill >= _SKILL_ON_SUBJECTS

    @property
    def ranks_classes(self) -> bool:
        """Whether `head_for_tuning` is meant for `losses.summed_ranking_loss`."""
        return self.classes.multi_label and not self.many_rows

    @property
    def out_of_fold(self) -> OutOfFold | None:
        if not len(self._sample):
            return None
        logits = self._scale * self._out_of_fold
        return OutOfFold(self._sample, expit(logits) if self.classes.multi_label else softmax(logits, axis=1))

    def frozen_head(self, guesses: Evidence | None = None) -> LinearHead:
        """The calibrated head for the encoder as it came, solved on any self-labelled rows as well."""
        head = self._frozen_head if guesses is None else solve_head(self.frozen_evidence + guesses)
        return head.shifted(self._shifts).scaled(self._scale)

    @property
    def frozen_evidence(self) -> Evidence:
        return self._frozen_rows + self._frozen_written

    def on_the_subject(self, frozen_vectors: Matrix) -> NDArray[np.intp]:
        """The places of the vectors that are like the labelled rows'."""
        rows = self._frozen_rows
        uncentred = self.readout.uncentred
        row_classes = rows.labels.argmax(axis=1)
        return np.flatnonzero(screening.on_the_subject(uncentred(frozen_vectors), uncentred(rows.vectors), row_classes))

    def is_harmed_by(self, guesses: Evidence) -> bool:
        """Whether cross-validation finds the frozen head worse with these self-labelled rows than without."""
        scores = out_of_fold_scores(self._frozen_rows, self._frozen_written + guesses, groups=self._first_copies())
        before = softmax(self._scale * self._out_of_fold, axis=1)
        after = softmax(self._scale * (scores + self._shifts), axis=1)
        usable = self._foreseeable
        return screening.does_harm(before[usable], after[usable], self._frozen_rows.labels[usable])

    def head_for_tuning(self) -> LinearHead:
        """A head under which cross-entropy is a contrastive loss: it draws each text towards its class's mean.

        The scale is low on purpose. Under the calibrated head the training rows are already right, and teach little.
        """
        if self.classes.multi_label and self.many_rows:
            return self.frozen_head()
        rivals = np.log(self.classes.count)
        head = prototype_head(self.frozen_evidence).scaled(_TUNING_SCALE + _SCALE_A_RIVAL * rivals)
        # At first, a row's wrong classes together then weigh as much as the threshold of 0.
        return head.shifted(np.full(self.classes.count, -rivals)) if self.classes.multi_label else head

    def finished_head(self, self_labelled: Sequence[Written], unlabelled: Sequence[Text]) -> LinearHead:
        """Undo a part of fine-tuning for good, and give the calibrated head for the encoder that results."""
        if unlabelled:
            # The model is rightly unsure of texts on another subject, and making up for that would overstate the rest.
            unlabelled = [unlabelled[place] for place in self.on_the_subject(self.frozen_vectors(unlabelled)).tolist()]
        if self._start is not None:
            self._start.move_back(self._share_undone)
        return self._tuned_head(self._tuned_rows(), self_labelled, unlabelled)

    def frozen_vectors(self, texts: Sequence[Text]) -> Matrix:
        """The vectors that the encoder gave before fine-tuning."""
        with self._moved_back(1.0):
            return self._vectors(texts)

    def tuned_beliefs(self, texts: Sequence[Text]) -> tuple[Matrix, Matrix, Evidence]:
        """If training ended now: the probabilities of some texts, their vectors, and those of the labelled rows."""
        with self._moved_back(self._share_undone):
            vectors = self._vectors(texts)
            rows = self._tuned_rows()
            return softmax(self._tuned_head(rows)(vectors), axis=1), vectors, rows

    def _moved_back(self, share: float) -> AbstractContextManager[None]:
        return nullcontext() if self._start is None else self._start.moved_back(share)

    @property
    def _share_undone(self) -> float:
        """Few rows overfit, and a model part of the way back does better, the more so the better the frozen one was."""
        return 0.0 if self.many_rows or not self.readout.fixed else _MOST_UNDONE * self._skill

    @property
    def _skill(self) -> float:
        """How far the frozen head is above chance under cross-validation. It is 0 where that cannot be told."""
        usable = self._foreseeable
        if self.classes.multi_label or not usable.any():
            return 0.0
        is_right = self._out_of_fold.argmax(axis=1) == self._frozen_rows.labels.argmax(axis=1)
        return calibration.skill(float(is_right[usable].mean()), self.classes.count)

    def _tuned_rows(self) -> Evidence:
        # A softmax ignores a drift that all rows share, but a threshold does not.
        return self._embedded_rows(self._sample, centre=self.classes.multi_label and not self.many_rows)

    def _tuned_head(
        self, rows: Evidence, self_labelled: Sequence[Written] = (), unlabelled: Sequence[Text] = ()
    ) -> LinearHead:
        """The calibrated head for the encoder as it is now, which gave `rows`."""
        if self.many_rows:
            return self._calibrated_on_held_out_rows(rows)
        written = self._embedded([*self.class_texts, *self._opinions]) + self._embedded(self_labelled)
        head = solve_head(rows + written, self.classes.multi_label)
        if self.classes.multi_label:
            return head.shifted(self._shifts).scaled(self._scale)
        before = self._frozen_head(self._frozen_rows.vectors)
        after = head(rows.vectors)
        growth = calibration.margin(after) - calibration.margin(before)
        likeness = head.weights.T @ head.weights
        shifts = calibration.rare_class_shifts(self.counts, before, after, rows.labels)
        out_of_fold = self._out_of_fold[self._foreseeable]
        head = head.shifted(shifts)
        scale = calibration.scale_after_tuning(
            out_of_fold, self._scale, growth, likeness, shifts - self._shifts, head(self._vectors(unlabelled))
        )
        return head.scaled(scale)

    @contextmanager
    def tuning(self, self_trains: bool) -> Iterator[None]:
        """Hold still what fine-tuning should not move, and switch off dropout where it only costs time."""
        model = self.readout.model
        fixed = list(self.readout.fixed)
        undisturbed = set(model.modules())
        if self.many_rows:
            undisturbed -= set(encoder_of(model).modules())
            undisturbed |= {module for part in fixed for module in part.modules()}
        elif fixed:
            # Few rows hold few of the words, and updating the table of all words would take a third of each step.
            fixed.append(encoder_of(model).embeddings)
        parameters = [parameter for part in fixed for parameter in part.parameters() if parameter.requires_grad]
        rates = {module: module.p for module in undisturbed if isinstance(module, nn.Dropout)}
        for parameter in parameters:
            parameter.requires_grad_(False)
        for dropout in rates:
            dropout.p = 0.0
        if self_trains or self._share_undone:
            self._start = StartingWeights(model)
        try:
            yield
        finally:
            self._start = None
            for parameter in parameters:
                parameter.requires_grad_(True)
            for dropout, rate in rates.items():
                dropout.p = rate

    def _rows_to_hold_out(self, seed: int) -> NDArray[np.intp]:
        labelled = self.examples.labelled
        if not self.many_rows:
            return labelled[:0]
        count = int(np.clip(_HELD_OUT_SHARE * len(labelled), *_HELD_OUT_ROWS))
        # A rare class cannot spare a row.
        is_ample = calibration.rarity(np.array(self.examples.schema.labels.counts)) == 0
        candidates = labelled if self.classes.multi_label else labelled[is_ample[self.examples.row_classes[labelled]]]
        return np.random.default_rng(seed).permutation(candidates)[:count]

    def _rows_to_solve_on(self, seed: int) -> NDArray[np.intp]:
        usable = np.setdiff1d(self.examples.labelled, self.held_out)
        if not self.many_rows and len(usable) <= _ROWS_IN_ALL:
            return usable
        count = max(min(_ROWS_A_CLASS, _ROWS_IN_ALL // self.classes.count), 1)
        if self.classes.multi_label:
            # A plain sample keeps each class's share of the rows, which sets its threshold.
            size = max(count * self.classes.count // 2, _FEWEST_FOR_THRESHOLDS)
            return np.sort(np.random.default_rng(seed).permutation(usable)[:size])
        return np.sort(usable[sample_by_class(self.examples.row_classes[usable], count, seed)[0]])

    def _earned_opinions(self, seed: int, task_is_given: bool) -> list[Written]:
        opinions = sources.opinion_examples(self.classes, seed)
        texts = [str(self.examples.text(row)) for row in self._sample.tolist()]
        earned = sources.opinions_help(self._embedded(opinions), self._frozen_rows, texts, self.classes, task_is_given)
        return opinions if earned else []

    def _cross_validate(self) -> None:
        """Find the frozen head's shifts and scale, from each row's scores under a head that has not seen it."""
        rows = self._frozen_rows
        multi_label = self.classes.multi_label
        scores = out_of_fold_scores(rows, self._frozen_written, multi_label, self._first_copies())
        # The only example of a class cannot be foreseen from the others, and says nothing of the model.
        examples_a_class = ((rows + self._frozen_written).members > 0).sum(axis=0)
        self._foreseeable = multi_label | (examples_a_class[rows.labels.argmax(axis=1)] > 1)
        if multi_label:
            self._shifts = -calibration.thresholds(scores, rows.labels)
        elif len(rows):
            in_sample = self._frozen_head(rows.vectors)
            self._shifts = calibration.rare_class_shifts(self.counts, in_sample, in_sample, rows.labels)
        else:
            self._shifts = np.zeros(self.classes.count)
        self._out_of_fold = scores + self._shifts
        usable = self._foreseeable
        self._scale = calibration.fitted_scale(self._out_of_fold[usable], rows.labels[usable], multi_label)

    def _first_copies(self) -> NDArray[np.intp]:
        """For each sampled row, the place of the first with the same tokens."""
        places: dict[tuple[int, ...], int] = {}
        tokens = self.examples.tokens(self._sample.tolist(), self.readout.tokenizer, self.max_length)
        firsts = [places.setdefault(tuple(row["input_ids"]), place) for place, row in enumerate(tokens)]
        return np.array(firsts, dtype=np.intp)

    def _calibrated_on_held_out_rows(self, rows: Evidence) -> LinearHead:
        """With many rows, the trained head knows more than a sample does, such as how common each class is."""
        head = self.readout.read()
        head = head.scaled(1 / np.linalg.norm(head.weights, axis=0).mean())
        held_out = self._embedded_rows(self.held_out)
        if self.classes.multi_label:
            both = rows + held_out
            head = head.shifted(-calibration.thresholds(head(both.vectors), both.labels))
        else:
            before = self._frozen_head(self._frozen_rows.vectors)
            head = head.shifted(calibration.rare_class_shifts(self.counts, before, head(rows.vectors), rows.labels))
        return head.scaled(calibration.fitted_scale(head(held_out.vectors), held_out.labels, self.classes.multi_label))

    def _vectors(self, texts: Sequence[Text]) -> Matrix:
        return self.readout.vectors(tokenise(self.readout.tokenizer, texts, self.max_length))

    def _embedded(self, written: Sequence[Written]) -> Evidence:
        labels = np.array([example.label for example in written]).reshape(-1, self.classes.count)
        weights = np.array([example.weight for example in written])
        return Evidence(self._vectors([example.text for example in written]), labels, weights)

    def _embedded_rows(self, rows: NDArray[np.intp], centre: bool = False) -> Evidence:
        tokens = self.examples.tokens(rows.tolist(), self.readout.tokenizer, self.max_length)
        vectors = self.readout.centre_on(tokens) if centre else self.readout.vectors(tokens)
        labels = np.array([self.examples.label(row) for row in rows.tolist()]).reshape(-1, self.classes.count)
        return Evidence(vectors, labels, np.ones(len(rows)))

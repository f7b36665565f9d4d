"""The scores that the teacher gives while it is trained. Scoring the rows again for the student would cost half as much
time as the training did."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from hashlib import sha1
from pathlib import Path

from torch import Tensor, nn
from transformers import AutoTokenizer
from transformers.modeling_outputs import SequenceClassifierOutput

from scripts.toxicity_model.networks import TEACHER_BASE, training_tokens


class ScoreLog:
    """A file with a line for each row of each batch. A row is scored before the teacher learns from its label."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def follow(self, teacher: nn.Module) -> None:
        """Write down the scores of every batch that the teacher reads from now on."""
        teacher.register_forward_hook(self._write, with_kwargs=True)

    def scores(self, texts: Sequence[str]) -> list[list[float] | None]:
        """Each text's latest scores, or None if the teacher has not read it."""
        known = dict(json.loads(line) for line in self.path.read_text("utf-8").splitlines())
        tokenizer = AutoTokenizer.from_pretrained(TEACHER_BASE)
        encoded = training_tokens(tokenizer, texts)
        return [known.get(_key(tokens)) for tokens in encoded["input_ids"]]

    def _write(self, _: nn.Module, __: object, inputs: Mapping[str, Tensor], output: SequenceClassifierOutput) -> None:
        rows = zip(inputs["input_ids"], inputs["attention_mask"], output.logits.float().sigmoid(), strict=True)
        lines = [json.dumps([_key(tokens[mask == 1].tolist()), scores.tolist()]) for tokens, mask, scores in rows]
        with self.path.open("a", encoding="utf-8") as file:
            file.write("\n".join(lines) + "\n")


def _key(tokens: list[int]) -> str:
    return sha1(str(tokens).encode(), usedforsecurity=False).hexdigest()

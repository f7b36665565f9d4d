"""Guard a training run's checkpoints: resume only the same run, and delete only what that run wrote."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sibyl_hf.data.atomic import write_json
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.guard import OutputFolder

if TYPE_CHECKING:
    from datasets import Dataset

_RECORD = ".sibyl-run.json"
"""The run's settings, and the checkpoints that were there before it."""
_NAME = re.compile(r"checkpoint-(\d+)")


class Checkpoints:
    """The `checkpoints` folder of an output folder. Making one refuses, before any work, a run that cannot go ahead.

    Examples:
        >>> checkpoints = Checkpoints(folder, resume=False)  # doctest: +SKIP
        >>> latest = checkpoints.begin({"data": fingerprint(rows), "seed": 0})  # doctest: +SKIP
        >>> trainer.train(resume_from_checkpoint=latest)  # doctest: +SKIP
        >>> checkpoints.remove()  # doctest: +SKIP
    """

    def __init__(self, folder: OutputFolder, resume: bool) -> None:
        self.path = folder.path / "checkpoints"
        self._resume = resume
        self._record = _read_json(self.path / _RECORD)
        self._not_ours = self._record["found"] if self._record else [path.name for path in self._all()]
        if resume and not self._all():
            raise InputError(f"There is no checkpoint in {self.path} to resume from.")
        if not resume and self._not_ours:
            raise InputError(
                f"{self.path} holds another run's checkpoints. Choose another output, or pass ",
                Option("resume", True),
                ".",
            )
        if not resume and self._all() and not folder.overwrite:
            raise InputError(
                f"{folder} holds an unfinished run. Pass ",
                Option("resume", True),
                " to go on with it, or ",
                Option("overwrite", True),
                " to start again.",
            )

    @property
    def resumed_settings(self) -> dict[str, Any]:
        """What `begin` recorded for the run that is being resumed. It is empty if there is no record."""
        return dict(self._record["settings"]) if self._record else {}

    def begin(self, settings: Mapping[str, object]) -> str | None:
        """Record what the run depends on. On resuming, refuse any change, and return the checkpoint to go on from."""
        settings = json.loads(json.dumps(settings))  # As they are read back: a tuple becomes a list.
        if self._resume and self._record:
            changed = [name for name, value in settings.items() if self._record["settings"].get(name) != value]
            if changed:
                raise InputError(
                    f"The run in {self.path} differs from this one in its {' and '.join(changed)}, so resuming "
                    "would give a mix of both. Repeat its command, or choose another output."
                )
        if not self._resume:
            self.prune(keep=0)
        write_json(self.path / _RECORD, {"settings": settings, "found": self._not_ours})
        # The trainer's state is written last, so a checkpoint that has it is whole.
        whole = [path for path in self._all() if _read_json(path / "trainer_state.json")]
        return str(whole[-1]) if whole else None

    def prune(self, keep: int) -> None:
        """Delete all but the newest checkpoints of this run."""
        newest_first = [path for path in reversed(self._all()) if path.name not in self._not_ours]
        for path in newest_first[keep:]:
            shutil.rmtree(path)

    def remove(self) -> None:
        """Delete this run's checkpoints, and their folder if nothing else is in it."""
        self.prune(keep=0)
        (self.path / _RECORD).unlink(missing_ok=True)
        with suppress(OSError):
            self.path.rmdir()

    def _all(self) -> list[Path]:
        """The checkpoints, oldest first. A folder such as `checkpoint-notes` is none."""
        steps = {}
        for path in self.path.glob("checkpoint-*/"):
            numbered = _NAME.fullmatch(path.name)
            if numbered:
                steps[path] = int(numbered[1])
        return sorted(steps, key=steps.__getitem__)


def fingerprint(rows: Dataset) -> str:
    """A checksum of some rows' values, in order. It does not depend on their file's name."""
    digest = hashlib.sha256()
    for batch in rows.with_format(None).iter(1000):
        digest.update(ascii(list(batch.values())).encode())
    return digest.hexdigest()


def _read_json(path: Path) -> dict | None:
    """None for a file that is missing, or that was cut short."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None

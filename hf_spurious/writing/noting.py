"""What is added to a finished folder: a file, or a step that wrote no audio."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..phrasing import quote
from ..saving import save_files
from ..sources.ledger import LEDGER, Step, public, read_ledger, write_ledger
from ..sources.roles import UNFINISHED
from .place import PATIENCE_SECONDS, locked


def add_file(folder: Path, name: str, content: str) -> Path:
    """One that names people or files must be listed in `place.NOT_PUBLISHED`."""
    with locked(folder, PATIENCE_SECONDS):
        return save_files(folder, {name: content}) / name


def record_step(folder: str | os.PathLike[str], step: Step, same: Sequence[str] = ()) -> None:
    """Add a step that wrote no audio to a folder that we wrote.

    It replaces any such step of its command that agrees with it in the settings named by `same`.
    """
    path = Path(folder).expanduser()
    if not (path / LEDGER).is_file() or (path / UNFINISHED).exists():
        raise InputError(
            f"{quote(path)} is no folder that hf-spurious has finished writing, so nothing is "
            "recorded in it. Pass the --out of an earlier command."
        )
    step = public(step)

    def is_replaced(old: Step) -> bool:
        agrees = all(old.settings.get(name) == step.settings.get(name) for name in same)
        return old.command == step.command and not old.rows and agrees

    with locked(path, PATIENCE_SECONDS):
        write_ledger(path, [*(old for old in read_ledger(path) if not is_replaced(old)), step])

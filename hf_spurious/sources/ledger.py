"""The steps that made a data set. The file is published, so it names no person, file or path."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from ..errors import PublicError, from_newer_version
from ..saving import write_atomically
from .source import Source

LEDGER, FORMAT = "hf-spurious.json", 1
LOCAL_PATH = re.compile(r"(/|~[/\\]|\.\.?[/\\]|[A-Za-z]:[/\\]|\\\\)\S.*", re.DOTALL)
HIDDEN = "(a local path)"
IN_WORDS = "in_words"  # among a step's facts: sentences that the folder's README must hold


class Step(BaseModel, frozen=True, extra="allow"):
    command: str
    version: str = Field(default_factory=lambda: version("hf-spurious"))
    settings: dict[str, Any] = {}
    facts: dict[str, Any] = {}
    rows: dict[str, int] = {}  # the writer's own counts
    is_part: bool = False  # whether some of the source's rows were never read


def read_ledger(source: Source | str | os.PathLike[str]) -> list[Step]:
    """Oldest first, for a source or a local folder. Empty if we did not write it."""
    if isinstance(source, Source):
        content = source.own_file(LEDGER)
    else:
        path = Path(source).expanduser() / LEDGER
        content = path.read_bytes() if path.is_file() else None
    if content is None:
        return []
    try:
        stored = json.loads(content)
        if (found := stored["format"]) <= FORMAT:
            return [Step.model_validate(step) for step in stored["steps"]]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise PublicError(
            f"The data set's {LEDGER} is damaged. Restore it, or delete it to forget how the "
            "data set was made."
        ) from error
    raise from_newer_version(f"the data set's {LEDGER}", found, FORMAT)


def write_ledger(folder: Path, steps: Sequence[Step]) -> None:
    stored = {"format": FORMAT, "steps": [step.model_dump() for step in steps]}
    write_atomically(folder / LEDGER, json.dumps(stored, indent=1, allow_nan=False) + "\n")


def public(step: Step) -> Step:
    return Step.model_validate(_without_paths(step.model_dump()))


def _without_paths(value: Any) -> Any:
    """And as plain JSON."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {_without_paths(key): _without_paths(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_paths, value))
    if isinstance(value, float):
        return value if abs(value) < float("inf") else None
    is_path = isinstance(value, str) and LOCAL_PATH.fullmatch(value)
    return HIDDEN if is_path or isinstance(value, os.PathLike) else value

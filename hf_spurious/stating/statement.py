"""From a data set's ledger and a policy file to what the card states."""

import os
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from .. import lineage
from ..errors import PublicError
from ..policy import Policy
from ..results import categories, enhancement, hallucination, trim
from ..results.augmentation import Augmentation
from ..results.categories import CategoryFacts
from ..results.hallucination import Figures
from ..results.statement import Statement
from ..results.trim import TrimFacts
from ..rows.recordings import Recordings
from ..sources.ledger import LEDGER, Step, read_ledger
from ..sources.source import Source
from .augmentation import augmentation_of

Facts = TypeVar("Facts", bound=BaseModel)


def statement_of(
    rows: Recordings, policy: Policy | str | os.PathLike[str] | None
) -> Statement | None:
    """None if nothing was recorded or declared. The policy gives only its [declared] table."""
    steps, source = read_ledger(rows.source), rows.source
    trims = _facts(TrimFacts, [step for step in steps if step.command == trim.COMMAND])
    sortings = _facts(CategoryFacts, [step for step in steps if step.command == categories.COMMAND])
    tests = [
        step for step in steps if step.command == hallucination.COMMAND and "model" in step.settings
    ]
    declared: dict[str, object] = {}
    for step in steps:
        declared |= step.settings.get("declared") or {}
    declared |= Policy.load(policy).declared.stated
    statement = Statement(
        # A second trim passes over the clips that the first one cut.
        trim=next((each for each in trims[::-1] if each.clips_trimmed_before < each.clips), None),
        categories=sortings[-1] if sortings else None,
        hallucination=list({each.model.id: each for each in _facts(Figures, tests)}.values()),
        is_enhanced=any(step.command == enhancement.COMMAND for step in steps),
        augmentation=_augmentation(source, steps),
        declared={name: str(text) for name, text in declared.items()},
    )
    if statement == Statement():
        return None
    counts = [step.rows.get("kept", 0) + step.rows.get("new", 0) for step in steps if step.rows]
    if not counts:
        return statement
    # Only the files of a config, or of a split on the Hub, are read at all.
    is_part = rows.request.configs or (source.remote and rows.request.split)
    is_counted = not (is_part or (source.remote and source.remote.is_partly_listed))
    has_changed = source.row_count > counts[-1] or (is_counted and source.row_count < counts[-1])
    return statement.model_copy(
        update={
            "rows_written": counts[-1] if has_changed else None,
            "is_of_more_rows": not has_changed and len(rows.rows) < counts[-1],
        }
    )


def _augmentation(source: Source, steps: list[Step]) -> Augmentation | None:
    if lineage.METHOD not in source:
        return None
    names, blank = (lineage.METHOD, lineage.ENGINE, lineage.ROOM_DONORS), [None] * source.row_count
    method, engine, donors = (source.get(name, blank) for name in names)
    splits = source.get("split", source.splits)
    return augmentation_of(zip(method, engine, donors, splits, strict=True), steps)


def _facts(kind: type[Facts], steps: list[Step]) -> list[Facts]:
    try:
        return [kind.model_validate(step.facts) for step in steps]
    except ValidationError as error:
        raise PublicError(
            f"A step in the data set's {LEDGER} cannot be read. Upgrade hf-spurious; or restore "
            "the file, or delete it to forget how the data set was made."
        ) from error

"""The work on one row: its repair, and the synthetic rows that hang on it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import lineage
from ..errors import InputError, UnreadableAudioError, is_out_of_memory
from ..writing import NewAudio, NewRow, Outcome, Row
from .method import Maker, Repair

BETWEEN_DONORS = "; "
CELLS = "cells"  # among a written row's facts: what `augmentation_of` counts


@dataclass(frozen=True)
class RowPlan:
    family: str
    split: str | None  # if it moves
    earlier: Mapping[str, str | None]  # its lineage, but for this run's audio
    fault: str  # why its audio cannot be used
    dropped: str
    repair: Repair | None
    makers: Mapping[str, Sequence[Maker]]  # by method
    left_out: Mapping[str, str]  # why a method made nothing of it


def augment_row(row: Row) -> Outcome:
    plan: RowPlan = row.plan
    if plan.fault:  # a file that is cut short would be copied, and keep its room
        raise UnreadableAudioError(plan.fault)
    repair, cells = plan.repair, {**plan.earlier, lineage.FAMILY: plan.family}
    if repair:
        donors = filter(None, [cells[lineage.ROOM_DONORS], *repair.donors])
        cells[lineage.ROOM_DONORS] = BETWEEN_DONORS.join(donors) or None
        cells[lineage.METHOD] = cells[lineage.METHOD] or "background"

    def own() -> NewAudio:
        audio = NewAudio(row.native.blocks(), row.native.form)
        return repair.applied(audio) if repair else audio

    new, failed = [], list(plan.left_out.items())
    for method, makers in plan.makers.items():
        for number, maker in enumerate(makers, 1):
            name = f"{method}{number}" if len(makers) > 1 else method
            ancestry = {
                lineage.METHOD: method,
                lineage.ENGINE: maker.engine,
                lineage.SOURCE_SPEAKER: maker.source,
                lineage.DONOR: maker.donor,
            }
            repaired = own()  # an unreadable row is no failed synthesis
            try:
                with _losing_only_this_row():
                    audio = maker.made(repaired)
            except UnreadableAudioError as error:
                failed.append((name, str(error)))
                continue
            audio = audio._replace(blocks=_guarded(audio.blocks))
            audio = repair.fitted(audio) if repair else audio
            columns = {**maker.columns, **cells, **ancestry}
            new.append(NewRow(audio, name, columns, plan.split, _counted(columns)))
    changed = own() if repair else None
    return Outcome(changed, cells, plan.dropped, _counted(cells), new, plan.split, failed)


def _counted(cells: Mapping[str, Any]) -> dict[str, Any]:
    names = lineage.METHOD, lineage.ENGINE, lineage.ROOM_DONORS
    return {CELLS: [*(cells[name] for name in names), None]}


def _guarded(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    with _losing_only_this_row():
        for block in blocks:
            if not np.isfinite(block).all():
                raise UnreadableAudioError("the synthesis gave samples that are no numbers")
            yield block


@contextmanager
def _losing_only_this_row() -> Iterator[None]:
    """A fault of the user's or of the machine would lose every row, so it stops the run."""
    try:
        yield
    except (InputError, OSError, UnreadableAudioError):
        raise
    except Exception as error:
        if is_out_of_memory(error):
            raise
        detail = next(iter(str(error).splitlines()), "")[:100]
        reason = f"the synthesis failed ({type(error).__name__}: {detail})"
        raise UnreadableAudioError(reason) from error

"""A run of the writer, from the first row to the finished folder."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, PublicError, UnreadableAudioError
from ..measure.batches import BATCH_ROWS, Task
from ..measure.workers import each_row
from ..opening import Opened
from ..phrasing import quote, quote_all
from ..request import Location
from ..rows.columns import find_column
from ..rows.recordings import Recordings
from ..saving import write_atomically
from ..sources.ledger import Step, read_ledger
from ..sources.roles import UNFINISHED
from .carrying import Carried, other_configs
from .finishing import Finishing, Summarise, finished, tidy
from .job import digest, source_digest
from .place import STAGED, claimed, refuse_if_inside, refuse_if_occupied, release
from .rows import NewRow, Outcome, Row, Written
from .staging import ROW, Done, Stage, stage_batch


def write_folder(
    opened: Opened,
    out: Location,
    step: Step,
    work: Callable[[Row], Outcome],
    *,
    changes_audio: bool = True,
    columns: Sequence[str] = (),
    plans: Sequence[Any] | Callable[[], Sequence[Any]] | None = None,
    summarise: Summarise | None = None,
    depends_on: Any = None,
    doing: str = "Writing",
    most_rows: int = BATCH_ROWS,
) -> Written:
    """Run `work` on each row that an earlier run has not finished, and write the folder.

    Args:
        step: Its command and settings. They are published: give no names of people or files.
        changes_audio: Whether `work` rewrites any of the source's own rows. If so, columns that
            describe the old audio go, and a row that is left as it is gets the form of the
            others: beside rewritten MP3 files it becomes FLAC too. If not, files are copied.
        columns: Those whose cells `work` finds in `row.values`; lists and structs too.
        plans: Anything for each of `opened.recordings`, which `work` finds in `row.plan`. Or a
            function that gives them, if they are slow to make and follow from the other arguments.
        summarise: Gives the step's facts for the ledger, once all rows are written.
        depends_on: Whatever else changes the result. It is not published.
        doing: For the progress bar.
        most_rows: In a worker's batch.
    """
    recordings, path = opened.recordings, check_out(opened, out)
    earlier, carried = read_ledger(recordings.source), Carried(recordings)
    known: dict[str, Any] = dict.fromkeys(carried.kinds)
    asked = {name: find_column(known, name, "the option") for name in columns}
    step = step.model_copy(update={"is_part": _is_part(recordings)})

    def tasks(numbers: np.ndarray, plans: Sequence[Any] | None) -> Iterator[Task]:
        found = carried.columns.values(list(asked.values()), numbers) if asked else repeat({})
        rows = zip(numbers.tolist(), recordings.read(numbers), found, strict=False)
        for number, (audio, segments), cells in rows:
            values = {name: cells[own] for name, own in asked.items()}
            plan = None if plans is None else plans[number]
            yield audio, {**segments, ROW: (number, values, plan)}

    def stage_rest(stage: Stage, done: dict[int, Done]) -> None:
        rest = np.setdiff1d(np.arange(len(recordings.rows)), list(done)).astype(int)
        try:
            made = plans() if callable(plans) else plans
        except BaseException:
            if not done:
                release(path)
            raise
        batch = partial(stage_batch, work=work, stage=stage, changes_audio=changes_audio)
        for _ in each_row(batch, tasks(rest, made), len(rest), opened.runtime, doing, most_rows):
            pass

    job = digest(step, source_digest(opened), list(columns), callable(plans) or plans, depends_on)
    return _run(path, job, stage_rest, carried, step, earlier, changes_audio, summarise)


def write_new_rows(
    rows: Iterable[NewRow],
    out: Location,
    step: Step,
    *,
    split: str = "test",
    opened: Opened | None = None,
    summarise: Summarise | None = None,
    depends_on: Any = None,
) -> Written:
    """A folder of these rows alone, which must be the same each time that the job is run.

    `opened` is the source that they come from, if any. Its ledger is not carried forward, since
    that describes other rows. The other arguments are as for `write_folder`.
    """

    def stage_rest(stage: Stage, done: dict[int, Done]) -> None:
        for number, row in enumerate(rows):
            if number in done:
                continue
            try:
                stage.note(Done(number, [stage.add(replace(row, split=row.split or split))]))
            except UnreadableAudioError as error:
                stage.note(Done(number, failed=[(row.name, str(error))]))

    path = _outside(opened.recordings, out) if opened else Path(out).expanduser()
    job = digest(step, opened and source_digest(opened), split, depends_on)
    return _run(path, job, stage_rest, None, step, [], False, summarise)


def check_out(opened: Opened, out: Location) -> Path:
    """Refuse what `write_folder` would, for a command that has long work to do before it."""
    recordings, remote = opened.recordings, opened.recordings.source.remote
    is_cut_short = remote and (remote.is_partly_listed or remote.origin.partial)
    if remote and is_cut_short and recordings.request.max_rows is None:
        raise PublicError(
            f"Only part of {remote.origin.repo} can be listed from here, so a copy would lack "
            f"rows. Download it (hf download {remote.origin.repo} --repo-type dataset --local-dir "
            "data) and pass that folder; or ask for a sample with --max-rows."
        )
    return _outside(recordings, out)


def _outside(recordings: Recordings, out: Location) -> Path:
    source, root = recordings.source, recordings.request.audio_root
    folders = [source.home, root and source.root, *(shard.file for shard in source.shards)]
    refuse_if_inside(path := Path(out).expanduser(), (folder for folder in folders if folder))
    refuse_if_occupied(path)
    return path


def _is_part(recordings: Recordings) -> bool:
    source, remote = recordings.source, recordings.source.remote
    is_unread = remote and (
        remote.is_partly_listed or remote.origin.partial or recordings.request.split
    )
    return bool(is_unread or other_configs(source)) or len(recordings.rows) < source.row_count


def _run(
    out: Path,
    job: str,
    stage_rest: Callable[[Stage, dict[int, Done]], None],
    carried: Carried | None,
    step: Step,
    earlier: Sequence[Step],
    changes_audio: bool,
    summarise: Summarise | None,
) -> Written:
    stage = Stage(out / STAGED)
    settled = stage.folder / "all.done"  # from then on, files leave the stage
    with claimed(out, job):
        if not (written := finished(out)):
            (out / UNFINISHED).write_bytes(b"Run the same command again to finish this folder.\n")
            stage.folder.mkdir(exist_ok=True)
            if settled.exists():
                done = list(map(Done.from_line, settled.read_bytes().splitlines()))
                resumed = len(done)
            else:
                before = stage.finished()
                stage.sweep(before.values())
                stage_rest(stage, before)
                done, resumed = [row for _, row in sorted(stage.finished().items())], len(before)
                _refuse_if_lacking(done, carried, out)
                write_atomically(settled, "\n".join(json.dumps(asdict(row)) for row in done))
            finishing = Finishing(out, stage, done, carried)
            written = finishing.finish(step, earlier, changes_audio, summarise)
            written = replace(written, resumed=resumed)
        tidy(out, stage)
    return written


def _refuse_if_lacking(done: Sequence[Done], carried: Carried | None, out: Path) -> None:
    if [row.number for row in done] != list(range(len(carried.names) if carried else len(done))):
        raise InputError(f"Files vanished from {quote(out)} meanwhile. Run the command again.")
    if not any(row.clips for row in done):
        release(out)
        reasons = (why for row in done for why in (row.dropped, *dict(row.failed).values()))
        told = quote_all(dict.fromkeys(filter(None, reasons)), 3) or "there were none"
        raise InputError(
            f"No row is left to write: {told}. Check the settings, and that the audio can be "
            "read; if it lies elsewhere, pass --audio-root."
        )

"""From staged rows to a folder that can be read. A kill at any point loses no row's audio."""

import json
import posixpath
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import InputError, UnreadableAudioError
from ..phrasing import count, encodable, quote
from ..saving import csv_text, write_atomically
from ..sources.files import without_extension
from ..sources.ledger import Step, public, write_ledger
from ..sources.roles import UNFINISHED, Roles
from ..sources.source import Column
from .carrying import Carried, free_headings
from .columns import Kind
from .layout import Entry, Layout, Part
from .names import relative_names, word
from .place import DROPPED, OWN, RENAMED
from .readme import README, write_readme
from .rows import Written, WrittenRow
from .staging import Done, Stage
from .tables import TABLE, changed_kind, hold_places, write_tables

RESULT = f"{OWN}/result.json"
Summarise = Callable[[Written], Mapping[str, Any]]


class Finishing:
    """`carried` is None for a folder of only new rows."""

    def __init__(
        self, out: Path, stage: Stage, done: Sequence[Done], carried: Carried | None
    ) -> None:
        self._out, self._stage, self._done, self._carried = out, stage, done, carried
        self._names: Column = carried.names if carried else [None] * len(done)
        parts = carried.parts if carried else [Part(None, None)] * len(done)
        self._layout = Layout(done, self._names, parts)
        self._files: dict[Part, list[str]] = {part: [] for part in self._layout.folders}
        self._dropped: list[tuple[int | None, str | None, str]] = []
        self._notes: list[str] = []

    def finish(
        self, step: Step, earlier: Sequence[Step], changes_audio: bool, summarise: Summarise | None
    ) -> Written:
        carried, entries = self._carried, self._layout.entries
        hold_places(self._out, self._layout)
        for entry in entries:
            self._move(entry.clip.staged, entry.part, entry.file)
        if carried:
            carried.settle(entries, changes_audio)
            self._notes += carried.notes
        counts = self._list_dropped(self._copy_other_audio(carried) if carried else set())
        self._write_tables()
        self._list_renamed()
        written = self._written(step.model_copy(update={"rows": counts}))
        facts = step.facts | dict(summarise(written) if summarise else {})
        written = replace(written, step=public(written.step.model_copy(update={"facts": facts})))
        steps = [*earlier, written.step]
        card = carried.recordings.source.own_file(README) if carried else None
        write_readme(self._out, self._layout, self._files, card, steps)
        write_ledger(self._out, steps)
        stored = {name: list(map(asdict, getattr(written, name))) for name in ("rows", "new_rows")}
        said = {"step": written.step.model_dump(), "notes": written.notes}
        tables = [own + TABLE for own in self._layout.folders.values()]
        write_atomically(self._out / RESULT, json.dumps(stored | said | {"tables": tables}))
        return written

    def _move(self, staged: str, part: Part, file: str) -> None:
        self._files[part].append(file)
        if (path := self._stage.folder / staged).exists():  # or else it has been moved
            (self._out / file).parent.mkdir(parents=True, exist_ok=True)
            path.replace(self._out / file)

    def _copy_other_audio(self, carried: Carried) -> set[str | None]:
        """Into a folder named after the column. Gives the names that these files had."""
        recordings, layout, copied = carried.recordings, self._layout, set[str | None]()
        entries = [entry for entry in layout.entries if not entry.is_new]
        rows = recordings.rows[[entry.done.number for entry in entries]]
        for name in carried.other_audio:
            files: dict[tuple[Part, str | int], str] = {}
            copied.update(recordings.source.row_names(name))
            for entry, (audio, _) in zip(entries, recordings.source.read(name, rows), strict=True):
                key = entry.part, audio if isinstance(audio, str) else entry.done.number
                try:
                    if audio is not None and key not in files:
                        files[key] = self._place_beside(entry, name, audio)
                except UnreadableAudioError as error:
                    self._drop(entry.done.number, f"only its {quote(name)} is left out: {error}")
                entry.cells[name] = layout.within(entry.part, files.get(key, "")) or None
        return copied

    def _place_beside(self, entry: Entry, column: str, audio: Any) -> str:
        layout, clip = self._layout, self._stage.store(audio)
        own = word(column.removesuffix("_file_name"))
        stem = without_extension(layout.within(entry.part, entry.file))
        wanted = f"{layout.folders[entry.part]}{own}/{stem}", f".{clip.container}"
        (file,) = layout.names.deal([wanted])
        self._move(clip.staged, entry.part, file)
        return file

    def _write_tables(self) -> None:
        carried, layout = self._carried, self._layout
        audio = [carried.recordings.audio, *carried.other_audio] if carried else ["file_name"]
        old = carried.kinds if carried else {}
        spelled = {heading: name for name, heading in (carried.headings if carried else {}).items()}
        changes: dict[str, list[Any]] = {}
        for entry in layout.entries:
            own = entry.clip.columns.items()
            entry.cells |= {n if n in old else spelled.get(n, n): value for n, value in own}
            entry.cells[audio[0]] = layout.within(entry.part, entry.file)
            for name, value in entry.cells.items():
                changes.setdefault(name, []).append(value)
        changed = {name: changed_kind(old.get(name), values) for name, values in changes.items()}
        kinds = dict.fromkeys(audio, Kind(pa.string()))
        kinds |= {name: kind for name, kind in (old | changed).items() if name not in audio}
        wanted = {name: carried.headings.get(name, name) if carried else name for name in kinds}
        wanted |= {name: carried.audio_heading(name) for name in audio} if carried else {}
        headings = free_headings(wanted, audio)
        self._notes += [
            f"The column {quote(wanted[name])} is now {quote(heading)}, or the loader of "
            "`datasets` would misread it."
            for name, heading in headings.items()
            if heading != wanted[name]
        ]
        # We read a column by its old name, unless it was renamed for what it holds.
        alike = {n: h for n, h in headings.items() if n in audio or n == h.strip().lower()}
        added = [(alike.get(n) and n) or headings[n] for n in kinds if n not in (*old, *audio)]
        added += [headings[name] for name in kinds if name not in alike and name != headings[name]]
        roles = carried.roles(added) if carried else Roles(audio=audio[0])
        roles = roles.model_copy(update={"headings": {n: h for n, h in alike.items() if n != h}})
        numbers = np.array([row.number for row in self._done if row.clips])
        batches = (
            carried.columns.batches(list(old), numbers) if carried else [{"": pa.array(numbers)}]
        )
        write_tables(self._out, layout, kinds, roles, batches, headings)

    def _drop(self, number: int, reason: str) -> None:
        row = int(self._carried.recordings.rows[number]) if self._carried else number
        self._dropped.append((row, self._names[number], reason))

    def _list_dropped(self, copied: set[str | None]) -> dict[str, int]:
        entries, carried = self._layout.entries, self._carried
        for row in self._done:
            if row.dropped:
                self._drop(row.number, "unreadable: " * row.is_unreadable + row.dropped)
            for name, reason in row.failed:
                self._drop(row.number, f"the new row {quote(name)} is left out: {reason}")
        unchosen, unlisted = list(_unchosen(carried)) if carried else [], []
        if carried:
            unlisted = [name for name in carried.recordings.unlisted if name not in copied]
        self._dropped += [(row, name, "not among the rows asked for") for row, name in unchosen]
        self._dropped += [(None, name, "no row names this file") for name in unlisted]
        new = sum(entry.is_new for entry in entries)
        unreadable = sum(row.is_unreadable for row in self._done)
        counts = {
            "kept": len(entries) - new,
            "new": new,
            "dropped": sum(bool(row.dropped) for row in self._done) - unreadable,
            "unreadable": unreadable,
            "new_failed": sum(len(row.failed) for row in self._done),
            "not_chosen": len(unchosen),
            "unlisted_files": len(unlisted),
        }
        if unlisted:
            self._notes.append(f"Left out {count(len(unlisted), 'audio file')} that no row names.")
        if self._dropped:
            self._notes.append(f"{DROPPED} lists what is left out, and why.")
        self._write_list(DROPPED, ("row", "name", "reason"), self._dropped)
        return counts

    def _list_renamed(self) -> None:
        """Users' other files know a recording by its stem."""
        renamed = [
            (name, entry.file)
            for entry in self._layout.entries
            if not entry.is_new and (name := self._names[entry.done.number])
            if _stem(name) != _stem(entry.file)
        ]
        if renamed:
            self._write_list(RENAMED, ("name", "file"), renamed)
            self._notes.append(f"{RENAMED} lists {count(len(renamed), 'row')} with a new name.")

    def _write_list(self, file: str, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        columns = {name: [row[at] for row in rows] for at, name in enumerate(names)}
        write_atomically(self._out / file, encodable(csv_text(columns)))

    def _written(self, step: Step) -> Written:
        own = [
            WrittenRow(r.number, None, r.facts, r.dropped, r.is_unreadable, failed=r.failed)
            for r in self._done
        ]
        new = []
        for entry in self._layout.entries:
            number, length = entry.done.number, entry.clip.length
            seconds = length[0] / length[1] if length else None
            if entry.is_new:
                new.append(WrittenRow(number, entry.file, entry.clip.facts, seconds=seconds))
            else:
                own[number] = replace(own[number], file=entry.file, seconds=seconds)
        return Written(self._out, own if self._carried else [], new, step, self._notes)


def finished(out: Path) -> Written | None:
    """What an earlier run of the job gave, if it got to the end."""
    if not (out / RESULT).exists():
        return None
    stored = json.loads((out / RESULT).read_bytes())
    rows, new = ([WrittenRow(**row) for row in stored[name]] for name in ("rows", "new_rows"))
    files = [*stored["tables"], *(row.file for row in (*rows, *new) if row.file)]
    if lost := next((file for file in files if not (out / file).exists()), None):
        raise InputError(
            f"{quote(out)} was finished, but has since lost {quote(lost)}. Delete the folder, or "
            "give --out a new one."
        )
    return Written(out, rows, new, Step(**stored["step"]), stored["notes"], len(rows) or len(new))


def tidy(out: Path, stage: Stage) -> None:
    shutil.rmtree(stage.folder, ignore_errors=True)
    (out / UNFINISHED).unlink(missing_ok=True)


def _unchosen(carried: Carried) -> Iterator[tuple[int, str | None]]:
    recordings, source = carried.recordings, carried.recordings.source
    if len(recordings.rows) < source.row_count:
        names = relative_names(source.row_names(recordings.audio))
        for row in np.setdiff1d(np.arange(source.row_count), recordings.rows).tolist():
            yield row, names[row]


def _stem(path: str) -> str:
    return without_extension(posixpath.basename(path))

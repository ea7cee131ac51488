"""The file of decisions: a CSV that may be opened in a spreadsheet, edited and saved again."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..column_names import name_key
from ..errors import InputError
from ..phrasing import quote, quote_all
from ..request import Location
from ..saving import csv_text
from ..sources.files import has_audio_suffix
from ..sources.spreadsheets import SPREADSHEET_SUFFIXES, read_only_sheet
from ..sources.tables import read_table, read_text

VERSION = 1
SPEECH, NOISY, FINE = MARKS = "speech", "noisy", "fine"
NEEDED = ("file_name", "start", "end", "mark")
COLUMNS = (*NEEDED, "length", "checksum", "version")
SLACK_SECONDS = 0.1  # codecs pad and trim

Times = tuple[float, float]


@dataclass(frozen=True)
class Decision:
    name: str
    times: Times | None  # seconds from the row's start; None: all of it
    mark: str
    length: float | None = None  # of the row that was heard, in seconds
    checksum: str = ""  # of its stored audio
    others: Mapping[str, str] = field(default_factory=dict)  # columns that the user added


def read_decisions(path: Location, marks: Collection[str] = MARKS) -> list[Decision]:
    """A line whose mark was cleared is no decision."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {quote(path)}. Check the path after --review.")
    if not path.stat().st_size:
        raise InputError(
            f"{quote(path)} is empty, as after a failed save. Restore it, or leave out --review."
        )
    try:
        records = _records(path)
    except PermissionError as error:
        raise InputError(f"Cannot read {quote(path)}. Make it readable.") from error
    return [_decision(record, path, marks) for record in records if record["mark"]]


def decisions_text(decisions: Iterable[Decision]) -> str:
    lines = [
        {
            "file_name": _as_text(each.name),
            "start": each.times and each.times[0],
            "end": each.times and each.times[1],
            "mark": each.mark,
            "length": each.length,
            "checksum": each.checksum,
            "version": VERSION,
            **each.others,
        }
        for each in decisions
    ]
    names = dict.fromkeys([*COLUMNS, *(name for line in lines for name in line)])
    return csv_text({name: [line.get(name) for line in lines] for name in names})


def _as_text(name: str) -> str:
    """After an apostrophe, a spreadsheet runs no formula, and leaves `007` and `1-2` alone."""
    name = " ".join(name.splitlines())  # names are matched whatever their white space
    is_safe = name[:1].isalnum() and has_audio_suffix(name.partition("#t=")[0])
    return name if is_safe else f"'{name}"


def _records(path: Path) -> list[dict[str, str]]:
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        table = read_only_sheet(path).text
    elif _has_no_rows(read_text(path)):
        return []
    else:
        table = read_table(path).text
    own = {name_key(name): name for name in COLUMNS}
    table = table.rename_columns([own.get(name_key(name), name) for name in table.column_names])
    records = [
        {name: (cell or "").strip() for name, cell in row.items()} for row in table.to_pylist()
    ]
    for version in {record.get("version", "") for record in records}:
        if version and _number(version) != VERSION:
            raise InputError(
                f"{quote(path)} is of version {quote(version)}, and we read version {VERSION}. "
                "Upgrade hf-spurious."
            )
    if missing := [name for name in NEEDED if name not in table.column_names]:
        raise InputError(
            f"{quote(path)} is not a file of decisions: it lacks {quote_all(missing)}. "
            "Pass the file that `hf-spurious review` wrote."
        )
    return records


def _has_no_rows(text: str) -> bool:
    lines = [words for line in text.lower().splitlines() if (words := re.findall(r"\w+", line))]
    return not lines or (len(lines) == 1 and set(NEEDED) <= set(lines[0]))


def _decision(record: Mapping[str, str], path: Path, marks: Collection[str]) -> Decision:
    name, mark = record["file_name"].removeprefix("'"), record["mark"].lower()

    def refuse(fault: str) -> InputError:
        return InputError(f"In {quote(path)}, a line for {quote(name)} {fault}.")

    def seconds(column: str) -> float | None:
        if not (cell := record.get(column)):
            return None
        if not 0 <= (number := _number(cell)) < math.inf:
            raise refuse(f"has {quote(cell)} for its {column}. Give seconds, such as 1.5")
        return number

    if not name:
        raise InputError(f"A line of {quote(path)} has no file_name. Fill it in, or delete it.")
    if mark not in marks:
        raise refuse(f"has the mark {quote(record['mark'])}. Use one of: {', '.join(marks)}")
    start, end, length = map(seconds, ("start", "end", "length"))
    if (start is None) != (end is None):
        raise refuse("has one time. Give a start and an end, or neither for the whole recording")
    times = None if start is None or end is None else (start, end)
    if times and times[1] <= times[0]:
        raise refuse(f"ends at {times[1]:g} s, not after its start at {times[0]:g} s. Correct it")
    if times and length is not None and times[1] > length + SLACK_SECONDS:
        raise refuse(f"ends at {times[1]:g} s, past its length of {length:g} s. Correct it")
    others = {column: cell for column, cell in record.items() if column not in COLUMNS}
    return Decision(name, times, mark, length, record.get("checksum", "").lower(), others)


def _number(cell: str) -> float:
    """Many spreadsheets write a decimal comma."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan

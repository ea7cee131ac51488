"""Regions as rows: Audacity's labels, and tables with a header."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..column_names import AUDIO_NAMES, BARE_ID_NAMES, SPEAKER_NAMES, name_key
from ..phrasing import listing, quote
from ..rows import thousands
from ..rows.times import TimePair, time_pairs
from ..sources.delimited import body_lines, find_separator, opening_lines
from ..sources.headings import ROWS_INSPECTED, Line
from ..sources.spreadsheets import workbook_lines
from .elan import read_elan, with_plain_headings
from .labels import classified
from .marks import Kind, Mark, Marked, Reading

FILE_NAMES = [
    *(name for name in AUDIO_NAMES if name != "speech"),
    *("uri", "stem", "fileid", "recordingid", "recid", "audioid", "audioname", "clip", "clipid"),
]
# In a file of one recording, these tell its segments or its talkers apart.
OTHER_NAMES = ["name", "session", "sessionid", *BARE_ID_NAMES, *SPEAKER_NAMES]
FLAG_NAMES = ("speech", "isspeech", "vad")
LABEL_NAMES = (*FLAG_NAMES, "label", "type", "class", "event", "text", "value", "annotation")
TALKER_NAMES = ("role", "speakerrole", *SPEAKER_NAMES, "who", "tier")
NO = ("0", "false", "no", "n")
# A transcript may start with `1 2`, but has no tab or fraction there.
TWO_TIMES = re.compile(r" *(\d[\d.,:]*\t *|\d+[.,:][\d.,:]+ +|\d+ +(?=\d+[.,]\d))\d")
HEADER_CURE = "Give it a header such as: file,start,end. Times are in seconds."


def read_text_table(text: str, reading: Reading) -> list[Marked]:
    """Nothing, if it holds no times."""
    text = with_plain_headings(text)
    separator = find_separator(text)
    if _header(opening_lines(text, separator)):
        return _with_header(body_lines(text, separator, 0), reading)
    lines = text.replace('"', "").split("\n")
    if any(map(TWO_TIMES.match, lines)):
        return _audacity([(at, line.split(None, 2)) for at, line in enumerate(lines, 1)], reading)
    return read_elan([(at, line.split("\t")) for at, line in enumerate(lines, 1)], reading)


def read_workbook(path: Path, reading: Reading) -> list[Marked]:
    sheets = {name: lines for name, lines in workbook_lines(path).items() if _header(lines)}
    if len(sheets) == 1:
        return _with_header(next(iter(sheets.values())), reading)
    return [
        marked
        for name, lines in sheets.items()
        for own in [Reading(f"{reading.where} [{quote(name)}]", reading.faults, reading.is_of_one)]
        for marked in _with_header(lines, own, None if reading.is_of_one else name)
    ]


def _audacity(lines: list[Line], reading: Reading) -> list[Marked]:
    """A line that starts with a backslash holds the frequencies of the label above it."""
    marks = []
    for number, cells in lines:
        if cells and cells[0] not in ("\\", "#"):
            start, end, label, *_ = *cells, "", ""
            marks += reading.mark(number, (start, end), label.strip())
    return [Marked(reading.where, classified(marks))]


def _header(lines: Sequence[Line]) -> Line | None:
    return next((line for line in lines[:ROWS_INSPECTED] if time_pairs(line[1])), None)


def _with_header(lines: Sequence[Line], reading: Reading, sheet: str | None = None) -> list[Marked]:
    top, header = _header(lines) or (0, [])
    pair = _only_pair(top, header, reading)
    if not pair:
        return []
    file = _column(header, FILE_NAMES + OTHER_NAMES * (not reading.is_of_one and not sheet))
    label = _column(header, LABEL_NAMES)
    talker = _column([name for name in header if name != file], TALKER_NAMES)
    is_flag = label is not None and name_key(label) in FLAG_NAMES
    found: dict[str | None, list[Mark]] = defaultdict(list)
    _check_thousands([line for line in lines if line[0] > top], header, pair, reading)
    for number, cells in lines:
        if number <= top or cells == header:
            continue
        row = dict(zip(header, [*cells, *[""] * len(header)], strict=False))
        if any(cells[len(header) :]):
            cure = "Put quotes round any cell that holds the separator, such as 1,5."
            reading.fault(number, f"it has {len(cells)} cells, and the header {len(header)}", cure)
        elif file and not row[file]:
            reading.fault(number, f"its {quote(file)} is blank", "Name the recording on each line.")
        else:
            text = row[label] if label else ""
            times = [row[name] for name in pair.names]
            marks = reading.mark(number, times, text, (pair.start, pair.end))
            marks = [mark._replace(talker=row[talker]) for mark in marks] if talker else marks
            if is_flag and text.lower() in NO:
                marks = [mark._replace(kind=Kind.SILENCE) for mark in marks]
            found[row[file] if file else sheet] += marks
    return [
        Marked(reading.where, classified(marks), name, marks[0].line if file else 0)
        for name, marks in found.items()
        if marks
    ]


def _check_thousands(
    lines: Sequence[Line], header: list[str], pair: TimePair, reading: Reading
) -> None:
    cells = [
        (number, cell)
        for number, own in lines
        for name, cell in zip(header, own, strict=False)
        if name in pair.names
    ]
    unclear = pair.may_be_thousands({cell for _, cell in cells})
    for number, cell in cells:
        if cell in unclear:
            reading.fault(number, f"{quote(cell)} may be thousands or a fraction", thousands.CURE)


def _only_pair(line: int, header: list[str], reading: Reading) -> TimePair | None:
    pairs = time_pairs(header)
    starts = listing(quote(pair.start.name) for pair in pairs)
    if len(pairs) > 1:
        reading.fault(line, f"{starts} could each be the start", "Keep one start and one end.")
    elif not pairs[0].is_unit_clear:
        cure = "Name both alike: start and end for seconds, or start_ms and end_ms."
        reading.fault(line, f"the unit of {listing(map(quote, pairs[0].names))} is unclear", cure)
    else:
        return pairs[0]
    return None


def _column(header: list[str], keys: Sequence[str]) -> str | None:
    return next((name for key in keys for name in header if name_key(name) == key), None)

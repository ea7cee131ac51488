"""Tables of paths, as people and spreadsheets save them."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any

import charset_normalizer

from ..column_names import AUDIO_NAMES, name_key
from ..errors import InputError
from ..phrasing import quote
from .files import has_audio_suffix
from .shard import Shard, records_shard, refuse_if_repeated, refuse_if_too_many

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Excel and Notepad write
SEPARATORS = ",;\t|"
ROWS_INSPECTED = 50
QUOTED = re.compile(r'"([^"]|"")*"')

Line = tuple[int, list[str]]  # its number, and its cells


def read_table(path: Path) -> Shard:
    match = charset_normalizer.from_path(path, threshold=1, cp_isolation=ENCODINGS).best()
    if match is None:
        raise InputError(f"{quote(path)} is not text that we can read. Save it as CSV in UTF-8.")
    parse = _json_records if path.suffix.lower() == ".jsonl" else _delimited_records
    records = list(parse(str(match), path))
    if not records:
        raise InputError(f"{quote(path)} has no rows. It needs a header, and a row a recording.")
    refuse_if_too_many(len(records))
    return records_shard(records, path.parent)


def _json_records(text: str, path: Path) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except ValueError:
            record = None
        if not isinstance(record, dict):
            raise InputError(
                f"Line {number} of {quote(path)} is not a JSON object. Put one object on each line."
            )
        yield {
            name.strip().lower(): value.get("path", value) if isinstance(value, dict) else value
            for name, value in record.items()
        }


def _delimited_records(text: str, path: Path) -> Iterator[dict[str, str]]:
    separator = max(SEPARATORS, key=lambda each: _fit(_first_lines(text, each)))
    header_number, header = _find_header(_first_lines(text, separator), path)
    names = [name.lower() for name in header]
    refuse_if_repeated(names, path)
    # Joined tables repeat their header.
    lines = [line for line in _body(text, separator, header_number) if line[1] != header]
    # Some programs end every row with a separator. A row that is wider still has shifted.
    widest = max(len(names), mode([len(cells) for _, cells in lines] or [0]))
    for number, cells in lines:
        if len(cells) > widest or any(cells[len(names) :]):
            raise InputError(
                f"Line {number} of {quote(path)} has {len(cells)} cells, and the header has "
                f"{len(names)}. Put quotes round any cell that holds {quote(separator)}."
            )
        if any("\n" in c and separator in c and _names_audio(c.split(separator)) for c in cells):
            raise InputError(
                f"A quotation mark on line {number} of {quote(path)} is never closed, so it "
                "swallows the rows after it. Close it or remove it."
            )
        yield {name: cell for name, cell in zip(names, cells, strict=False) if name}


def _body(text: str, separator: str, header_number: int) -> list[Line]:
    """The lines under the header."""
    if separator == "\t":  # often written with no quoting, so a sentence may open with a lone `"`
        raw = islice(enumerate(io.StringIO(text, newline=None), 1), header_number - 1, None)
        lines = [(at, list(map(_unquoted, line.split("\t")))) for at, line in raw if line.strip()]
        if len({len(cells) for _, cells in lines}) == 1:
            return [line for line in lines[1:] if any(line[1])]
    return [line for line in _lines(text, separator) if line[0] > header_number]


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if QUOTED.fullmatch(cell) else cell


def _lines(text: str, separator: str) -> Iterator[Line]:
    """The lines that are not empty."""
    stream = io.StringIO(text, newline=None)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Cannot read line {number} of the table: {error}. Look for an unclosed quotation mark."
        ) from error


def _first_lines(text: str, separator: str) -> list[Line]:
    return list(islice(_lines(text[:100_000], separator), ROWS_INSPECTED))


def _fit(lines: list[Line]) -> tuple[bool, int]:
    """The right separator cuts a path's heading out whole, and gives most lines one width."""
    widths = Counter(len(cells) for _, cells in lines if len(cells) > 1)
    return any(_heads_paths(cells) for _, cells in lines), max(widths.values(), default=0)


def _find_header(lines: list[Line], path: Path) -> Line:
    """The header may stand under a title: look between the top and the first audio file."""
    first_row = next((at for at, (_, cells) in enumerate(lines) if _names_audio(cells)), len(lines))
    if not lines[:first_row]:
        raise InputError(
            f"{quote(path)} has no header. Add a first line such as: file_name,label,speaker"
        )
    return max(lines[:first_row], key=lambda line: (_heads_paths(line[1]), sum(map(bool, line[1]))))


def _heads_paths(cells: list[str]) -> bool:
    return any(name_key(cell) in AUDIO_NAMES for cell in cells)


def _names_audio(cells: list[str]) -> bool:
    return any(has_audio_suffix(part) for cell in cells for part in cell.split("\n"))

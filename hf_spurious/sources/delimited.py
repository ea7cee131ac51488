"""Text whose cells stand between commas, semicolons, tabs, `|` or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mode

from ..column_names import KNOWN_NAMES, name_key
from ..errors import InputError
from ..phrasing import count, quote
from .headings import ROWS_INSPECTED, Line, find_header, heads_paths, names_audio, numbered_names
from .limits import MAX_TEXT_BYTES, most_rows, refuse_if_too_large
from .shard import refuse_if_repeated

SEPARATORS = ",;\t|"
SPACES = " "  # any run of spaces and tabs
FREE_TEXT_NAMES = ("name", "text", "transcript", "transcription", "sentence")
QUOTED = re.compile(r'"(?:[^"]|"")*+"')
LINE = re.compile(r"(?!\Z)([^\r\n]*)(?:\r\n?|\n|\Z)")
OPENING_CHARACTERS = 2_000_000  # enough for a header and some rows of the widest table


def delimited_rows(text: str, path: Path, needs_header: bool) -> tuple[list[str], list[list[str]]]:
    """The header, and the rows under it. A row may be shorter, or end in more blank cells."""
    separator = find_separator(text)
    first_lines = opening_lines(text, separator)
    width = max((len(cells) for _, cells in first_lines), default=1)
    refuse_if_too_large(0, width, path)
    header_number, header = find_header(first_lines)
    if not header and (needs_header or not first_lines):
        raise InputError(
            f"{quote(path)} has no header. Add a first line such as: file_name,label,speaker."
            + " Or pass the folder of the audio, and this table with --metadata." * needs_header
        )
    most = most_rows(len(header) or width)
    if max(map(text.count, "\r\n")) > most:  # counting takes far less memory than keeping
        rows = (
            at for at, cells in _lines(text, separator) if at > header_number and cells != header
        )
        refuse_if_too_large(sum(1 for _ in islice(rows, most + 1)), len(header) or width, path)
    # Joined tables repeat their header.
    lines = [line for line in body_lines(text, separator, header_number) if line[1] != header]
    usual = mode([len(cells) for _, cells in lines] or [0])
    names = [name.lower() for name in header] or numbered_names(usual)
    refuse_if_repeated(names, path)
    # Tables with `|` are never quoted, and a reader of LibriSpeech is called `|CBW|Simon`.
    if separator == "|" and name_key(names[-1]) in FREE_TEXT_NAMES and usual == len(names):
        last = usual - 1
        lines = [(at, [*cells[:last], "|".join(cells[last:])]) for at, cells in lines]
    for number, cells in lines:
        # Some programs end every row with a separator. A row that is wider still has shifted.
        is_wide = len(cells) > max(len(names), usual) or any(cells[len(names) :])
        if is_wide or (separator == SPACES and len(cells) < len(names)):
            cure = (
                "Spaces cannot mark an empty cell or be part of one: save it as CSV."
                if separator == SPACES
                else f"Put quotes round any cell that holds {quote(separator)}."
            )
            raise InputError(
                f"Line {number} of {quote(path)} has {count(len(cells), 'cell')}, and the "
                f"{'header has' if header else 'others have'} {len(names)}. {cure}"
            )
        if any(_swallows_rows(cell, separator, len(names)) for cell in cells if "\n" in cell):
            raise InputError(
                f"A quotation mark on line {number} of {quote(path)} is never closed, so it "
                "swallows the rows after it. Close it or remove it."
            )
    return header or names, [cells for _, cells in lines]


def _swallows_rows(cell: str, separator: str, width: int) -> bool:
    later = [line.split(separator) for line in cell.split("\n")[1:] if line]
    are_rows = len(later) > 1 and all(len(cells) == width > 1 for cells in later[:-1])
    return separator in cell and (are_rows or names_audio(cell.split(separator)))


def body_lines(text: str, separator: str, header_number: int) -> list[Line]:
    """The lines under the header."""
    if separator == "\t":  # often written with no quoting, so a sentence may open with a lone `"`
        raw = islice(enumerate(each_line(text), 1), max(header_number - 1, 0), None)
        lines = [(at, list(map(_unquoted, line.split("\t")))) for at, line in raw if line.strip()]
        if len({len(cells) for _, cells in lines}) == 1:
            return [line for line in lines if line[0] > header_number and any(line[1])]
    return [line for line in _lines(text, separator) if line[0] > header_number]


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if QUOTED.fullmatch(cell) else cell


def each_line(text: str) -> Iterator[str]:
    """Whatever the line ends. `StringIO` would first copy the text, at four bytes a character."""
    return (f"{match[1]}\n" for match in LINE.finditer(text))


def _lines(text: str, separator: str) -> Iterator[Line]:
    """The lines that are not empty."""
    stream = each_line(text)
    if separator == SPACES:
        stream = (line.replace("\t", " ").strip() for line in stream)
    csv.field_size_limit(MAX_TEXT_BYTES)  # a long interview's transcript is past its default
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    number = 1
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells):
            yield number, cells
        number = reader.line_num + 1


def opening_lines(text: str, separator: str) -> list[Line]:
    return list(islice(_lines(text[:OPENING_CHARACTERS], separator), ROWS_INSPECTED))


def find_separator(text: str) -> str:
    """Spaces only where nothing else divides most lines, since names and sentences hold them."""
    best = max(SEPARATORS, key=lambda each: _fit(opening_lines(text, each)))
    lines = opening_lines(text, best)
    divided = _divided(lines)
    if any(heads_paths(cells) for _, cells in lines) or 2 * divided > len(lines):
        return best
    return SPACES if _divided(opening_lines(text, SPACES)) > 2 * divided else best


def _fit(lines: list[Line]) -> tuple[bool, int]:
    """The right separator cuts the headings out whole, and gives most lines one width."""
    names = ({*map(name_key, cells)} & KNOWN_NAMES for _, cells in lines if len(cells) > 1)
    known = max(map(len, names), default=0)
    return any(heads_paths(cells) for _, cells in lines), known + _divided(lines)


def _divided(lines: list[Line]) -> int:
    """The most lines that have one width, of two cells or more."""
    widths = Counter(len(cells) for _, cells in lines if len(cells) > 1)
    return max(widths.values(), default=0)

"""Which line of a table is its header, if any is. It may stand under a title."""

import re
from statistics import median

from ..column_names import AUDIO_NAMES, KNOWN_NAMES, name_key
from .files import has_audio_suffix

ROWS_INSPECTED = 50

Line = tuple[int, list[str]]  # its number, and its cells


def find_header(lines: list[Line]) -> Line:
    """With no header, it has no cells, and the number of the line above the first row."""
    if not lines:
        return 0, []
    if any(names_audio(cells) for _, cells in lines):
        full = lines
        first_row = next(at for at, (_, cells) in enumerate(lines) if names_audio(cells))
    else:
        usual = median(_filled(cells) for _, cells in lines)
        full = [line for line in lines if 2 * _filled(line[1]) > usual]
        rows = (at for at, (_, cells) in enumerate(full) if _is_row(cells, full[at + 1 :]))
        first_row = next(rows, len(full))
    if not first_row:
        above = [line for line in lines if line[0] < full[0][0] and _filled(line[1]) > 1]
        return above[-1] if above else (full[0][0] - 1, [])
    return max(full[:first_row], key=lambda line: _as_header(line[1], full[first_row:]))


def numbered_names(width: int) -> list[str]:
    return [f"column{number + 1}" for number in range(width)]


def heads_paths(cells: list[str]) -> bool:
    return any(name_key(cell) in AUDIO_NAMES for cell in cells)


def names_audio(cells: list[str]) -> bool:
    return any(has_audio_suffix(part) for cell in cells for part in cell.split("\n"))


def _as_header(cells: list[str], rows: list[Line]) -> tuple[bool, bool, int]:
    """A line such as `Group: controls` may have a known name too, but it is narrower."""
    is_wide = all(_filled(cells) >= _filled(row) for _, row in rows[:1])
    is_known = any(name_key(cell) in KNOWN_NAMES for cell in cells)
    return heads_paths(cells), is_known and is_wide, _filled(cells)


def _is_row(cells: list[str], later: list[Line]) -> bool:
    """Whether a cell is like those below it, and none is a column's name."""
    is_alike = False
    for at, cell in enumerate(cells):
        below = [row[at] for _, row in later if row != cells and at < len(row) and row[at]]
        if cell in below:
            is_alike = True
        elif name_key(cell) in KNOWN_NAMES:
            return False
        elif "9" in (shape := _shape(cell)):
            is_alike |= 2 * sum(_shape(other) == shape for other in below) > len(below)
    return is_alike


def _shape(cell: str) -> str:
    """`a_9`, for `LA_0079`."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", cell))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))

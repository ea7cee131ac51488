"""Excel and OpenDocument workbooks."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from ..errors import InputError
from ..phrasing import quote, quote_all
from ..request import as_text
from .files import unreadable
from .headings import ROWS_INSPECTED, Line, find_header, heads_paths, numbered_names
from .limits import refuse_if_too_large
from .shard import Shard, refuse_if_repeated
from .tables import no_rows, rows_shard

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def read_sheets(path: Path) -> dict[str, Shard]:
    """Each sheet that can be seen and has rows, by name."""
    tables = {name: _table(lines, path) for name, lines in workbook_lines(path).items()}
    sheets = {name: rows_shard(*table, path) for name, table in tables.items() if table[1]}
    if not sheets:
        raise no_rows(path)
    return sheets


def read_only_sheet(path: Path) -> Shard:
    """The one that lists the recordings."""
    sheets = read_sheets(path)
    listing = [name for name, shard in sheets.items() if heads_paths(shard.text.column_names)]
    if len(names := listing or list(sheets)) > 1:
        raise InputError(
            f"{quote(path)} has the sheets {quote_all(names)}. Save the right one as CSV; or pass "
            "the folder of the audio as the source, and this file with --metadata."
        )
    return sheets[names[0]]


def workbook_lines(path: Path) -> dict[str, list[Line]]:
    """The lines that are not empty, of each sheet that can be seen."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            knows_merges = path.suffix.lower() != ".ods"
            return {name: _lines(book, name, knows_merges, path) for name in shown}
    except CalamineError as error:
        cure = (
            "Remove its password" if isinstance(error, PasswordError) else "Save its table as CSV"
        )
        raise InputError(f"Cannot read {quote(path)} ({error}). {cure}.") from error
    except OSError as error:
        raise unreadable(path, error) from error


def _lines(book: CalamineWorkbook, name: str, knows_merges: bool, path: Path) -> list[Line]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merges)
    bottom, right = sheet.end or (0, 0)
    refuse_if_too_large(bottom + 1, right + 1, path)
    rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged down a column, such as a group's name, holds for each of its rows.
    for (top, left), (bottom, _) in (knows_merges and sheet.merged_cell_ranges) or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    lines = [(at, list(map(_text, r))) for at, r in enumerate(rows, 1) if r.count("") < len(r)]
    lines = [line for line in lines if any(line[1])]
    first = min((next(at for at, c in enumerate(cells) if c) for _, cells in lines), default=0)
    return [(number, cells[first:]) for number, cells in lines]


def _text(cell: Any) -> str:
    return (as_text(cell.total_seconds() if isinstance(cell, timedelta) else cell) or "").strip()


def _table(lines: list[Line], path: Path) -> tuple[list[str], list[list[str]]]:
    header_number, header = find_header(lines[:ROWS_INSPECTED])
    rows = [cells for number, cells in lines if number > header_number and cells != header]
    names = [name.lower() for name in header] or numbered_names(len(rows[0]) if rows else 0)
    refuse_if_repeated(names, path)
    return names, rows

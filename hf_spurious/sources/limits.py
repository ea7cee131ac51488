"""How much we read. docs/inputs.md states each limit."""

from pathlib import Path

from ..errors import InputError
from ..phrasing import quote

MAX_ROWS = 2_000_000
MAX_COLUMNS = 20_000  # more than a spreadsheet has
MAX_CELLS = 50_000_000
MAX_TEXT_BYTES = 2 * 10**9


def refuse_if_too_many(rows: int, path: Path | None = None) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"{quote(path) if path else 'The source'} has more than the limit of {MAX_ROWS:,} "
            "rows. Check a sample of its speakers."
        )


def refuse_if_too_large(rows: int, columns: int, path: Path) -> None:
    """For a table that is held whole, as text."""
    refuse_if_too_many(rows, path)
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        limit = f"{MAX_COLUMNS:,} columns" if columns > MAX_COLUMNS else f"{MAX_CELLS:,} cells"
        raise InputError(
            f"{quote(path)} has more than the limit of {limit}. Keep only the columns that say "
            "what each recording is."
        )


def most_rows(columns: int) -> int:
    return min(MAX_ROWS, MAX_CELLS // columns)

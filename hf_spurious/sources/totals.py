"""The lines of sums and means that people add under a table."""

import re
from collections.abc import Sequence

NAME = re.compile(
    r"(grand )?totals?|sum|mean|average|median|sd|summe|gesamt|mittelwert|moyenne|totale|promedio",
    re.IGNORECASE,
)
FIGURE = re.compile(r"[-+]?[\d.,\s]+%?")


def without_totals(rows: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    """Such a line would count as a row with no audio, and move the median of a score."""
    end = len(rows)
    while end and _is_total(rows[end - 1], rows[: end - 1]):
        end -= 1
    return rows[:end]


def _is_total(cells: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    """A name such as "Total", and then only figures. A class of that name stands above too."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    return (
        len(filled) > 1
        and bool(NAME.fullmatch(filled[0].removesuffix(":")))
        and all(map(FIGURE.fullmatch, filled[1:]))
        and not any(cell.strip().lower() == filled[0].lower() for row in above for cell in row)
    )

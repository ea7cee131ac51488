"""Numbers that a spreadsheet shows with a mark between their thousands."""

import re
import unicodedata
from collections.abc import Collection

GROUPED = re.compile(
    r"[-+]?\d{1,3}(?P<mark>[,. '\u2019])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[,.]\d+)?"
)
EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([,.])\d{3}")  # thousands, or three decimals
DECIMALS = re.compile(r"([,.])\d+$")
HUNDREDS = re.compile(r"[-+]?[1-9]\d\d")
CURE = "Save the numbers with no thousands separator."


def ungrouped(text: str) -> str:
    """Without the marks that can only be between thousands.

    >>> [ungrouped(text) for text in ("1,234.5", "1 250", "1,250")]
    ['1234.5', '1250', '1,250']
    """
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    match = GROUPED.fullmatch(text)
    is_clear = match and not re.fullmatch(r"[-+]?\d+[,.]\d+", text)
    return text.replace(match["mark"], "") if match and is_clear else text


def has_hundreds(cells: Collection[str]) -> bool:
    return any(map(HUNDREDS.fullmatch, cells))


def may_be_thousands(cells: Collection[str], suspect_marks: str = "") -> set[str]:
    """`1,300` is 1.3 beside `0,5`, and not beside `0.5`. With neither, unless its mark is suspect.

    >>> may_be_thousands(["0.5", "1.300", "1,300"])
    {'1,300'}
    """
    either = {cell: match[1] for cell in cells if (match := EITHER.fullmatch(cell))}
    others = (cell for cell in cells if cell not in either) if either else ()
    decimal = {match[1] for cell in others if (match := DECIMALS.search(ungrouped(cell)))}
    suspects = set(",." if decimal else suspect_marks) - decimal
    return {cell for cell, mark in either.items() if mark in suspects}

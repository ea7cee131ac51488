"""From a label column's text to classes."""

import math
import re
import unicodedata
from collections import Counter
from typing import Literal

import numpy as np

from ..column_names import LABEL_NAMES, OTHER_LABEL_NAMES, SPEAKER_NAMES, name_key
from ..errors import InputError
from ..phrasing import listing, quote
from ..results import Note
from ..sources.source import Column
from .partitions import distinct

LabelKind = Literal["classes", "continuous"]
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
# Among numbers these are holes. Among names they are classes: a diagnosis may be "None".
HOLES = {"na", "n/a", "nan", "none", "null", "-", ".", "?"}
SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
MOST_UNNAMED_CLASSES = 10


def as_number(text: str) -> float | None:
    number = float(text.replace(",", ".")) if NUMBER.fullmatch(text) else math.nan
    return number if math.isfinite(number) else None


def to_classes(column: Column, name: str, kind: LabelKind | None) -> tuple[Column, list[Note]]:
    """Each row's class, or None if it is unlabelled."""
    plain = {text: _plain(text) for text in distinct(column)}
    column = [plain.get(text or "") for text in column]
    numbers = {text: as_number(text) for text in distinct(column) if text.lower() not in HOLES}
    words = sorted(text for text, number in numbers.items() if number is None)
    values = {text: number for text, number in numbers.items() if number is not None}
    if not any(number < 0 and number != -1 for number in values.values()):
        column = [None if values.get(text or "") == -1 else text for text in column]
        values = {text: number for text, number in values.items() if number != -1}

    scale = set(values.values())
    if kind == "continuous" or (
        kind is None and _is_scale(scale, name) and len(words) < len(scale)
    ):
        if words:
            raise InputError(
                f"The label {quote(name)} looks like a scale, but {quote(words[0])} is no number. "
                "Correct or blank that cell, or pass --label-kind classes."
            )
        return _split_at_median([values.get(text or "") for text in column], name)
    if words or len(scale) < 2:
        return unify_spelling(column, name)
    return [text if text in values else None for text in column], []


def to_speakers(column: Column, name: str) -> Column:
    """Read as classes are, except that `NA` is never a name: it would join strangers."""
    known = [None if (text or "").lower() in HOLES else text for text in column]
    return to_classes(known, name, "classes")[0]


def _plain(text: str) -> str | None:
    """`1.0` is `1`, but `007` is not `07`."""
    if as_number(text) is None:
        return None if text.upper() in SPREADSHEET_ERRORS else text
    return re.sub(r"[.,]0*$", "", text).replace(",", ".") or "0"


def _is_scale(values: set[float], name: str) -> bool:
    """Whether numbers measure something (a score, an age) rather than stand for classes."""
    if len(values) <= 2:
        return False
    if not all(value.is_integer() for value in values):
        return True
    is_id = name_key(name) in SPEAKER_NAMES or re.search(r"(^|[\W_])(id|class)$", name.lower())
    is_named_as_class = name_key(name) in (*LABEL_NAMES, *OTHER_LABEL_NAMES)
    counts_up = min(values) in (0, 1) and max(values) < 1.25 * len(values)
    return len(values) > MOST_UNNAMED_CLASSES and not (is_id or (is_named_as_class and counts_up))


def _split_at_median(numbers: list[float | None], name: str) -> tuple[Column, list[Note]]:
    known = np.array([number for number in numbers if number is not None])
    if not len(known):
        return [None] * len(numbers), []
    median = float(np.median(known))
    # Rows at the median join the smaller side.
    ties_are_low = np.sum(known < median) <= np.sum(known > median)
    signs = ("<=", ">") if ties_are_low else ("<", ">=")
    low, high = (f"{sign} {median:g}" for sign in signs)
    classes = [
        None if n is None else low if n < median or (n == median and ties_are_low) else high
        for n in numbers
    ]
    text = (
        f"The label {quote(name)} is continuous, so it was split at its median, {median:g}. "
        "If its numbers stand for classes, pass --label-kind classes."
    )
    return classes, [Note(kind="median_split", text=text)]


def unify_spelling(column: Column, name: str) -> tuple[Column, list[Note]]:
    """`AD` and `ad` are one value, under its commonest spelling."""
    times = Counter(filter(None, column))
    commonest: dict[str, str] = {}
    spelling = {}
    for text in sorted(times, key=lambda text: (-times[text], text)):
        key = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
        spelling[text] = commonest.setdefault(key, text)
    merged = [f"{quote(text)} as {quote(to)}" for text, to in spelling.items() if text != to]
    note = Note(kind="merged_spellings", text=f"In {quote(name)}, read {listing(merged, 3)}.")
    return [spelling.get(text or "") for text in column], [note] if merged else []

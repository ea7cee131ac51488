"""From a label column's text to classes."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from ..column_names import LABEL_NAMES, OTHER_LABEL_NAMES, SPEAKER_NAMES, name_key
from ..errors import InputError
from ..phrasing import listing, quote
from ..request import LabelKind
from ..results import Note
from ..sources.source import Column
from . import thousands
from .partitions import distinct

NUMBER = re.compile(r"[-+]?(\d++[.,]?\d*+|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
# Among numbers these are holes. Among names they are classes: a diagnosis may be "None".
HOLES = {"na", "n/a", "nan", "none", "null", "-", ".", "?"}
SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
INVISIBLE = re.compile("[\0\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")  # pasted with text
MOST_UNNAMED_CLASSES = 10


def as_number(text: str) -> float | None:
    number = float(text.replace(",", ".")) if NUMBER.fullmatch(text) else math.nan
    return number if math.isfinite(number) else None


def as_score(text: str) -> float | None:
    """Also as a spreadsheet shows it: `1 234,5`."""
    return as_number(thousands.ungrouped(text))


@dataclass(frozen=True)
class Cut:
    """Where a scale is split in two."""

    at: float
    ties_are_low: bool = False

    def name(self, number: float) -> str:
        is_low = number < self.at or (number == self.at and self.ties_are_low)
        signs = (">", "<=") if self.ties_are_low else (">=", "<")
        return f"{signs[is_low]} {self.at:g}"


def to_classes(
    column: Column,
    name: str,
    kind: LabelKind | None,
    threshold: float | None = None,
    is_synthetic: Sequence[bool] = (),
) -> tuple[Column, list[Note], Cut | None]:
    """Each row's class, or None if it is unlabelled. Synthetic rows do not move a median."""
    plain = {text: _plain(text) for text in distinct(column)}
    column = [plain.get(text or "") for text in column]
    numbers = {text: as_score(text) for text in distinct(column) if text.lower() not in HOLES}
    words = sorted(text for text, number in numbers.items() if number is None)
    values = {text: number for text, number in numbers.items() if number is not None}
    if not any(number < 0 and number != -1 for number in values.values()):
        column = [None if values.get(text or "") == -1 else text for text in column]
        values = {text: number for text, number in values.items() if number != -1}

    scale = set(values.values())
    is_inferred = kind is None and _is_scale(scale, name) and len(words) < len(scale)
    if kind == "continuous" or threshold is not None or is_inferred:
        if words:
            cure = "or pass --label-kind classes" if threshold is None else "or check --label"
            raise InputError(
                f"The label {quote(name)} is read as a scale, but {quote(words[0])} is no number. "
                f"Correct or blank that cell, {cure}."
            )
        _refuse_if_thousands(plain, name)
        scores = [values.get(text or "") for text in column]
        return _cut_in_two(scores, is_synthetic, name, threshold)
    if words or len(scale) < 2:
        return *unify_spelling(column, name), None
    return [text if text in values else None for text in column], [], None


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


def _refuse_if_thousands(cells: Collection[str], name: str) -> None:
    if unclear := thousands.may_be_thousands(cells, ",." * thousands.has_hundreds(cells)):
        raise InputError(
            f"In the label {quote(name)}, {quote(min(unclear))} may be thousands or a fraction. "
            f"{thousands.CURE}"
        )


def _cut_in_two(
    numbers: list[float | None], is_synthetic: Sequence[bool], name: str, threshold: float | None
) -> tuple[Column, list[Note], Cut | None]:
    scored = [pair for pair in zip_longest(numbers, is_synthetic) if pair[0] is not None]
    known = np.array([n for n, is_made in scored if not is_made] or [n for n, _ in scored])
    if not len(known):
        return [None] * len(numbers), [], None
    median = float(np.median(known))
    # Rows at the median join the smaller side.
    cut = Cut(median, bool(np.sum(known < median) <= np.sum(known > median)))
    text = (
        f"The label {quote(name)} is continuous, so it was split at its median, {median:g}. "
        "Give another cut with --threshold, or, if its numbers are classes, --label-kind classes."
    )
    notes = [Note(kind="median_split", text=text)]
    if threshold is not None:
        cut, notes = Cut(threshold), []
    return [None if number is None else cut.name(number) for number in numbers], notes, cut


def spelling_key(text: str | None) -> str:
    """The same for `AD` and `ad `, and for `1` and `1.0`."""
    text = _plain(INVISIBLE.sub("", text or "").strip()) or ""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def unify_spelling(column: Column, name: str) -> tuple[Column, list[Note]]:
    """`AD` and `ad` are one value, under its commonest spelling."""
    times = Counter(filter(None, column))
    commonest: dict[str, str] = {}
    spelling = {}
    for text in sorted(times, key=lambda text: (-times[text], text)):
        spelling[text] = commonest.setdefault(spelling_key(text), text)
    merged = [f"{quote(text)} as {quote(to)}" for text, to in spelling.items() if text != to]
    note = Note(kind="merged_spellings", text=f"In {quote(name)}, read {listing(merged, 3)}.")
    return [spelling.get(text or "") for text in column], [note] if merged else []

"""The columns of a table with no header, which only their values can explain."""

import re

from ..column_names import NUMBERED_NAME
from ..errors import InputError
from ..phrasing import quote, quote_all
from ..sources.source import Column
from .partitions import distinct, is_same_partition
from .paths import LEAST_SPEAKERS

ASVSPOOF_CLASSES = {"bonafide", "spoof"}


def asvspoof_roles(columns: dict[str, Column]) -> tuple[str | None, str | None]:
    """The label and the speaker, if the columns are those of an ASVspoof protocol."""
    for name, column in columns.items():
        if set(map(str.casefold, distinct(column))) == ASVSPOOF_CLASSES:
            speakers = distinct(columns.get("column1", []))
            is_speaker = all(re.fullmatch(r"[A-Z]+_\w+", value) for value in speakers)
            return name, "column1" if is_speaker and _repeats(columns.get("column1", [])) else None
    return None, None


def refuse_if_speaker_is_among(columns: dict[str, Column], labels: Column) -> None:
    candidates = [
        f"{quote(name)} ({quote_all(sorted(distinct(column)), 3)})"
        for name, column in columns.items()
        if len(distinct(column)) >= LEAST_SPEAKERS
        and _repeats(column)
        and not is_same_partition(column, labels)
    ]
    if candidates:
        raise InputError(
            f"A table has no header, and the speaker could be {' or '.join(candidates)}. "
            "Choose with --group, or pass --group none."
        )


def is_unnamed(name: str) -> bool:
    return bool(NUMBERED_NAME.fullmatch(name))


def _repeats(column: Column) -> bool:
    return len(distinct(column)) < sum(map(bool, column))

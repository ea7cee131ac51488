"""The columns of joined tables, and of the recordings. Those of one name become one.

So tables for each split are stacked, and tables of other facts stand side by side.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from ..column_names import BARE_ID_NAMES, NEVER_LABEL_NAMES, OTHER_LABEL_NAMES, name_key
from ..errors import InputError
from ..phrasing import quote, quote_all
from ..results import Note, SideTable
from ..sources.files import extension
from ..sources.side_tables import Table
from ..sources.source import Column
from .columns import COLUMNS_SHOWN, Columns, named
from .key_forms import stem
from .keys import FIELD, Key
from .labels import as_number
from .partitions import distinct


@dataclass
class Joined:
    """Each list has an entry for every recording."""

    is_unmatched: np.ndarray
    columns: dict[str, Column] = field(default_factory=dict)
    tables: list[SideTable] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)  # columns that are no label
    shared_keys: list[str] = field(default_factory=list)  # and that may stand for the speaker
    faults: dict[str, str] = field(default_factory=dict)  # why a column cannot be relied on
    notes: list[Note] = field(default_factory=list)

    def refuse_faults(self, used: Iterable[str | None]) -> None:
        """Tables may disagree about anything that the check does not depend on."""
        for name in used:
            if name in self.faults:
                raise InputError(self.faults[name or ""])


def merge(
    joined: Joined,
    fitted: list[tuple[Table, Key]],
    names: Column,
    own: Columns,
    splits: Column,
    asked_columns: Collection[str | None],
) -> None:
    spelling = _spellings(fitted, asked_columns, joined)
    for table, key in fitted:
        _add_table(joined, table, key, spelling, names)
    _note_missing_columns(joined, fitted, spelling)
    _add_splits(joined, fitted, splits, names)
    _settle_with_own(joined, own, names)


def _spellings(
    fitted: list[tuple[Table, Key]], asked: Collection[str | None], joined: Joined
) -> dict[str, str]:
    """One name for each column, as the first table has it. DAIC-WOZ's test split drops an `8`."""
    first: dict[str, str] = {}
    spelling = {n: first.setdefault(name_key(n), n) for table, _ in fitted for n in table.columns}
    holders = {
        name: [key for table, key in fitted if name in map(spelling.get, table.columns)]
        for name in first.values()
    }
    for plain_key, plain in first.items():
        numbered = [n for k, n in first.items() if k != plain_key == re.sub(r"\d", "", k)]
        if len(numbered) == 1 and _are_stacked(holders[plain], holders[numbered[0]]):
            is_asked = plain_key in [name_key(name) for name in asked if name]
            old, new = (numbered[0], plain) if is_asked else (plain, numbered[0])
            spelling = {name: new if to == old else to for name, to in spelling.items()}
            text = f"In the side tables, read the column {quote(old)} as {quote(new)}."
            joined.notes.append(Note(kind="merged_columns", text=text))
    return spelling


def _are_stacked(some: list[Key], others: list[Key]) -> bool:
    return not any(
        any(map(all, zip(one.of_recordings, other.of_recordings, strict=True)))
        for one in some
        for other in others
    )


def _add_table(
    joined: Joined, table: Table, key: Key, spelling: dict[str, str], names: Column
) -> None:
    first_row: dict[str | None, int] = {}
    repeats = [
        (first_row[value], row)
        for row, value in enumerate(key.of_rows)
        if value in key.matched and first_row.setdefault(value, row) != row
    ]
    rows = [first_row.get(value) for value in key.of_recordings]
    key_name = spelling.get(key.column, key.column)
    listed = table.columns.get(key.column, key.of_rows)
    for column, cells in ({key.column: listed} | table.columns).items():
        if column == key.column and key.is_same_column:
            continue
        name, cells = spelling.get(column, column), list(cells)
        for first, row in repeats:
            if column != key.column and _differ(cells[first], cells[row]):
                joined.faults.setdefault(
                    name,
                    f"{quote(table.name)} lists {quote(listed[row])} twice, with {quote(name)} "
                    f"{quote(cells[first])} and {quote(cells[row])}. Keep one row, or join on "
                    'more columns with a template, such as --metadata-key "{id}_{visit}".',
                )
            cells[first] = cells[first] or cells[row]
        _add_column(joined, name, [None if row is None else cells[row] for row in rows], names)
    joined.keys.append(key_name)
    if person := _leading_id(table, key):
        joined.shared_keys += {spelling[person]} - set(joined.shared_keys)
    elif _is_shared(key, names) and not key.is_same_column:
        joined.shared_keys += {key_name} - set(joined.shared_keys)


def _add_column(joined: Joined, name: str, column: Column, names: Column) -> None:
    if name in joined.columns:
        earlier = joined.columns[name]
        if (row := _first_difference(earlier, column)) is not None:
            joined.faults.setdefault(
                name,
                f"Two side tables give {_called(names, row)} the {quote(name)} "
                f"{quote(earlier[row])} and {quote(column[row])}. Correct one, or leave it out.",
            )
        column = _filled(earlier, column)
    joined.columns[name] = column


def _leading_id(table: Table, key: Key) -> str | None:
    """In `{id}_{visit}`, the person is the `id`, whose visits must share a fold."""
    fields = [name_key(name) for name in FIELD.findall(key.column)]
    for name in named(table.columns, set(fields[:1]) & set(BARE_ID_NAMES)):
        if len(distinct(table.columns[name])) < len(distinct(key.of_rows)):
            return name
    return None


def _is_shared(key: Key, names: Column) -> bool:
    """Whether most recordings share their key with another, as one person's would."""
    if name_key(key.column) in {*OTHER_LABEL_NAMES, *NEVER_LABEL_NAMES} - {"id"}:
        return False
    pairs = zip(key.of_recordings, names, strict=True)
    files = {(value, name or row) for row, (value, name) in enumerate(pairs) if value}
    # `x.wav` and `x.mp3` are one recording.
    sizes = Counter((value, extension(str(name))) for value, name in files).values()
    return 2 * sum(size for size in sizes if size > 1) >= len(files)


def _note_missing_columns(
    joined: Joined, fitted: list[tuple[Table, Key]], spelling: dict[str, str]
) -> None:
    """A split that calls its label something else would be lost."""
    headers = [{spelling[name] for name in table.columns} for table, _ in fitted]
    for (table, key), header in zip(fitted, headers, strict=True):
        for name in joined.columns.keys() - header:
            elsewhere = set().union(*(other for other in headers if name in other))
            unknown = sorted(header - elsewhere - {spelling.get(key.column)})
            pairs = zip(key.of_recordings, joined.columns[name], strict=True)
            if unknown and not any(map(all, pairs)):
                joined.faults.setdefault(
                    name,
                    f"{quote(table.name)} has no column {quote(name)}, so its recordings would be "
                    f"lost. If one of {quote_all(unknown, COLUMNS_SHOWN)} is the same thing, "
                    "rename it. If not, leave that table out.",
                )


def _add_splits(
    joined: Joined, fitted: list[tuple[Table, Key]], splits: Column, names: Column
) -> None:
    """Tables for several splits know better than the folders. One table's name may be chance."""
    by_name = Joined(joined.is_unmatched)
    for table, key in fitted:
        if table.split:
            _add_column(by_name, "split", [v and table.split for v in key.of_recordings], names)
    stated = [joined.columns.pop(name) for name in named(list(joined.columns), ["split"])]
    named_splits = list(by_name.columns.values())
    are_several = len({table.split for table, _ in fitted} - {None}) > 1
    columns = [*stated, *named_splits, splits] if are_several else [*stated, splits, *named_splits]
    if stated or named_splits:
        joined.columns["split"] = [
            next(filter(None, row), None) for row in zip(*columns, strict=True)
        ]
    if by_name.faults and not stated:
        joined.faults |= by_name.faults
        text = "Some recordings are in the tables of two splits. Each counts for the first."
        joined.notes.append(Note(kind="shared_rows", text=text))


def _settle_with_own(joined: Joined, own: Columns, names: Column) -> None:
    """A column that the recordings have too is filled in; or, if they differ, both are kept."""
    for name in [name for name in joined.columns if name != "split"]:
        for mine in named(own, [name_key(name)])[:1]:
            theirs, new_name = joined.columns.pop(name), mine
            joined.columns[mine] = _filled(own[mine], theirs)
            if name in joined.faults:
                joined.faults[mine] = joined.faults[name]
            row = _first_difference(own[mine], theirs)
            if row is not None and stem(theirs[row] or "") != stem(own[mine][row] or ""):
                new_name = f"metadata_{name}"
                joined.columns |= {f"source_{name}": own[mine], new_name: theirs}
                if name in joined.faults:
                    joined.faults[new_name] = joined.faults[name]
                joined.faults[mine] = (
                    f"The source gives {_called(names, row)} the {quote(mine)} "
                    f"{quote(own[mine][row])}, and a side table gives {quote(theirs[row])}. "
                    f"Name the right column: {quote(f'source_{name}')} or {quote(new_name)}."
                )
            for keys in (joined.keys, joined.shared_keys):
                keys[:] = [new_name if key == name else key for key in keys]


def _filled(column: Column, other: Column) -> Column:
    return [one or two for one, two in zip(column, other, strict=True)]


def _first_difference(one: Column, other: Column) -> int | None:
    pairs = enumerate(zip(one, other, strict=True))
    return next((row for row, pair in pairs if _differ(*pair)), None)


def _differ(one: str | None, other: str | None) -> bool:
    if not one or not other or one.casefold() == other.casefold():
        return False
    return as_number(one) is None or as_number(one) != as_number(other)


def _called(names: Column, row: int) -> str:
    return quote(names[row]) if names[row] else f"row {row}"

"""Which column of a side table names the recordings, and how. Where that is a guess, we ask."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ..column_names import NUMBERED_NAME, SPEAKER_NAMES, is_id_name, name_key
from ..errors import InputError
from ..phrasing import for_shell, quote, quote_all
from ..sources.side_tables import Table
from ..sources.source import Column
from .columns import COLUMNS_SHOWN, Columns, find_column, named
from .key_forms import Form, Spelled, column_form, match_paths, other_forms, path_form, stem
from .partitions import distinct
from .times import time_pairs

FIELD = re.compile(r"\{([^{}:]+)(?::[^{}]*)?\}")  # zeros in front never matter, so nor does `:03d`
LETTERED = re.compile(r"([^\W\d_]+)0*(\d+)")
RIVAL_SHARE, CLEAR_SHARE = 0.5, 0.75  # of the values that the best key matches


@dataclass(frozen=True)
class Key:
    """One way to join. Its values are spelled alike on both sides."""

    column: str  # or the template
    form: str
    is_same_column: bool  # the recordings have a column of that name, and it was matched
    of_rows: Column
    of_recordings: Column  # None where the table does not name it

    @cached_property
    def matched(self) -> set[str]:
        return distinct(self.of_recordings)

    @cached_property
    def row_share(self) -> float:
        return len(self.matched) / len(distinct(self.of_rows))

    @cached_property
    def may_be_chance(self) -> bool:
        """Row numbers, ages and scores all look like numeric ids."""
        return not self.is_same_column and 2 * sum(map(str.isdigit, self.matched)) > len(
            self.matched
        )

    def agrees_with(self, other: "Key") -> bool:
        """Whether the recordings that both name, and there are some, get rows that both allow."""
        allowed = set(zip(self.of_rows, other.of_rows, strict=True))
        pairs = {p for p in zip(self.of_recordings, other.of_recordings, strict=True) if all(p)}
        return bool(pairs) and pairs <= allowed

    def __str__(self) -> str:
        return f"{quote(self.column)} as {self.form}"


def choose_keys(
    tables: Sequence[Table], names: Column, columns: Columns, asked: str | None
) -> list[Key | None]:
    """A key for each table, or None if it names no recording."""
    own, _, theirs = (asked or "").partition("=")
    given = [_asked_column(table, own.strip()) for table in tables]
    if asked and not any(given):
        raise InputError(
            f"No side table has the columns that --metadata-key {quote(asked)} asks for. "
            f"{quote(tables[0].name)} has {quote_all(tables[0].columns, COLUMNS_SHOWN)}."
        )
    searches = [_Search(table, column) for table, column in zip(tables, given, strict=True)]
    if theirs:
        name = find_column(columns, theirs.strip(), "--metadata-key, after its =,")
        for search in (each for each in searches if each.is_asked):
            search.consider(column_form(name, columns[name]), is_asked_form=True)
    unsettled = [each for each in searches if not (theirs and each.is_asked)]
    _try([path_form(names)], unsettled)
    _try(other_forms(names, columns), [each for each in unsettled if not each.is_settled])
    keys = [search.best() for search in searches]
    for key, table, column in zip(keys, tables, given, strict=True):
        if key and key.may_be_chance and not column and "number" in key.form:
            _refuse_if_numbers_are_shared(key, table, names)
    return keys


def _try(forms: Iterable[Form], searches: list["_Search"]) -> None:
    for form in forms if searches else ():
        for search in searches:
            search.consider(form)


def _asked_column(table: Table, asked: str) -> dict[str, Column]:
    """The column, or the filled template. Nothing, if this table cannot give it."""
    if not FIELD.search(asked):
        return {name: table.columns[name] for name in named(table.columns, [name_key(asked)])[:1]}
    pieces: list[Column] = []
    for at, piece in enumerate(FIELD.split(asked)):
        if not at % 2:
            pieces.append([piece] * len(table))
        elif found := named(table.columns, [name_key(piece)]):
            pieces.append(table.columns[found[0]])
        else:
            return {}
    rows = zip(*pieces, strict=True)
    return {asked: [None if None in row else "".join(row) for row in rows]}


class _Search:
    """The keys that fit one table, as each form is tried."""

    def __init__(self, table: Table, asked: dict[str, Column]) -> None:
        self._table, self.is_asked = table, bool(asked)
        columns = asked or {n: c for n, c in table.columns.items() if _could_be_key(n, c, table)}
        self._columns = {name: Spelled(column) for name, column in columns.items()}
        self._keys: list[Key] = []
        self._most = 0

    @property
    def is_settled(self) -> bool:
        return any(not key.may_be_chance and key.row_share >= CLEAR_SHARE for key in self._keys)

    def consider(self, form: Form, is_asked_form: bool = False) -> None:
        for name, values in self._columns.items():
            key = _key(name, values, form, RIVAL_SHARE * self._most)
            is_measure = form.column is not None and not is_id_name(form.column)
            if key and key.may_be_chance and is_measure and not is_asked_form:
                continue
            if key and (self.is_asked or _fits_half(key)):
                self._most = max(self._most, len(key.matched))
                keys = (*self._keys, key)
                self._keys = [k for k in keys if len(k.matched) >= RIVAL_SHARE * self._most]

    def best(self) -> Key | None:
        keys = self._keys
        if any(not k.may_be_chance and len(k.matched) >= CLEAR_SHARE * self._most for k in keys):
            keys = [key for key in keys if not key.may_be_chance]
        if not keys:
            return None
        best = max(keys, key=_merit)
        table = quote(self._table.name)
        if rival := next((k for k in keys if k is not best and not best.agrees_with(k)), None):
            cure = (
                f"Choose with {_flag(best.column)} or {_flag(rival.column)}."
                if rival.column != best.column
                else 'Give the whole name as a template, such as --metadata-key "{id}_AUDIO". Or '
                "name that part with --path-pattern, and pass --metadata-key COLUMN=PART."
            )
            raise InputError(
                f"{table} can be joined in two ways that differ: by {best}, or by {rival}. {cure}"
            )
        if not self.is_asked and _is_doubtful(best):
            raise InputError(
                f"{table} fits the recordings only by {best}, and such numbers may match by "
                f"chance. If that is right, pass {_flag(best.column)}."
            )
        return best


def _merit(key: Key) -> tuple[int, bool, bool, int]:
    """`PD07` names `PD07a1` as well as `PD07_text`. A bare number is not stretched so."""
    reach = 0 if key.may_be_chance else sum(map(bool, key.of_recordings))
    return len(key.matched), key.is_same_column, is_id_name(key.column), reach


def _refuse_if_numbers_are_shared(key: Key, table: Table, names: Column) -> None:
    """A table of patients 1 to 20 must not describe `C01` as well as `P01`."""
    letters: dict[str, set[str]] = {}
    for value, name in zip(key.of_recordings, names, strict=True):
        if value and name:
            found = (s for s, number in LETTERED.findall(name) if number == value.lstrip("0"))
            letters.setdefault(value, set()).update(map(str.upper, islice(found, 1)))
    shared = [sorted(each) for each in letters.values() if len(each) > 1]
    if 2 * len(shared) > len(letters):
        raise InputError(
            f"The numbers in {quote(key.column)} of {quote(table.name)} fit names that start with "
            f"{quote_all(shared[0])}, which may be different people. To join only some, pass "
            f"{_flag(f'{shared[0][-1]}{{{key.column}}}')} or the like; to join all, "
            f"{_flag(key.column)}."
        )


def _key(name: str, values: Spelled, form: Form, least: float) -> Key | None:
    ours, theirs = values.exact, form.values.exact
    if min(len(ours), len(theirs)) < least:
        return None
    if values.unpadded and form.values.unpadded:
        ours, theirs = values.unpadded, form.values.unpadded
    keys, names = set(ours.values()), set(theirs.values())
    if not form.is_path:
        matches = {key: key for key in keys & names}
    elif set(map(stem, keys)).isdisjoint(map(stem, names)):
        return None
    else:
        matches = match_paths(keys, names)
    if not matches or len(matches) < least:
        return None
    is_same_column = form.column is not None and name_key(form.column) == name_key(name)
    of_recordings = [value and matches.get(theirs[value]) for value in form.values.column]
    of_rows = [value and ours[value] for value in values.column]
    return Key(name, form.name, is_same_column, of_rows, of_recordings)


def _could_be_key(name: str, column: Column, table: Table) -> bool:
    """A label would match the class folders, but it repeats. A speaker may, once for each visit."""
    if name_key(name) in SPEAKER_NAMES and not time_pairs(table.columns):
        return any(column)
    return 2 * len(distinct(column)) >= sum(map(bool, column)) > 0


def _fits_half(key: Key) -> bool:
    return key.row_share >= 0.5 or 2 * sum(map(bool, key.of_recordings)) >= len(key.of_recordings)


def _is_doubtful(key: Key) -> bool:
    """Takes 1 and 2 of everyone would match the first two ids."""
    is_named = is_id_name(key.column) or NUMBERED_NAME.fullmatch(key.column)
    only_counts = key.row_share < 0.5 and "1" in key.matched
    return key.may_be_chance and (only_counts or not is_named)


def _flag(column: str) -> str:
    return f"--metadata-key {for_shell(column)}"

"""Which row of another version holds the same audio as each of ours."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from ..column_names import AUDIO_NAMES, is_id_name, name_key
from ..errors import InputError
from ..phrasing import quote, quote_all
from ..rows.recordings import Recordings
from ..sources.ledger import read_ledger
from ..sources.roles import SOURCE_RECORDING
from .marks import SECONDS
from .names import Catalogue, Name, Recording

NUMBERED = re.compile(r"row-(\d+)")  # what we call a row with no name, when we write it


class Pairs(NamedTuple):
    rows: dict[int, int]  # from our source's rows to the other's
    are_files: bool = False  # whether our rows are spans, and the other has their whole files


def pair_rows(ours: Recordings, other: Recordings) -> Pairs:
    """By what we wrote of a copy; by the paths; by an id; or, if nothing is named, by order."""
    mine, theirs = Catalogue(ours), Catalogue(other)
    backwards = _as_written(other, theirs, ours, mine)
    found = _as_written(ours, mine, other, theirs) or {b: a for a, b in backwards.items()}
    are_files, doubt = False, None
    if not found and (has_spans(ours) or not has_spans(other)):
        try:
            files = _by_path(mine, theirs)
            found = {row: pair.rows[0] for own, pair in files.items() for row in own.rows}
            are_files = bool(found) and has_spans(ours)
        except InputError as error:
            doubt = error
    found = found or _by_id(ours, other)
    is_named = all(any(each.name.stem for each in side.all) for side in (mine, theirs))
    if not found and not is_named and _are_in_step(ours, other):
        found = {row: row for row in range(ours.source.row_count)}
    if rows := {row: found[row] for row in ours.rows[ours.measured].tolist() if row in found}:
        return Pairs(rows, are_files)
    raise doubt or InputError(
        f"No row is in the other version. The rows here are like {quote(ours.names[0])}, and "
        f"there like {quote(other.names[0])}. Check --regions-from, or name the files alike."
    )


def has_spans(rows: Recordings) -> bool:
    """In a folder that we wrote, spans only say which rows share a fold."""
    return rows.spans is not None and not rows.source.roles


def _as_written(
    copy: Recordings, in_copy: Catalogue, original: Recordings, in_original: Catalogue
) -> dict[int, int]:
    """From the rows of a folder that we wrote to its source's, where those had no file each."""
    if not copy.source.roles or original.source.roles:
        return {}
    if original.spans and SOURCE_RECORDING in copy.source:
        names = original.spans.pair.names
        cut = [copy.source.get(f"source_{name}") or copy.source.get(name) for name in names]
        whole = {
            name: tuple(in_original.find(Name.of(name or ""), is_placed=True).recordings)
            for name in set(copy.source[SOURCE_RECORDING])
        }
        files = map(whole.get, copy.source[SOURCE_RECORDING])
        places = [original.spans.columns[name] for name in names]
        return _alike(
            zip(files, *(map(_time, cells or ()) for cells in cut), strict=False),
            zip(zip(in_original.of_row), *(map(_time, cells) for cells in places), strict=True),
        )
    steps = read_ledger(copy.source)
    if any(each.name.stem for each in in_original.all) or any(
        step.is_part or step.rows.get("not_chosen") for step in steps
    ):
        return {}
    numbers = (NUMBERED.fullmatch(each.name.stem) for each in in_copy.of_row)
    return _alike((match and int(match[1]) for match in numbers), range(len(in_original.of_row)))


def _time(cell: str | None) -> Hashable:
    return SECONDS.time(cell) if cell else None


def _alike(mine: Iterable[Hashable], theirs: Iterable[Hashable]) -> dict[int, int]:
    """The rows whose key stands once on each side."""
    rows: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, keys in enumerate((mine, theirs)):
        for row, key in enumerate(keys):
            rows[key][side].append(row)
    rows.pop(None, None)
    return {one[0]: two[0] for one, two in rows.values() if len(one) == len(two) == 1}


def _by_path(mine: Catalogue, theirs: Catalogue) -> dict[Recording, Recording]:
    """Each must fit the other, and no two recordings may get the same regions."""
    pairs = {}
    for own in mine.all:
        fitting = theirs.find(own.name, is_placed=True).recordings if own.name.stem else []
        if len(fitting) > 1:
            raise _ambiguous(own, fitting)
        if fitting and fitting[0].rows and own in mine.find(fitting[0].name).recordings:
            pairs[own] = fitting[0]
    times = Counter(pairs.values())
    if shared := next((each for each, number in times.items() if number > 1), None):
        raise _ambiguous(shared, [own for own, each in pairs.items() if each is shared])
    return pairs


def _ambiguous(one: Recording, others: Sequence[Recording]) -> InputError:
    return InputError(
        f"{quote(one.text)} of one version could be {quote_all((r.text for r in others), 3)} of "
        "the other. Keep both versions in like-named folders, or give both a column `id`."
    )


def _shared(ours: Recordings, other: Recordings) -> list[str]:
    names = (name for name in ours.source if name in other.source)
    return [name for name in names if name_key(name) not in AUDIO_NAMES]


def _by_id(ours: Recordings, other: Recordings) -> dict[int, int]:
    for name in filter(is_id_name, _shared(ours, other)):
        columns = ours.source[name], other.source[name]
        if all(len(set(column)) == len(column) for column in columns):
            return _alike(*columns)
    return {}


def _are_in_step(ours: Recordings, other: Recordings) -> bool:
    return ours.source.row_count == other.source.row_count and all(
        ours.source[name] == other.source[name] for name in _shared(ours, other)
    )

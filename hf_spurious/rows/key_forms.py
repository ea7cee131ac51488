"""The ways in which a side table may name a recording."""

import re
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property

from ..sources.files import folded, posix_name, without_extension
from ..sources.source import Column
from .partitions import distinct

WORD, NUMBER = re.compile(r"[^\W_]+"), re.compile(r"\d+")
PADDING = re.compile(r"(?<!\d)0+(?=\d)")
WHOLE_FLOAT = re.compile(r"(\d+)[.,]0")
STARTS = {
    f"the first {words} words": re.compile(rf"[^\W_]+([\W_]+[^\W_]+){{{words - 1}}}")
    for words in range(2, 5)
} | {"the first letters and number": re.compile(r"\D+\d+")}  # `PD07`, in `PD07a1`
MOST_WORDS = 8


class Spelled:
    """A column's values without what typing, Windows and spreadsheets change."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.exact = {value: _plain(value) for value in distinct(column)}

    @cached_property
    def unpadded(self) -> dict[str, str] | None:
        """A spreadsheet makes `7` of `007`. None if that would confuse two values."""
        short = {value: PADDING.sub("", plain) for value, plain in self.exact.items()}
        return short if len(set(short.values())) == len(set(self.exact.values())) else None


@dataclass(frozen=True)
class Form:
    name: str
    values: Spelled
    column: str | None = None  # if the recordings already have it as one
    is_path: bool = False


def path_form(names: Column) -> Form:
    return Form("the file's name", Spelled(names), is_path=True)


def column_form(name: str, column: Column) -> Form:
    return Form(f"the column {name!r}", Spelled(column), name)


def other_forms(names: Column, columns: Mapping[str, Column]) -> Iterator[Form]:
    """Columns, folders, and parts of names; each only if it says something new."""
    yield from (column_form(name, column) for name, column in columns.items())
    seen = set()
    for name, values in _parts_of_paths(names):
        if len(distinct(values)) > 1 and (digest := hash(tuple(values))) not in seen:
            seen.add(digest)
            yield Form(name, Spelled(values))


def match_paths(keys: Set[str], paths: Set[str]) -> dict[str, str]:
    """The key of each path. One must be the end of the other, with or without the extension."""
    matches: dict[str, str] = {}
    depths = {path.count("/") + 1 for path in paths}
    cuts: tuple[Callable[[str], str], ...] = (str, without_extension)
    for cut in cuts:
        whole: dict[str, str | None] = {}
        longer: dict[str, str | None] = {}
        for key in keys:
            whole[cut(key)] = None if cut(key) in whole else key
            for depth in depths if "/" in key else ():
                ending = "/".join(cut(key).split("/")[-depth:])
                longer[ending] = None if longer.get(ending, key) != key else key
        for path in paths - matches.keys():
            ending = cut(path)
            found = whole.get(ending) or longer.get(ending)
            while not found and (ending := ending.partition("/")[2]):
                found = whole.get(ending)
            if found:
                matches[path] = found
    return matches


def stem(path: str) -> str:
    return without_extension(path.rpartition("/")[2])


def _plain(value: str) -> str:
    value = folded(posix_name(value)).removeprefix("./")
    return match[1] if (match := WHOLE_FLOAT.fullmatch(value)) else value


def _parts_of_paths(names: Column) -> Iterator[tuple[str, Column]]:
    parents = [(name or "").rpartition("/")[0] for name in names]
    folders = {parent: parent.split("/") if parent else [] for parent in set(parents)}
    deepest = max(map(len, folders.values()))
    for at in (*range(-1, -deepest - 1, -1), *range(deepest)):
        of_parent = {parent: _item(parts, at) for parent, parts in folders.items()}
        if len(set(of_parent.values())) > 1:
            level = [of_parent[parent] for parent in parents]
            yield "a folder's name", level
            yield from _parts(level, "a folder's name")
    yield from _parts([name and stem(name) for name in names], "the file's name")


def _parts(column: Column, whole: str) -> Iterator[tuple[str, Column]]:
    """`300`, `P300` and `P300_day1` are each a part of `P300_day1_AUDIO`."""
    values = distinct(column)
    for kind, pattern in (("word", WORD), ("number", NUMBER)):
        found = {value: pattern.findall(value) for value in values}
        most = min(max(map(len, found.values()), default=0), MOST_WORDS)
        for at in (*range(most), -1):
            name = f"the last {kind}" if at < 0 else f"{kind} {at + 1}"
            yield f"{name} of {whole}", [value and _item(found[value], at) for value in column]
    for name, start in STARTS.items():
        starts = {value: match[0] for value in values if (match := start.match(value))}
        yield f"{name} of {whole}", [starts.get(value or "") for value in column]


def _item(items: list[str], at: int) -> str | None:
    return items[at] if -len(items) <= at < len(items) else None

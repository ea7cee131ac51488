"""The files of `--metadata`: tables that say something of the recordings, but do not list them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..column_names import name_key
from ..errors import InputError
from ..phrasing import quote
from .parquet import read_parquet
from .shard import Column, Shard, split_in_name
from .spreadsheets import SPREADSHEET_SUFFIXES, read_sheets
from .tables import read_table


@dataclass(frozen=True)
class Table:
    name: str
    file: str  # as it was given
    columns: dict[str, Column]
    split: str | None

    def __len__(self) -> int:
        return max(map(len, self.columns.values()), default=0)


def side_table_paths(names: Sequence[str], folder: Path | None) -> dict[Path, str]:
    """Each file's name as given. One that is not in the working folder may be in the source's."""
    paths: dict[Path, str] = {}
    for name in names:
        places = [Path(name).expanduser(), *([folder / name] if folder else [])]
        if not (found := next((path for path in places if path.is_file()), None)):
            raise InputError(f"There is no file {quote(name)}. Check the path after --metadata.")
        paths.setdefault(found.parent.resolve() / found.name, name)
    return paths


def read_side_tables(paths: Mapping[Path, str]) -> list[Table]:
    """A table for each file, or for each sheet of a workbook."""
    times = Counter(path.name for path in paths)
    tables = []
    for path, given in paths.items():
        # `train/labels.csv` beside `test/labels.csv` is known, and split, by its folder.
        name = Path(path.name) if times[path.name] == 1 else Path(*path.parts[-2:])
        tables += _read(path, name, given)
    return tables


def _read(path: Path, name: Path, given: str) -> list[Table]:
    split = split_in_name(name)
    if path.suffix.lower() not in SPREADSHEET_SUFFIXES:
        is_parquet = path.suffix.lower() == ".parquet"
        shard = read_parquet(path) if is_parquet else read_table(path, needs_header=False)
        return [_table(shard, name.as_posix(), given, split)]
    sheets = read_sheets(path)
    headers = Counter(tuple(shard.text.column_names) for shard in sheets.values())
    tables = []
    for title, shard in sheets.items():
        shown = name.as_posix() + f" [{title}]" * (len(sheets) > 1)
        own_split = split_in_name(Path(title.replace("/", " ")))
        table = _table(shard, shown, given, own_split or split)
        is_one_of_a_kind = headers[tuple(shard.text.column_names)] == 1
        if not (own_split or is_one_of_a_kind or re.fullmatch(r"\D+\d", name_key(title))):
            # Like sheets named `Patients` and `Controls` hold the label in their names.
            sheet: Column = [title] * len(table)
            table = replace(table, columns={"sheet": sheet} | table.columns)
        tables.append(table)
    return tables


def _table(shard: Shard, name: str, file: str, split: str | None) -> Table:
    columns = {
        column: [(cell or "").strip() or None for cell in shard.text[column].to_pylist()]
        for column in shard.text.column_names
    }
    return Table(name, file, columns, split and split.lower())

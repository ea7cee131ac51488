"""What a table is likely to hold, from its name and first bytes."""

import re
from pathlib import Path

from ..column_names import OTHER_LABEL_NAMES, name_key
from .files import has_audio_suffix

SPREADSHEET_SUFFIXES = (".xlsx", ".xls", ".ods")
DATA_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".parquet")
TELLING_NAME = re.compile("meta|label|annotation", re.IGNORECASE)


def mentions_audio(path: Path) -> bool:
    return any(map(has_audio_suffix, _words(_start(path))))


def likely_label_table(files: list[Path], audio: list[Path], folder: Path) -> Path | None:
    """A file that may hold the labels, as a path from the folder."""
    recordings = {path.stem for path in audio}  # a file of the same stem describes only that one
    tables = (path.relative_to(folder) for path in files if path.stem not in recordings)
    return next((table for table in tables if _may_hold_labels(table, folder)), None)


def _may_hold_labels(table: Path, folder: Path) -> bool:
    if table.suffix.lower() not in DATA_SUFFIXES:
        return table.suffix.lower() in SPREADSHEET_SUFFIXES
    if TELLING_NAME.search(str(table)) or mentions_audio(folder / table):
        return True
    header = _start(folder / table).partition("\n")[0]
    return any(name_key(word) in OTHER_LABEL_NAMES for word in _words(header))


def _start(path: Path) -> str:
    if not path.is_file():  # a broken link
        return ""
    with path.open("rb") as file:
        return file.read(100_000).replace(b"\0", b"").decode("latin-1")  # any encoding will do


def _words(text: str) -> list[str]:
    return re.split(r'[\s,;|"]', text)

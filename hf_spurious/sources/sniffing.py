"""What a table is likely to hold, from its name and first bytes."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..column_names import OTHER_LABEL_NAMES, RECORDING, name_key
from .files import GZIP_ERRORS, has_audio_suffix, open_bytes
from .headings import heads_paths
from .manifests import NEMO_AUDIO
from .shard import split_in_name
from .spreadsheets import SPREADSHEET_SUFFIXES

MAY_HOLD_LABELS = (".csv", ".tsv", ".json", ".jsonl", ".parquet")
TELLING_NAME = re.compile("meta|label|annotation", re.IGNORECASE)
ASVSPOOF_PROTOCOL = re.compile(r"\.cm\.\w+\.tr[nl]\.txt$|trial_metadata\.txt$")
MOST_SUGGESTED = 6


@dataclass(frozen=True)
class UnreadTables:
    """Files in a data set's folder that may hold its labels: one, or one for each split."""

    source: Path
    paths: list[Path]
    are_likely: bool  # enough to doubt that class folders are the label
    is_one_of_many: bool = False  # such as a `metadata.json` in each speaker's folder


def mentions_audio(path: Path) -> bool:
    return any(map(has_audio_suffix, _words(_start(path))))


def has_path_heading(path: Path) -> bool:
    return heads_paths(_words(first_line(path)))


def is_manifest(path: Path) -> bool:
    """NeMo's, or Lhotse's cuts or supervisions."""
    return not {NEMO_AUDIO, "supervisions", RECORDING}.isdisjoint(_words(first_line(path)))


def first_line(path: Path) -> str:
    return _start(path).partition("\n")[0].strip()


def unread_tables(files: list[Path], audio: list[Path], folder: Path) -> UnreadTables | None:
    recordings = {path.stem for path in audio}  # a file of the same stem describes only that one
    tables = sorted(
        (path for path in files if path.stem not in recordings), key=lambda path: len(path.parts)
    )
    likely = next((path for path in tables if _may_hold_labels(path, folder)), None)
    possible = (path for path in tables if path.suffix.lower() in (".csv", ".tsv"))
    if not (first := likely or next(possible, None)):
        return None
    of_splits = [
        path
        for path in tables
        if (path.parent, path.suffix) == (first.parent, first.suffix)
        and split_in_name(Path(path.name))
    ]
    paths = of_splits[:MOST_SUGGESTED] if first in of_splits else [first]
    namesakes = sum(path.name == first.name for path in tables)
    return UnreadTables(folder, paths, bool(likely), namesakes > MOST_SUGGESTED)


def _may_hold_labels(path: Path, folder: Path) -> bool:
    name = path.relative_to(folder).as_posix()
    if path.suffix.lower() not in MAY_HOLD_LABELS:
        return path.suffix.lower() in SPREADSHEET_SUFFIXES or bool(ASVSPOOF_PROTOCOL.search(name))
    if TELLING_NAME.search(name) or mentions_audio(path):
        return True
    return any(name_key(word) in OTHER_LABEL_NAMES for word in _words(first_line(path)))


def _start(path: Path) -> str:
    if not path.is_file():  # a broken link
        return ""
    try:
        with open_bytes(path) as file:
            return file.read(100_000).replace(b"\0", b"").decode("latin-1")  # any encoding will do
    except GZIP_ERRORS:
        return ""


def _words(text: str) -> list[str]:
    return re.split(r'[\s,;|"]', text)

"""The files of regions: which they are, and who reads each."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ..phrasing import quote
from ..sources.files import walk
from ..sources.spreadsheets import SPREADSHEET_SUFFIXES
from ..sources.tables import read_text
from .chat import read_chat
from .marks import Marked, Reading
from .rttm import read_rttm, read_uem
from .tables import HEADER_CURE, read_text_table, read_workbook
from .textgrid import read_textgrid

FORMATS = (
    "RTTM, TextGrid, CHAT with time bullets, Audacity labels, ELAN's tab-delimited text, "
    "or a table with a start and an end"
)
READERS: dict[str, Callable[[str, Reading], list[Marked]]] = {
    ".rttm": read_rttm,
    ".uem": read_uem,
    ".textgrid": read_textgrid,
    ".cha": read_chat,
}
TABLES = (".txt", ".lab", ".csv", ".tsv", *SPREADSHEET_SUFFIXES)  # these may hold anything
OPENINGS = {"SPEAKER ": read_rttm, 'File type = "ooText': read_textgrid, "@UTF8": read_chat}
NOT_REGIONS = ("metadata", "scores", "readme")  # the times there are those of rows


def region_files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        if path.suffix.lower() == ".rttm" and path.with_suffix(".uem").is_file():
            yield path.with_suffix(".uem")
        return
    for file in walk(path):
        suffix = file.suffix.lower()
        if suffix in READERS or (suffix in TABLES and file.stem.lower() not in NOT_REGIONS):
            yield file


def shown(file: Path, top: Path) -> str:
    return quote(Path(os.path.relpath(file, top.parent)).as_posix())


def read_file(path: Path, reading: Reading, is_alone: bool) -> list[Marked]:
    """In a folder, a table or a text with no times is passed over."""
    suffix, faults = path.suffix.lower(), len(reading.faults.found)
    if suffix in SPREADSHEET_SUFFIXES:
        found = read_workbook(path, reading)
    else:
        text = re.sub(r"\r\n?", "\n", read_text(path))
        by_opening = (read for start, read in OPENINGS.items() if text.startswith(start))
        found = (READERS.get(suffix) or next(by_opening, read_text_table))(text, reading)
    if is_alone and not found and len(reading.faults.found) == faults:
        cure = f"Give {FORMATS}." + f" {HEADER_CURE}" * (suffix in TABLES)
        reading.fault(0, "it holds no regions", cure)
    return found

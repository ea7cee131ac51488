"""Corpora that hold each recording in two formats, as CREMA-D's `AudioWAV` and `AudioMP3`."""

from ..errors import InputError
from ..phrasing import for_shell, quote_all
from ..sources.files import extension
from ..sources.source import Column
from .columns import Columns
from .key_forms import stem
from .partitions import distinct, is_same_partition
from .paths import FOLDER_COLUMNS

MOSTLY_TWICE = 1.5


def refuse_copies(
    columns: Columns, audio: str, label: str, is_label_asked: bool, has_speakers: bool
) -> None:
    """The codec would pass for a label; and with no speakers, copies would straddle the folds."""
    levels = [name for name in FOLDER_COLUMNS if name in columns]
    if not levels or (has_speakers and label not in levels):
        return
    formats: Column = [name and extension(name) for name in columns[audio]]
    level = next((name for name in levels if is_same_partition(columns[name], formats)), None)
    if level is None or len(distinct(formats)) < 2:
        return
    folders = columns[level]
    if is_same_partition(columns[label], folders):  # real and forged speech may share names
        is_harmless = is_label_asked or label != level
    else:
        is_harmless = has_speakers
    stems = [name and stem(name) for name in columns[audio]]
    if is_harmless or len(set(zip(stems, formats, strict=True))) < MOSTLY_TWICE * len(set(stems)):
        return
    kept = folders[formats.index(".wav") if ".wav" in formats else 0]
    raise InputError(
        f"The folders {quote_all(sorted(distinct(folders)))} seem to hold the same recordings in "
        f"different formats. Keep one: --where {for_shell(f'{level}={kept}')}. If the folders "
        f"are the classes, pass --label {level}."
    )

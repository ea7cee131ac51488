"""Which rows and sound files are read at all."""

import os
from collections import defaultdict
from pathlib import Path

import numpy as np

from ..categorizing.names import MEANINGS, SPEECH
from ..column_names import CATEGORY, name_key
from ..errors import InputError
from ..phrasing import encodable, quote
from ..rows import sampling
from ..rows.columns import named
from ..rows.recordings import Recordings
from ..rows.split_names import is_test
from ..sources.files import is_audio, walk

UNSORTED = "sounds"
MOST_CATEGORIES = 64


def sound_files(folder: str | os.PathLike[str]) -> dict[str, dict[str, Path]]:
    """By category and by name. A subfolder names a category; loose files make one of their own."""
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise InputError(f"There is no folder {quote(folder)}. Give --sounds a folder of audio.")
    # A flat folder's name may be private, and a category's name goes to the card.
    own = category_name(root.resolve().name)
    loose = own if name_key(own) in MEANINGS else UNSORTED
    found: dict[str, dict[str, Path]] = defaultdict(dict)
    for file in filter(is_audio, walk(root)):
        name = file.relative_to(root)
        category = category_name(name.parts[0]) if len(name.parts) > 1 else loose
        found[category][encodable(name.as_posix())] = file.absolute()
    if not found:
        raise InputError(f"The folder {quote(folder)} holds no audio. Check --sounds.")
    refuse_many(len(found), "--sounds has", "Gather its subfolders under a few, such as music.")
    return found


def rows_by_category(recordings: Recordings) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The rows of speech, and those of each category of non-speech."""
    names = named(recordings.columns, [name_key(CATEGORY)])
    cells = recordings.columns[names[0]] if names else [None] * len(recordings.rows)
    found: dict[str, list[int]] = defaultdict(list)
    for row, cell in enumerate(cells):
        name = category_name(cell or "")
        found["" if meaning(name) == SPEECH else name].append(row)
    speech = np.array(found.pop("", []), int)
    refuse_many(len(found), f"The column {CATEGORY} has", "Merge some of them.")
    return speech, {name: np.array(rows) for name, rows in found.items()}


def sample_of(recordings: Recordings, rows: np.ndarray, most: int, least: int) -> Recordings:
    """From the test split, if it has `least` of these rows: the model may have heard the others."""
    splits = recordings.columns.get("split") or [None] * len(recordings.rows)
    in_test = [row for row in rows.tolist() if is_test(splits[row])]
    kept = recordings.take(np.array(in_test) if len(in_test) >= least else rows)
    if len(kept.rows) <= most:
        return kept
    blocks = kept.source.blocks(kept.audio).take(kept.rows)
    return kept.take(sampling.draw([""] * len(kept.rows), None, blocks, most, kept.request.seed))


def category_name(text: str) -> str:
    """
    >>> category_name(" Distant speech")
    'distant_speech'
    """
    return "_".join(encodable(text).casefold().replace("-", " ").split())


def meaning(category: str) -> str:
    """The policy's name for it, if it has one.

    >>> meaning("noise"), meaning("traffic")
    ('environment', 'traffic')
    """
    return MEANINGS.get(name_key(category), category)


def refuse_many(categories: int, holder: str, cure: str) -> None:
    if categories > MOST_CATEGORIES:
        raise InputError(
            f"{holder} {categories:,} categories, and the limit is {MOST_CATEGORIES}. {cure}"
        )

"""Columns that stand only in the paths: splits, class folders, and the user's pattern."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath

from ..column_names import SPEAKER_NAMES, look_like_names, name_key
from ..errors import InputError
from ..phrasing import quote
from ..sources.shard import SPLIT_NAME
from ..sources.source import Column
from .partitions import distinct, is_same_partition, is_within

FOLDER_COLUMNS = ("folder", "subfolder", "subsubfolder")
EXAMPLE_PATTERN = r'"(?P<speaker>\d+)_(?P<label>[A-Z]+)"'
SPLIT_AND_LABEL_PATTERN = '"(?P<split>[^/_-]+)[_-](?P<label>[^/]+)/"'
MOST_TASKS = 10
IN_FOLDER = r"(?P<speaker>[^/]+)/[^/]+$"
LEAST_SPEAKERS, LEAST_IN_CLASS = 4, 3


def folder_columns(names: Column) -> dict[str, Column]:
    """`split`, and the levels of folders that differ between rows, from the top down."""
    folders = [name.split("/")[:-1] if name else [] for name in names]
    columns: dict[str, Column] = {}
    unused_names = iter(FOLDER_COLUMNS)
    for depth in range(max(map(len, folders))):
        level = [parts[depth] if depth < len(parts) else None for parts in folders]
        values = distinct(level)
        splits = [match for value in values if (match := SPLIT_NAME.fullmatch(value))]
        # One such word among other names is a class: `train`, `train_station` and `bus`.
        if len(splits) == len(values) or len({match[1].lower() for match in splits}) > 1:
            columns.setdefault("split", level)
        elif len(values) > 1 and (name := next(unused_names, None)):
            columns[name] = level
    return columns


def speaker_folders(columns: Mapping[str, Column]) -> list[str]:
    """The levels whose folders are all named like `Actor_01` or `spk3`."""
    levels = {name: distinct(columns.get(name, [])) for name in FOLDER_COLUMNS}
    return [name for name, values in levels.items() if values and all(map(_is_speaker, values))]


def _is_speaker(folder: str) -> bool:
    match = re.fullmatch(r"(\D+)\d+", name_key(folder))
    return match is not None and match[1] in SPEAKER_NAMES


def pattern_columns(names: Column, pattern: str) -> dict[str, Column]:
    """A column for each named group. A row that does not match is blank in all of them."""
    try:
        regex = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(
            f"--path-pattern is no regular expression: {error!s:.200}. "
            f"An example: {EXAMPLE_PATTERN}"
        ) from error
    if not regex.groupindex:
        raise InputError(f"--path-pattern has no named group. An example: {EXAMPLE_PATTERN}")
    matches = [regex.search(name) if name else None for name in names]
    if not any(matches):
        example = next(filter(None, names), None)
        raise InputError(
            f"--path-pattern matches no path. The paths look like {quote(example)}; fit it to them."
            if example
            else "--path-pattern has nothing to match: these rows have no file names. Leave it out."
        )
    return {name: [(m and m[name]) or None for m in matches] for name in regex.groupindex}


def propose_pattern(names: Column, labels: Column) -> str | None:
    """A pattern for a part of the path that repeats as a speaker's id would."""
    if not all(names):
        return None
    depth = min(len(PurePosixPath(name or "").parts) for name in names)
    parents = _found(names, IN_FOLDER)
    higher_up = (rf"^{'[^/]+/' * above}(?P<speaker>[^/]+)/" for above in range(depth - 2))
    patterns = [each for each in higher_up if _are_people(_found(names, each), parents, labels)]
    in_name = [
        rf"(?:^|/){'[^/_-]+[_-]' * skipped}(?P<speaker>[^/_-]+)[_-][^/]*$" for skipped in range(3)
    ]
    # Pitt's `cookie/001-0.mp3` has a task for its folder.
    first_words = distinct(_found(names, in_name[0]))
    is_task = len(distinct(parents)) <= MOST_TASKS and look_like_names(first_words)
    is_task &= not look_like_names(distinct(parents))
    patterns += [*in_name, IN_FOLDER] if is_task else [IN_FOLDER, *in_name]
    for pattern in patterns:
        speakers = _found(names, pattern)
        is_likely = LEAST_SPEAKERS <= len(distinct(speakers)) <= len(names) / 2
        if all(speakers) and is_likely and not is_same_partition(speakers, labels):
            return pattern
    return None


def _are_people(folders: Column, parents: Column, labels: Column) -> bool:
    """Such as `F01` in TORGO's `F/F01/Session1/wav_headMic/`; not `visit1` in `visit1/P01/`."""
    people = distinct(folders)
    is_above = is_within(parents, folders) or len(people) > len(distinct(parents))
    sizes = Counter(label for _, label in set(zip(folders, labels, strict=True)) if label)
    return is_above and look_like_names(people) and min(sizes.values(), default=0) >= LEAST_IN_CLASS


def _found(names: Column, pattern: str) -> Column:
    matches = map(re.compile(pattern).search, (name or "" for name in names))
    return [match and match["speaker"] for match in matches]

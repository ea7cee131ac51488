"""Which column is the label. Where that is a guess, we ask."""

import re
from collections.abc import Sequence

from .. import lineage
from ..column_names import (
    AUDIO_NAMES,
    BOOKKEEPING_NAME,
    ID_ENDINGS,
    LABEL_NAMES,
    NEVER_LABEL_NAMES,
    OTHER_LABEL_NAMES,
    SESSION_NAMES,
    SPEAKER_NAMES,
    WEAK_LABEL_NAMES,
    name_key,
    name_words,
)
from ..errors import InputError, PublicError
from ..phrasing import for_shell, quote, quote_all
from ..sources.sniffing import UnreadTables
from ..sources.source import Column, Source
from .columns import Columns, different, find_column, named, only, refuse_if_nested
from .labels import as_score
from .partitions import distinct, is_same_partition, is_within
from .paths import EXAMPLE_PATTERN, FOLDER_COLUMNS, SPLIT_AND_LABEL_PATTERN, speaker_folders
from .times import TimeColumn

STRONG_NAMES = set(OTHER_LABEL_NAMES) - set(WEAK_LABEL_NAMES)
OTHER_ROLES = {*NEVER_LABEL_NAMES, *SPEAKER_NAMES, *SESSION_NAMES, *AUDIO_NAMES}


def choose_label(
    columns: Columns,
    source: Source,
    asked: str | None,
    speaker: str | None,
    audio: str | None,
    keys: Sequence[str] = (),
) -> str:
    """`keys` are the columns that side tables were joined by."""
    if asked is not None:
        return find_column(columns, asked, "--label")
    taken = (
        audio,
        speaker,
        *speaker_folders(columns),
        *lineage.COLUMNS,
        *(source.roles.added if source.roles else ()),
    )
    others = [name for name in columns if name not in taken and not _has_other_role(name)]
    for names in (LABEL_NAMES, STRONG_NAMES):
        if candidates := named(others, names):
            return _best(columns, candidates)
        refuse_if_nested(named(source.nested, names), "label", "--label")

    if keys:
        others = [name for name in others if name not in keys and not _names_splits(name, columns)]
    usable = _usable(columns, others, speaker)
    declared = [name for name in others if name in source.categorical and not _is_weak(name)]
    if declared and not any(map(_is_weak, usable)):
        return _best(columns, declared)
    unread = source.unread
    if unread and not keys and set(usable) <= set(FOLDER_COLUMNS if unread.are_likely else ()):
        raise InputError(_unread_labels(source, unread, usable))
    if not usable:
        raise PublicError(f"Found no label. {_why_none(columns)}")
    if len(usable) > 1:
        shown = (f"{quote(n)} ({quote_all(sorted(distinct(columns[n])), 3)})" for n in usable[:6])
        raise InputError(f"The label could be {' or '.join(shown)}. Choose with --label.")
    return usable[0]


def _best(columns: Columns, candidates: list[str]) -> str:
    """A lone candidate that does not vary is kept, so that its one class is reported."""
    usable = [name for name in candidates if _could_be_label(name, columns[name])]
    return only(different(columns, usable or candidates), "the label", "--label")


def _usable(columns: Columns, names: list[str], speaker: str | None) -> list[str]:
    """The columns that could be the label, going by their values."""

    def is_speaker_or_session(name: str) -> bool:
        column = columns[name]
        if name in FOLDER_COLUMNS[1:]:
            above = columns.get("folder", column)
            if is_within(column, above) or (_are_ids(column) and not _are_ids(above)):
                return True
        is_speaker = speaker is not None and is_same_partition(column, columns[speaker])
        return is_speaker and not (_is_weak(name) or _is_score(name, column))

    usable = [n for n in names if _could_be_label(n, columns[n]) and not is_speaker_or_session(n)]
    # Of columns that say the same, the table's is a better name than a folder's.
    usable.sort(key=lambda name: name in FOLDER_COLUMNS)
    # An age and a score that no two people share divide the rows alike, but are cut differently.
    scores = [n for n in usable if len(distinct(columns[n])) > 2 and _is_score(n, columns[n])]
    unlike = different(columns, usable)
    return [name for name in usable if name in unlike or (name in scores and scores[1:])]


def _are_ids(column: Column) -> bool:
    """Such as `s7` or `1001`. A lone digit may be a spoken word."""
    return all(re.search(r".\d$", value) for value in distinct(column))


def _has_other_role(name: str) -> bool:
    is_bookkeeping = BOOKKEEPING_NAME.fullmatch(name_key(name)) or TimeColumn.named(name).role
    return name_key(name) in OTHER_ROLES or bool(is_bookkeeping)


def _names_splits(name: str, columns: Columns) -> bool:
    """Such as the folders `ASVspoof2019_LA_train` and `ASVspoof2019_LA_dev`."""
    is_folder = name in FOLDER_COLUMNS and "split" in columns
    return is_folder and is_same_partition(columns[name], columns["split"])


def _unread_labels(source: Source, unread: UnreadTables, folders: list[str]) -> str:
    names = [path.relative_to(source.root or "").as_posix() for path in unread.paths]
    # The Hub's copy of a table is found by its name there.
    words = (
        [source.hub.repo, *names] if source.hub else list(map(str, (unread.source, *unread.paths)))
    )
    cure = f" If the folders are the classes, pass --label {folders[0]}." if folders else ""
    if unread.is_one_of_many:
        return (
            f"The labels may be in {quote(names[0])} and the other files of that name, which were "
            f"not read.{cure} Otherwise pass one table, with a row for each folder, as --metadata."
        )
    return (
        f"The labels may be in {quote(names[0])}, which was not read.{cure} To read it, run: "
        f"hf-spurious check {' --metadata '.join(map(for_shell, words))}"
    )


def _is_weak(name: str) -> bool:
    return name_key(name) in WEAK_LABEL_NAMES or name_key(name).endswith("label")


def _could_be_label(name: str, column: Column) -> bool:
    """It varies, and it is not one more id or transcript."""
    values = distinct(column)
    repeats = len(values) <= sum(map(bool, column)) / 2
    return len(values) > 1 and (repeats or _is_score(name, column))


def _is_score(name: str, column: Column) -> bool:
    """Numbers that measure something, so each row or speaker may have its own."""
    values = distinct(column)
    numbers = sum(as_score(value) is not None for value in values)
    is_id = name in FOLDER_COLUMNS or any(word in ID_ENDINGS for word in name_words(name)[-1:])
    return numbers > len(values) / 2 and not is_id


def _why_none(columns: Columns) -> str:
    splits = sorted(distinct(columns.get("split", [])))
    cause = (
        f"The rows are divided only by split ({quote_all(splits)}), and split names are no classes."
        if splits
        else f"No column divides the rows into classes: there are {quote_all(columns, 8)}."
    )
    if splits and all("_" in split or "-" in split for split in splits):
        return f"{cause} If they end in the class, use --path-pattern {SPLIT_AND_LABEL_PATTERN}."
    return (
        f"{cause} Put each class in its own folder, pass a table of labels with --metadata, "
        f"name a column with --label, or use --path-pattern {EXAMPLE_PATTERN}."
    )

"""Which column is the audio, the label and the speaker. Where that is a guess, we ask."""

from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from ..column_names import (
    AUDIO_NAMES,
    LABEL_NAMES,
    NEVER_LABEL_NAMES,
    OTHER_LABEL_NAMES,
    SESSION_NAMES,
    SPEAKER_NAMES,
    name_key,
)
from ..errors import InputError
from ..phrasing import quote, quote_all
from ..sources.files import has_audio_suffix
from ..sources.source import Column, Source
from .labels import as_number
from .partitions import distinct, is_same_partition
from .paths import EXAMPLE_PATTERN, FOLDER_COLUMNS

Columns = Mapping[str, Column]
COLUMNS_SHOWN = 12


def find_column(columns: Columns, asked: str, flag: str) -> str:
    matches = [asked] if asked in columns else _named(columns, [name_key(asked)])
    if len(matches) != 1:
        raise InputError(
            f"There is no column {quote(asked)} that holds one value a row. "
            f"Give {flag} one of: {quote_all(columns, COLUMNS_SHOWN)}."
        )
    return matches[0]


def choose_audio(source: Source, asked: str | None) -> str:
    if asked is not None:
        return find_column(source, asked, "--audio")
    candidates = (
        source.embedded_audio
        or [name for name in source if _holds_paths(source[name])]
        or _named(source, AUDIO_NAMES)
    )
    if not candidates:
        raise InputError(
            f"No column holds audio or paths to it: there are {quote_all(source, COLUMNS_SHOWN)}. "
            "Name the right one with --audio."
        )
    for preferred in AUDIO_NAMES:
        if matches := _named(candidates, [preferred]):
            return matches[0]
    return _only(candidates, "the audio", "--audio")


def choose_speaker(columns: Columns, asked: str | None) -> str | None:
    """None if the data names no speakers. A bare `id` is a row's, so it is never taken."""
    if asked is not None:
        is_declined = asked.lower() == "none" and asked not in columns
        return None if is_declined else find_column(columns, asked, "--group")
    candidates = [name for name in _named(columns, SPEAKER_NAMES) if any(columns[name])]
    varied = [name for name in candidates if len(distinct(columns[name])) > 1]
    candidates = _different(columns, varied or candidates)
    return _only(candidates, "the speaker", "--group") if candidates else None


def choose_session(columns: Columns, audio: str | None) -> str | None:
    names = (name for name in _named(columns, SESSION_NAMES) if name != audio)
    return next((name for name in names if all(columns[name])), None)


def choose_label(
    columns: Columns, source: Source, asked: str | None, speaker: str | None, audio: str | None
) -> str:
    if asked is not None:
        return find_column(columns, asked, "--label")
    if lists := [name for name in _named(source.payload, LABEL_NAMES) if name not in columns]:
        raise InputError(
            f"The column {quote(lists[0])} holds lists, and a row needs one label. "
            "Make a column with one value a row, and name it with --label."
        )
    excluded = (*NEVER_LABEL_NAMES, *SPEAKER_NAMES, *SESSION_NAMES, *AUDIO_NAMES)
    others = [
        name for name in columns if name not in (audio, speaker) and name_key(name) not in excluded
    ]
    for candidates in (
        _named(others, LABEL_NAMES),
        [n for n in others if name_key(n) in OTHER_LABEL_NAMES or name_key(n).endswith("label")],
        [name for name in others if name in source.categorical],
    ):
        if candidates:
            usable = [name for name in candidates if _could_be_label(columns[name])]
            return _only(_different(columns, usable or candidates), "the label", "--label")
    return _unnamed_label(columns, others, speaker)


def _unnamed_label(columns: Columns, others: list[str], speaker: str | None) -> str:
    """Class folders, or the one column that is left."""
    usable = [
        name
        for name in others
        if _could_be_label(columns[name])
        and not (speaker and is_same_partition(columns[name], columns[speaker]))
    ]
    if "folder" in usable:  # more subfolders than folders are speakers or sessions, not classes
        classes = len(distinct(columns["folder"]))
        deeper = [name for name in FOLDER_COLUMNS if len(distinct(columns.get(name, []))) > classes]
        usable = [name for name in usable if name not in deeper]
    if usable:
        shown = {name: f"{quote(name)} ({_examples(columns[name])})" for name in usable}
        candidates = _different(columns, usable)
        if len(candidates) > 1:
            raise InputError(
                f"The label could be {' or '.join(shown[name] for name in candidates[:6])}. "
                "Choose with --label."
            )
        return candidates[0]
    splits = distinct(columns.get("split", []))
    cause = (
        f"The rows are divided only by split ({quote_all(sorted(splits))}), and split names are "
        "no classes."
        if splits
        else f"No column divides the rows into classes: there are {quote_all(columns, 8)}."
    )
    raise InputError(
        f"Found no label. {cause} Put each class in its own folder, add a metadata.csv with "
        f"file_name and label, name a column with --label, or use --path-pattern {EXAMPLE_PATTERN}."
    )


def _named(names: Iterable[str], keys: Collection[str]) -> list[str]:
    return [name for name in names if name_key(name) in keys]


def _holds_paths(column: Column) -> bool:
    first = list(islice(filter(None, column), 100))
    return 2 * sum(map(has_audio_suffix, first)) > len(first)


def _could_be_label(column: Column) -> bool:
    """It varies, and it is not one more id or transcript."""
    values = distinct(column)
    repeats = len(values) <= sum(map(bool, column)) / 2
    numbers = sum(as_number(value) is not None for value in values)
    return len(values) > 1 and (repeats or numbers > len(values) / 2)


def _different(columns: Columns, names: list[str]) -> list[str]:
    return [
        name
        for at, name in enumerate(names)
        if not any(is_same_partition(columns[name], columns[earlier]) for earlier in names[:at])
    ]


def _examples(column: Column) -> str:
    return quote_all(sorted(distinct(column)), 3)


def _only(candidates: list[str], role: str, flag: str) -> str:
    if len(candidates) > 1:
        raise InputError(
            f"Several columns could be {role}: {quote_all(candidates, COLUMNS_SHOWN)}. "
            f"Choose with {flag}."
        )
    return candidates[0]

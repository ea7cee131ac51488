"""Each row's class and group."""

from dataclasses import dataclass

from ..column_names import SPEAKER_NAMES, name_key
from ..errors import InputError
from ..phrasing import count, quote
from ..results import Grouping, Note
from ..sources.source import Column, Source
from .columns import Columns, choose_session, choose_speaker
from .label_column import choose_label
from .labels import LabelKind, to_classes, to_speakers
from .partitions import distinct, is_same_partition

MAX_CLASSES = 2000
# With fewer, one speaker a class is more likely a tiny study than speaker identification.
LEAST_SPEAKER_CLASSES = 8


@dataclass(frozen=True)
class Request:
    """How the user asked for the data to be read. What is None is inferred."""

    audio: str | None = None
    label: str | None = None
    group: str | None = None
    split: str | None = None
    path_pattern: str | None = None
    label_kind: LabelKind | None = None

    def __post_init__(self) -> None:
        if self.label_kind not in (None, "classes", "continuous"):
            raise InputError(f"label_kind is 'classes' or 'continuous', not {self.label_kind!r}.")


@dataclass(frozen=True)
class Labelling:
    label: str
    group: str | None
    grouping: Grouping
    labels: Column
    groups: Column | None  # None until clusters are inferred from the audio
    notes: list[Note]


def label_rows(columns: Columns, source: Source, request: Request, audio: str | None) -> Labelling:
    speaker = choose_speaker(columns, source, request.group)
    label = choose_label(columns, source, request.label, speaker, audio)
    is_declared = label in source.categorical or label in ("folder", speaker)
    kind = request.label_kind or ("classes" if is_declared else None)
    labels, notes = to_classes(columns[label], label, kind)
    _check_classes(labels, columns[label], label)

    if speaker is None and name_key(label) not in SPEAKER_NAMES:
        return Labelling(label, None, "cluster", labels, None, notes)
    speakers = to_speakers(columns[speaker], speaker) if speaker else labels
    if not _label_is_speaker(labels, speakers, label, speaker):
        return Labelling(label, speaker, "speaker", labels, speakers, notes)

    session = choose_session(columns, audio)
    grouping: Grouping = "session" if session else "recording"
    text = f"The label is the speaker, so rows are grouped by {grouping}." + (
        "" if session else " Takes from one sitting share a room: name the sitting with --group."
    )
    groups: Column = columns[session] if session else list(map(str, range(len(labels))))
    note = Note(kind="label_is_speaker", text=text)
    return Labelling(label, session, grouping, labels, groups, [*notes, note])


def _check_classes(labels: Column, raw: Column, name: str) -> None:
    classes = distinct(labels)
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The label {quote(name)} has {count(len(classes), 'class')}, and the limit is "
            f"{MAX_CLASSES:,}. Choose another column with --label, or check some of the classes."
        )
    if len(classes) < 2:
        found = f"one class, {quote(*classes)}" if classes else "no labelled row"
        hint = " -1 means unlabelled: if it is a class, rename it." if "-1" in raw else ""
        raise InputError(
            f"The label {quote(name)} has {found}, and a check needs two classes.{hint} "
            "Add the other rows, or choose another column with --label."
        )


def _label_is_speaker(labels: Column, speakers: Column, label: str, speaker: str | None) -> bool:
    if speaker in (None, label):
        return True
    pairs = [pair for pair in zip(labels, speakers, strict=True) if None not in pair]
    labels, speakers = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    is_telling = (
        labels == speakers
        or name_key(label) in SPEAKER_NAMES
        or len(distinct(labels)) >= LEAST_SPEAKER_CLASSES
    )
    return bool(pairs) and is_telling and is_same_partition(labels, speakers)

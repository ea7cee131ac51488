"""Each row's class and group."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..column_names import SPEAKER_NAMES, look_like_names, name_key
from ..errors import InputError
from ..lineage import FAMILY, METHOD, SYNTHETIC_METHODS
from ..phrasing import count, quote, quote_all
from ..request import Request
from ..results import Grouping, Note
from ..sources.source import Column, Source
from .columns import Columns, choose_session, choose_speaker, named
from .copies import refuse_copies
from .label_column import choose_label
from .labels import Cut, as_number, as_score, spelling_key, to_classes, to_speakers, unify_spelling
from .partitions import distinct, is_same_partition, picked
from .unnamed import asvspoof_roles, is_unnamed, refuse_if_speaker_is_among

MAX_CLASSES = 2000
# With fewer, one speaker a class is more likely a tiny study than speaker identification.
LEAST_SPEAKER_CLASSES = 8


@dataclass(frozen=True)
class LabelRule:
    """From a cell of the label column to its class."""

    renames: Mapping[str, str | None]  # by `spelling_key`; None drops the row
    cut: Cut | None = None

    def renamed(self, column: Column) -> Column:
        new = {old: self.renames.get(spelling_key(old), old) for old in set(column)}
        return [new[old] for old in column]

    def drops(self, column: Column) -> np.ndarray:
        dropped = {old for old in set(column) if self.renames.get(spelling_key(old), "") is None}
        return np.array([old in dropped for old in column], bool)

    def names(self, column: Column) -> Column:
        """For the rows that are left out, and need only be counted."""
        column = [new or old for new, old in zip(self.renamed(column), column, strict=True)]
        if self.cut is None:
            return unify_spelling(column, "")[0]
        numbers = (as_score(cell or "") for cell in column)
        return [None if number is None else self.cut.name(number) for number in numbers]


@dataclass(frozen=True)
class Labelling:
    label: str
    group: str | None
    grouping: Grouping
    labels: Column
    groups: Column | None  # None until clusters are inferred from the audio
    notes: list[Note]
    rule: LabelRule
    classes_are_speakers: bool  # or may be
    families: Column | None = None  # of an augmented corpus: who lent a voice or a room to whom

    @property
    def class_sizes(self) -> dict[str, int]:
        return dict(sorted(Counter(filter(None, self.labels)).items()))

    def take(self, rows: np.ndarray) -> Self:
        groups = self.groups and picked(self.groups, rows)
        families = self.families and picked(self.families, rows)
        return replace(self, labels=picked(self.labels, rows), groups=groups, families=families)


def label_rows(
    columns: Columns,
    source: Source,
    request: Request,
    audio: str | None,
    keys: Sequence[str] = (),
    shared_keys: Sequence[str] = (),
) -> Labelling:
    """`keys` are the columns that side tables were joined by. A shared one may be the speaker."""
    unnamed = {name: columns[name] for name in columns if keys and is_unnamed(name)}
    known_label, known_speaker = asvspoof_roles(unnamed)
    speaker = choose_speaker(
        columns, source, request.group, [known_speaker] if known_speaker else shared_keys
    )
    label = choose_label(columns, source, request.label or known_label, speaker, audio, keys)
    if audio and audio in columns:
        refuse_copies(columns, audio, label, request.label is not None, speaker is not None)
    if speaker is None and request.group is None:
        refuse_if_speaker_is_among(unnamed, columns[label])
    rule = _rule(request.label_map, columns[label], label)
    is_renamed = any(new and as_number(new) is None for new in request.label_map.values())
    is_declared = (
        label in source.categorical or label in ("folder", "config", speaker) or is_renamed
    )
    kind = request.label_kind or ("classes" if is_declared else None)
    is_synthetic = [method in SYNTHETIC_METHODS for method in columns.get(METHOD, ())]
    cells = rule.renamed(columns[label])
    labels, notes, cut = to_classes(cells, label, kind, request.threshold, is_synthetic)
    _check_classes(labels, columns[label], label, request)

    are_people = cut is None and _may_be_speakers(labels, label, columns)
    rule = replace(rule, cut=cut)
    families = columns[FAMILY] if any(columns.get(FAMILY, ())) else None
    found = Labelling(label, None, "cluster", labels, None, notes, rule, are_people, families)
    if speaker is None and name_key(label) not in SPEAKER_NAMES:
        return found
    speakers = to_speakers(columns[speaker], speaker) if speaker else labels
    if not _label_is_speaker(labels, speakers, label, speaker):
        return replace(found, group=speaker, grouping="speaker", groups=speakers)

    session = choose_session(columns, audio)
    grouping: Grouping = "session" if session else "recording"
    text = f"The label is the speaker, so rows are grouped by {grouping}." + (
        "" if session else " Takes from one sitting share a room: name the sitting with --group."
    )
    return replace(
        found,
        group=session,
        grouping=grouping,
        groups=columns[session] if session else list(map(str, range(len(labels)))),
        notes=[*notes, Note(kind="label_is_speaker", text=text)],
        classes_are_speakers=True,
    )


def _rule(label_map: Mapping[str, str | None], column: Column, name: str) -> LabelRule:
    known = set(map(spelling_key, set(column)))
    if unknown := [old for old in label_map if spelling_key(old) not in known]:
        raise InputError(
            f"--label-map names {quote(unknown[0])}, which no row has in {quote(name)}. "
            f"The rows have {quote_all(sorted(distinct(column)), 8)}."
        )
    return LabelRule({spelling_key(old): new for old, new in label_map.items()})


def _may_be_speakers(labels: Column, name: str, columns: Columns) -> bool:
    classes = distinct(labels)
    is_named = name_key(name) in SPEAKER_NAMES and classes <= distinct(columns[name])
    others = (other for other in named(columns, SPEAKER_NAMES) if other != name)
    is_alike = any(classes <= distinct(columns[other]) for other in others)
    return is_named or is_alike or look_like_names(classes)


def _check_classes(labels: Column, raw: Column, name: str, request: Request) -> None:
    classes = distinct(labels)
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The label {quote(name)} has {count(len(classes), 'class')}, and the limit is "
            f"{MAX_CLASSES:,}. Choose another column with --label, or keep some with --where."
        )
    if len(classes) < 2:
        found = f"one class, {quote(*classes)}" if classes else "no labelled row"
        hint = (
            " -1 means unlabelled: if it is a class, name it with --label-map=-1=NAME."
            if "-1" in raw
            else ""
        )
        is_narrowed = request.where or request.label_map or request.threshold is not None
        cure = "Check --where, --label-map and --threshold" if is_narrowed else "Add the other rows"
        raise InputError(
            f"The label {quote(name)} has {found}, and a check needs two classes.{hint} "
            f"{cure}, or choose another column with --label."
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

"""Which rows may be trained on, and which are scored."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Self

import numpy as np

from .. import lineage
from ..augmenting.cast import Cast
from ..errors import InputError
from ..phrasing import count, quote, quote_all
from ..probes.sample import LEAST_GROUPS
from ..reasons import UNLABELLED, in_words
from ..results import Note
from ..stats.design import Design, numbered
from .results import BACKGROUND, NONE

REAL = ""


@dataclass(frozen=True)
class Pool:
    """One version of the audio. Each array has an entry for each of its usable rows."""

    name: str
    cast: Cast
    classes: tuple[str, ...]
    rows: np.ndarray  # of the cast, in an order that their names and places cannot change
    families: np.ndarray  # numbered alike in every pool of a run
    is_held_out: np.ndarray  # all False when cross-validating

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def labels(self) -> np.ndarray:
        index = {name: number for number, name in enumerate(self.classes)}
        return np.array([index[self.cast.labels[row] or ""] for row in self.rows], int)

    @cached_property
    def speakers(self) -> np.ndarray:
        return numbered([self.cast.speakers[row] for row in self.rows])

    @cached_property
    def methods(self) -> np.ndarray:
        methods = np.array(self.cast.methods, str)[self.rows]
        return np.where(self.cast.is_synthetic[self.rows], methods, REAL)

    @cached_property
    def is_real(self) -> np.ndarray:
        return self.methods == REAL

    @cached_property
    def is_split(self) -> bool:
        return bool(self.is_held_out.any())

    @cached_property
    def scored(self) -> np.ndarray:
        return np.flatnonzero(self.is_held_out if self.is_split else self.is_real)

    def by_family(self, rows: np.ndarray) -> Design:
        return Design(self.classes, self.labels[rows], numbered(self.families[rows]))

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Each speaker weighs 1."""
        return Design(self.classes, self.labels[rows], self.speakers[rows]).weights

    def keep(self, is_kept: np.ndarray) -> Self:
        rows, families, held = (a[is_kept] for a in (self.rows, self.families, self.is_held_out))
        return replace(self, rows=rows, families=families, is_held_out=held)


def pool_of(cast: Cast, notes: list[Note]) -> Pool:
    """What is left out goes into `notes`."""
    is_repaired = any(cast.corpus.columns.get(lineage.ROOM_DONORS, ()))
    if (is_repaired or cast.is_synthetic.any()) and not cast.corpus.labelling.families:
        raise InputError(
            f"The data set is augmented but has no column {quote(lineage.FAMILY)}, so a held-out "
            "speaker's voice or room could be trained on. Use the folder as `augment` wrote it."
        )
    rows = _usable(cast, notes)
    classes = Design.of([cast.labels[row] for row in rows], rows).classes
    has_training = not cast.is_held_out[rows].all()  # many a data set is one split named `test`
    is_held_out = (cast.is_held_out & ~cast.is_synthetic & has_training)[rows]
    name = BACKGROUND if is_repaired else NONE
    pool = Pool(name, cast, classes, rows, numbered(cast.families[rows]), is_held_out)
    if has_training and cast.is_held_out.any() and not pool.is_split:
        text = "The held-out split has no labelled row to score, so the rest is cross-validated."
        notes.append(Note(kind="split_unlabelled", text=text))
    if "tts" in pool.methods and (why := _why_not_tts(pool)):
        text = f"The tts rows are left out: {why}, and their language model may have read the "
        notes.append(Note(kind="tts_left_out", text=text + "words of those who are scored."))
        pool = pool.keep(pool.methods != "tts")
    return _with_enough_families(_without_kin(pool, notes), notes)


def original_pool(cast: Cast, repaired: Pool, notes: list[Note]) -> Pool:
    """The recordings before their repair, each in the family that its speaker has after it."""
    if repaired.name != BACKGROUND:
        raise InputError(
            "--original is for a SOURCE whose rows `augment --method background` replaced. "
            "This one still holds the recordings as they were: leave it out."
        )
    by_speaker = all(each.corpus.labelling.grouping == "speaker" for each in (cast, repaired.cast))

    def keys(of: Cast, rows: np.ndarray) -> list[Hashable]:
        names = of.speakers if by_speaker else [PurePosixPath(n).stem for n in of.corpus.names]
        return [(names[row], of.labels[row]) for row in rows]

    real = np.flatnonzero(repaired.is_real)
    pairs = set(zip(keys(repaired.cast, repaired.rows[real]), repaired.families[real], strict=True))
    times = Counter(key for key, _ in pairs)
    family_of = {key: family for key, family in pairs if times[key] == 1}
    rows = _usable(cast, [])
    rows = rows[~cast.is_synthetic[rows]]
    families = np.array([family_of.get(key, -1) for key in keys(cast, rows)], int)
    if lost := len(set(repaired.families[real]) - set(families)):
        raise InputError(
            f"--original has no row for {lost} of the groups in SOURCE, by "
            f"{'speaker' if by_speaker else 'file name'} and label. Give the data set that "
            "`augment` read, with the flags that it had."
        )
    is_held_out = np.isin(families, repaired.families[repaired.is_held_out])
    if (is_held_out & cast.is_held_out[rows]).any():  # or else `augment` made the split
        is_held_out &= cast.is_held_out[rows]
    pool = Pool(NONE, cast, repaired.classes, rows, families, is_held_out)
    _left_out(notes, int((families < 0).sum()), "of --original with no counterpart in SOURCE")
    return _without_kin(pool.keep(families >= 0), [])


def _usable(cast: Cast, notes: list[Note]) -> np.ndarray:
    why = np.where(cast.is_readable, cast.corpus.skipped, cast.measurements["problem"])
    for reason, number in sorted(Counter(why[why != ""]).items()):
        words = "with no label" if reason == UNLABELLED else in_words(reason, None)
        _left_out(notes, number, words)
    rows = np.flatnonzero(why == "")
    return rows[np.argsort(cast.measurements["digest"][rows], kind="stable")]


def _why_not_tts(pool: Pool) -> str | None:
    if not pool.is_split:
        return "there is no held-out split here"
    cast = pool.cast
    marks = zip(cast.speakers, cast.corpus.columns.get(lineage.LEARNT_BY, ()), strict=False)
    if not (learnt := {speaker for speaker, mark in marks if mark}):
        return f"the column {quote(lineage.LEARNT_BY)} is gone"
    if any(cast.speakers[row] in learnt for row in pool.rows[pool.scored]):
        return "speakers have moved to the held-out split since they were made"
    return None


def _without_kin(pool: Pool, notes: list[Note]) -> Pool:
    is_kin = np.isin(pool.families, pool.families[pool.is_held_out]) & ~pool.is_held_out
    if pool.is_split and (is_kin | pool.is_held_out).all():
        raise InputError(
            "Every training row shares a speaker or a recording with a held-out one, so none "
            "is left to train on. Cross-validate one split instead, with --split NAME."
        )
    _left_out(notes, int(is_kin.sum()), "sharing a speaker, a voice or a room with a held-out row")
    has_real = np.isin(pool.families, pool.families[pool.is_real])
    _left_out(notes, int((~has_real).sum()), "made from speakers who have no real row here")
    return pool.keep(~is_kin & has_real)


def _with_enough_families(pool: Pool, notes: list[Note]) -> Pool:
    """A class needs one to train, one to validate and, without a split, one to test."""
    least = LEAST_GROUPS - pool.is_split
    groups = pool.by_family(np.flatnonzero(pool.is_real & ~pool.is_held_out)).groups_by_class
    names, is_enough = np.array(pool.classes), groups >= least
    few = quote_all(names[~is_enough].tolist())
    problem = f"under {least} separate speakers, or groups who share a voice or a room, to train on"
    if is_enough.sum() < 2:
        raise InputError(f"Two classes are needed, but there are {problem} in {few}. Add speakers.")
    if few:
        notes.append(Note(kind="rare_classes", text=f"Left out, with {problem}: {few}."))
    was_split = pool.is_split
    pool = replace(pool.keep(is_enough[pool.labels]), classes=tuple(names[is_enough].tolist()))
    tested = set(pool.labels[pool.is_held_out if was_split else pool.is_real])
    if len(tested) < 2:
        raise InputError(
            "The held-out split has under two of the classes that can be trained on, so it cannot "
            "show whether they are told apart. Cross-validate the rest instead, with --split NAME."
        )
    if absent := [name for label, name in enumerate(pool.classes) if label not in tested]:
        text = f"Trained on, but with no held-out row to score: {quote_all(absent)}."
        notes.append(Note(kind="untested_classes", text=text))
    return pool


def _left_out(notes: list[Note], rows: int, why: str) -> None:
    if rows:
        notes.append(Note(kind="left_out", text=f"Left out: {count(rows, 'row')} {why}."))

"""Who speaks when in one recording, and which parts of it are the participant's."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..audio.segments import NO_SEGMENTS, Segments, common, gaps, lengths, support
from ..audio.signal import to_samples
from ..audio.stored import StoredAudio
from ..column_names import name_key
from ..regions.placing import Length
from ..rows.recordings import Recordings

ANYONE = ""  # the name under which nobody knows who speaks
GUARD = to_samples(0.1)  # goes with another's turn: marks are inexact, and rooms ring
MARGIN = to_samples(0.25)  # stays before and after a run of the participant's turns
SHORTEST = to_samples(0.1)  # less than this of their speech is no word


@dataclass(frozen=True, eq=False)
class Interview:
    """Segments count samples at 16 kHz, and are listed by the speaker's name."""

    length: Length
    turns: Mapping[str, Segments]
    unsure: Mapping[str, Segments] = field(default_factory=dict)  # they may speak in these

    def pieces(self, participant: Collection[str]) -> Segments:
        """Each run of their turns that nobody else breaks, with the pauses in it."""
        total = to_samples(self.length.seconds)
        own = united((self.turns[name] for name in participant), total)
        everyone = [*self.turns.items(), *self.unsure.items()]
        others = united((turns for name, turns in everyone if name not in participant), total)
        free = gaps(widened(others, GUARD), total)
        alone = common(own, free)
        run = np.searchsorted(free[:, 0], alone[:, 0], side="right") - 1
        runs = np.flatnonzero(np.bincount(run, lengths(alone)) >= SHORTEST)
        first, last = np.searchsorted(run, runs), np.searchsorted(run, runs, side="right") - 1
        spoken = np.column_stack([alone[first, 0], alone[last, 1]])
        return widened(spoken, MARGIN).clip(free[runs, :1], free[runs, 1:])


# By the rows of the corpus. Spans of one recording share one. Text says why it is unreadable.
Interviews = dict[int, Interview | str]


def key_of(name: str) -> str:
    """The same for any spelling of a speaker's name."""
    return name_key(unicodedata.normalize("NFKC", name))


def united(several: Iterable[Segments], length: int) -> Segments:
    return support(np.concatenate([NO_SEGMENTS, *several]), length)


def widened(segments: Segments, samples: int) -> Segments:
    return segments + np.array([-samples, samples])


def whole_recordings(corpus: Recordings, rows: Sequence[int]) -> Iterator[StoredAudio]:
    """Of these rows, which ascend."""
    own = corpus.rows[np.array(rows, int)]
    return (audio for audio, _ in corpus.source.read(corpus.audio, own))

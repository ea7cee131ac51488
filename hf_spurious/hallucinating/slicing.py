"""The test slice: clips with no speech, and real utterances to open pauses in."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from ..audio.signal import to_samples
from ..categorizing.names import WITH_WORDS
from ..column_names import RECORDING
from ..measure.batches import Task
from ..measure.workers import each_row
from ..opening import Opened
from ..policy import Policy
from ..results.hallucination import (
    DIGITAL_SILENCE,
    DISTANT_SPEECH,
    EXPECTED,
    SILENCE,
    LeftOut,
    Origin,
)
from ..rows.recordings import Recordings
from ..sources.roles import SOURCE_RECORDING
from .acoustics import INAUDIBLE, murmur, room_tone
from .choosing import meaning, rows_by_category, sample_of
from .clips import MOST_FROM_ONE, Clip, by_turns, shuffled
from .harvest import Harvest, Harvester, Wanted, from_sound, from_speech, harvest_batch
from .pauses import Utterance

SPARE = 2  # rows or files read for each that is needed, as some will give nothing
FEWEST_SPEECH_ROWS = 200

Named = list[tuple[str, Harvest]]


@dataclass
class Slice:
    clips: dict[str, list[Clip]] = field(default_factory=dict)
    utterances: list[Utterance] = field(default_factory=list)
    voices: list[np.ndarray] = field(default_factory=list)  # short stretches of real speech
    speech_rows: int = 0  # that were read
    untested: list[str] = field(default_factory=list)  # categories that may hold words
    left_out: list[LeftOut] = field(default_factory=list)


class Slicer:
    def __init__(self, opened: Opened, policy: Policy) -> None:
        self._opened, self._policy, self._asked = opened, policy, policy.hallucination
        self._needed = SPARE * max(self._asked.clips_each, self._asked.utterances)
        self._slice = Slice()
        self._recorded: dict[str, list[list[Clip]]] = defaultdict(list)  # by category and source

    def build(self, sounds: Mapping[str, Mapping[str, Path]]) -> Slice:
        recordings, most = self._opened.recordings, self._asked.clips_each
        speech_rows, other_rows = rows_by_category(recordings)
        for category in filter(self._is_tested, other_rows):
            rows = sample_of(recordings, other_rows[category], SPARE * most, least=1)
            self._add_recorded(category, "row", self._harvest_rows(from_sound, rows, category))
        for category in filter(self._is_tested, sounds):
            names = shuffled(list(sounds[category]), self._rng(category))[: SPARE * most]
            files: list[Task] = [(str(sounds[category][name]), {}) for name in names]
            found = self._harvest(from_sound, files, names, category)
            self._add_recorded(category, "sounds", self._usable(found, category))
        speech: Named = []
        if len(speech_rows):
            rows = sample_of(
                recordings, speech_rows, max(self._needed, FEWEST_SPEECH_ROWS), least=most
            )
            speech = self._harvest_rows(from_speech, rows, "speech")
            self._slice.speech_rows = len(rows.names)
        self._add_speech(speech)

        made = self._made_clips(speech)
        for category in dict.fromkeys([*EXPECTED, *sorted(self._recorded)]):
            recorded = by_turns(self._recorded[category], most)
            if clips := [*recorded, *made.get(category, [])][:most]:
                self._slice.clips[category] = clips
        return self._slice

    def _is_tested(self, category: str) -> bool:
        """Text for real words is a fault only if the policy keeps them untranscribed."""
        name = meaning(category)
        if name in WITH_WORDS and getattr(self._policy.decisions, name) == "drop":
            self._slice.untested.append(category)
        return category not in self._slice.untested

    def _add_recorded(self, category: str, origin: Origin, harvests: Named) -> None:
        self._recorded[category] += [
            [Clip.of(category, origin, found.recording, name, clip) for clip in found.clips]
            for name, found in harvests
        ]

    def _add_speech(self, speech: Named) -> None:
        self._add_recorded(SILENCE, "gap", speech)
        voices = (found.voice for _, found in speech)
        self._slice.voices = [v for v in voices if v is not None and v.std() > INAUDIBLE]
        self._slice.utterances = by_turns(
            (
                [Utterance(name, found.recording, found.room, *sides) for sides in found.sides]
                for name, found in speech
            ),
            SPARE * self._asked.utterances,
        )

    def _made_clips(self, speech: Named) -> dict[str, list[Clip]]:
        rng, length = self._rng("made"), to_samples(self._asked.clip_seconds)
        most, voices = self._asked.clips_each, self._slice.voices
        rooms = [(name, found) for name, found in speech if found.is_room_clear]
        rebuilt = [
            Clip.of(SILENCE, "rebuilt", found.recording, name, room_tone(found.room, length, rng))
            for name, found in [room for room in rooms if not room[1].clips][:most]
        ]
        distant = [
            Clip.of(
                DISTANT_SPEECH,
                "mixed",
                found.recording,
                name,
                murmur(voices, room_tone(found.room, length, rng), rng),
            )
            for name, found in (rooms or speech)[: most if voices else 0]
        ]
        zeros = Clip.of(DIGITAL_SILENCE, "zeros", "zeros", "", np.zeros(length))
        return {SILENCE: rebuilt, DISTANT_SPEECH: distant, DIGITAL_SILENCE: [zeros]}

    def _harvest_rows(self, harvester: Harvester, rows: Recordings, category: str) -> Named:
        found = self._harvest(harvester, rows.read(), rows.names, category)
        cut_from = rows.columns.get(SOURCE_RECORDING) or rows.columns.get(RECORDING) or []
        for at, recording in enumerate(cut_from):
            name, harvest = found[at]
            found[at] = name, replace(harvest, recording=recording or harvest.recording)
        return self._usable(found, category)

    def _harvest(
        self, harvester: Harvester, tasks: Iterable[Task], names: list[str], category: str
    ) -> Named:
        """With few recordings, each gives several pieces."""
        _, settings, runtime = self._opened
        pieces = min(-(-self._needed // len(names)), MOST_FROM_ONE)
        wanted = Wanted(
            settings,
            settings.seed,
            self._asked.clip_seconds,
            pieces,
            meaning(category) in WITH_WORDS,
        )
        work = partial(harvest_batch, harvester, wanted)
        found = dict(each_row(work, tasks, len(names), runtime, "Cutting clips"))
        return [(name, found[at]) for at, name in enumerate(names)]

    def _usable(self, named: Named, category: str) -> Named:
        """In a seeded order."""
        self._slice.left_out += [
            LeftOut(name=name, reason=each.problem) for name, each in named if each.problem
        ]
        return shuffled([pair for pair in named if not pair[1].problem], self._rng(category))

    def _rng(self, purpose: str) -> np.random.Generator:
        """One for each purpose, so that adding a category changes no other."""
        return np.random.default_rng([self._opened.settings.seed, *purpose.encode()])

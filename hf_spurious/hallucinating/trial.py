"""The recogniser, put to the slice."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..audio.signal import to_samples
from ..phrasing import quote
from ..policy import Policy
from ..results.hallucination import DIGITAL_SILENCE, SILENCE, ClipRate, Example, Figures, PauseRate
from ..runtime import Runtime
from .clips import clip_name
from .pauses import Utterance
from .rates import clip_rate, pause_rate
from .recognisers import Recogniser
from .slicing import Slice
from .words import Words, at_pause, halves, loses_a_side, words_of

SPEECH_CLIPS = 10
EXAMPLES_EACH, CONTEXT_WORDS = 10, 4


class Placed(NamedTuple):
    """An utterance, and the words that the recogniser hears on each side of its gap."""

    utterance: Utterance
    before: Words
    after: Words


class Outcome(NamedTuple):
    figures: Figures
    examples: list[Example]
    unplaced: int  # utterances whose gap could not be found in the transcript


@dataclass(frozen=True)
class Trial:
    recogniser: Recogniser
    cut: Slice
    policy: Policy
    seed: int
    runtime: Runtime

    def run(self) -> Outcome:
        voices = self.cut.voices[:SPEECH_CLIPS]
        heard = self._texts(voices, len(voices), "speech")
        examples: list[Example] = []
        clips = {name: self._clips(name, examples) for name in self.cut.clips}
        placed, unplaced = self._place()
        pauses = {name: self._pauses(name, placed, examples) for name in self.cut.clips if placed}
        figures = Figures(
            model=self.recogniser.model,
            seed=self.seed,
            clip_seconds=self.policy.hallucination.clip_seconds,
            pause_seconds=self.policy.hallucination.pause_seconds,
            allowed_tags=self.policy.allowed_tags,
            clips=clips,
            pauses=pauses,
            speech_clips=len(voices),
            speech_with_text=sum(bool(self._words(text)) for text in heard),
        )
        return Outcome(figures, examples, unplaced)

    def _clips(self, category: str, examples: list[Example]) -> ClipRate:
        clips = self.cut.clips[category]
        texts = self._texts((clip.samples for clip in clips), len(clips), category)
        counts = [len(self._words(text)) for text in texts]
        examples += _commonest(
            Example(
                category=category,
                text=texts[at].strip(),
                times=1,
                source=clip.source or None,
                clip=clip_name(category, at),
            )
            for at, clip in enumerate(clips)
            if counts[at]
        )
        return clip_rate(counts, [clip.recording for clip in clips])

    def _place(self) -> tuple[list[Placed], int]:
        """Spare utterances stand in for those that the recogniser reads unsteadily."""
        placed: list[Placed] = []
        tried = 0
        while batch := self.cut.utterances[tried:][
            : self.policy.hallucination.utterances - len(placed)
        ]:
            audio = (part for each in batch for part in (each.plain, each.before, each.after))
            words = list(map(self._words, self._texts(audio, 3 * len(batch), "utterances")))
            for at, utterance in enumerate(batch):
                if sides := halves(*words[3 * at : 3 * at + 3]):
                    placed.append(Placed(utterance, *sides))
            tried += len(batch)
        return placed, tried - len(placed)

    def _pauses(self, category: str, placed: list[Placed], examples: list[Example]) -> PauseRate:
        rng, clips = np.random.default_rng(self.seed), self.cut.clips[category]
        length = to_samples(self.policy.hallucination.pause_seconds)
        fills = [clips[at % len(clips)] for at in range(len(placed))]
        audio = (p.utterance.with_pause(f, length, rng) for p, f in zip(placed, fills, strict=True))
        texts = self._texts(audio, len(placed), f"pauses of {category}")
        counts, are_lost, found = [], [], []
        for (utterance, before, after), written in zip(
            placed, map(self._words, texts), strict=True
        ):
            place = at_pause(before, after, written)
            counts.append(len(written[place]))
            are_lost.append(loses_a_side(before, after, written))
            if counts[-1]:
                found.append(
                    Example(
                        category=category,
                        text=" ".join(written[place]),
                        times=1,
                        source=utterance.source,
                        before=" ".join(written[: place.start][-CONTEXT_WORDS:]),
                        after=" ".join(written[place.stop :][:CONTEXT_WORDS]),
                    )
                )
        examples += _commonest(found)
        groupings = [[each.utterance.recording for each in placed]]
        if category not in (SILENCE, DIGITAL_SILENCE):
            groupings.append([clip.recording for clip in fills])
        return pause_rate(counts, min(groupings, key=lambda groups: len(set(groups))), are_lost)

    def _texts(self, audio: Iterable[np.ndarray], total: int, what: str) -> list[str]:
        with self.runtime.progress_bar(f"Transcribing {quote(what)}", total, "clip") as bar:
            texts = []
            for text in self.recogniser.transcribe(audio):
                texts.append(text)
                bar.update()
        return texts

    def _words(self, text: str) -> list[str]:
        return words_of(text, self.policy.allowed_tags)


def _commonest(found: Iterable[Example]) -> Iterator[Example]:
    found = list(found)
    first = {example.text: example for example in reversed(found)}
    for text, times in Counter(example.text for example in found).most_common(EXAMPLES_EACH):
        yield first[text].model_copy(update={"times": times})

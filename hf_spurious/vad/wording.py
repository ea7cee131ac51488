"""The scores as tables for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from ..detector_names import DEFAULT
from ..detectors.kinds import parse
from ..phrasing import count
from .candidates import GUARDS, THRESHOLDS, USUAL
from .choosing import MOST_MISSED
from .scores import DetectorScores, Figures

WIDTH = 80
FEW_RECORDINGS, FEW_SECONDS = 5, 60


def summary(scores: DetectorScores) -> str:
    parts = [
        _wrapped(
            f"{count(scores.recordings, 'recording')}, with {scores.speech_seconds:,.0f} s of "
            f"speech and {scores.non_speech_seconds:,.0f} s of non-speech in the reference. Leaked "
            "speech can mislead a check; missed non-speech only weakens it."
        ),
        _detectors(scores),
        *_sweeps(scores),
        "\n".join(f"Skipped {name}. {why}" for name, why in scores.skipped.items()),
        "\n".join(_recommendation(scores)),
    ]
    return "\n\n".join(filter(None, parts))


def _detectors(scores: DetectorScores) -> str:
    rows = [
        [f"{name} (default)" if name == DEFAULT else name, *_shares(line)]
        for name, line in scores.detectors.items()
        if name != "default"
    ]
    return _table([["Detector", "Speech leaked", "Non-speech missed"], *rows])


def _sweeps(scores: DetectorScores) -> Iterator[str]:
    """Of the default detector and the recommended one. The JSON has them all."""
    names = ("speech_threshold", "silence_threshold", "guard_before", "guard_after")
    for detector in dict.fromkeys([None, scores.recommended.settings.get("detector")]):
        cells = {
            tuple(line.settings.get(name, getattr(USUAL, name)) for name in names): line
            for line in scores.sweep
            if line.settings.get("detector") == detector
            and line.settings.keys() <= {"detector", *names}
        }
        rows = [
            [f"{start:g}, {end:g}", *(_pair(cells[start, end, *guards]) for guards in GUARDS)]
            for start, end in sorted(THRESHOLDS, reverse=True)
            if all((start, end, *guards) in cells for guards in GUARDS)
        ]
        name = "+".join(each.name for each in parse(detector))
        header = ["Thresholds", *(f"Guards {before:g}, {after:g} s" for before, after in GUARDS)]
        if rows:
            yield f"{name}: leaked / missed\n{_table([header, *rows])}"


def _recommendation(scores: DetectorScores) -> Iterator[str]:
    best = scores.recommended
    yield f"Recommended: {best.flags or 'the default. It needs no flags.'}"
    text = "It leaks {} of the speech and misses {} of the non-speech.".format(*_shares(best))
    if best.flags and best.held_out:
        text += " Choosing flatters it: on recordings left out of the choice, {} and {}.".format(
            *_shares(best.held_out)
        )
    if (best.missed_non_speech or 0) > MOST_MISSED:
        text += " That is most of it: the pauses may be too short for a check."
    seconds = min(scores.speech_seconds, scores.non_speech_seconds)
    if scores.recordings < FEW_RECORDINGS or seconds < FEW_SECONDS:
        text += " The reference is small: mark a few more recordings, from every class."
    yield _wrapped(text)


def _shares(line: Figures) -> list[str]:
    values = line.speech_leakage, line.missed_non_speech
    return ["n/a" if value is None else f"{value:.1%}" for value in values]


def _pair(line: Figures) -> str:
    return "{} / {:>5}".format(*_shares(line))


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "   ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_on_hyphens=False)

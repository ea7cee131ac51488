"""A page that plays both ends of some clips, before and after. It runs no script."""

import base64
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import jinja2
import numpy as np
import soxr

from ..audio.cutting import Cutter
from ..audio.native import Native
from ..audio.signal import RATE
from ..audio.wav import wav_bytes
from ..detectors.levelling import levelling_gain
from ..errors import UnreadableAudioError
from ..phrasing import encodable
from ..results.trim import TrimFacts
from ..rows.recordings import Recordings
from ..writing import Written, WrittenRow, add_file
from ..writing.place import TRIM_PAGE
from .cut import Cut
from .edges import NO_RISK_DB

TEMPLATE = "page.html"
RISKIEST, OTHERS = 15, 5
SECONDS = 0.5
WIDTH, HEIGHT, RANGE_DB = 200, 40, 60  # of a waveform


class End(NamedTuple):
    name: str
    cut_seconds: float
    removed_db: float | None
    sounds: dict[str, str]  # WAV files in base 64, by caption
    outline: str  # of the source around the cut, which is in the middle
    speech_at: float  # along the outline


class Clip(NamedTuple):
    name: str
    rank: int
    ends: list[End]


def write_page(written: Written, recordings: Recordings, record: TrimFacts) -> Path:
    changed = [row for row in written.rows if row.file and any(row.facts["cut_seconds"])]
    changed.sort(key=lambda row: (-max(row.facts["removed_db"]), row.file))
    ranks = np.linspace(RISKIEST, len(changed) - 1, OTHERS).round().astype(int).tolist()
    shown = {
        changed[at].number: at for at in [*range(RISKIEST), *ranks] if at in range(len(changed))
    }
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or "", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    clips = sorted(_clips(shown, written, recordings), key=lambda clip: clip.rank)
    text = templates.get_template(TEMPLATE).render(
        clips=clips, changed=len(changed), record=record, width=WIDTH, height=HEIGHT
    )
    return add_file(written.folder, TRIM_PAGE, encodable(text))


def _clips(shown: dict[int, int], written: Written, recordings: Recordings) -> Iterator[Clip]:
    numbers = sorted(shown)
    with closing(Cutter()) as cutter:
        for number, (audio, _) in zip(
            numbers, recordings.read(np.array(numbers, int)), strict=True
        ):
            row = written.rows[number]
            with suppress(UnreadableAudioError), Native(audio, cutter) as native:
                yield Clip(row.file or "", shown[number] + 1, _ends(row, native))


def _ends(row: WrittenRow, native: Native) -> list[End]:
    cut, half = Cut(*row.facts["cut"]), round(SECONDS * native.rate)
    gain = levelling_gain(native.signal)

    def heard(blocks: Iterable[np.ndarray]) -> np.ndarray:
        mono = np.nan_to_num(np.concatenate(list(blocks)).mean(axis=1) * gain)
        return mono if native.rate == RATE else np.asarray(soxr.resample(mono, native.rate, RATE))

    ends = []
    sides = (
        ("Start", cut.start, 0, cut.start),
        ("End", cut.stop, native.length - half, cut.stop - half),
    )
    for side, (name, place, before, after) in enumerate(sides):
        around = heard(Cut(place - half, place + half).blocks(native))
        sounds = {
            "Before": heard(native.blocks(before, before + half)),
            "After": heard(cut.blocks(native, after, after + half)),
            "Across the cut": around,
        }
        removed_db = row.facts["removed_db"][side]
        ends.append(
            End(
                name,
                row.facts["cut_seconds"][side],
                removed_db if removed_db > NO_RISK_DB else None,
                {key: base64.b64encode(wav_bytes(each)).decode() for key, each in sounds.items()},
                _outline(around),
                round(WIDTH * (row.facts["speech"][side] - place + half) / (2 * half), 1),
            )
        )
    return ends


def _outline(samples: np.ndarray) -> str:
    """In decibels, or a weak fricative would not show."""
    peaks = np.abs(samples[: len(samples) // WIDTH * WIDTH]).reshape(WIDTH, -1).max(axis=1)
    heights = (1 + 20 * np.log10(peaks + 1e-9) / RANGE_DB).clip(0.01, 1) * HEIGHT / 2
    return "".join(f"M{x}.5 {-h:.1f}V{h:.1f}" for x, h in enumerate(heights.tolist()))

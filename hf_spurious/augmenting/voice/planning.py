"""Who is spoken in whose voice."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ... import lineage
from ...audio.segments import Segments
from ...audio.signal import RATE
from ...errors import InputError
from ...phrasing import quote
from ...runtime import Runtime
from ...writing import NewAudio
from ..cast import Cast
from ..method import Maker, Planned
from .descriptors import Descriptors, descriptors_of
from .engines import Converter, Voice, load_converter
from .excerpts import each_speaker
from .options import VoiceOptions
from .pairing import Pair, distances, graphs, paired, standardised

NO_VOICE = "its speaker has too little voiced speech"
NO_PARTNER = "its speaker is the odd one out, with no partner"


@dataclass(frozen=True)
class Conversion:
    converter: Converter
    source: str
    donor: str
    voices: tuple[Voice, Voice]
    speech: Segments
    columns: Mapping[str, Any] = field(default_factory=dict)

    @property
    def engine(self) -> str:
        return self.converter.name

    def made(self, own: NewAudio) -> NewAudio:
        return self.converter.convert(own, *self.voices, self.speech)


def prepare(options: VoiceOptions, runtime: Runtime) -> None:
    graphs()
    load_converter(options, runtime)


def plan(cast: Cast, options: VoiceOptions) -> Planned[list[Maker]]:
    _refuse_speakers_as_classes(cast)
    converter, rows = load_converter(options, cast.runtime), cast.by_speaker(cast.lenders)
    heard = each_speaker(cast, rows, partial(_described, converter), "Describing voices")
    names = list(heard)
    features = np.array([descriptors for descriptors, _ in heard.values()])
    points = standardised(features) if names else features
    families = [cast.families[rows[name][0]] for name in names]
    labels = [
        Counter(cast.labels[row] for row in rows[name]).most_common(1)[0][0] for name in names
    ]
    class_rows = Counter(cast.labels[row] for row in cast.lenders)
    # Left out, a speaker costs their class this share of its new rows.
    losses = [len(rows[name]) / class_rows[own] for name, own in zip(names, labels, strict=True)]
    pairs = paired(points, families, losses, _earlier_pairs(cast, names))
    partners = {names[a]: names[b] for pair in pairs for a, b in (pair, pair[::-1])}

    plans: dict[int, list[Maker]] = {}
    for name, partner in partners.items():
        voices = heard[name][1], heard[partner][1]
        for row in rows[name]:
            speech = np.array(cast.measurements.segments("speech", row))
            plans[row] = [Conversion(converter, name, partner, voices, speech)]
    unpaired = {name: NO_PARTNER if name in heard else NO_VOICE for name in rows.keys() - partners}
    apart = [distances(points[[a]], points[[b]]).item() for a, b in pairs]
    return Planned(
        plans,
        links=[(rows[names[a]][0], rows[names[b]][0]) for a, b in pairs],
        left_out=dict(sorted((row, why) for name, why in unpaired.items() for row in rows[name])),
        facts={
            "engine": converter.name,
            "pairs": len(pairs),
            "pairs_across_classes": sum(labels[a] != labels[b] for a, b in pairs),
            "mean_cosine_distance": round(float(np.mean(apart)), 3) if pairs else None,
            "speakers_left_out": len(unpaired),
        },
    )


def _earlier_pairs(cast: Cast, names: list[str]) -> set[Pair]:
    """Paired again, they would give the same rows again."""
    places: dict[str | None, int] = {name: at for at, name in enumerate(names)}
    cells = map(cast.lineage_of, np.flatnonzero(cast.is_synthetic).tolist())
    lent = {(own[lineage.SOURCE_SPEAKER], own[lineage.DONOR]) for own in cells}
    pairs = {(places[a], places[b]) for a, b in lent if a in places and b in places}
    return pairs | {(b, a) for a, b in pairs}


def _described(converter: Converter, samples: np.ndarray) -> tuple[Descriptors, Voice]:
    return descriptors_of(samples), converter.describe(samples, RATE)


def _refuse_speakers_as_classes(cast: Cast) -> None:
    labelling = cast.corpus.labelling
    if any(note.kind == "label_is_speaker" for note in labelling.notes):
        raise InputError(
            f"The label {quote(labelling.label)} is the speaker, so a recording in another's voice "
            "would have the wrong label. Leave out the method voice, or choose another --label."
        )

"""Whether one row, seen alone, is a span. The `.map` transforms cannot look at the others."""

from collections.abc import Iterable, Mapping

from ..audio.cutting import extent
from ..audio.stored import StoredAudio
from ..errors import UnreadableAudioError
from .span_choice import fit
from .spans import Spans
from .times import UNITS, TimePair


def span_pair(
    audio: StoredAudio, cells: Mapping[str, str | None], pairs: Iterable[TimePair]
) -> TimePair | None:
    """The first whose times lie within the audio in some unit, and are its length in none."""
    columns = {name: [cell] for name, cell in cells.items()}
    for pair in (pair for pair in pairs if cells[pair.start.name]):
        try:
            seconds, rate = extent(audio)
        except UnreadableAudioError:  # the row's columns will say so
            return None
        rate, fits = max(rate, 1), set()
        for unit in UNITS:
            place = Spans(pair.in_unit(unit), columns, [None]).place(0)
            if place.end:
                fits.add(
                    fit(place.start.sample(rate) / rate, place.end.sample(rate) / rate, seconds)
                )
        if fits - {"outside"} == {"inside"}:
            return pair
    return None

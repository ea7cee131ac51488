"""The one form and the one band that all rows get."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import median_high, median_low

import numpy as np

from ...audio.encode import Form
from ...audio.header import Header
from ..cast import Cast

LEAST_SPEAKERS, LEAST_GAP = 2, 0.2  # in a class's share of speakers: an AUC of 0.6
ROLL_OFF = 0.95  # a filter already dulls what lies between this share of its edge and the edge


def common_form(cast: Cast, headers: Mapping[int, Header]) -> Form:
    """In mono, since nothing checks how the channels differ."""
    forms = [Form.of(header, header.rate, header.channels) for header in headers.values()]
    rates = {row: header.rate for row, header in headers.items()}
    rate = _lowest_telling(cast, rates) or median_low(rates.values())
    is_wav = 2 * sum(form.container == "wav" for form in forms) >= len(forms)
    bits = 24 if median_low(form.bits for form in forms) > 16 else 16
    return Form(int(rate), 1, "wav" if is_wav else "flac", bits)


def common_band(
    cast: Cast, edges: Mapping[int, float], headers: Mapping[int, Header], rate: int
) -> int | None:
    """None if no class stands out by its band."""
    # Our own resampling dulls the top of the band, and so marks the rows that needed it.
    tops = {row: rate / 2 * (ROLL_OFF if headers[row].rate > rate else 1) for row in edges}
    edge = _lowest_telling(cast, {row: min(edges[row], tops[row]) for row in edges}, ROLL_OFF)
    return int(ROLL_OFF * edge // 100 * 100) if edge else None


def _lowest_telling(cast: Cast, values: Mapping[int, float], alike: float = 1) -> float | None:
    """The lowest value at or under which one class has a real share more speakers than another.

    A value times `alike` is no other value. A class in each split counts as one more class.
    """
    by_speaker = defaultdict[tuple, list[float]](list)
    for row, value in values.items():
        if (label := cast.labels[row]) is not None:
            for part in ((label,), (label, cast.splits[row])):
                by_speaker[part, cast.speakers[row] or row].append(value)
    by_class = defaultdict[tuple, list[float]](list)
    for (part, _), own in by_speaker.items():
        by_class[part].append(median_high(own))
    classes = [np.sort(own) for own in by_class.values()]
    if not classes:
        return None
    candidates = np.unique(np.concatenate(classes))
    most, least = np.zeros(len(candidates)), np.ones(len(candidates))
    for ordered in classes:
        under, near = np.searchsorted(
            ordered, [candidates, candidates / alike - (alike < 1)], "right"
        )
        most = np.maximum(most, under * (under >= LEAST_SPEAKERS) / len(ordered))
        least = np.minimum(least, near / len(ordered))
    return next(iter(candidates[most - least >= LEAST_GAP - 1e-9].tolist()), None)

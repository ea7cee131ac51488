"""Conditions that show in the background's level and its course in time."""

from collections.abc import Callable

import numpy as np

from ...audio.signal import RATE, amplitude
from ...audio.snippets import SNIPPET
from ..measured import template
from .background import Background
from .condition import Condition
from .spectrum import ROOM_STEP

CLICK_DB = 8  # steady noise stays under 5
SIXTEEN_BIT_STEP = 2.0**-15
PROCESSING_STEP = (
    "Find out which recordings were processed, by the recorder, a call or an editor. Use the raw "
    "files, or process every class alike."
)
EVENT_STEP = (
    "Listen to the pauses (--listen) to find the source. Cut those passages out, or balance the "
    "classes across the sites where it occurs."
)


def clicks_per_second(background: Background) -> np.ndarray:
    return background.mean(background.snippets["crest"] > CLICK_DB) * RATE / SNIPPET


def coarse_steps(background: Background) -> np.ndarray:
    """How many bits short of 16 the samples are, whatever the header says."""
    bits = np.log2(background.median(background.snippets["step"]) / SIXTEEN_BIT_STEP)
    return np.rint(bits) * (bits > 1.5)


def offset(background: Background) -> np.ndarray:
    """In units of the background's RMS. Rumble alone makes a small one."""
    level = amplitude(1) ** background.median(background.snippets["level"])
    ratio = np.abs(background.mean(background.snippets["offset"])) / level
    return ratio * (ratio > 0.5)


def unsteadiness(background: Background) -> np.ndarray:
    levels = background.snippets["level"]
    return background.mean(np.abs(levels - background.median(levels)[:, None]))


def _median(field: str) -> Callable[[Background], np.ndarray]:
    return lambda background: background.median(background.snippets[field])


CONDITIONS = [
    Condition(
        "noise level",
        "noise_level",
        "dBFS",
        3,
        _median("level"),
        template(
            "have a background {c.gap:.0f} dB louder than {c.rest} "
            "({c.high:.0f} dBFS against {c.low:.0f})"
        ),
        ROOM_STEP,
        follows_level=True,
    ),
    Condition(
        "digital silence",
        "digital_silence",
        "%",
        1,
        lambda background: 100 * (~background.is_sounding).mean(axis=1),
        template(
            "hold digital silence, from a noise gate or padding, in {c.high:.0f}% of their pauses, "
            "against {c.low:.0f}% for {c.rest}"
        ),
        PROCESSING_STEP,
        is_zero_if_absent=True,
    ),
    Condition(
        "missing bits",
        "bit_depth",
        "bits",
        0.3,
        coarse_steps,
        template("have coarser samples than {c.rest}: {c.high:.0f} bits short of 16"),
        PROCESSING_STEP,
        is_zero_if_absent=True,
        follows_level=True,
    ),
    Condition(
        "clicks",
        "transients",
        "a second",
        2,
        clicks_per_second,
        template(
            "have clicks in their pauses, as from typing: {c.high:.2g} a second, against "
            "{c.low:.2g} for {c.rest}"
        ),
        EVENT_STEP,
    ),
    Condition(
        "DC offset",
        "dc_offset",
        "times the noise",
        0.3,
        offset,
        template(
            "have a DC offset of {c.high:.1f} times their noise, against {c.low:.1f} for {c.rest}"
        ),
        ROOM_STEP,
        is_zero_if_absent=True,
    ),
    Condition(
        "swell",
        "gain_control",
        "dB in 64 ms",
        0.3,
        _median("rise"),
        template(
            "have a background that swells more in a pause than in {c.rest}, as under gain control"
        ),
        PROCESSING_STEP,
    ),
    Condition(
        "unsteadiness",
        "texture",
        "dB",
        0.3,
        unsteadiness,
        template(
            "have a less steady background than {c.rest}, as from beeps or traffic: its level "
            "strays by {c.high:.1f} dB, against {c.low:.1f}"
        ),
        EVENT_STEP,
    ),
    Condition(
        "flutter",
        "texture",
        "dB",
        0.2,
        _median("flutter"),
        template(
            "have a background that flutters more than in {c.rest}, as from a fan or a codec: by "
            "{c.high:.1f} dB, against {c.low:.1f}"
        ),
        ROOM_STEP,
    ),
    Condition(
        "grain",
        "texture",
        "dB",
        0.3,
        _median("grain"),
        template(
            "have a grainier background spectrum than {c.rest}, as from a denoiser or a codec: "
            "{c.high:.1f} dB between near frequencies, against {c.low:.1f}"
        ),
        PROCESSING_STEP,
    ),
]

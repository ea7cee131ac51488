"""The settings that are tried."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from typing import NamedTuple

import httpx2
from huggingface_hub import constants, get_session

from ..detector_names import DEFAULT, DETECTORS
from ..detectors.kinds import Detector, automatic, parse, prepared
from ..errors import InputError
from ..hub.models import OFFLINE_CURE
from ..phrasing import for_shell
from ..settings import DetectorSettings

USUAL = DetectorSettings()
# Where speech starts and where it ends. The first of each list is the default.
THRESHOLDS = [(0.2, 0.05), (0.5, 0.35), (0.35, 0.1), (0.1, 0.03), (0.05, 0.02)]
GUARDS = [(0.1, 0.25), (0.2, 0.5), (0.4, 0.8)]
SLOW = [name for name, kind in DETECTORS.items() if kind.cost >= 50]
WAIT_SECONDS = 5


class Available(NamedTuple):
    detectors: list[Detector]
    skipped: dict[str, str]  # why, with the cure


def available(asked: str | Iterable[str] | None) -> Available:
    """One that was asked for must load. The default is always there, to compare with."""
    if asked is not None:
        text = asked if isinstance(asked, str) else ",".join(asked)
        named = [each for part in parse(text) for each in _loaded(str(part))]
        return Available(list(dict.fromkeys([Detector(DEFAULT), *named])), {})
    found = Available([], {})
    with _offline_if_cut_off() as is_cut_off:
        for name in DETECTORS:
            try:
                found.detectors.extend(_loaded(name))
            except InputError as error:
                cure = "Connect to the Hub" if is_cut_off else OFFLINE_CURE
                found.skipped[name] = str(error).replace(OFFLINE_CURE, cure)
    return found


@contextmanager
def _offline_if_cut_off() -> Iterator[bool]:
    """Each library would retry for half a minute. Weights that are here already still load."""
    was_offline, is_cut_off = constants.HF_HUB_OFFLINE, False
    try:
        if not was_offline:
            get_session().head(constants.ENDPOINT, timeout=WAIT_SECONDS, follow_redirects=False)
    except httpx2.TransportError:
        constants.HF_HUB_OFFLINE = is_cut_off = True
    try:
        yield is_cut_off
    finally:
        constants.HF_HUB_OFFLINE = was_offline


def _loaded(name: str) -> list[Detector]:
    return automatic(prepared(DetectorSettings(detector=name)))


def candidates(detectors: Sequence[Detector], own: DetectorSettings) -> list[DetectorSettings]:
    """The default comes first. A second pass runs the detector anew, so it is not swept."""
    found = []
    for group in [*combinations(detectors, 1), *combinations(detectors, 2)]:
        text = "+".join(sorted(map(str, group)))
        plain = DetectorSettings(detector=None if text == DEFAULT else text)
        has_threshold = any(DETECTORS[each.name].has_threshold for each in group)
        found += [
            DetectorSettings(
                detector=plain.detector,
                speech_threshold=start,
                silence_threshold=end,
                guard_before=before,
                guard_after=after,
            )
            for before, after in GUARDS
            for start, end in THRESHOLDS[: None if has_threshold else 1]
        ]
        if len(group) == 1:
            found.append(plain.model_copy(update={"second_pass": True}))
    return list(dict.fromkeys([*found, own]))


def changes(settings: DetectorSettings) -> dict[str, object]:
    """As arguments of `check`."""
    return {name: value for name, value in settings if value != getattr(USUAL, name)}


def flags(settings: DetectorSettings) -> str:
    """
    >>> flags(DetectorSettings(second_pass=True, guard_after=0.5))
    '--second-pass --guard-after 0.5'
    """
    words = []
    for name, value in changes(settings).items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return for_shell(*words)


def cost(settings: DetectorSettings) -> int:
    each = (DETECTORS[detector.name].cost for detector in automatic(settings))
    return sum(each) * (1 + settings.second_pass)

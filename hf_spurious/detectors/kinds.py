"""The detectors that the settings name, and their weights."""

from functools import cache, lru_cache
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..audio.signal import Signal
from ..detector_names import DEFAULT, DETECTORS, MANUAL, named_in, spelled
from ..errors import InputError
from ..settings import DetectorSettings

AnySettings = TypeVar("AnySettings", bound=DetectorSettings)


class Detector(NamedTuple):
    name: str
    model: str | None = None

    def __str__(self) -> str:
        return spelled(*self)

    def load(self) -> Any:
        return _load(self, _files(self))

    def probabilities(self, signal: Signal, gain: float) -> np.ndarray:
        """Of speech, for each 32 ms of the signal as it sounds with that gain."""
        module = import_module(f".{self.name}", __package__)
        loaded = _load(self, _last_seen.get(self) or _files(self))
        return module.probabilities(loaded, signal, gain)


_last_seen: dict[Detector, str] = {}  # its files. Each run looks at them, and no row does


@lru_cache(2 * len(DETECTORS))
def _load(detector: Detector, files: str) -> Any:
    return import_module(f".{detector.name}", __package__).load(detector.model)


def _files(detector: Detector) -> str:
    """Weights on disk may change under a notebook, or under a cluster's worker."""
    if not detector.model or not Path(detector.model).is_absolute():
        return ""
    from ..hub.models import state_of

    _last_seen[detector] = state_of(detector.model)
    return _last_seen[detector]


@cache
def parse(text: str | None) -> tuple[Detector, ...]:
    return tuple(Detector(*each) for each in named_in(text))


def automatic(settings: DetectorSettings) -> list[Detector]:
    return [detector for detector in parse(settings.detector) if detector.name != MANUAL]


def prepared(settings: AnySettings, has_regions: bool = False) -> AnySettings:
    """Spelled one way, with each model loaded once, so that a fault shows before the work."""
    named = parse(settings.detector)  # marks leave speech out, so the default hears beside them
    if Detector(MANUAL) in named and not has_regions:
        raise InputError(
            "The detector manual needs regions. Pass --regions FILE, FOLDER or COLUMN."
        )
    chosen = {Detector(MANUAL)} if has_regions else set()
    for name, model in named:
        if model:
            from ..hub.models import locate

            model = locate(model)
        chosen.add(Detector(name, model))
        if name not in (DEFAULT, MANUAL):  # the default cannot fail, and a cached run does without
            Detector(name, model).load()
    text = "+".join(sorted(map(str, chosen)))
    return settings.model_copy(update={"detector": None if text == DEFAULT else text})


def identity(detector: Detector) -> str:
    """What its answers depend on, beyond our code and our own dependencies."""
    return _identity(detector, _files(detector))


@cache
def _identity(detector: Detector, files: str) -> str:
    if detector.name == DEFAULT:
        return ""
    from ..hub.models import state_of

    module = import_module(f".{detector.name}", __package__)
    model = detector.model or getattr(module, "MODEL", None)
    library = DETECTORS[detector.name].library
    return f"{library and installed_version(library)} {model and state_of(model)}"


def installed_version(library: str) -> str | None:
    try:
        return version(library)
    except PackageNotFoundError:
        return None

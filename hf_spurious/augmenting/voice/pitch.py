"""WORLD's library, and the pitch of speech at 16 kHz."""

from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType

import numpy as np

from ...audio.signal import RATE
from ...extras import need

LOWEST, HIGHEST = 60.0, 700.0  # Hz


@cache
def pyworld() -> ModuleType:
    """The compiled module alone. Its package imports `pkg_resources`, which setuptools dropped."""
    package = find_spec("pyworld")
    spec = package and PathFinder.find_spec("pyworld.pyworld", package.submodule_search_locations)
    if not spec or not spec.loader:
        return need("pyworld", "voice", "Converting voices")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def pitch_of(samples: np.ndarray, hop: int) -> tuple[np.ndarray, np.ndarray]:
    """Hertz, or 0 where there is no voice, and seconds: for every `hop` samples of float64."""
    rough, times = pyworld().dio(samples, RATE, LOWEST, HIGHEST, frame_period=1000 * hop / RATE)
    return pyworld().stonemask(samples, rough, times, RATE), times

"""Ways to predict the label from anything but the speech."""

from collections.abc import Callable, Sequence
from importlib import import_module

from ..errors import InputError
from ..phrasing import quote
from ..runtime import Runtime
from ..settings import Settings
from .outcome import Outcome
from .sample import Sample

Probe = Callable[[Sample, Settings, Runtime], Outcome]

# Each is a module here with a `probe` function. One that is not run costs no import.
PROBES = ("cnn", "format")


def choose_probes(settings: Settings) -> list[str]:
    for name in settings.probes or ():
        if name not in PROBES:
            raise InputError(f"There is no probe {quote(name)}. Choose from: {', '.join(PROBES)}.")
    return [name for name in PROBES if name in (settings.probes or PROBES)]


def run_probes(
    names: Sequence[str], settings: Settings, runtime: Runtime, sample: Sample
) -> dict[str, Outcome]:
    probes: dict[str, Probe] = {name: import_module(f".{name}", __name__).probe for name in names}
    return {name: probe(sample, settings, runtime) for name, probe in probes.items()}

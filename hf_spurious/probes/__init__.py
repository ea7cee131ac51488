"""Ways to predict the label from anything but the speech."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module

from ..errors import InputError
from ..phrasing import quote
from ..runtime import Runtime
from ..settings import Settings
from .outcome import Outcome
from .sample import Sample


@dataclass(frozen=True)
class Role:
    share: float  # of the 5% of false alarms; 0 gives only notes
    hears_gaps: bool = False  # so that leaked speech, or levelling, can fool it


# Each is a module here with a `probe` function. One that is not run costs no import.
PROBES = {
    "cnn": Role(0.15, hears_gaps=True),
    "conditions": Role(0.7, hears_gaps=True),
    "format": Role(0.1),
    "edges": Role(0.05, hears_gaps=True),
    "timing": Role(0),
}
TABLE_NOTES = ("columns", "splits")  # in `notes/`, since they read the table and not the audio


def choose_probes(settings: Settings) -> list[str]:
    known = [*PROBES, *TABLE_NOTES]
    for name in settings.probes or ():
        if name not in known:
            raise InputError(f"There is no probe {quote(name)}. Choose from: {', '.join(known)}.")
    chosen = [name for name in known if name in (settings.probes or known)]
    if not any(name in PROBES and PROBES[name].share for name in chosen):
        raise InputError(
            "Those probes only write notes, so there can be no verdict. Add conditions."
        )
    return chosen


@contextmanager
def importing(names: Sequence[str]) -> Iterator[None]:
    """Meanwhile, since torch takes seconds. An import that fails will do so again in its turn."""
    with ThreadPoolExecutor(1) as pool:
        for name in PROBES.keys() & names:
            pool.submit(import_module, f".{name}", __name__)
        yield


def run_probes(
    settings: Settings, runtime: Runtime, names: Sequence[str], sample: Sample
) -> dict[str, Outcome]:
    probes: dict[str, Callable[[Sample, Settings, Runtime], Outcome]] = {
        name: import_module(f".{name}", __name__).probe for name in names if name in PROBES
    }
    return {name: probe(sample, settings, runtime) for name, probe in probes.items()}

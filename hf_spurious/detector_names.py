"""The detectors there are, and how a setting names them. Light enough for `--help` and a card."""

import re
from dataclasses import dataclass

from .errors import InputError
from .phrasing import quote


@dataclass(frozen=True)
class Kind:
    cost: int  # roughly, in times the default's work
    library: str | None = None  # the distribution that it needs, beyond our own dependencies
    takes_model: bool = True
    has_threshold: bool = True  # or else its probabilities are 0 or 1


# Each is a module in `detectors/`, with `load(model)` and `probabilities(loaded, signal, gain)`.
DETECTORS = {
    "silero": Kind(1, takes_model=False),
    "pyannote": Kind(5),
    "whisper": Kind(200, "transformers"),
    "torchvad": Kind(10, "torchaudio", takes_model=False, has_threshold=False),
    "speechbrain": Kind(10, "speechbrain"),
}
DEFAULT, MANUAL = "silero", "manual"
# A model's path may hold a plus or a comma too.
_JOINT = re.compile(rf"(?i)\s*[+,]\s*(?=(?:{'|'.join([*DETECTORS, MANUAL])})\s*(?:[=+,]|$))")


def named_in(text: str | None) -> list[tuple[str, str | None]]:
    """Each detector's name and model.

    >>> named_in("Silero + whisper=openai/whisper-base")
    [('silero', None), ('whisper', 'openai/whisper-base')]
    """
    found = []
    for part in _JOINT.split(text or DEFAULT):
        name, _, model = (piece.strip() for piece in part.partition("="))
        name = name.lower()
        if name not in (*DETECTORS, MANUAL):
            raise InputError(
                f"There is no detector {quote(name)}. Choose from {', '.join(DETECTORS)}, and "
                "join two with a plus. For regions marked by hand, pass --regions."
            )
        if model and not (name in DETECTORS and DETECTORS[name].takes_model):
            cure = "Pass them with --regions" if name == MANUAL else f"Write {name} alone"
            raise InputError(f"The detector {name} takes no model or file. {cure}.")
        found.append((name, model or None))
    return list(dict.fromkeys(found))


def spelled(name: str, model: str | None) -> str:
    return f"{name}={model}" if model else name

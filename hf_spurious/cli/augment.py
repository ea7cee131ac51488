"""`hf-spurious augment`."""

from typing import Annotated, Any

import typer

from ..augmenting.options import AugmentOptions
from ..augmenting.tts.options import TtsOptions
from ..augmenting.voice.options import VoiceOptions
from ..interviews.options import InterviewOptions
from . import flags
from .command import takes
from .console import show


@takes(
    flags.of_fields(AugmentOptions, "Text-to-speech", "hold_out", *TtsOptions.model_fields),
    flags.of_fields(VoiceOptions, "Voices"),
    flags.of_fields(InterviewOptions, "Interviews"),
    flags.READING,
    flags.LABELS,
    flags.DETECTOR,
    flags.REGIONS,
    flags.TRAINER,
    flags.RUNNING,
    flags.DEVICE,
)
def augment(
    source: flags.Source,
    method: Annotated[
        list[str], typer.Option(metavar="M", help=AugmentOptions.model_fields["method"].description)
    ],
    out: flags.NewFolder,
    json: flags.Json = False,
    **given: Any,
) -> None:
    """Write a copy with the rooms evened out, or with synthetic speech added, and check it."""
    from ..augmenting.running import augment

    done = augment(source, out, method, **given)
    show(done, json)

"""`hf-spurious augment`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..augmenting.options import AugmentOptions
from ..augmenting.tts.options import TtsOptions
from ..augmenting.voice.options import VoiceOptions
from ..interviews.options import InterviewOptions
from ..report.terminal import inert
from . import flags
from .console import Traceback, running, say


@flags.takes(
    flags.of_fields(AugmentOptions, "Text-to-speech", "hold_out", *TtsOptions.model_fields),
    flags.of_fields(VoiceOptions, "Voices"),
    flags.of_fields(InterviewOptions, "Interviews"),
    flags.READING,
    flags.LABELS,
    flags.DETECTOR,
    flags.REGIONS,
    flags.TRAINER,
    flags.JOBS,
    flags.DEVICE,
    flags.CACHE,
)
def augment(
    source: flags.Source,
    method: Annotated[
        list[str], typer.Option(metavar="M", help=AugmentOptions.model_fields["method"].description)
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the copy.")],
    json: Annotated[bool, typer.Option("--json", help="Print the result alone, as JSON.")] = False,
    traceback: Traceback = False,
    **given: Any,
) -> None:
    """Write a copy with the rooms evened out, or with synthetic speech added, and check it."""
    with running(traceback):
        from ..augmenting.running import augment

        done = augment(source, out, method, **given)
        say(done.model_dump_json(indent=2, ensure_ascii=True) if json else inert(str(done)))

"""`hf-spurious vad`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from . import flags
from .command import takes, try_folder
from .console import show, tell


@takes(
    {
        "detectors": flags.flag(
            str, "A,B", "The detectors to try. By default all that are installed.", None
        )
    },
    flags.READING,
    flags.DETECTOR,
    flags.SEED,
    flags.RUNNING,
)
def vad(
    source: flags.Source,
    reference: Annotated[
        str,
        typer.Option(
            metavar="PATH|COL",
            help="The true speech of some recordings: RTTM, TextGrid, CHAT, Audacity labels, "
            "CSV, a folder of those, or a column.",
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Gets timeline.png and vad.json.")
    ] = None,
    json: flags.Json = False,
    **given: Any,
) -> None:
    """Score the speech detectors against a reference, and recommend a setting.

    Flags for finding the speech add a line, `yours`, to the table.
    """
    from ..vad import score_detectors

    if out:
        try_folder(out)
    scores = score_detectors(source, reference, **given)
    show(scores, json)
    if out:
        tell(f"Wrote {scores.save(out) / 'timeline.png'} and vad.json")
    elif not json:
        tell("Add --out DIR for a timeline of the detectors against the reference.")

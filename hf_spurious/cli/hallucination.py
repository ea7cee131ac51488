"""`hf-spurious hallucination`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..augmenting.text_options import TextOptions
from ..policy.hallucination import HallucinationPolicy
from . import flags
from .command import takes
from .console import show, tell

SIZES = flags.of_fields(HallucinationPolicy, "The slice")
RECORD = flags.switch(
    "record", "Do not note the figures in a SOURCE that we wrote, for its card.", None, is_on=True
)


@takes(
    flags.of_fields(TextOptions, None, "language"),
    RECORD,
    SIZES,
    flags.POLICY,
    flags.READING,
    flags.DETECTOR,
    flags.SEED,
    flags.RUNNING,
    flags.DEVICE,
)
def hallucination(
    source: flags.Source,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="A transformers recogniser's name or folder, or package.module:function. "
            "With none, the slice is only built.",
        ),
    ] = None,
    sounds: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Audio with no speech. Subfolders name the categories."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder for the slice and the result.")
    ] = None,
    json: flags.Json = False,
    **given: Any,
) -> None:
    """Test whether a speech recogniser writes words over silence, music and noise."""
    from ..hallucinating import running as test

    result = test.hallucination(source, model, sounds=sounds, out=out, **given)
    show(result, json)
    if out:
        tell(f"Wrote the slice and hallucination.json to {out}")

"""`hf-spurious hallucination`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from ..policy.hallucination import HallucinationPolicy
from ..report.terminal import inert
from . import flags
from .console import Traceback, running, say, tell

SIZES = flags.of_fields(HallucinationPolicy, "The slice")


@flags.takes(
    SIZES, flags.POLICY, flags.READING, flags.DETECTOR, flags.SEED, flags.JOBS, flags.DEVICE
)
def hallucination(
    source: flags.Source,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A transformers recogniser's name or folder, or package.module:function. "
            "With none, the slice is only built.",
        ),
    ] = None,
    sounds: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Audio with no speech. Subfolders name the categories."),
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="For Whisper, which otherwise guesses.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Gets the slice as a split, and the result.")
    ] = None,
    record: Annotated[
        bool | None,
        typer.Option(
            "--record/--no-record",
            help="Note the figures in SOURCE, for its card.",
            show_default="if hf-spurious wrote SOURCE",
        ),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the result alone, as JSON.")] = False,
    traceback: Traceback = False,
    **given: Any,
) -> None:
    """Test whether a speech recogniser writes words over silence, music and noise."""
    with running(traceback):
        from ..hallucinating import running as test
        from ..results.hallucination_words import summary

        with redirect_stdout(sys.stderr):  # the user's function may print
            result = test.hallucination(
                source, model, sounds=sounds, language=language, out=out, record=record, **given
            )
        say(result.model_dump_json(indent=2, ensure_ascii=True) if json else inert(summary(result)))
        if out:
            tell(f"Wrote the slice and hallucination.json to {out}")

"""`hf-spurious demo`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from .console import Jobs, Traceback, running, show


def demo(jobs: Jobs = None, traceback: Traceback = False) -> None:
    """Check a small made-up corpus with a planted hum, and its twin without. Works offline."""
    with running(traceback), TemporaryDirectory() as scratch:
        from .. import pipeline
        from ..demo import TWINS, write_corpus

        for number, (story, hum) in enumerate(TWINS, 1):
            typer.secho(f"{number}. {story}", bold=True)
            show(
                pipeline.check(
                    write_corpus(Path(scratch, str(number)), hum), jobs=jobs, cache=False
                )
            )
            typer.echo()
        typer.echo("Now try your own: hf-spurious check FOLDER")

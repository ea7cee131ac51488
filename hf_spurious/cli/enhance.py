"""`hf-spurious enhance`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..report.terminal import inert
from . import flags
from .console import Traceback, running, say


@flags.takes(flags.PROCESSING, flags.READING, flags.SEED, flags.JOBS)
def enhance(
    source: flags.Source,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the copy.")],
    json: Annotated[bool, typer.Option("--json", help="Print what was done, as JSON.")] = False,
    traceback: Traceback = False,
    **given: Any,
) -> None:
    """Write a copy at one loudness, denoised by DeepFilterNet3.

    That may not remove a confound: see `check --enhance`.
    """
    with running(traceback):
        from ..enhancing import folder

        done = folder.enhance(source, out, **given)
        say(done.to_json() if json else inert(str(done)))

"""`hf-spurious trim`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..policy.trim import TrimPolicy
from ..report.terminal import inert
from . import flags
from .console import Traceback, running, say


@flags.takes(
    flags.of_fields(TrimPolicy, "Trimming"),
    flags.POLICY,
    flags.READING,
    flags.LABELS,
    flags.DETECTOR,
    flags.REGIONS,
    flags.SEED,
    flags.JOBS,
)
def trim(
    source: flags.Source,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the trimmed copy.")],
    page: Annotated[bool, typer.Option(help="Write trim.html, which plays the cuts.")] = True,
    json: Annotated[bool, typer.Option("--json", help="Print the counts alone, as JSON.")] = False,
    traceback: Traceback = False,
    **given: Any,
) -> None:
    """Write a copy with the silence at both ends of each clip cut to one pad."""
    with running(traceback):
        from ..trimming import folder

        done = folder.trim(source, out, page=page, **given)
        say(done.model_dump_json(ensure_ascii=True) if json else inert(str(done)))

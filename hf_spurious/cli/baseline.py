"""`hf-spurious baseline`."""

from typing import Annotated, Any

import typer

from ..baselining.options import ClassifierOptions
from ..interviews.options import InterviewOptions
from ..report.terminal import inert
from . import flags
from .console import Traceback, running, say


@flags.takes(
    flags.of_fields(ClassifierOptions, "The classifiers"),
    flags.of_fields(InterviewOptions, "Interviews"),
    flags.READING,
    flags.LABELS,
    flags.DETECTOR,
    flags.SEED,
    flags.JOBS,
    flags.DEVICE,
    flags.CACHE,
)
def baseline(
    source: flags.Source,
    original: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="The corpus before `background` repaired it."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the result alone, as JSON.")] = False,
    traceback: Traceback = False,
    **given: Any,
) -> None:
    """Find out whether augmenting helps a classifier, and whether the gain is real."""
    with running(traceback):
        from ..baselining import running as trial

        result = trial.baseline(source, original=original, **given)
        say(result.model_dump_json(indent=2, ensure_ascii=True) if json else inert(str(result)))

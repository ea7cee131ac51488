"""`hf-spurious baseline`."""

from typing import Annotated, Any

import typer

from ..baselining.options import ClassifierOptions
from ..interviews.options import InterviewOptions
from . import flags
from .command import takes
from .console import show


@takes(
    flags.of_fields(ClassifierOptions, "The classifiers"),
    flags.of_fields(InterviewOptions, "Interviews"),
    flags.READING,
    flags.LABELS,
    flags.DETECTOR,
    flags.SEED,
    flags.RUNNING,
    flags.DEVICE,
)
def baseline(
    source: flags.Source,
    original: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="The corpus before `background` repaired it."),
    ] = None,
    json: flags.Json = False,
    **given: Any,
) -> None:
    """Find out whether augmenting helps a classifier, and whether the gain is real."""
    from ..baselining import running as trial

    result = trial.baseline(source, original=original, **given)
    show(result, json)

"""`hf-spurious review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import flags
from .check import check
from .command import takes, to_paste
from .console import announce, show, tell

if TYPE_CHECKING:
    from ..reviewing.sitting import Reviewed


@takes(
    flags.READING,
    flags.LABELS,
    flags.DETECTOR,
    flags.REGIONS,
    flags.SEED,
    flags.RUNNING,
)
def review(
    source: flags.Source,
    file: Annotated[
        Path | None,
        typer.Option(
            "--review",
            metavar="FILE",
            help="The CSV of decisions. One that is there is resumed. By default NAME.review.csv.",
        ),
    ] = None,
    port: flags.Port = 0,
    open_browser: flags.OpenBrowser = True,
    json: flags.Json = False,
    **given: Any,
) -> None:
    """Listen to what was called non-speech, likeliest leaks first, and mark it for `check`."""

    from .. import reviewing

    def next_step(state: "Reviewed") -> str:
        return f"To use them: {to_paste(check, source, given | {'review': state.path})}"

    def on_ready(address: str, state: "Reviewed") -> None:
        announce(address, state)
        tell(next_step(state))

    done = reviewing.review(
        source, review=file, port=port, open_browser=open_browser, on_ready=on_ready, **given
    )
    show(done, json)
    tell(next_step(done))

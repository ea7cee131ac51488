"""The command line. Commands hold no logic, and import nothing heavy until they run."""

from typing import Annotated

import typer

from .. import __version__
from .cache import cache
from .card import card
from .check import check
from .demo import demo

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(check)
app.command()(card)
app.command()(cache)
app.command()(demo)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"hf-spurious {__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find out whether the non-speech of a speech data set predicts its label."""


def main() -> None:
    app(prog_name="hf-spurious")

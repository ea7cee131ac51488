"""The command line. Commands hold no logic, and import nothing heavy until they run."""

import os
import sys
from typing import Annotated

import typer

from .. import __version__
from .augment import augment
from .baseline import baseline
from .cache import cache
from .card import card
from .categorize import categorize
from .check import check
from .command import Command
from .demo import demo
from .enhance import enhance
from .hallucination import hallucination
from .review import review
from .trim import trim
from .vad import vad

COMMANDS: dict[str, list[Command]] = {
    "Check": [demo, check, card],
    "Guard against leaked speech": [vad, review],
    "Repair and enlarge a corpus": [augment, baseline, enhance],
    "Decide about silence": [trim, categorize, hallucination],
    "Maintain": [cache],
}

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for panel, commands in COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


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
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        # No file named with an accent could be opened, and Python settles that as it starts.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
    app(prog_name="hf-spurious")

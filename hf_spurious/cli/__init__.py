"""The command line. Commands hold no logic, and import nothing heavy until they run."""

import functools
import os
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from .. import __version__

PANELS = {  # each command is a function in the module of its name
    "Check": ["demo", "check", "card"],
    "Guard against leaked speech": ["vad", "review"],
    "Repair and enlarge a corpus": ["augment", "baseline", "enhance"],
    "Decide about silence": ["trim", "categorize", "hallucination"],
    "Maintain": ["cache"],
}
PANEL_OF = {name: panel for panel, names in PANELS.items() for name in names}


@functools.cache  # `--help` asks for each twice
def _built(name: str) -> Any:
    alone = typer.Typer(add_completion=False)
    register = alone.command(rich_help_panel=PANEL_OF[name])
    register(getattr(import_module(f".{name}", __name__), name))
    return typer.main.get_command(alone)


class _Commands(Mapping[str, Any]):
    """Each is built when asked for. Building all takes longer than writing a card."""

    def __getitem__(self, name: str) -> Any:
        return _built(name)

    def __iter__(self) -> Iterator[str]:
        return iter(PANEL_OF)

    def __len__(self) -> int:
        return len(PANEL_OF)


class _Group(TyperGroup):
    def __init__(self, **options: Any) -> None:
        options["commands"] = _Commands()
        super().__init__(**options)


app = typer.Typer(
    cls=_Group, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)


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

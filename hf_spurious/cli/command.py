"""From a function and its flags to a command."""

import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

import typer

from ..phrasing import for_shell
from ..saving import prepare_folder
from .console import running
from .flags import NO, TRACEBACK, Flags

Command = Callable[..., int | None]  # gives its exit status, if that may be other than 0
NEW_FOLDER = "NEW_FOLDER"  # in a command to paste, for the user to fill in


def takes(*groups: Flags) -> Callable[[Command], Command]:
    """The command gets these flags too, and fails as all do.

    The flags that were given arrive in its `**given`, under the names of the Python arguments.
    """
    flags = {name: kind for group in (*groups, TRACEBACK) for name, kind in group.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(traceback: bool | None, **values: Any) -> None:
            given = {k: v for k, v in values.items() if k not in flags or v not in (None, [])}
            for name in [name for name in given if name.startswith(NO)]:
                given[name.removeprefix(NO)] = not given.pop(name)
            with running(bool(traceback)):
                status = command(**given)
            raise typer.Exit(status or 0)

        parameters = inspect.signature(command).parameters.values()
        own = [each for each in parameters if each.kind != each.VAR_KEYWORD]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in flags.items()
        ]
        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        return run

    return decorate


def try_folder(out: Path) -> None:
    """Refuses it before the work, and leaves no empty folder should the work then fail."""
    folder = out.expanduser()
    missing = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    prepare_folder(folder)
    for each in missing:
        with suppress(OSError):  # another run has begun to use it
            each.rmdir()


def to_paste(command: Command, source: str, given: Mapping[str, Any]) -> str:
    """That command for the user's shell, with those of the given flags that it has."""
    words, known = ["hf-spurious", command.__name__, source], inspect.signature(command).parameters
    for name, value in given.items():
        flag = name.replace("_", "-")
        if name in known and isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif name in known:
            for each in value if isinstance(value, list) else [value]:
                words += [f"--{flag}", each]
    return for_shell(*words)

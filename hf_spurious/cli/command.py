"""From a function and its flags to a command."""

import inspect
import os
import shlex
import subprocess
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import typer

from .console import running
from .flags import NO, TRACEBACK, Flags

Command = Callable[..., int | None]  # gives its exit status, if that may be other than 0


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


def to_paste(command: Command, source: str, given: Mapping[str, Any]) -> str:
    """That command for the user's shell, with those of the given flags that it has."""
    words, known = ["hf-spurious", command.__name__, source], inspect.signature(command).parameters
    for name, value in given.items():
        flag = name.replace("_", "-")
        if name in known and isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif name in known:
            for each in value if isinstance(value, list) else [value]:
                words += [f"--{flag}", str(each)]
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(words)

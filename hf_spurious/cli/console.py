"""What every command shares: where its words go, and how it fails."""

import errno
import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from typing import TYPE_CHECKING, TextIO

import typer

from ..errors import InputError, is_out_of_memory
from ..phrasing import inert

if TYPE_CHECKING:
    from ..report.model import Report
    from ..results import Result
    from ..reviewing.sitting import Reviewed

ERROR, INTERRUPTED = 2, 130
WIDEST = 100

# The real standard output. While a command runs, what a library prints goes to standard error.
_output: ContextVar[TextIO] = ContextVar("output")


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def tell(text: str) -> None:
    """To standard error, which leaves standard output to the result."""
    typer.echo(inert(text), err=True)


def say(text: str | bytes) -> None:
    """To standard output: a line, in whatever its encoding can hold, or bytes as they are."""
    output = _output.get()
    if isinstance(text, str):
        encoding = output.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=output, flush=True)
    else:
        typer.echo(text, output, nl=False)


def show(result: "Result", as_json: bool) -> None:
    say(result.to_json() if as_json else inert(str(result)))


def show_report(report: "Report", as_json: bool = False) -> None:
    """In colour, and as wide as the terminal."""
    if as_json:
        say(report.to_json())
        return
    from rich.console import Console

    from ..report.terminal import summary

    console = Console(file=_output.get())
    with console.capture() as captured:  # on a closed pipe rich would exit with 1: "flagged"
        console.print(summary(report, min(console.width, WIDEST)), soft_wrap=True)
    say(captured.get().removesuffix("\n"))


def announce(address: str, state: "Reviewed") -> None:
    """That a page for listening is ready."""
    tell(f"{state}\nListen at {address}\nFinish with Q on the page, or Ctrl-C here.")


@contextmanager
def running(show_traceback: bool) -> Iterator[None]:
    """Any failure is exit 2 with one message. Python's own exit 1 would read as "flagged"."""
    logger, remarks = logging.getLogger("hf_spurious"), _Remarks()
    logger.setLevel(logging.INFO)
    logger.addHandler(remarks)
    _output.set(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    except KeyboardInterrupt:
        tell("Interrupted.")
        raise typer.Exit(INTERRUPTED) from None
    except Exception as error:
        if show_traceback:
            traceback.print_exception(error)
        tell(f"Error: {_explain(error)}")
        raise typer.Exit(ERROR) from None
    finally:
        logger.removeHandler(remarks)


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "The disk is full. Free some space, or set TMPDIR to a folder on another disk."
    if isinstance(error, BrokenPipeError):
        return "The output was closed before all of it was written."
    if is_out_of_memory(error):
        return "The memory ran out, or a worker was killed. Try again with fewer --jobs."
    detail = next(iter(str(error).splitlines()), "")
    return f"{type(error).__name__}: {detail} (unexpected; --traceback shows where it arose)"

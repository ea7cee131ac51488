"""Runs `hf-spurious check` in a process of its own, so that even its death can be told."""

import subprocess
import sys
from pathlib import Path

import typer

from ..cli import app
from ..errors import PublicError
from ..report.model import EXIT_CODES, Report
from .inputs import Inputs
from .privacy import OUT_OF_MEMORY, hide, public_message

MESSAGE_FILE = "error.txt"
KILLED = -9


def run_check(folder: Path) -> Report:
    """The report, which is also saved in the folder."""
    command = [sys.executable, "-m", __name__, str(folder)]
    status = subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode
    if (folder / MESSAGE_FILE).exists():
        raise PublicError((folder / MESSAGE_FILE).read_text(encoding="utf-8"))
    if status == KILLED:
        raise PublicError(OUT_OF_MEMORY)
    if status != 0:
        raise PublicError(f"The check crashed with status {status}. Run the job again.")
    if not (folder / "report.json").exists():
        raise PublicError("The check wrote no report. Take --dry-run or --help out of args.")
    return Report.load(folder / "report.json")


def _problem(flags: list[str], source: str) -> str | None:
    """Run the real command, so that its flags are parsed in one place."""
    command = typer.main.get_command(app)
    try:
        with command.make_context("hf-spurious", ["check", *flags, "--", source]) as context:
            command.invoke(context)
    except typer.Exit as end:
        if end.exit_code not in EXIT_CODES.values():
            message = public_message(end.__context__ or end)  # which the command made an exit
            # The Hub shows its configs and splits to all. On a disk they are folders.
            is_local = source.startswith("~") or Path(source).exists()
            return hide(message) if is_local else message
    except typer.TyperException as error:
        return f"{hide(error.format_message()).rstrip('.')}. Correct the Action's inputs."
    return None


if __name__ == "__main__":
    inputs, out = Inputs.read(), Path(sys.argv[1])
    if problem := _problem([*inputs.check_flags, "--traceback", f"--out={out}"], inputs.source):
        (out / MESSAGE_FILE).write_text(problem, encoding="utf-8", errors="backslashreplace")

"""What a step tells GitHub's runner: log lines, annotations, outputs and the summary."""

import os
import uuid
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TextIO

Level = Literal["error", "warning", "notice"]

PASSED, STOPPED, ERROR = 0, 1, 2  # a step's exit status
MOST_ANNOTATIONS = 10  # of one level in one step; GitHub drops the rest
SUMMARY_BYTES = 2**20  # GitHub drops the whole of a longer one
CUT_SHORT = "\n\nThis summary is cut short. The report has the rest.\n"


class Runner:
    """All text that people will read goes through `clean` first."""

    def __init__(self, log: TextIO, clean: Callable[[str], str] = str) -> None:
        self._log, self._clean = log, clean
        self._annotated: Counter[Level] = Counter()

    def say(self, text: str) -> None:
        self._print(self._clean(" ".join(text.split())))

    def annotate(self, level: Level, title: str, text: str) -> None:
        self._annotated[level] += 1
        if self._annotated[level] > MOST_ANNOTATIONS:
            self.say(f"{title}: {text}")
        else:
            title = _escape(title).replace(":", "%3A").replace(",", "%2C")
            self._print(f"::{level} title={title}::{_escape(self._clean(text))}")

    def set_output(self, name: str, value: object) -> None:
        text = str(value)
        if "\n" in text or "\r" in text:
            end = uuid.uuid4().hex
            _append("GITHUB_OUTPUT", f"{name}<<{end}\n{text}\n{end}\n".encode())
        else:
            _append("GITHUB_OUTPUT", f"{name}={text}\n".encode())

    def summarise(self, markdown: str) -> None:
        """Add paragraphs to the step's summary, as far as it has room."""
        file = Path(os.environ["GITHUB_STEP_SUMMARY"])
        room = SUMMARY_BYTES - len(CUT_SHORT) - (file.stat().st_size if file.exists() else 0)
        data = f"{self._clean(markdown).rstrip()}\n\n".encode(errors="backslashreplace")
        if room >= len(data):
            _append("GITHUB_STEP_SUMMARY", data)
        elif room >= 0:
            whole_lines = data[:room].rpartition(b"\n")[0]
            _append("GITHUB_STEP_SUMMARY", whole_lines + CUT_SHORT.encode())

    def _print(self, line: str) -> None:
        print(line, file=self._log, flush=True)


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _append(variable: str, data: bytes) -> None:
    with Path(os.environ[variable]).open("ab") as file:
        file.write(data)

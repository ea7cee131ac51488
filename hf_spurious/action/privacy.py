"""Keeps speakers, file names and paths out of a log that anyone may read."""

import os
import re
import sys
from pathlib import Path
from typing import TextIO

from ..column_names import AUDIO_NAMES, OTHER_LABEL_NAMES, SPEAKER_NAMES, name_key
from ..errors import InputError, PublicError, is_out_of_memory
from ..phrasing import QUOTED, inert
from ..rows.paths import EXAMPLE_PATTERN, SPLIT_AND_LABEL_PATTERN
from .inputs import given, token

HIDDEN = "[hidden]"
OUT_OF_MEMORY = (
    "The memory ran out, or the check was killed. Set max-rows, or add --jobs 1 to args."
)
FULL_TEXT = (
    "This log hides what may be private. The full text is in check.log, in the folder that the "
    "output report-folder names; `hf-spurious check` on your own machine shows it too."
)
NAMING_INPUTS = ("config", "split", "revision", "audio", "label", "group")
COMMON_COLUMNS = {*AUDIO_NAMES, *OTHER_LABEL_NAMES, *SPEAKER_NAMES}
OWN_WORDS = {"metadata.csv", "wav.scp", "README.md", "org/name", '"{id}_AUDIO"'}
OWN_WORDS |= {EXAMPLE_PATTERN, SPLIT_AND_LABEL_PATTERN, "hf://datasets/OWNER/NAME"}

_PATH = r"""(?:[^\s(]*[/\\]\S*|[^\s(]*\w\.[A-Za-z]\w*)(?<![.,;:])"""
_OFFERED_FOLDER = r"(?<=--config )\S+$"  # ends a command to paste, where it needs no quotes
_SUSPECT = re.compile(f"{QUOTED}|{_PATH}|{_OFFERED_FOLDER}")


def divert_output(file: Path) -> TextIO:
    """Send all that is printed to the file, by C libraries and child processes too.

    Returns the only way left to the log. It is not undone, since libraries also print at exit.
    """
    log = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8", errors="backslashreplace")
    with file.open("ab") as private:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(private.fileno(), stream.fileno())
    return log


def fit_for_the_log(text: str) -> str:
    """With no command in it, and no token: the runner masks one only if it came from a secret."""
    return inert(text.replace(token(), "***") if token() else text)


def public_message(error: BaseException) -> str:
    """The cause and the cure, without what is private."""
    if isinstance(error, PublicError):
        return str(error)
    if isinstance(error, InputError):
        return hide(_without_library_text(error))
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.errno:
        return f"The system refused: {os.strerror(error.errno)}."
    return f"An unexpected {type(error).__name__} arose."


def hide(message: str) -> str:
    """Hide what is quoted or looks like a path, but for flags and the names of columns.

    >>> hide("No row's 'speaker' is 's07' in /data/a.csv.")
    "No row's 'speaker' is [hidden] in [hidden]."
    """
    return _SUSPECT.sub(lambda match: match[0] if _is_public(match) else HIDDEN, message)


def _is_public(match: re.Match[str]) -> bool:
    quoted = match["single"] or match["double"]
    if quoted is None or match[0] in OWN_WORDS:
        return match[0] in OWN_WORDS
    is_flag = bool(re.fullmatch(r"--[a-z][a-z-]*", quoted))
    return is_flag or name_key(quoted) in COMMON_COLUMNS or quoted in map(given, NAMING_INPUTS)


def _without_library_text(error: InputError) -> str:
    """A library's words may hold anything, and follow none of our rules for quoting."""
    message, cause = str(error), error.__cause__ or error.__context__
    if isinstance(cause, InputError):
        return message.replace(str(cause), _without_library_text(cause))
    text = str(cause or "").strip()
    return message.replace(text, type(cause).__name__) if text else message

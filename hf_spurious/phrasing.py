"""Users' text and numbers, made fit for a one-line message."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable

MAX_QUOTED = 80
PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")
# What `quote` wrote, in a sentence.
QUOTED = r"""(?<!\w)(?:'(?P<single>(?:[^'\\]|\\.)*)'|"(?P<double>(?:[^"\\]|\\.)*)")"""


def quote(text: object) -> str:
    """In quotes and on one line, with control characters spelled out."""
    text = str(text)
    half = MAX_QUOTED // 2
    return repr(text if len(text) <= MAX_QUOTED else f"{text[:half]}...{text[-half:]}")


def for_shell(*words: object, system: str = os.name) -> str:
    """Words of a command, to be pasted on this system. cmd.exe knows no single quotes."""
    return " ".join(map(_for_windows if system == "nt" else shlex.quote, map(str, words)))


def _for_windows(word: str) -> str:
    if PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return '"' + subprocess.list2cmdline([f" {word}"])[2:]  # it quotes only what has a space


def encodable(text: object) -> str:
    """A file name or tag that is not UTF-8 must not stop the run."""
    return str(text).encode(errors="replace").decode()


def listing(items: Iterable[str], most: int = 4) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    shown = list(items)
    if len(shown) > most:
        shown = [*shown[: most - 1], f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quote_all(texts: Iterable[object], most: int = 4) -> str:
    return listing(map(quote, texts), most)


def count(number: int, noun: str) -> str:
    """`1 class`, `1,200 classes`."""
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"


def inert(text: str) -> str:
    """A CI runner takes `::error` or `##[error]` in a log for a command."""
    return re.sub(r"(?<=:)(?=:\w)|(?<=#)(?=#\[)", " ", text)

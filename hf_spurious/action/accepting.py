"""The names of findings, and the lines of the input `accept` that give them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from ..errors import PublicError

if TYPE_CHECKING:
    from ..results import Finding

LINE = re.compile(r"(?P<kind>\w+)(?:\s+in\s+(?P<classes>[^:]+?))?\s*:\s*(?P<reason>\S.*)")
PLACEHOLDER = "REASON"
SYNTAX = "%,:#`"  # of a line, of the runner's log, and of the summary's code block


@dataclass(frozen=True)
class AcceptLine:
    number: int
    kind: str
    classes: frozenset[str]  # none stands for any
    reason: str

    def covers(self, finding: "Finding") -> bool:
        is_in_classes = not self.classes or self.classes.issuperset(finding.classes)
        return finding.kind == self.kind and is_in_classes


def name_of(kind: str, classes: Iterable[str]) -> str:
    """
    >>> name_of("hum", ["site 2", "a,b"])
    'hum in a%2Cb, site 2'
    """
    return f"{kind} in {', '.join(map(_encode, sorted(classes)))}"


def _encode(name: str) -> str:
    return "".join(quote(c) if c in SYNTAX or not c.isprintable() else c for c in name)


def read_accept_lines(text: str) -> list[AcceptLine]:
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [_read(number, line) for number, line in lines if line and not line.startswith("#")]


def _read(number: int, line: str) -> AcceptLine:
    match = LINE.fullmatch(line)
    if not match or match["reason"] == PLACEHOLDER:
        raise PublicError(
            f"Line {number} of the input accept needs a finding's name, a colon, and the reason "
            "that the card will show. An example: hum in patient: the clinic's wiring hums"
        )
    classes = match["classes"].split(",") if match["classes"] else []
    named = frozenset(unquote(name.strip()) for name in classes)
    return AcceptLine(number, match["kind"].lower(), named, match["reason"])

"""Where our section stands in a card, and how it gets there with every other byte kept."""

import re
from dataclasses import dataclass
from statistics import mode
from typing import Self

from ..column_names import name_key
from ..errors import PublicError
from ..phrasing import listing
from . import block
from .outline import BOM, Comment, Heading, Outline

START, END = "<!-- hf-spurious:start -->", "<!-- hf-spurious:end -->"
TOP_LEVEL, DEEPEST_LEVEL = 2, 6
# In order of preference: the Hub's template, its older one, and a publisher's own.
LIMITATIONS = (
    r"bias(es)?risks?(and)?limitations.*",
    r"\d*considerationsforusingthedata.*",
    r".{0,20}limitations.{0,20}",
)
_MARKER = re.compile(r"<!--\s*hf-spurious:(?:(start|end)\s*-->|(data)\s.*)", re.DOTALL)


@dataclass(frozen=True)
class Slot:
    """The section goes between `before` and `after`."""

    before: str
    after: str
    line_end: str
    heading_level: int
    stored: block.Block

    @classmethod
    def of(cls, card: str) -> Self:
        outline, mark = Outline.of(card), BOM * card.startswith(BOM)
        lines, heading = outline.lines, _limitations(outline.headings)
        if outline.comments:
            first, last, stored = _existing(outline)
            line_end = _line_end(lines[first])
            before = "".join(lines[:first])
            after = _line_end(lines[last]) + "".join(lines[last + 1 :])
        else:
            # After the publisher's own words, so that they do not fall under our heading.
            later = (each.line for each in outline.headings if heading and each.line > heading.line)
            first, stored = next(later, len(lines)), block.empty()
            line_end = mode([*filter(None, map(_line_end, lines)), "\n"])
            before = "".join(lines[:first]) + _gap(lines[:first], line_end)
            after = line_end * (2 if lines[first:] else 1) + "".join(lines[first:])
        return cls(mark + before, after, line_end, _level(first, heading, outline), stored)

    def filled(self, section: str) -> str:
        card = self.before + section.strip("\n").replace("\n", self.line_end) + self.after
        if not is_whole(card):
            raise PublicError(
                "The card ends inside a code fence, a comment or an HTML tag, which would swallow "
                "the section. Close it, and try again."
            )
        return card


def is_whole(card: str) -> bool:
    """Whether a later run would find the section."""
    return list(map(_kind, Outline.of(card).comments)) == ["start", "data", "end"]


def _existing(outline: Outline) -> tuple[int, int, block.Block]:
    """The lines of the two markers, and what the section holds."""
    comments, kinds = outline.comments, list(map(_kind, outline.comments))
    first, last = comments[0].line, comments[-1].line
    if kinds == ["start", "data", "end"]:
        return first, last, block.read(comments[1].text)
    if kinds != ["start", "end"]:
        found = [f"{kind} on line {c.line + 1}" for kind, c in zip(kinds, comments, strict=True)]
        raise PublicError(
            f"The card's hf-spurious markers are broken: found {listing(found, 6)}. It needs one "
            f"{START} and then one {END}, each on a line of its own after a blank line. "
            "Mend them, or delete the section, and try again."
        )
    if "".join(outline.lines[first + 1 : last]).strip():
        raise PublicError(
            f"The card's section, from line {first + 1}, has lost its hf-spurious:data comment, "
            f"so its entries cannot be kept. {block.START_AGAIN}"
        )
    return first, last, block.empty()


def _kind(comment: Comment) -> str:
    found = None if comment.is_nested else _MARKER.fullmatch(comment.text)
    return found[1] or found[2] if found else "a damaged one"


def _limitations(headings: list[Heading]) -> Heading | None:
    found = (h for name in LIMITATIONS for h in headings if re.fullmatch(name, name_key(h.text)))
    return next(found, None)


def _level(line: int, heading: Heading | None, outline: Outline) -> int:
    """One below the limitations heading, if `line` is under it."""
    if heading is None or heading.line >= line:
        return TOP_LEVEL
    between = [each.level for each in outline.headings if heading.line < each.line < line]
    is_under = all(level > heading.level for level in between)
    return min(heading.level + 1, DEEPEST_LEVEL) if is_under else TOP_LEVEL


def _line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _gap(lines: list[str], line_end: str) -> str:
    """What makes the lines end in a blank one."""
    if not lines:
        return ""
    own_end = _line_end(lines[-1])
    if not own_end:
        return line_end * 2
    return own_end if lines[-1].strip(" \t\r\n") else ""

"""A card's headings and our markers, as a Markdown reader sees them."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

from markdown_it import MarkdownIt

BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")  # str.splitlines knows more ends than these
_OUR_COMMENT = re.compile(r"<!--\s*hf-spurious:")
_CODE_OR_OTHER_COMMENT = re.compile(
    r"(`+).*?\1|<(pre|code)\b.*?</\2>|<!--(?!\s*hf-spurious:).*?(?:-->|\Z)", re.DOTALL
)
_BLOCKS = MarkdownIt("commonmark").disable("inline")


class Heading(NamedTuple):
    line: int
    level: int
    text: str


class Comment(NamedTuple):
    line: int
    text: str
    is_nested: bool  # in a paragraph, a list or a quotation


@dataclass(frozen=True)
class Outline:
    lines: list[str]  # with their ends, and without the byte-order mark
    headings: list[Heading]
    comments: list[Comment]  # ours, each with the rest of its block

    @classmethod
    def of(cls, card: str) -> Self:
        lines = _LINE.findall(card.removeprefix(BOM))
        first = _after_yaml(lines)
        tokens = _BLOCKS.parse("".join(lines[first:]))
        headings = [
            Heading(first + token.map[0], int(token.tag[1]), inside.content)
            for token, inside in pairwise(tokens)
            if token.type == "heading_open" and token.map and not token.level
        ]
        comments = [
            Comment(first + token.map[0], token.content.strip(), bool(token.level))
            for token in tokens
            if token.type in ("html_block", "inline") and token.map
            if _OUR_COMMENT.search(_CODE_OR_OTHER_COMMENT.sub("", token.content))
        ]
        return cls(lines, headings, comments)


def _after_yaml(lines: list[str]) -> int:
    """As on the Hub, blank lines may come before it."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if not filled or lines[filled[0]].strip() != "---":
        return 0
    return next((number + 1 for number in filled[1:] if lines[number].rstrip() == "---"), 0)

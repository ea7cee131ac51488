"""The code and the links in the README and docs/."""

import re
import shlex
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(f"docs/{file.name}" for file in ROOT.glob("docs/*.md"))]
_COMMAND = re.compile(r"^(hf-spurious|python3?|pip|uv) ", re.MULTILINE)


class Block(NamedTuple):
    page: str
    line: int
    language: str
    code: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    def commands(self):
        """The words of each, with no folder before the program."""
        for line in re.split(r"\n|&&", self.code.replace("\\\n", " ")):
            if words := shlex.split(line, comments=True):
                yield [Path(words[0]).name, *words[1:]]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(text_of(page))


def _inline(page, *kinds):
    for token in _tokens(page):
        yield from ((token.map[0] + 1, each) for each in token.children or () if each.type in kinds)


def fences(page):
    for token in _tokens(page):
        if token.type in ("fence", "code_block"):
            language = token.info or ("sh" if _COMMAND.search(token.content) else "text")
            yield Block(page, token.map[0] + 1, language, token.content)


def spans(page):
    return [Block(page, line, "sh", each.content) for line, each in _inline(page, "code_inline")]


def links(page):
    return [
        each.attrGet("href") or each.attrGet("src")
        for _, each in _inline(page, "link_open", "image")
    ]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = _tokens(page)
    headings = [tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"]
    texts = ("".join(each.content for each in heading.children) for heading in headings)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}

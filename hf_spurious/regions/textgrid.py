"""Praat's TextGrid. Long or short, it is the same run of numbers and quoted texts.

praatio is not used: it knows no line numbers, and drops what it cannot parse without a word.
"""

import re
from collections.abc import Iterator

from .labels import classified
from .marks import Kind, Mark, Marked, Reading

# As in Praat, whatever is not a free-standing number or a text is a comment.
TOKEN = re.compile(r'"(?P<text>(?:[^"]|"")*+)"|!.*|(?<![^\s=])(?P<number>[-+]?\.?\d\S*)')
CURE = "Open it in Praat, and save it as a text file."


class _Tokens:
    def __init__(self, text: str) -> None:
        self.line = 1
        self._found = self._each(text)

    def _each(self, text: str) -> Iterator[re.Match[str]]:
        at = 0
        for match in TOKEN.finditer(text):
            self.line, at = self.line + text.count("\n", at, match.start()), match.start()
            if match.lastgroup:
                yield match

    def take(self, kind: str) -> str:
        match = next(self._found, None)
        if not match or match.lastgroup != kind:
            raise ValueError(f"a {kind} is missing" if match else "the file ends too soon")
        return match[kind].strip()

    def count(self) -> range:
        if not (number := self.take("number")).isdecimal():
            raise ValueError("a count is missing")
        return range(int(number))

    def times(self, reading: Reading) -> list[Mark]:
        cells = self.take("number"), self.take("number")
        return reading.mark(self.line, cells)

    def are_left(self) -> bool:
        return next(self._found, None) is not None


def read_textgrid(text: str, reading: Reading) -> list[Marked]:
    tokens = _Tokens(text)
    try:
        return [Marked(reading.where, _marks(tokens, reading))]
    except ValueError as error:
        reading.fault(tokens.line, f"this is no whole TextGrid: {error}", CURE)
        return []


def _marks(tokens: _Tokens, reading: Reading) -> list[Mark]:
    if "TextGrid" not in (tokens.take("text"), tokens.take("text")):
        raise ValueError("it holds another kind of object")
    covered = [mark._replace(kind=Kind.COVERED) for mark in tokens.times(reading)]
    marks: list[Mark] = []
    for _ in tokens.count():
        has_intervals = tokens.take("text") == "IntervalTier"
        name = tokens.take("text")
        tokens.times(reading)
        tier = []
        for _ in tokens.count():
            if has_intervals:
                found, label = tokens.times(reading), tokens.take("text")
                tier += [mark._replace(label=label, talker=name) for mark in found]
            else:
                tokens.take("number")
                tokens.take("text")
        marks += classified(tier, blank_is_silence=True)
    if tokens.are_left():
        raise ValueError("it has more intervals than it says")
    return covered + marks

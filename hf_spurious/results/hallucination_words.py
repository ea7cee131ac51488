"""The result in plain text."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator

from ..phrasing import count, listing, quote, quote_all
from .hallucination import ClipRate, Example, Figures, Hallucination, PauseRate

WIDTH, MARGIN = 100, 10
EXAMPLES_EACH = 2
ORIGINS = {
    "gap": "from gaps as recorded",
    "rebuilt": "rebuilt from the spectrum of short gaps",
    "zeros": "of zeros",
    "mixed": "mixed from the speech",
    "row": "from rows of non-speech",
    "sounds": "from --sounds",
}


def summary(result: Hallucination) -> str:
    lines = []
    deaf = [note.text for note in result.notes if note.kind == "deaf"]
    if result.figures:
        lines += [*_section("Warning", deaf), *_table(result.figures), ""]
    made = [
        f"{_name(name)}: {listing(f'{n} {ORIGINS[origin]}' for origin, n in origins.items())}"
        for name, origins in result.slice.items()
    ]
    lines += _section("Clips", list(_examples([e for e in result.examples if e.clip])))
    lines += _section("Pauses", list(_examples([e for e in result.examples if not e.clip])))
    lines += _section("Slice", made)
    lines += _section("Missing", [f"{name}: {why}" for name, why in result.missing.items()])
    lines += _section("Left out", list(_left_out(result)))
    lines += _section("Notes", [note.text for note in result.notes if note.kind != "deaf"])
    return "\n".join(lines)


def _table(figures: Figures) -> list[str]:
    pauses = f"Words inserted per {figures.pause_seconds:g} s pause" if figures.pauses else ""
    rows = [("Category", "Clips that yield text (95% interval)", pauses)]
    rows += [
        (_name(name), _clip_cell(rate), _pause_cell(figures.pauses.get(name)))
        for name, rate in figures.clips.items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _clip_cell(rate: ClipRate) -> str:
    interval = f"({100 * rate.ci[0]:.0f} to {100 * rate.ci[1]:.0f})"
    return f"{rate.share:4.0%} {interval:12} {rate.with_text} of {rate.clips}"


def _pause_cell(rate: PauseRate | None) -> str:
    if rate is None:
        return ""
    interval = f"({rate.ci[0]:.2f} to {rate.ci[1]:.2f})"
    lost = f"; speech lost at {rate.with_lost_speech}" * bool(rate.with_lost_speech)
    return f"{rate.words_per_pause:5.2f} {interval:16} in {rate.with_words} of {rate.pauses}{lost}"


def _examples(examples: list[Example]) -> Iterator[str]:
    shown: dict[str, list[str]] = defaultdict(list)
    for each in examples:
        text = each.text if each.clip else f"{each.before} >>{each.text}<< {each.after}".strip()
        shown[each.category].append(quote(text) + f" x{each.times}" * (each.times > 1))
    for category, texts in shown.items():
        yield f"{_name(category)}: {', '.join(texts[:EXAMPLES_EACH])}"


def _left_out(result: Hallucination) -> Iterator[str]:
    names: dict[str, list[str]] = defaultdict(list)
    for each in result.left_out:
        names[each.reason.partition(":")[0]].append(each.name)
    for reason, own in names.items():
        yield f"{count(len(own), 'recording')}, {reason}: {quote_all(own, 3)}"


def _section(heading: str, paragraphs: list[str]) -> list[str]:
    wrapped = (textwrap.wrap(text, WIDTH - MARGIN, subsequent_indent="  ") for text in paragraphs)
    lines = [line for paragraph in wrapped for line in paragraph]
    return [f"{'' if at else heading:{MARGIN}}{line}" for at, line in enumerate(lines)]


def _name(category: str) -> str:
    return quote(category)[1:-1]

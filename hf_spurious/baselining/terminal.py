"""The result in plain text."""

import textwrap
from collections.abc import Iterator, Sequence

from ..phrasing import count, quote
from .answer import plain, signed
from .results import Baseline, Figure, Line

WIDTH, NAME_WIDTH, CELL_WIDTH = 100, 24, 25
CLASSES_ACROSS, MOST_CLASSES = 3, 24


def summary(result: Baseline) -> str:
    held = result.held_out
    how = "one fixed split" if held.kind == "split" else f"{held.folds} folds"
    families = f" in {held.families} groups" * (held.families != held.speakers)
    head = (
        f"Scored on {count(held.rows, 'real row')} of {count(held.speakers, 'held-out speaker')}"
        f"{families}: {how}, {result.settings['seeds']} seeds, 95% intervals."
    )
    blocks = [_wrapped(head)]
    for classifier, seconds in result.window_seconds.items():
        lines = [line for line in result.lines if line.classifier == classifier]
        blocks.append("\n".join(_scores(f"{classifier.title()}, {seconds:g} s windows", lines)))
        blocks += _by_class(lines)
    if notes := [_wrapped(f"Note: {note.text}") for note in result.notes]:
        blocks.append("\n".join(notes))
    return "\n\n".join([*blocks, _wrapped(result.answer)])


def _scores(title: str, lines: Sequence[Line]) -> Iterator[str]:
    yield _row(title, "micro-F1", "AUC", "non-speech AUC")
    for line in lines:
        yield _row(line.name, *map(_cell, (line.micro_f1, line.auc, line.non_speech_auc)))
        if gain := line.gain:
            yield _row(f"  gain over {gain.over}", signed(gain.micro_f1), signed(gain.auc))


def _by_class(lines: Sequence[Line]) -> Iterator[str]:
    classes = list(lines[0].f1)
    for start in range(0, min(len(classes), MOST_CLASSES), CLASSES_ACROSS):
        some = classes[start : start + CLASSES_ACROSS]
        rows = [_row(line.name, *(_cell(line.f1[name]) for name in some)) for line in lines]
        yield "\n".join([_row("F1 of each class", *map(quote, some)), *rows])
    if len(classes) > MOST_CLASSES:
        yield f"--json has the F1 of all {len(classes):,} classes."


def _cell(figure: Figure | None) -> str:
    return plain(figure) if figure else "not scored"


def _row(name: str, *cells: str) -> str:
    return " ".join([name.ljust(NAME_WIDTH), *(c.ljust(CELL_WIDTH - 1) for c in cells)]).rstrip()


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_on_hyphens=False)

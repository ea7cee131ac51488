"""What `categorize` gives back, and its table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..phrasing import quote
from ..results import Result
from ..results.categories import Amount, Category, CategoryFacts
from .items import Item

HEADINGS = ("Category", "Decision", "Found", "Of them gaps", "In training", "Held out", "Dropped")


@dataclass(frozen=True, repr=False)
class Categorized(Result):
    record: CategoryFacts  # as the ledger has it
    items: Sequence[Item]  # they name files, so they are not published
    notes: Sequence[str]
    folder: Path | None = None  # None if nothing was written
    review: Path | None = None  # the file of corrections

    def to_dict(self) -> dict[str, Any]:
        own = super().to_dict()
        return {**own.pop("record"), **own}

    def __str__(self) -> str:
        rows = [HEADINGS, *(_cells(name, each) for name, each in self.record.categories.items())]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*table, "", *_shares(self.record), *self.notes])


def _cells(name: str, own: Category) -> tuple[str, ...]:
    kept = f"tag {quote(own.transcript)}" if own.transcript else own.decision
    decision = "keep" if own.transcript is None and own.decision != "drop" else kept
    gaps, *rest = (
        f"{amount.clips:,}" if amount.clips else "-"
        for amount in (own.gaps, own.kept, own.held_out, own.dropped)
    )
    return name, decision, _found(own.found), gaps, *rest


def _found(amount: Amount) -> str:
    length = (
        f"{amount.seconds:.0f} s" if amount.seconds < 600 else f"{amount.seconds / 60:,.0f} min"
    )
    return f"{amount.clips:,} ({length})" if amount.clips else "-"


def _shares(record: CategoryFacts) -> list[str]:
    if record.clips_share_of_speech is None:
        return ["Training holds no speech."]
    hours = record.speech_hours
    length = f"{hours:,.1f} hours" if hours >= 1 else f"{hours * 60:.1f} minutes"
    target = "" if record.target_share is None else f" (target {record.target_share:.1%})"
    return [
        f"Training holds {length} of speech. Non-speech clips are "
        f"{record.clips_share_of_speech:.1%} of that{target}, and pauses "
        f"{record.share_of_speech:.1%}."
    ]

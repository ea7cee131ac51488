"""What was kept of the interviews. A dump of it is published, so names are left out of that."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from ..phrasing import count, quote_all
from ..results import Record

LEAD = 2  # whoever talks most must talk this many times as long as the next

Rule = Literal["named", "speaker", "usual", "not_interviewer", "not_recurring", "talks_most"]
RULES: dict[Rule, str] = {
    "named": "the one that you named",
    "speaker": "the one named as the row's speaker is",
    "usual": "the one with a participant's usual name",
    "not_interviewer": "the only one without an interviewer's usual name",
    "not_recurring": "the only one who is not in other people's recordings",
    "talks_most": "whoever talks most, which is a guess",
}
Reason = Literal["unmarked", "unclear", "absent", "unreadable"]
REASONS: dict[Reason, str] = {
    "unmarked": "no marks say who speaks",
    "unclear": "it is unclear who the participant is",
    "absent": "the participant never speaks alone",
    "unreadable": "the audio cannot be read",
}


class Kept(Record):
    format: int = 1
    found_by: Literal["marks", "pyannote"]
    rows: int  # that are kept
    rules: dict[Rule, int]  # those rows, by how their participant was chosen
    rows_alone: int  # of those, in whose recording nobody else is marked
    left_out: dict[Reason, int]
    seconds_before: float  # of the rows that are kept
    seconds_kept: float
    stale_columns: list[str]  # transcripts and times that still describe the whole interview
    # For the terminal only.
    participants: dict[Rule, list[str]] = Field(default={}, exclude=True, repr=False)
    alone: list[str] = Field(default=[], exclude=True, repr=False)
    left_out_rows: dict[Reason, list[str]] = Field(default={}, exclude=True, repr=False)

    @property
    def summary(self) -> str:
        """It names nobody, so a card may show it."""
        by = "pyannote's diarization" if self.found_by == "pyannote" else "marks of who speaks"
        lost = sum(self.left_out.values())
        return (
            f"Only the participant's turns are kept, by {by}: {self.seconds_kept / 60:,.1f} of "
            f"{self.seconds_before / 60:,.1f} minutes, in {count(self.rows, 'row')}"
            + f", with {lost:,} more left out" * bool(lost)
            + "."
        )

    def sentences(self) -> list[str]:
        """For the terminal. They name speakers and rows."""
        return [self.summary, *self._details()]

    def _details(self) -> Iterator[str]:
        for rule, rows in self.rules.items():
            names = _shown(self.participants.get(rule))
            yield f"In {count(rows, 'row')} the participant is {RULES[rule]}{names}."
        if self.rows_alone:
            yield (
                f"No second speaker is known in {count(self.rows_alone, 'row')}, so listen for "
                f"an interviewer who was missed{_shown(self.alone)}."
            )
        for reason, rows in self.left_out.items():
            names = _shown(self.left_out_rows.get(reason))
            yield f"Left out {count(rows, 'row')} where {REASONS[reason]}{names}."
        if self.found_by == "marks" and ("unclear" in self.left_out or "talks_most" in self.rules):
            yield "To say who the participant is, pass --participant."
        if self.stale_columns:
            yield (
                f"What is in {quote_all(self.stale_columns)} still describes the whole "
                "interview. So Whisper makes any transcripts, unless --text names a column."
            )


def _shown(names: list[str] | None) -> str:
    return f": {quote_all(names)}" if names else ""

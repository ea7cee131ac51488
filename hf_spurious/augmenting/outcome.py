"""What `augment` gives back."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ..phrasing import count, listing, quote_all
from ..report.model import Report
from ..report.wording import VERDICT_WORDS
from ..results import Record, Result

MOST_REASONS = 4


class LeftOut(Record):
    """A row that a method made nothing of. The row itself is kept."""

    method: str
    row: str
    speaker: str | None
    reason: str


class AugmentResult(Result, BaseModel, frozen=True):
    format: int = 1
    folder: Path
    methods: list[str]
    rows: dict[str, int]  # kept, new, unreadable, ...: the writer's counts
    facts: dict[str, Any]  # as the ledger has them
    left_out: list[LeftOut]
    notes: list[str]
    before: Report
    after: Report

    @property
    def surviving(self) -> list[str]:
        """The kinds of finding that were there before, and still are."""
        return [kind for kind in _kinds(self.after) if kind in _kinds(self.before)]

    def __str__(self) -> str:
        wrote = f"Wrote {count(self.rows['kept'] + self.rows['new'], 'row')} to {self.folder}"
        verdicts = [f"Before  {_in_short(self.before)}", f"After   {_in_short(self.after)}"]
        done = [*self.facts["in_words"], *self._passed_over(), *self.notes, wrote]
        return "\n".join([*done, "", *verdicts, "", *self._conclusion()])

    def _passed_over(self) -> Iterator[str]:
        reasons = Counter((each.method, each.reason) for each in self.left_out)
        for (method, reason), rows in reasons.most_common(MOST_REASONS):
            own = [each for each in self.left_out if (each.method, each.reason) == (method, reason)]
            whose = quote_all(dict.fromkeys(each.speaker or each.row for each in own), 3)
            yield f"{method} made nothing of {count(rows, 'row')} ({whose}): {reason}."
        if rest := sum(rows for _, rows in reasons.most_common()[MOST_REASONS:]):
            yield f"Nothing was made of {rest:,} more, for other reasons."
        if unreadable := self.rows["unreadable"]:
            yield f"Left out {count(unreadable, 'row')} whose audio cannot be used."

    def _conclusion(self) -> Iterator[str]:
        before, after = self.before, self.after
        if after.verdict == "flagged" and before.verdict != "flagged":
            yield "The copy is flagged, and the source was not. Do not train on it as it is."
        elif after.verdict == "flagged" and "background" in self.methods:
            yield "A confound survives the repair."
        elif after.verdict == "flagged":
            yield "The source's confound is still there. --method background may repair it."
        elif after.verdict == "inconclusive":
            yield "The check cannot tell whether the copy holds a shortcut."
        elif before.verdict == "flagged" and "background" not in self.methods:
            yield "Nothing was repaired, so the source's confound is only harder to hear."
        elif before.verdict == "flagged":
            yield (
                "The check now finds no shortcut in the pauses. The speech may still hold one: its "
                "echo and its microphone are as they were, and the check does not hear them."
            )
        yield from after.reasons[:MOST_REASONS]
        if after.verdict != "no_evidence":
            yield from (f"Next: {step}" for step in after.next_steps[:1])


def _kinds(report: Report) -> list[str]:
    return list(dict.fromkeys(finding.kind for finding in report.findings))


def _in_short(report: Report) -> str:
    text, cnn = VERDICT_WORDS[report.verdict].upper(), report.probes.get("cnn")
    text += f" ({listing(_kinds(report), 5)})" * bool(report.findings)
    if cnn and cnn.auc is not None and cnn.ci:
        text += f"; non-speech AUC {cnn.auc:.2f} ({cnn.ci[0]:.2f}-{cnn.ci[1]:.2f})"
    return text

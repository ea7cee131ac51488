"""Whether a report stops the release."""

from dataclasses import dataclass
from typing import Self

from ..report.model import Report
from ..results import Finding
from .accepting import AcceptLine, name_of

# A finding of the other probe, `edges`, is a duration, which the CNN cannot see.
HEARD_BY_THE_CNN = ("conditions", "format")
MARGIN = 0.1  # AUC: a CNN that beats a known finding by more has heard something else


@dataclass(frozen=True)
class Judged:
    finding: Finding
    reason: str | None  # the publisher's, for accepting it
    follows_from: str | None = None  # the kind of an accepted finding that accounts for it

    @property
    def is_new(self) -> bool:
        return not (self.reason or self.follows_from)

    @property
    def name(self) -> str:
        return name_of(self.finding.kind, self.finding.classes)


@dataclass(frozen=True)
class Gate:
    findings: list[Judged]
    idle_lines: list[AcceptLine]  # that match no finding
    is_unsettled: bool
    fail_on: str

    @classmethod
    def of(cls, report: Report, lines: list[AcceptLine], fail_on: str) -> Self:
        """`report` is the public view, so that names hold classes as the card gives them."""
        named = [
            Judged(finding, next((line.reason for line in lines if line.covers(finding)), None))
            for finding in report.findings
        ]
        findings = [_with_its_cause(judged, named, report) for judged in named]
        idle = [line for line in lines if not any(map(line.covers, report.findings))]
        return cls(findings, idle, _is_unsettled(report), fail_on)

    @property
    def new(self) -> list[Judged]:
        return [judged for judged in self.findings if judged.is_new]

    @property
    def fails_on_findings(self) -> bool:
        return bool(self.new) and self.fail_on != "never"

    @property
    def fails_on_doubt(self) -> bool:
        return self.is_unsettled and self.fail_on == "inconclusive"

    @property
    def passes(self) -> bool:
        return not (self.fails_on_findings or self.fails_on_doubt)


def _with_its_cause(judged: Judged, named: list[Judged], report: Report) -> Judged:
    """The CNN never says what it heard, so it is accepted with findings that account for it.

    A measurement is not: a louder room may follow from a known hum, but it may also be new.
    """
    if judged.reason or judged.finding.probe != "cnn":
        return judged
    causes = [
        other.finding
        for other in named
        if other.reason
        and other.finding.probe in HEARD_BY_THE_CNN
        and other.finding.auc >= judged.finding.auc - MARGIN
    ]
    explained = {name for cause in causes for name in cause.classes}
    unexplained = set(judged.finding.classes) - explained
    # What sets all other classes apart sets the last one apart too.
    is_the_last = len(report.probes["cnn"].classes.keys() - explained) == 1
    if unexplained and not is_the_last:
        return judged
    return Judged(judged.finding, None, follows_from=causes[0].kind)


def _is_unsettled(report: Report) -> bool:
    """A finding hides `inconclusive`, and accepting it must not."""
    if report.verdict != "flagged":
        return report.verdict == "inconclusive"
    is_unheard = len(report.data.classes) - len(report.data.untested) < 2
    return is_unheard or any(note.kind == "may_be_the_talker" for note in report.notes)

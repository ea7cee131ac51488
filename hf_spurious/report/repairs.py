"""Which of our commands may remove what a report found."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from .model import Report

Repair = Literal["background", "trim"]
BACKGROUND: Repair = "background"
TRIM: Repair = "trim"
# The step of a finding on the edges names `trim` itself.
BACKGROUND_STEP = (
    "If you cannot record again, `hf-spurious augment --method background` writes a copy in which "
    "the classes share their rooms and one format, and checks it."
)
BY_PROBE = {"cnn": BACKGROUND, "conditions": BACKGROUND, "format": BACKGROUND, "edges": TRIM}


def repairs(report: "Report") -> list[Repair]:
    """None that was made already."""
    made = {BACKGROUND: is_repaired(report), TRIM: report.policy and report.policy.trim}
    fitting = dict.fromkeys(BY_PROBE.get(finding.probe) for finding in report.findings)
    return [repair for repair in fitting if repair and not made[repair]]


def repair_steps(report: "Report") -> list[str]:
    return [BACKGROUND_STEP] * (BACKGROUND in repairs(report))


def is_repaired(report: "Report") -> bool:
    augmentation = report.policy and report.policy.augmentation
    return bool(augmentation and augmentation.repaired_rows)

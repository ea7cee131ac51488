"""The report's way onto the card."""

from pathlib import Path

from .. import card
from ..errors import PublicError
from ..report.model import Report
from ..results import Acceptance
from ..saving import save_files
from .gate import Gate
from .inputs import Inputs

TRY_AGAIN = (
    "The report is kept in the folder that the output report-folder names, and the summary has "
    "the section. To try again, run the job again, or run in that folder: "
    "hf-spurious card report.json {}"
)


def save_accepted(report: Report, gate: Gate, folder: Path) -> Report:
    """Only these two files show acceptances, and a page saved anew would lose its excerpts."""
    # The card numbers speakers itself, and could take our numbers for ids.
    by_kind = card.public(report).data.classes != report.data.classes
    accepted = [
        Acceptance(name=judged.finding.kind if by_kind else judged.name, reason=judged.reason)
        for judged in gate.findings
        if judged.reason
    ]
    report = report.model_copy(update={"accepted": accepted})
    save_files(folder, {"report.json": report.to_json() + "\n", "card.md": report.to_card()})
    return report


def update_card(report: Report, inputs: Inputs) -> str:
    """Gives what was done, in a sentence."""
    file = _card_file(report, inputs)
    if file:
        changed = card.update_readme(file, report)
        return "Updated the card's file." if changed else "The card is up to date."
    try:
        url = card.open_pull_request(report)
    except card.UploadError as error:  # `how_to_try_again` gives the command that fits a runner
        raise PublicError(error.cause) from error
    return f"The card's pull request: {url}" if url else "The card is up to date."


def how_to_try_again(report: Report, inputs: Inputs) -> str:
    return TRY_AGAIN.format("--readme FILE" if _card_file(report, inputs) else "--pr")


def _card_file(report: Report, inputs: Inputs) -> Path | None:
    """None is the card on the Hub."""
    if inputs.card_file:
        return Path(inputs.card_file)
    if report.data.hub:
        return None
    source = Path(inputs.source).expanduser()
    return (source if source.is_dir() else source.parent) / "README.md"

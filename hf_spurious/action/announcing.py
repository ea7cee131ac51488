"""The result as annotations and as the step's summary. Give it the public view of the report."""

from ..card import escape
from ..phrasing import count, quote
from ..report.model import Report
from ..report.wording import VERDICT_WORDS, figures, headline, what_was_read
from .accepting import PLACEHOLDER
from .gate import Gate, Judged
from .runner import Level, Runner


def annotate(runner: Runner, shown: Report, gate: Gate) -> None:
    runner.say(f"{VERDICT_WORDS[shown.verdict]}. {headline(shown)}")
    runner.say(f"Read {what_was_read(shown.data)}")
    for name, result in shown.probes.items():
        runner.say(f"{name}: {figures(result)}")
    for judged in gate.findings:
        runner.annotate(*_of_finding(judged, gate))
    if gate.is_unsettled:
        level: Level = "error" if gate.fails_on_doubt else "warning"
        runner.annotate(level, "hf-spurious: inconclusive", _doubt(shown))
    for line in gate.idle_lines:
        text = f"Line {line.number} of accept ({quote(line.kind)}) matches no finding. "
        runner.annotate("warning", "hf-spurious: accept", text + "Correct it or remove it.")
    runner.say(_outcome(gate))


def summary(gate: Gate, section: str) -> str:
    """The gate comes first, so that a summary that is cut short still has it."""
    parts = [f"**{escape(_outcome(gate))}**"]
    if gate.new:
        lines = "\n".join(f"  {judged.name}: {PLACEHOLDER}" for judged in gate.new)
        parts += [
            "To release with a known finding, give its line to the Action, with the reason that "
            "the card will show:",
            f"```yaml\naccept: |\n{lines}\n```",
        ]
    return "\n\n".join([*parts, section])


def _of_finding(judged: Judged, gate: Gate) -> tuple[Level, str, str]:
    finding, title = judged.finding, f"hf-spurious: {judged.finding.kind}"
    if judged.reason:
        return "notice", title, f"{finding.text}\nAccepted as {judged.name}: {judged.reason}"
    if judged.follows_from:
        return "notice", title, f"{finding.text}\nAccepted with {judged.follows_from}."
    text = (
        f"{finding.text}\n{finding.next_step}\n"
        f"If it is known, add this line to the input accept:\n{judged.name}: {PLACEHOLDER}"
    )
    return "error" if gate.fails_on_findings else "warning", title, text


def _doubt(shown: Report) -> str:
    if shown.verdict == "inconclusive":
        return "\n".join([*shown.reasons, *shown.next_steps])
    notes = [note.text for note in shown.notes if note.kind in ("untested", "may_be_the_talker")]
    return "\n".join(["Without its findings, this check would be inconclusive.", *notes])


def _outcome(gate: Gate) -> str:
    if gate.fails_on_findings:
        return f"The release is stopped by {count(len(gate.new), 'new finding')}."
    if gate.fails_on_doubt:
        return "The release is stopped, since the check is inconclusive."
    if gate.new or gate.is_unsettled:
        return f"The release goes on, since fail-on is {gate.fail_on}."
    if gate.findings:
        return "The release goes on: every finding is accepted."
    return "The release goes on: nothing was found."

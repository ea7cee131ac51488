"""The step that checks, in the order that it runs."""

import traceback
from pathlib import Path

from .. import card
from ..report.model import Report
from . import announcing, caches, publishing
from .checking import run_check
from .gate import Gate
from .inputs import Inputs
from .privacy import FULL_TEXT, public_message
from .runner import ERROR, PASSED, STOPPED, Runner

FLAGS_GO_IN_ARGS = "A flag that has no input of its name goes in the input args. "


def run_step(runner: Runner, inputs: Inputs, folder: Path) -> int:
    runner.say("Checking. Progress is not shown, since it may name files.")
    try:
        report = run_check(folder)
    except Exception as error:
        runner.set_output("verdict", "error")
        _offer_work(runner, inputs, None)
        cure = FLAGS_GO_IN_ARGS * (" --" in public_message(error)) + FULL_TEXT
        return _tell_error(runner, "the check failed", error, cure)
    cnn = report.probes.get("cnn")
    runner.set_output("verdict", report.verdict)
    runner.set_output("auc", f"{cnn.auc:.3f}" if cnn and cnn.auc is not None else "")
    runner.set_output("report", folder / "report.json")
    _offer_work(runner, inputs, report)

    shown = card.public(report)
    gate = Gate.of(shown, inputs.accept, inputs.fail_on)
    report = publishing.save_accepted(report, gate, folder)
    announcing.annotate(runner, shown, gate)
    runner.summarise(announcing.summary(gate, report.to_card()))

    if inputs.update_card:
        try:
            runner.annotate("notice", "hf-spurious: card", publishing.update_card(report, inputs))
        except Exception as error:
            cure = publishing.how_to_try_again(report, inputs)
            return _tell_error(runner, "the card was not updated", error, cure)
    return PASSED if gate.passes else STOPPED


def _tell_error(runner: Runner, title: str, error: Exception, cure: str) -> int:
    traceback.print_exception(error)  # to the private log
    message = public_message(error)
    runner.annotate("error", f"hf-spurious: {title}", f"{message}\n{cure}")
    runner.summarise(f"**Error: {title}.** {card.escape(message)}\n\n{card.escape(cure)}")
    return ERROR


def _offer_work(runner: Runner, inputs: Inputs, report: Report | None) -> None:
    runner.set_output("keep-work", str(caches.may_keep_work(inputs, report)).lower())

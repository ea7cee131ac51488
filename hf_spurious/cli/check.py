"""`hf-spurious check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from ..report.repairs import BACKGROUND, TRIM, repairs
from . import flags
from .command import NEW_FOLDER, takes, to_paste, try_folder
from .console import show, show_report, tell

if TYPE_CHECKING:
    from ..report.model import Report

EXTRA_PANEL = "Showing more, with the same verdict"
EXTRA: flags.Flags = {
    "predictions": flags.flag(
        Path, "FILE", "Your model's scores: how much of its AUC remains?", EXTRA_PANEL
    ),
    "compare": flags.flag(
        list[str],
        "A,B",
        "Other features, regions or modelling; or all. "
        "Single lines: spectrogram, wav2vec2, wav2vec2=MODEL, speech, whole.",
        EXTRA_PANEL,
    ),
    **flags.switch("enhance", "The probes on enhanced audio.", EXTRA_PANEL),
    **flags.processing(EXTRA_PANEL),
}
REVIEW = flags.flag(str, "FILE", "Honour the decisions that `review` saved.", flags.DETECTING_PANEL)
SCHEDULER = flags.flag(
    str, "ADDRESS", "Measure the rows on this Dask cluster.", flags.RUNNING_PANEL
)


@takes(
    flags.DECLARED,
    flags.READING,
    flags.LABELS,
    flags.DETECTOR,
    flags.REGIONS,
    {"review": REVIEW},
    EXTRA,
    flags.TRAINER,
    flags.RUNNING,
    flags.DEVICE,
    {"scheduler": SCHEDULER},
)
def check(
    source: flags.Source,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run", help="Only show how it would be read.", rich_help_panel=flags.READING_PANEL
        ),
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Gets report.html, report.json, scores.csv and card.md."),
    ] = None,
    listen: Annotated[
        bool, typer.Option("--listen", help="Put non-speech excerpts in report.html.")
    ] = False,
    json: flags.Json = False,
    **given: Any,
) -> int:
    """Test whether the non-speech of the recordings predicts their label.

    If the labels are in a spreadsheet: hf-spurious check FOLDER --metadata FILE

    Exit status: 0 no evidence, 1 flagged, 2 error, 3 inconclusive.
    """
    if dry_run:
        from .. import preview

        show(preview.dry_run(source, **given), json)
        return 0
    from .. import pipeline

    if out:
        try_folder(out)
    elif listen:
        raise InputError("--listen puts audio in report.html. Add --out DIR to get that page.")
    report = pipeline.check(source, listen=listen, **given)
    show_report(report, json)
    if out:
        tell(f"Wrote {report.save(out) / 'report.html'}, report.json, scores.csv and card.md")
    if not json:
        _offer_repairs(report, source, given)
    return report.exit_code


def _offer_repairs(report: "Report", source: str, given: dict[str, Any]) -> None:
    """With the same flags, but for all the rows."""
    if not (offered := repairs(report)):
        return
    from .augment import augment
    from .trim import trim

    same = {name: value for name, value in given.items() if name != "max_rows"}
    same["out"] = NEW_FOLDER
    commands = {
        TRIM: to_paste(trim, source, same),
        BACKGROUND: to_paste(augment, source, same | {"method": "background"}),
    }
    for repair in offered:
        tell(f"To try the repair: {commands[repair]}")

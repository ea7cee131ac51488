"""`hf-spurious check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError
from ..report.terminal import inert
from ..saving import prepare_folder
from ..settings import Settings
from . import flags
from .console import Traceback, running, say, show, tell


@flags.takes(
    flags.READING,
    flags.LABELS,
    flags.DETECTOR,
    flags.REGIONS,
    flags.TRAINER,
    {"enhance": flags.flag(bool, None, "Also show the probes on enhanced audio.", None)},
    flags.PROCESSING,
    {"policy": flags.flag(Path, "FILE", "What it declares goes on the card.", None)},
    flags.JOBS,
    flags.DEVICE,
    flags.CACHE,
    {
        "review": flags.flag(
            str, "FILE", "Honour the decisions that `review` saved.", flags.DETECTING_PANEL
        ),
        "predictions": flags.flag(
            Path, "FILE", "Your model's scores: how much of its AUC remains?", None
        ),
        "compare": flags.flag(
            list[str],
            "A,B",
            "Also show other features, regions or modelling; or all. "
            "Single lines: spectrogram, wav2vec2, wav2vec2=MODEL, speech, whole.",
            None,
        ),
        "scheduler": flags.flag(str, "ADDRESS", "Measure the rows on this Dask cluster.", None),
    },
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
        typer.Option(metavar="DIR", help="Gets the page, report.json, scores and card.md."),
    ] = None,
    listen: Annotated[
        bool, typer.Option("--listen", help="Put non-speech excerpts in report.html.")
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="Print the report alone, as JSON.")] = False,
    traceback: Traceback = False,
    **given: Any,
) -> None:
    """Test whether the non-speech of the recordings predicts their label.

    Exit status: 0 no evidence, 1 flagged, 2 error, 3 inconclusive.
    """
    with running(traceback):
        if dry_run:
            return _show_preview(source, given, json)
        from .. import pipeline

        if out:
            prepare_folder(out)
        elif listen:
            raise InputError("--listen puts audio in report.html. Add --out DIR to get that page.")
        report = pipeline.check(source, listen=listen, **given)
        if json:
            typer.echo(report.to_json())
        else:
            show(report)
        if out:
            tell(f"Wrote {report.save(out) / 'report.html'}, report.json, scores.csv and card.md")
    raise typer.Exit(report.exit_code)


def _show_preview(source: str, given: dict[str, Any], as_json: bool) -> None:
    from ..preview import dry_run
    from ..request import READING

    changes = {name: given.pop(name) for name in Settings.model_fields if name in given}
    seed = Settings.load(given.pop("settings", None), **changes).seed
    reading = {name: value for name, value in given.items() if name in (*READING, "cache")}
    preview = dry_run(source, seed=seed, **reading)
    say(preview.model_dump_json(indent=2, ensure_ascii=True) if as_json else inert(str(preview)))

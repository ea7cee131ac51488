"""`hf-spurious check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError
from ..report.saving import prepare_folder
from ..report.terminal import inert
from ..settings import Settings
from .console import Jobs, Traceback, running, say, show, tell

READING = "Reading the data"


def _data(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel=READING)


def _setting(name: str, metavar: str) -> Any:
    """None means "not given", so that a settings file keeps its say."""
    field = Settings.model_fields[name]
    shown = field.default is not None and str(field.default)
    return typer.Option(
        metavar=metavar, help=field.description, show_default=shown, rich_help_panel="Settings"
    )


def check(
    context: typer.Context,
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="org/name on the Hub, a folder, or a table.")
    ],
    audio: Annotated[str | None, _data("COL", "The column of the audio.")] = None,
    label: Annotated[str | None, _data("COL", "The column of the label.")] = None,
    group: Annotated[str | None, _data("COL", "The column of the speaker, or 'none'.")] = None,
    split: Annotated[str | None, _data("NAME", "One split. By default all are pooled.")] = None,
    path_pattern: Annotated[
        str | None, _data("REGEX", "Its named groups, found in each path, become columns.")
    ] = None,
    label_kind: Annotated[
        str | None, _data("KIND", "Numbers in the label are 'classes' or 'continuous'.")
    ] = None,
    config: Annotated[
        list[str] | None, _data("NAME", "A config. Repeat it to pool several.")
    ] = None,
    revision: Annotated[str | None, _data("REV", "A branch, tag or commit on the Hub.")] = None,
    where: Annotated[
        list[str] | None, _data("COL=A,B", "Keep these rows; != drops them. May be repeated.")
    ] = None,
    label_map: Annotated[
        list[str] | None, _data("OLD=NEW,...", "Rename or merge classes. OLD= drops one.")
    ] = None,
    threshold: Annotated[float | None, _data("X", "Cut a numeric label: < X and >= X.")] = None,
    max_rows: Annotated[int | None, _data("N", "Check a seeded sample of this size.")] = None,
    metadata: Annotated[
        list[str] | None, _data("FILE", "A side table of labels or speakers. May be repeated.")
    ] = None,
    metadata_key: Annotated[
        str | None, _data("KEY", "Its column that names the audio, or a template: {id}_AUDIO.")
    ] = None,
    audio_root: Annotated[str | None, _data("DIR", "Where the paths in a table start.")] = None,
    spans: Annotated[
        str | None, _data("START,END,UNIT", "The columns of each row's span, or 'none'.")
    ] = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Only show how it would be read.", rich_help_panel=READING),
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Gets the page, report.json, scores and card.md."),
    ] = None,
    listen: Annotated[
        bool, typer.Option("--listen", help="Put non-speech excerpts in report.html.")
    ] = False,
    predictions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your model's scores: how much of its AUC remains?"),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the report alone, as JSON.")] = False,
    jobs: Jobs = None,
    device: Annotated[str, typer.Option(metavar="D", help="Where the CNN trains.")] = "cpu",
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Measure the rows on this Dask cluster.")
    ] = None,
    cache: Annotated[bool, typer.Option(help="Keep each row's measurements, to use again.")] = True,
    traceback: Traceback = False,
    settings: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="TOML. Flags override it.", rich_help_panel="Settings"),
    ] = None,
    probes: Annotated[str | None, _setting("probes", "A,B")] = None,
    seeds: Annotated[int | None, _setting("seeds", "N")] = None,
    seed: Annotated[int | None, _setting("seed", "N")] = None,
    folds: Annotated[int | None, _setting("folds", "N")] = None,
    chunk_seconds: Annotated[float | None, _setting("chunk_seconds", "S")] = None,
    channels: Annotated[int | None, _setting("channels", "N")] = None,
    projection_size: Annotated[int | None, _setting("projection_size", "N")] = None,
    patience: Annotated[int | None, _setting("patience", "N")] = None,
    max_epochs: Annotated[int | None, _setting("max_epochs", "N")] = None,
    foreground: Annotated[str | None, _setting("foreground", "KIND")] = None,
    speech_threshold: Annotated[float | None, _setting("speech_threshold", "P")] = None,
    silence_threshold: Annotated[float | None, _setting("silence_threshold", "P")] = None,
    guard_before: Annotated[float | None, _setting("guard_before", "S")] = None,
    guard_after: Annotated[float | None, _setting("guard_after", "S")] = None,
    min_gap: Annotated[float | None, _setting("min_gap", "S")] = None,
) -> None:
    """Test whether the non-speech of the recordings predicts their label.

    Exit status: 0 no evidence, 1 flagged, 2 error, 3 inconclusive.
    """
    own = ("source", "out", "json", "traceback", "dry_run")
    given = {k: v for k, v in context.params.items() if v not in (None, ()) and k not in own}
    with running(traceback):
        if dry_run:
            return _show_preview(source, given, json)
        from .. import pipeline

        if out:
            prepare_folder(out)
        elif listen:
            raise InputError("--listen puts audio in report.html. Add --out DIR to get that page.")
        report = pipeline.check(source, **given)
        if json:
            typer.echo(report.to_json())
        else:
            show(report)
        if out:
            tell(f"Wrote {report.save(out) / 'report.html'}, report.json, scores.csv and card.md")
    raise typer.Exit(report.exit_code)


def _show_preview(source: str, given: dict[str, Any], as_json: bool) -> None:
    from ..preview import dry_run

    changes = {name: given.pop(name) for name in Settings.model_fields if name in given}
    seed = Settings.load(given.pop("settings", None), **changes).seed
    reading = {
        k: v
        for k, v in given.items()
        if k not in ("predictions", "listen", "jobs", "device", "scheduler")
    }
    preview = dry_run(source, seed=seed, **reading)
    say(preview.model_dump_json(indent=2, ensure_ascii=True) if as_json else inert(str(preview)))

"""The flags that several commands share, so that each means one thing everywhere."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ..settings import DetectorSettings, Settings, TrainerSettings

Flags = dict[str, Any]
Command = Callable[..., None]
Source = Annotated[
    str, typer.Argument(metavar="SOURCE", help="org/name on the Hub, a folder, or a table.")
]
Port = Annotated[
    int, typer.Option(metavar="N", help="The page's, on 127.0.0.1.", show_default="a free one")
]
OpenBrowser = Annotated[bool, typer.Option("--open/--no-open", help="Open the page in a browser.")]
READING_PANEL, DETECTING_PANEL = "Reading the data", "Finding the speech"


def flag(kind: Any, metavar: str | None, help: str | None, panel: str | None, **more: Any) -> Any:
    """None means "not given", so that a file or a function's own default keeps its say."""
    option = typer.Option(metavar=metavar, help=help, rich_help_panel=panel, **more)
    return Annotated[kind | None, option]


def _data(metavar: str, help: str, kind: Any = str) -> Any:
    return flag(kind, metavar, help, READING_PANEL)


def of_fields(model: type[BaseModel], panel: str, *names: str) -> Flags:
    """A flag for each field of a model, or for the named ones. A field's `title` is its metavar."""
    fields = model.model_fields
    return {name: _of_field(fields[name], panel) for name in names or fields}


def _of_field(field: FieldInfo, panel: str) -> Any:
    kinds = {field.annotation, *get_args(field.annotation)}
    kind = next((each for each in (bool, int, float) if each in kinds), str)
    metavar = None if kind is bool else field.title or {int: "N", float: "X"}.get(kind, "NAME")
    shown = kind is not bool and field.default not in (None, ()) and str(field.default)
    is_repeated = field.default == ()
    return flag(
        list[str] if is_repeated else kind,
        metavar,
        field.description,
        panel,
        show_default=shown and shown.removesuffix(".0"),
    )


READING: Flags = {
    "audio": _data("COL", "The column of the audio."),
    "split": _data("NAME", "One split. By default all."),
    "path_pattern": _data("REGEX", "Its named groups, found in each path, become columns."),
    "config": _data("NAME", "A config. Repeat it to pool several.", list[str]),
    "revision": _data("REV", "A branch, tag or commit on the Hub."),
    "where": _data("COL=A,B", "Keep these rows; != drops them. May be repeated.", list[str]),
    "max_rows": _data("N", "Use a seeded sample of this size.", int),
    "metadata": _data("FILE", "A side table of labels or speakers. May be repeated.", list[str]),
    "metadata_key": _data("KEY", "Its column that names the audio, or a template: {id}_AUDIO."),
    "audio_root": _data("DIR", "Where the paths in a table start."),
    "spans": _data("START,END,UNIT", "The columns of each row's span, or 'none'."),
}
LABELS: Flags = {
    "label": _data("COL", "The column of the label."),
    "group": _data("COL", "The column of the speaker, or 'none'."),
    "label_kind": _data("KIND", "Numbers in the label are 'classes' or 'continuous'."),
    "label_map": _data("OLD=NEW,...", "Rename or merge classes. OLD= drops one.", list[str]),
    "threshold": _data("X", "Cut a numeric label: < X and >= X.", float),
}
DETECTOR: Flags = of_fields(DetectorSettings, DETECTING_PANEL) | {
    "settings": flag(Path, "FILE", "Settings, in TOML. Flags override it.", None)
}
REGIONS: Flags = {
    "regions": flag(
        str,
        "PATH|COL",
        "Speech marked by hand: RTTM, TextGrid, CHAT, Audacity labels, CSV or a column.",
        DETECTING_PANEL,
    ),
    "regions_from": flag(
        str, "SOURCE", "Find the speech on this other version of the audio.", DETECTING_PANEL
    ),
}
SEED = of_fields(Settings, "Settings", "seed")
TRAINER = of_fields(Settings, "Settings", "probes", "chunk_seconds", *TrainerSettings.model_fields)
PROCESSING: Flags = {
    "resample": flag(int, "HZ", "First bring every file to this rate.", None),
    "enhance_model": flag(
        Path, "PATH", "DeepFilterNet3_onnx.tar.gz. By default it is downloaded.", None
    ),
}
POLICY: Flags = {"policy": flag(Path, "FILE", "The policy, in TOML. Flags override it.", None)}
JOBS: Flags = {"jobs": flag(int, "N", "Cores to use. By default all.", None)}
DEVICE: Flags = {"device": flag(str, "D", "Where torch runs.", None, show_default="cpu")}
CACHE: Flags = {
    "cache": flag(
        bool, None, "Keep each row's measurements, to use again.", None, show_default="on"
    )
}


def takes(*groups: Flags) -> Callable[[Command], Command]:
    """The command gets these flags too. Those that were given arrive in its `**given`."""
    flags = {name: kind for group in groups for name, kind in group.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**values: Any) -> None:
            command(**{k: v for k, v in values.items() if k not in flags or v not in (None, [])})

        *own, _ = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in flags.items()
        ]
        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        return run

    return decorate

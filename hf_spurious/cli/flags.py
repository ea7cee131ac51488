"""The flags that several commands share, so that each means one thing everywhere."""

from pathlib import Path
from typing import Annotated, Any, get_args

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ..settings import DetectorSettings, Settings, TrainerSettings

Flags = dict[str, Any]
NO = "no_"  # starts the name of a switch that turns an argument off
Source = Annotated[
    str, typer.Argument(metavar="SOURCE", help="A folder, a table, or org/name on the Hub.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result alone, as JSON.")]
NewFolder = Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the copy.")]
Port = Annotated[
    int,
    typer.Option(metavar="N", help="The page's. By default a free one.", show_default=False),
]
OpenBrowser = Annotated[bool, typer.Option("--open/--no-open", help="Open the page in a browser.")]
READING_PANEL, DETECTING_PANEL = "Reading the data", "Finding the speech"
SETTINGS_PANEL, RUNNING_PANEL = "Settings", "Running"


def flag(kind: Any, metavar: str | None, help: str | None, panel: str | None) -> Any:
    """None means "not given", so that a file or a function's own default keeps its say."""
    option = typer.Option(metavar=metavar, help=help, rich_help_panel=panel)
    return Annotated[kind | None, option]


def switch(name: str, help: str | None, panel: str | None, is_on: bool = False) -> Flags:
    """`--name` and `--no-name`. Help shows only the one that changes the default."""

    def option(spelled: str, is_hidden: bool) -> Any:
        dashed = f"--{spelled.replace('_', '-')}"
        made = typer.Option(dashed, help=help, rich_help_panel=panel, hidden=is_hidden)
        return Annotated[bool | None, made]

    return {name: option(name, is_on), NO + name: option(NO + name, not is_on)}


def _data(metavar: str, help: str, kind: Any = str) -> Any:
    return flag(kind, metavar, help, READING_PANEL)


def of_fields(model: type[BaseModel], panel: str | None, *names: str) -> Flags:
    """A flag for each field of a model, or for the named ones. A field's `title` is its metavar."""
    fields = model.model_fields
    each = (_of_field(name, fields[name], panel) for name in names or fields)
    return {name: kind for flags in each for name, kind in flags.items()}


def _of_field(name: str, field: FieldInfo, panel: str | None) -> Flags:
    kinds = {field.annotation, *get_args(field.annotation)}
    kind = next((each for each in (bool, int, float) if each in kinds), str)
    if kind is bool:
        return switch(name, field.description, panel, is_on=field.default is True)
    metavar = field.title or {int: "N", float: "X"}.get(kind, "NAME")
    if field.default == ():
        return {name: flag(list[str], metavar, field.description, panel)}
    default = f" By default {str(field.default).removesuffix('.0')}." * (field.default is not None)
    return {name: flag(kind, metavar, f"{field.description}{default}", panel)}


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
    "settings": flag(Path, "FILE", "Settings, in TOML. Flags override it.", SETTINGS_PANEL)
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
SEED = of_fields(Settings, SETTINGS_PANEL, "seed")
TRAINER = of_fields(
    Settings, SETTINGS_PANEL, "probes", "chunk_seconds", *TrainerSettings.model_fields
)
POLICY: Flags = {"policy": flag(Path, "FILE", "The policy, in TOML. Flags override it.", None)}
DECLARED: Flags = {
    "policy": flag(Path, "FILE", "What this policy declares goes on the card.", None)
}
JOBS: Flags = {"jobs": flag(int, "N", "Cores to use. By default all.", RUNNING_PANEL)}
RUNNING = JOBS | switch("cache", "Neither read nor write the cache.", RUNNING_PANEL, is_on=True)
DEVICE: Flags = {"device": flag(str, "D", "Where torch runs. By default cpu.", RUNNING_PANEL)}
TRACEBACK: Flags = {
    "traceback": switch("traceback", "Show where an error arose.", RUNNING_PANEL)["traceback"]
}


def processing(panel: str | None) -> Flags:
    return {
        "resample": flag(int, "HZ", "First bring every file to this rate.", panel),
        "enhance_model": flag(
            Path, "PATH", "DeepFilterNet3_onnx.tar.gz. By default it is downloaded.", panel
        ),
    }

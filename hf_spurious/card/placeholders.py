"""Which of the user's options may hold a speaker, a file or a path, and what stands for them."""

import hashlib
import json
import re
from typing import Any, Literal

from ..column_names import (
    LABEL_NAMES,
    OTHER_LABEL_NAMES,
    PRIVATE_NAMES,
    SPEAKER_NAMES,
    look_like_names,
    name_key,
)
from ..detector_names import named_in, spelled
from ..hub import HUB_MODEL
from ..report.model import Data, Report
from ..results import Filter

SOURCE, AUDIO_ROOT, PATTERN, KEY = "DATA", "AUDIO_ROOT", "PATTERN", "KEY"
_PLACEHOLDER = re.compile(
    r"DATA|AUDIO_ROOT|PATTERN|KEY|MODEL|REGIONS|OTHER_AUDIO|REVIEW|METADATA_\d+|(HIDDEN|OLD)_[0-9a-f]{3}"
)

_CLASS_COLUMNS = {*LABEL_NAMES, *OTHER_LABEL_NAMES, "config"}
MOST_UNEXPLAINED = 12  # more folders than this, with no speakers named, may each be a person
_YES_OR_NO = {"yes", "no", "y", "n", "true", "false", "0", "1"}
_FILE_OR_PATH = re.compile(r"[/\\]|\.[a-z]\w{1,4}$", re.IGNORECASE)
_NUMBERED_ID = re.compile(r"[^\d.,-]\d+$|^\d{3,}")
MOST_MAPPED = 8  # a longer map is more likely a list of speakers than of classes
_EXTENSION = r"\.(?:wav|flac|mp3|ogg|opus|m4a)\b"
_REGEX_SYNTAX = re.compile(
    rf"\(\?P<\w+>|\(\?[aimsx]+\)|\\[dDwWsSbB]|\{{\d*,?\d*\}}|a-z|A-Z|0-9|{_EXTENSION}"
)
_KEY_SYNTAX = re.compile(rf"^[^\W\d]+$|\{{[^{{}}]*\}}|{_EXTENSION}")


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text))


def numbered_as(report: Report) -> Literal["speaker", "class"] | None:
    """The word that stands for a class's name, if any. A wrong one costs less than a wrong None."""
    data = report.data
    if data.classes_are_speakers or any(note.kind == "label_is_speaker" for note in report.notes):
        return "speaker"
    if any(map(is_placeholder, data.label_map)):  # public already, so the report's word stands
        return None
    unmapped = data.classes.keys() - set(data.label_map.values())
    if {name.casefold() for name in unmapped} <= _YES_OR_NO:
        return None
    # Two speakers look like any two classes, until they stand among those that were left out.
    values = {*unmapped, *data.filtered, *data.label_map}
    if name_key(data.label) in SPEAKER_NAMES or look_like_names(values):
        return "speaker"
    is_unexplained = data.grouping == "cluster" and name_key(data.label) not in _CLASS_COLUMNS
    return "class" if is_unexplained and len(values) > MOST_UNEXPLAINED else None


def may_have_dropped_ids(data: Data) -> bool:
    """Whether the classes that were filtered out may be values that a placeholder hides."""
    shown = public_options(data, of_speakers=False)
    hides_label = any(each.is_private and each.column == data.label for each in shown["where"])
    is_id_column = name_key(data.label) in PRIVATE_NAMES
    return is_id_column or hides_label or any(map(is_placeholder, shown["label_map"]))


def public_options(data: Data, of_speakers: bool) -> dict[str, Any]:
    """The fields of `data` that the user gave, with placeholders for what may be private."""

    def is_private(column: str) -> bool:
        is_named_so = name_key(column) in PRIVATE_NAMES
        return is_named_so or column in (data.group, data.audio, of_speakers and data.label)

    tables = [
        table.model_copy(update={"name": f"METADATA_{number}", "key": _key(table.key)})
        for number, table in enumerate(data.metadata, 1)
    ]
    return {
        "source": data.hub.repo if data.hub else SOURCE,
        "configs": [_hidden(name) if is_private("config") else name for name in data.configs],
        "split": _hidden(data.split) if data.split and is_private("split") else data.split,
        "path_pattern": _unless_literal(data.path_pattern, _REGEX_SYNTAX, PATTERN),
        "metadata": tables,
        "metadata_key": _key(data.metadata_key),
        "audio_root": data.audio_root and AUDIO_ROOT,
        "regions": data.regions and "REGIONS",
        "regions_from": data.regions_from and "OTHER_AUDIO",
        "review": data.review and "REVIEW",
        "where": [_filter(each, is_private(each.column)) for each in data.where],
        "label_map": _label_map(data.label_map, is_private(data.label)),
    }


def public_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """A detector's weights may lie in a local folder."""
    if not settings.get("detector"):
        return settings
    shown = (
        spelled(name, "MODEL" if model and not HUB_MODEL.fullmatch(model) else model)
        for name, model in named_in(settings["detector"])
    )
    return settings | {"detector": "+".join(shown)}


def _filter(where: Filter, column_is_private: bool) -> Filter:
    if where.is_private or column_is_private or any(map(_FILE_OR_PATH.search, where.values)):
        return where.model_copy(update={"values": [_hidden(*where.values)], "is_private": True})
    return where


def _label_map(pairs: dict[str, str | None], column_is_private: bool) -> dict[str, str | None]:
    names_ids = any(_NUMBERED_ID.search(old) or _FILE_OR_PATH.search(old) for old in pairs)
    is_private = column_is_private or names_ids or len(pairs) > MOST_MAPPED
    if not is_private or all(map(is_placeholder, pairs)):
        return pairs
    return {f"OLD_{_tag([f'{old}={new}' for old, new in pairs.items()])}": "NEW"}


def _key(template: str | None) -> str | None:
    return _unless_literal(template, _KEY_SYNTAX, KEY)


def _unless_literal(text: str | None, syntax: re.Pattern[str], placeholder: str) -> str | None:
    """A pattern that spells out any letter or digit of a path may name a speaker."""
    return placeholder if text and re.search(r"[^\W_]", syntax.sub("", text)) else text


def _hidden(*values: str) -> str:
    is_hidden = len(values) == 1 and values[0].startswith("HIDDEN_") and is_placeholder(values[0])
    return values[0] if is_hidden else f"HIDDEN_{_tag(list(values))}"


def _tag(values: list[str]) -> str:
    """Keeps two entries apart. It is short, so that countless other values have the same one."""
    return hashlib.sha256(json.dumps(sorted(values)).encode()).hexdigest()[:3]

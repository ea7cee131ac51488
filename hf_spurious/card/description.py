"""The entry of a data set that was described, and not checked against a label."""

from typing import Any

from ..results.statement import Description
from .command import command_line, setting_options
from .entry import Entry, key_of, non_speech_facts
from .placeholders import AUDIO_ROOT, SOURCE
from .wording import non_speech_phrases, part_read, rows_read


def description_facts(description: Description) -> Entry:
    data = description.data
    sample = {"rows": data.sampled_from, "max_rows": data.max_rows} if data.is_sample else None
    return {
        "key": key_of(data.configs, data.split),
        "verdict": None,
        "data": {
            "hub": data.hub and data.hub.model_dump(exclude={"revision"}),
            "rows": data.rows,
            "sample": sample,
        },
        **non_speech_facts(description),
        "command": _command(description),
        "version": description.versions["hf-spurious"],
    }


def description_phrases(description: Description) -> dict[str, Any]:
    data = description.data
    rows = rows_read(data.rows, data.is_sample, data.sampled_from)
    return {
        "scope": "; ".join(part_read(data.configs, data.split)),
        "checked": rows + f", {data.unreadable:,} of them unreadable" * bool(data.unreadable),
        **non_speech_phrases(description),
    }


def _command(description: Description) -> str:
    data = description.data
    options = [
        ("revision", data.hub and data.hub.commit),
        *(("config", name) for name in data.configs),
        ("split", data.split),
        ("audio", data.audio),
        ("audio-root", AUDIO_ROOT if data.has_audio_root else None),
        ("spans", data.spans),
        ("max-rows", data.max_rows),
        *setting_options(description.settings),
    ]
    return command_line("card", data.hub.repo if data.hub else SOURCE, options)

"""Lhotse manifests: cuts, or recordings with their supervisions."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from ..column_names import CHANNEL, RECORDING
from ..errors import InputError
from ..phrasing import quote
from .pipes import decoded_file
from .tables import json_records

Kind = Literal["cuts", "supervisions", "recordings"]
Record = dict[str, Any]
NOT_FIELDS = {"start", "duration", "channel", "custom", "alignment", RECORDING}
ORIGINALS_CURE = "Pass the supervisions that the cuts were made from, beside their recordings."


def kind_of(record: Mapping[str, Any]) -> Kind | None:
    if isinstance(record.get("supervisions"), list) or str(record.get("type")).endswith("Cut"):
        return "cuts"
    if isinstance(record.get("sources"), list) and "sampling_rate" in record:
        return "recordings"
    known = {"id", "text", "language", "speaker", "gender", *NOT_FIELDS}
    return (
        "supervisions" if {"id", RECORDING, "start", "duration"} <= set(record) <= known else None
    )


def lhotse_records(path: Path, kind: Kind) -> Iterator[Record]:
    try:
        if kind == "cuts":
            for cut in json_records(path):
                yield from _cut_rows(cut, path)
        else:
            yield from _supervised_rows(path, kind)
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
        lacks = isinstance(error, KeyError)
        fault = (
            f"an entry lacks {quote(error.args[0])}" if lacks else "a value is of the wrong kind"
        )
        raise InputError(
            f"{quote(path)} is not a whole Lhotse manifest: {fault}. Write it again."
        ) from error


def partner(path: Path, kind: Kind) -> Path | None:
    """The recordings of these supervisions, or the other way round."""
    other = "recordings" if kind == "supervisions" else "supervisions"
    stem = path.name.replace(kind, other).removesuffix(".gz")
    found = (path.with_name(name) for name in (stem, f"{stem}.gz") if kind in path.name)
    return next((file for file in found if file.is_file()), None)


def _supervised_rows(path: Path, kind: Kind) -> Iterator[Record]:
    other = partner(path, kind)
    if kind == "recordings" and other is None:
        yield from (_audio(recording, None, path) for recording in json_records(path))
        return
    if other is None:
        raise InputError(
            f"{quote(path)} names no audio. Put its recordings manifest beside it, under the same "
            "name with 'recordings' for 'supervisions'."
        )
    listing, supervisions = (path, other) if kind == "recordings" else (other, path)
    recordings = {recording["id"]: recording for recording in json_records(listing)}
    for part in json_records(supervisions):
        recording = recordings.get(part[RECORDING])
        audio = _audio(recording, part.get("channel"), listing) if recording else {"audio": None}
        yield _fields(part) | audio | _times(part["start"], part["duration"])


def _cut_rows(cut: Record, path: Path) -> Iterator[Record]:
    """The whole cut, as a model would hear it, unless its supervisions differ in what they say."""
    if not cut.get("recording"):
        raise InputError(
            f"The cut {quote(cut['id'])} in {quote(path)} is mixed, padded or features alone, and "
            f"so no part of one recording. {ORIGINALS_CURE}"
        )
    own, parts = _fields({"id": cut["id"], "custom": cut.get("custom")}), cut.get("supervisions")
    facts = [_fields(part) | {"id": None, "text": None} for part in parts or [{}]]
    if all(each == facts[0] for each in facts):
        fields = _fields(parts[0]) if parts and len(parts) == 1 else facts[0]
        audio = _audio(cut["recording"], cut.get("channel"), path)
        yield own | fields | {"id": cut["id"]} | audio | _times(cut["start"], cut["duration"])
        return
    for part in parts or ():  # its times are from the cut's start, and may reach beyond the cut
        start, end = max(part["start"], 0), min(part["start"] + part["duration"], cut["duration"])
        audio = _audio(cut["recording"], part.get("channel", cut.get("channel")), path)
        yield own | _fields(part) | audio | _times(cut["start"] + start, end - start)


def _times(start: float, duration: float) -> Record:
    return {"start": start, "end": float(start) + float(duration)}


def _fields(item: Mapping[str, Any]) -> Record:
    fields = {**item, **(item.get("custom") or {})}
    return {name: value for name, value in fields.items() if name not in NOT_FIELDS}


def _audio(recording: Record, channel: int | list[int] | None, path: Path) -> Record:
    """The file that holds the channels, and where they are in it."""
    where = f"The recording {quote(recording['id'])} in {quote(path)}"
    if changes := {step["name"] for step in recording.get("transforms") or ()} - {"Resample"}:
        raise InputError(
            f"{where} is changed by {quote(min(changes))} on loading. {ORIGINALS_CURE}"
        )
    wanted = [channel] if isinstance(channel, int) else channel or []
    sources = recording["sources"]
    holding = [each for each in sources if set(wanted) <= set(each.get("channels", wanted))]
    if len(holding) != 1:
        raise InputError(
            f"{where} has no one file with the channels that are asked for. "
            "Make cuts of one channel each, with to_mono()."
        )
    source = holding[0]
    file, own = source["source"], source.get("channels", wanted)
    places = [own.index(each) for each in wanted] if set(wanted) != set(own) else []
    if source.get("type") == "command":
        file, picked = decoded_file(file, path)
        places = places if picked is None else [picked]
    elif source.get("type", "file") not in ("file", "url"):
        raise InputError(f"{where} is stored as {quote(source['type'])}. Save its audio as files.")
    channels = {CHANNEL: " ".join(map(str, places))} if places else {}
    return {"audio": file, RECORDING: recording["id"]} | channels

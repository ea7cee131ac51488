"""A Kaldi data folder: `wav.scp`, with any `segments`, `text`, `utt2*`, `spk2*` and `reco2*`."""

import re
from pathlib import Path
from typing import Any

from ..column_names import CHANNEL, RECORDING
from ..errors import InputError
from ..phrasing import quote
from .pipes import decoded_file
from .tables import filled_lines, read_text

WAV_SCP = "wav.scp"
MAP_NAME = re.compile(r"(utt|spk|reco)2(?!(?:utt|dur|num_\w+|uniq|file_and_channel)$)(\w+)")


def kaldi_records(folder: Path) -> list[dict[str, Any]]:
    recordings = {name: _audio(entry, folder) for name, entry in _pairs(folder / WAV_SCP).items()}
    if (folder / "segments").is_file():
        rows = _segments(folder / "segments")
    else:
        rows = {name: {RECORDING: name} for name in recordings}
    maps = {
        (match[1], match[2]): _pairs(path)
        for path in sorted(folder.iterdir())
        if (match := MAP_NAME.fullmatch(path.name)) and path.is_file()
    }
    if (folder / "text").is_file():
        maps["utt", "text"] = _pairs(folder / "text")
    speakers = maps.pop(("utt", "spk"), {})
    # Where the speakers are not known, Kaldi has each utterance stand in as its own.
    are_known = any(name != speaker for name, speaker in speakers.items())

    records = []
    for name in rows | dict.fromkeys(speakers):  # one with no audio is counted as unreadable
        row = rows.get(name, {})
        recording = row.get(RECORDING, "")
        keys = {"utt": name, "spk": speakers.get(name, ""), "reco": recording}
        record = {"id": name, "audio": None} | row | recordings.get(recording, {})
        record |= {"speaker": speakers.get(name)} if are_known else {}
        for (kind, field), values in maps.items():
            record[f"{kind}2{field}" if field in record else field] = values.get(keys[kind])
        records.append(record)
    return records


def _audio(entry: str, folder: Path) -> dict[str, Any]:
    if entry.endswith("|"):
        file, channel = decoded_file(entry, folder / WAV_SCP)
        return {"audio": file} | ({} if channel is None else {CHANNEL: channel})
    if re.search(r"\.ark:\d+$", entry):
        raise InputError(
            f"{quote(folder / WAV_SCP)} points into an archive: {quote(entry)}. "
            "Pass the data folder that lists the audio files themselves."
        )
    return {"audio": entry}


def _segments(path: Path) -> dict[str, dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for name, rest in _pairs(path).items():
        cells = rest.split()
        if len(cells) not in (3, 4):
            raise InputError(
                f"The line of {quote(name)} in {quote(path)} has {len(cells) + 1} cells. "
                "Give each line an utterance, a recording, a start and an end."
            )
        rows[name] = dict(zip((RECORDING, "start", "end", CHANNEL), cells, strict=False))
        if cells[2] in ("-1", "-1.0"):  # to the end
            rows[name]["end"] = None
    if not rows:
        raise InputError(f"{quote(path)} is empty. Fill it, or remove it to use whole files.")
    return rows


def _pairs(path: Path) -> dict[str, str]:
    """Each line's first word, and the rest of it."""
    pairs: dict[str, str] = {}
    for _, line in filled_lines(read_text(path), path):
        name, *rest = line.strip().split(maxsplit=1)
        if pairs.setdefault(name, "".join(rest)) != "".join(rest):
            raise InputError(f"{quote(path)} lists {quote(name)} twice. Keep one line.")
    return pairs

"""The slice as a data set, and the figures in a ledger. Both may be published."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import xxhash

from ..audio.wav import wav_bytes
from ..column_names import CATEGORY, RECORDING
from ..errors import InputError
from ..opening import Opened
from ..policy import Policy
from ..request import Location
from ..results import Note
from ..results.hallucination import COMMAND, Figures, Hallucination
from ..stats.design import numbered
from ..writing import NewRow, Step, add_file, read_ledger, record_step, write_new_rows
from ..writing.place import refuse_if_inside, refuse_if_occupied
from .clips import LOUDEST, clip_name
from .slicing import Slice

RESULT = "hallucination.json"


def _is_ours(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and bool(read_ledger(source))


def refuse_unless_ours(source: Any) -> None:
    if not _is_ours(source):
        raise InputError(
            "--record adds to a local folder that `trim` or `categorize` wrote, and the source is "
            "none. Pass that folder, or save the result with --out."
        )


def refuse_bad_out(opened: Opened, out: Location, sounds: Location | None) -> None:
    folders = [opened.recordings.source.home, sounds]
    path = Path(out).expanduser()
    refuse_if_inside(path, (Path(folder).expanduser() for folder in folders if folder))
    refuse_if_occupied(path)


def save_slice(cut: Slice, out: Location, opened: Opened, policy: Policy) -> None:
    """The model is no part of the job, so several can be tested on one folder."""
    asked = policy.hallucination.model_dump(include={"clips_each", "clip_seconds"})
    step = Step(
        command=COMMAND,
        settings=asked | {"seed": opened.settings.seed},
        facts={"slice": {name: len(clips) for name, clips in cut.clips.items()}},
    )
    content = [xxhash.xxh3_64_hexdigest(c.pcm.tobytes()) for own in cut.clips.values() for c in own]
    write_new_rows(
        _rows(cut, policy),
        out,
        step,
        opened=opened,
        depends_on=[content, policy.tags, policy.decisions],
    )


def save_result(result: Hallucination, out: Location) -> None:
    """Without the names of the source's files, or anything that was said in it."""
    examples = [each.model_copy(update={"source": None}) for each in result.examples if each.clip]
    public = result.model_copy(update={"examples": examples, "left_out": []})
    add_file(Path(out).expanduser(), RESULT, public.model_dump_json(indent=1) + "\n")
    if result.figures:
        _record(result.figures, out)


def record_for_card(figures: Figures, source: Any, out: Location | None) -> Note:
    """Says where a card finds them. A folder that is read-only does not cost the result."""
    if not _is_ours(source):
        way = "run `card` on the --out folder" if out else "add --out DIR and run `card` on that"
        return Note(
            kind="not_recorded",
            text=f"For the figures on a card, {way}, or test a folder that `trim` or `categorize` "
            "wrote.",
        )
    try:
        _record(figures, source)
    except (InputError, OSError) as error:
        return Note(kind="not_recorded", text=f"The card will not get the figures. {error}")
    return Note(
        kind="recorded",
        text="The figures are recorded in the source, for its card. Use --no-record for a trial.",
    )


def _record(figures: Figures, folder: Location) -> None:
    step = Step(command=COMMAND, settings={"model": figures.model.id}, facts=figures.model_dump())
    record_step(folder, step, same=["model"])


def _rows(cut: Slice, policy: Policy) -> Iterator[NewRow]:
    clips = [(at, clip) for own in cut.clips.values() for at, clip in enumerate(own)]
    tagged = {name: getattr(policy.tags, name) for name, kept in policy.decisions if kept == "tag"}
    for (at, clip), number in zip(clips, numbered([c.recording for _, c in clips]), strict=True):
        columns = {
            "text": tagged.get(clip.category, ""),
            CATEGORY: clip.category,
            "origin": clip.origin,
            RECORDING: f"r{number}",
        }
        audio = wav_bytes(clip.pcm / LOUDEST)
        yield NewRow(audio, clip_name(clip.category, at), columns)

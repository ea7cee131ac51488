"""`hf_spurious.trim`: a data set, written anew with its outer silence cut to one pad."""

import logging
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..opening import open_recordings
from ..phrasing import count, quote, quote_all
from ..policy import Policy
from ..policy.trim import TrimPolicy
from ..results.trim import COMMAND, TrimFacts
from ..settings import DetectorSettings
from ..writing import NewAudio, Outcome, Row, Step, Written, check_out, write_folder
from .clip import NO_SPEECH, TIMES_OUTSIDE, trim_clip
from .cut import FADE_MS, SEARCH_MS, Cut
from .page import write_page
from .planning import Plan
from .stamps import Stamps
from .summary import TrimResult

logger = logging.getLogger(__name__)


def trim(
    source: Any,
    out: str | os.PathLike[str],
    *,
    policy: Policy | str | os.PathLike[str] | None = None,
    page: bool = True,
    **options: Any,
) -> TrimResult:
    """Write `source` into the new folder `out`, with the silence at both ends cut to a pad.

    Args:
        policy: A policy, or its TOML file. `pad_ms`, `untrimmed_share`, `pad_with_silence` and
            `times` override its [trim].
        page: Whether to write trim.html, which plays the riskiest cuts.
        options: Those, and the arguments of `check` that say how to read the data and find the
            speech. docs/trim.md describes them.
    """
    changes = {name: options.pop(name) for name in TrimPolicy.model_fields.keys() & options.keys()}
    chosen = Policy.load(policy, trim=changes)
    rules, declared = chosen.trim, chosen.declared.stated
    opened = open_recordings(source, **options)
    recordings, settings = opened.recordings, opened.settings
    check_out(opened, out)
    plan = Plan(recordings, rules.times)
    by_class = f"each class of {quote(plan.label)}" if plan.label else "all rows, with no label"
    logger.info(
        f"Trimming {count(len(recordings.rows), 'row')} to a pad of {rules.pad_ms:g} ms. "
        f"The untrimmed share is drawn from {by_class}."
    )
    detector = settings.model_dump(include={*DetectorSettings.model_fields, "seed"})
    written = write_folder(
        opened,
        out,
        Step(command=COMMAND, settings=rules.model_dump() | detector | {"declared": declared}),
        _Work(rules, settings, plan.stamps),
        columns=plan.columns,
        plans=plan.keeps_edges(rules.untrimmed_share, settings.seed),
        summarise=partial(_record, rules, plan.label is not None),
        doing="Trimming",
    )
    record = TrimFacts.model_validate(written.step.facts)
    shown: Path | None = write_page(written, recordings, record) if page else None
    notes = [*_notes(written, plan, record), *written.notes]
    return TrimResult(
        folder=written.folder, page=shown, record=record, rows=written.step.rows, notes=notes
    )


@dataclass(frozen=True)
class _Work:
    policy: TrimPolicy
    settings: DetectorSettings
    stamps: Stamps

    def __call__(self, row: Row) -> Outcome:
        native = row.native
        done = trim_clip(
            native, self.policy, self.settings, row.known, row.values, self.stamps, row.plan
        )
        is_same = done.cut == Cut(0, native.length)
        audio = None if is_same else NewAudio(done.cut.blocks(native), native.form)
        return Outcome(audio, done.columns, facts=done.facts)


def _record(policy: TrimPolicy, is_by_class: bool, written: Written) -> dict[str, Any]:
    clips = [row.facts for row in written.rows if row.file]
    cuts = [seconds for clip in clips for seconds in clip["cut_seconds"]]

    def total(fact: str) -> Any:
        return sum(clip.get(fact, 0) for clip in clips)

    return TrimFacts(
        pad_ms=policy.pad_ms,
        pads_with_silence=policy.pad_with_silence,
        search_ms=SEARCH_MS,
        fade_ms=FADE_MS,
        untrimmed_share_asked=policy.untrimmed_share,
        untrimmed_share=total("kept_edges") / len(clips),
        is_share_by_class=is_by_class,
        clips=len(clips),
        clips_cut=sum(max(clip["cut_seconds"]) > 0 for clip in clips),
        clips_untrimmed=total("kept_edges"),
        clips_short=total("is_short"),
        clips_padded=sum(min(clip["cut_seconds"]) < 0 for clip in clips),
        clips_no_speech=sum(clip["result"] == NO_SPEECH for clip in clips),
        clips_held=total("is_held") + sum(clip["result"] == TIMES_OUTSIDE for clip in clips),
        clips_trimmed_before=total("was_trimmed"),
        seconds_before=round(total("seconds"), 3),
        seconds_removed=round(sum(seconds for seconds in cuts if seconds > 0), 3),
        seconds_added=round(sum(-seconds for seconds in cuts if seconds < 0), 3),
    ).model_dump()


def _notes(written: Written, plan: Plan, record: TrimFacts) -> list[str]:
    notes = []
    if (record.clips_cut or record.clips_padded) and (names := plan.unshifted()):
        notes.append(
            f"Not shifted, though they look like time stamps: {quote_all(names, 6)}. To shift "
            "them, trim the source again with --times COL."
        )
    if names := plan.left_behind():
        notes.append(
            f"An earlier trim did not shift {quote_all(names, 6)}, and this one shifts only by its "
            "own cuts. If those times are older than that trim, they are wrong: trim the first "
            "source again with --times COL."
        )
    if outside := sum(row.facts.get("result") == TIMES_OUTSIDE for row in written.rows):
        notes.append(
            f"Left {count(outside, 'clip')} whole, whose time stamps lie past the end: their "
            f"trim_result is {quote(TIMES_OUTSIDE)}."
        )
    if record.untrimmed_share_asked and not (record.clips_untrimmed or record.clips_trimmed_before):
        notes.append("No clip keeps its edges: there are too few for that share in each class.")
    return notes

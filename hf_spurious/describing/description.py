"""The card's non-speech fields for a data set that needs no label."""

import os
from collections.abc import Iterable
from typing import Any

from .. import __version__
from ..card.placeholders import public_settings
from ..measure.summary import non_speech_of
from ..measure.workers import measure
from ..opening import open_recordings, tell_what_is_read
from ..policy import Policy
from ..reasons import UNREADABLE
from ..request import Location
from ..results.statement import Described, Description
from ..rows.recordings import sampled
from ..rows.unreadable import refuse_if_unreadable
from ..settings import DetectorSettings, Settings
from ..stating.statement import statement_of


def describe(
    source: Any,
    *,
    policy: Policy | str | os.PathLike[str] | None = None,
    audio: str | None = None,
    config: str | Iterable[str] | None = None,
    split: str | None = None,
    revision: str | None = None,
    token: str | None = None,
    max_rows: int | None = None,
    audio_root: Location | None = None,
    spans: str | None = None,
    settings: Settings | str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
    **changes: Any,
) -> Description:
    """Measure the non-speech, and gather what was done to it, for a card with no verdict.

    Args:
        policy: Its [declared] table is shown as the publisher's own statement.
        **changes: `seed`, and the detector's settings. The other arguments are those of `check`.

    Raises:
        InputError: The data or the settings cannot be used. The message says what to do.
    """
    every, chosen, runtime = open_recordings(
        source,
        audio=audio,
        config=config,
        split=split,
        revision=revision,
        token=token,
        audio_root=audio_root,
        spans=spans,
        settings=Settings.load(settings, **changes),
        jobs=jobs,
        cache=cache,
        progress=progress,
        max_rows=max_rows,
        samples=False,
    )
    rows, remote = sampled(every), every.source.remote
    is_unlisted = remote is not None and remote.is_partly_listed
    is_sample = is_unlisted or len(rows.rows) < len(every.rows)
    statement = statement_of(rows, policy)
    tell_what_is_read(rows, is_sample)
    measured = measure(rows.read(), len(rows.rows), chosen, runtime)
    unreadable = int((measured["problem"] == UNREADABLE).sum())
    refuse_if_unreadable(rows, rows.measured, measured)
    total = remote.rows if remote and is_unlisted else len(every.rows)
    data = Described(
        hub=rows.source.hub,
        configs=rows.source.configs,
        split=split,
        audio=rows.audio,
        has_audio_root=audio_root is not None,
        spans=spans,
        rows=len(rows.rows),
        unreadable=unreadable,
        sampled_from=total if is_sample else None,
        is_sample=is_sample,
        max_rows=max_rows,
    )
    used = chosen.model_dump(mode="json", include={*DetectorSettings.model_fields, "seed"})
    return Description(
        data=data,
        non_speech=non_speech_of(measured),
        policy=statement,
        settings=public_settings(used),
        versions={"hf-spurious": __version__},
    )

"""How well each detector finds the non-speech of recordings whose speech is known."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..detector_names import DEFAULT
from ..detectors.kinds import automatic
from ..errors import InputError
from ..measure.workers import each_row
from ..metrics.leakage import averaged, figures
from ..opening import open_recordings
from ..phrasing import count, listing, quote
from ..regions.placing import Regions
from ..regions.reference import Reference
from ..request import Location
from ..rows import sampling
from ..rows.recordings import Recordings
from ..runtime import Runtime
from ..settings import DetectorSettings
from .candidates import SLOW, available, candidates, changes, flags
from .choosing import RULE, choose, held_out
from .excerpts import Excerpt
from .hearing import REFERENCE, score_batch
from .scores import DetectorScores, Figures, Line, Recommended

logger = logging.getLogger("hf_spurious")

MOST_PANELS = 5


def score_detectors(
    source: Any,
    reference: Location,
    *,
    detectors: str | Iterable[str] | None = None,
    max_rows: int | None = None,
    **options: Any,
) -> DetectorScores:
    """Score each detector and a sweep of its settings, and recommend one for `check`.

    Args:
        source: As for `check`. Only the rows that the reference names are used.
        reference: The true speech: a file, a folder or a column, as for `regions`.
        detectors: Those to try, such as `"pyannote,whisper"`. By default all that can be loaded.
        max_rows: Use a seeded sample of the rows that the reference names.
        **options: The arguments of `check` that say how to read the data, and `jobs`. Any settings
            of the detector are scored too, as the line `yours`.

    Raises:
        InputError: The data or the reference cannot be used. The message says what to do.
    """
    if given := [name for name in ("regions", "regions_from") if options.get(name) is not None]:
        raise InputError(f"Detectors are scored on the audio alone. Leave out {given[0]}.")
    rows, settings, runtime = open_recordings(source, **options)
    rows, truth = _with_reference(rows, os.fspath(reference), max_rows, runtime)
    own = DetectorSettings(**settings.model_dump(include=set(DetectorSettings.model_fields)))
    found = available(detectors)
    tried = candidates(found.detectors, own)
    names = [each.name for each in found.detectors]
    slow = [name for name in names if detectors is None and name in SLOW]
    hint = f" To leave out the slow {listing(slow)}, pass --detectors." * bool(slow)
    logger.info(f"Trying {listing(names, 8)} on {count(len(rows.rows), 'row')}.{hint}")
    heard = _hear(rows, truth, tried, runtime)

    lines = [
        Line(**figures(pair), flags=flags(each), settings=changes(each))
        for each, pair in zip(tried, averaged(heard.shares), strict=True)
    ]
    best, fair = choose(heard.shares, tried), held_out(heard.shares, tried)
    named = _named(tried, own)
    shown = {name: at for name, at in named.items() if not {"+", ","} & set(name)}
    del shown[DEFAULT]
    return DetectorScores(
        recordings=len(heard.shares),
        unreadable=len(rows.rows) - len(heard.shares),
        speech_seconds=heard.seconds[0],
        non_speech_seconds=heard.seconds[1],
        detectors={name: lines[at] for name, at in named.items()},
        skipped=found.skipped,
        recommended=Recommended(
            **dict(lines[best]),
            rule=RULE,
            held_out=None if fair is None else Figures(**figures(fair)),
        ),
        sweep=lines,
        timeline=partial(_timeline, heard.worst, shown | ({"recommended": best} if best else {})),
    )


def _with_reference(
    rows: Recordings, location: str, max_rows: int | None, runtime: Runtime
) -> tuple[Recordings, dict[int, Regions]]:
    """The rows that it covers, and their regions."""
    request = replace(rows.request, max_rows=max_rows)
    reference = Reference.open(location, rows, "--reference")
    rows = rows.take(reference.named(rows))
    if max_rows and len(rows.rows) > max_rows:
        blocks = rows.source.blocks(rows.audio).take(rows.rows)
        rows = rows.take(sampling.draw([""] * len(rows.rows), None, blocks, max_rows, request.seed))
    truth = reference.regions(rows, runtime)
    if not truth:
        raise InputError(
            "The reference has regions for none of the chosen rows. "
            "Check --reference, --split and --where."
        )
    return rows.take(np.flatnonzero(np.isin(rows.rows, list(truth)))), truth


class _Heard(NamedTuple):
    shares: np.ndarray  # (recordings, settings, 2)
    seconds: np.ndarray
    worst: list[tuple[str, Excerpt]]  # for the default


def _hear(
    rows: Recordings, truth: dict[int, Regions], tried: Sequence[DetectorSettings], runtime: Runtime
) -> _Heard:
    audio = (audio for audio, _ in rows.read())
    tasks = ((own, {REFERENCE: truth[row]}) for own, row in zip(audio, rows.rows, strict=True))
    work = partial(score_batch, tried=tried)
    shares, seconds, errors = {}, {}, {}
    worst: list[tuple[float, int, Excerpt]] = []
    for at, result in each_row(work, tasks, len(rows.rows), runtime, "Running the detectors", 1):
        if isinstance(result, str):
            errors[at] = result
            continue
        shares[at], seconds[at] = result.shares, result.seconds
        leaked = np.nan_to_num(result.shares[0, 0]) * result.seconds[0]
        worst = sorted([*worst, (-leaked, at, result.excerpt)])[:MOST_PANELS]
    if errors:
        first = f"The first is {quote(rows.names[min(errors)])}: {errors[min(errors)]}."
        if not shares:
            raise InputError(f"No row that the reference names can be read. {first}")
        logger.warning(f"Left out {count(len(errors), 'row')} that cannot be read. {first}")
    order = sorted(shares)
    totals = np.sum([seconds[at] for at in order], axis=0)
    if not totals[0]:
        raise InputError("The reference marks no speech, so none can leak. Check --reference.")
    excerpts = [(rows.names[at], excerpt) for _, at, excerpt in worst]
    return _Heard(np.array([shares[at] for at in order]), totals, excerpts)


def _named(tried: Sequence[DetectorSettings], own: DetectorSettings) -> dict[str, int]:
    """The place of each line that is at the default thresholds and guards."""
    named = {"default": 0}
    plain = [
        at for at, each in enumerate(tried) if changes(each).keys() <= {"detector", "second_pass"}
    ]
    kinds = Counter(each.name for each in {d for at in plain for d in automatic(tried[at])})
    for at in sorted(plain, key=lambda at: (len(automatic(tried[at])), tried[at].second_pass)):
        parts = (each.name if kinds[each.name] == 1 else str(each) for each in automatic(tried[at]))
        named["+".join(parts) + ", second pass" * tried[at].second_pass] = at
    return named | ({"yours": tried.index(own)} if changes(own) else {})


def _timeline(worst: list[tuple[str, Excerpt]], shown: dict[str, int]) -> bytes:
    from .timeline import timeline  # matplotlib is slow to import

    return timeline(worst, shown)

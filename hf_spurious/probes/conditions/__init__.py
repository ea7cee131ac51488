"""Named measurements of the non-speech. They find fainter confounds than the CNN, and say why."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from ...audio.store import RowArrays
from ...reasons import DIGITAL_SILENCE, SHORT_NON_SPEECH
from ...runtime import Runtime
from ...settings import Settings
from ..measured import Contrast, Measurement, Wording, compare
from ..outcome import Outcome
from ..sample import Sample, rows_by_class, testable_rows
from . import spectrum, waveform
from .background import LEAST_SNIPPETS, Background, hearings, snippets_each, typical
from .condition import Condition

CONDITIONS = [*waveform.CONDITIONS, *spectrum.CONDITIONS]
SNIPPETS_AT_ONCE = 2048
MOST_THREADS = 4  # each holds about 70 MB


def probe(sample: Sample, settings: Settings, runtime: Runtime) -> Outcome:
    snippets = sample.measurements.snippets
    testable = testable_rows(sample.design, snippets.count >= LEAST_SNIPPETS, sample.class_rows)
    each = snippets_each(snippets, sample.design, testable)
    usable = snippets.count >= each
    conditions = [c for c in CONDITIONS if not (c.follows_level and sample.is_blind_to_level)]

    rows, phases = hearings(snippets, np.flatnonzero(usable), each)
    values, at_once = np.empty((len(conditions), len(rows))), SNIPPETS_AT_ONCE // each

    def measure_from(start: int) -> None:
        part = slice(start, start + at_once)
        background = Background.of(snippets.take(rows[part]), each, phases[part])
        values[:, part] = [condition.measure(background) for condition in conditions]

    with ThreadPoolExecutor(min(runtime.workers, MOST_THREADS)) as pool:
        list(pool.map(measure_from, range(0, len(rows), at_once)))

    measurements = (
        Measurement(
            condition.name,
            condition.kind,
            condition.unit,
            own,
            partial(_words, condition, snippets, each),
            condition.next_step,
            condition.share,
            condition.is_zero_if_absent,
        )
        for condition, own in zip(conditions, values, strict=True)
    )
    outcome = compare("conditions", sample, measurements, settings.seed, rows)
    # Digital silence can differ by class, but it says nothing of the room behind it.
    is_gated = np.array([2 * row["is_silent"].sum() > len(row) for row in snippets], bool) & usable
    heard = sample.design.take(testable_rows(sample.design, usable & ~is_gated, sample.class_rows))
    unheard = {SHORT_NON_SPEECH: ~usable, DIGITAL_SILENCE: is_gated}
    unused = {reason: rows_by_class(sample.design, rows) for reason, rows in unheard.items()}
    return replace(outcome, heard=heard, unused=unused)


def _words(condition: Condition, snippets: RowArrays, each: int, contrast: Contrast) -> Wording:
    more, less = (typical(snippets, rows, each) for rows in (contrast.high_rows, contrast.low_rows))
    return condition.words(contrast, (more, less))

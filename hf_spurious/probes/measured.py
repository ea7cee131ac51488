"""Rank tests of named measurements, and the words for what they find."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..phrasing import quote, quote_all
from ..results import Finding
from ..stats.auc import weighted_median
from ..stats.evidence import Evidence
from .outcome import LEAST_PREVALENCE_GAP, Outcome, Test, class_means
from .sample import Sample, testable_rows

NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Contrast:
    """The side with more of a measurement, against the side with less."""

    high: float  # the median
    low: float
    high_rows: np.ndarray  # of the sample
    low_rows: np.ndarray
    rest: str  # the side with less, in words

    @property
    def gap(self) -> float:
        return self.high - self.low


@dataclass(frozen=True)
class Wording:
    text: str  # completes "Recordings of 'case' ..."
    band_hz: tuple[float, float] | None = None


def template(text: str, band_hz: tuple[float, float] | None = None) -> Callable[..., Wording]:
    """Words from a format string, in which `c` is the `Contrast`."""
    return lambda contrast, *_: Wording(text.format(c=contrast), band_hz)


@dataclass(frozen=True)
class Measurement:
    name: str
    kind: str
    unit: str
    values: np.ndarray  # NaN where it cannot be measured
    words: Callable[[Contrast], Wording]
    next_step: str = ""
    share: float = 1
    is_zero_if_absent: bool = False
    least_gap: float = 0  # a smaller difference between medians is an error of measurement
    can_flag: bool = True


def compare(
    probe: str,
    sample: Sample,
    measurements: Iterable[Measurement],
    seed: int,
    rows: np.ndarray | None = None,
) -> Outcome:
    """Test each measurement. `rows` says whose its values are, if not one for each row."""
    rows = np.arange(len(sample.design)) if rows is None else rows

    def testable(is_known: np.ndarray) -> np.ndarray:
        usable = np.bincount(rows[is_known], minlength=len(sample.design)) > 0
        return is_known & np.isin(rows, testable_rows(sample.design, usable, sample.class_rows))

    is_heard = testable(np.ones(len(rows), bool))
    heard, whole = (
        sample.design.take(part) for part in (np.unique(rows[is_heard]), rows[is_heard])
    )
    if len(heard.classes) < 2:
        return Outcome(heard, remark="not run: no two classes have enough usable recordings")
    tests, not_run = [], {}
    for measurement in measurements:
        is_known = np.isfinite(measurement.values)
        own = is_heard if is_known.all() else testable(is_known)
        design = whole if is_known.all() else sample.design.take(rows[own])
        values = measurement.values[own]
        if len(design.classes) < 2:
            not_run[measurement.name] = "could not be measured in two classes"
        elif not np.ptp(values):
            is_absent = measurement.is_zero_if_absent and not values[0]
            not_run[measurement.name] = "in no recording" if is_absent else "the same in all"
        else:
            tests.append(_test(probe, measurement, rows[own], Evidence(design, values, seed)))
    return Outcome(heard, tests, "" if tests else "no measurement varies", not_run)


def _test(probe: str, measurement: Measurement, rows: np.ndarray, evidence: Evidence) -> Test:
    return Test(
        measurement.name,
        rows,
        evidence,
        partial(_explain, probe, measurement, rows, evidence),
        measurement.share,
        measurement.can_flag,
        measurement.kind,
        measurement.unit,
        traits=evidence.scores[:, None] > 0 if measurement.is_zero_if_absent else None,
        is_beyond_error=lambda label: (
            not measurement.least_gap
            or _contrast(measurement, rows, evidence, label).gap >= measurement.least_gap
        ),
    )


def _contrast(
    measurement: Measurement, rows: np.ndarray, evidence: Evidence, label: int
) -> Contrast:
    design, values = evidence.design, evidence.scores
    is_higher = evidence.tests[label].auc >= 0.5
    is_high = (design.labels == label) == is_higher
    has_it = is_high & (values > 0) if measurement.is_zero_if_absent else is_high
    high, low = (weighted_median(values[side], design.weights[side]) for side in (has_it, ~is_high))
    if high <= low:  # a count of rare events has the same median on both sides
        high, low = (np.average(values[s], weights=design.weights[s]) for s in (has_it, ~is_high))
    others = quote(design.classes[1 - label]) if evidence.is_pair else "the other classes"
    rest = others if is_higher else quote(design.classes[label])
    return Contrast(high, low, rows[has_it], rows[~is_high], rest)


def _explain(
    probe: str, measurement: Measurement, rows: np.ndarray, evidence: Evidence, leaking: list[int]
) -> Finding:
    label, design = leaking[0], evidence.design
    names = [design.classes[each] for each in (leaking[:1] if evidence.is_pair else leaking)]
    is_higher = evidence.tests[label].auc >= 0.5
    whose = quote(names[0]) if is_higher else f"the classes other than {quote(names[0])}, together,"
    contrast = _contrast(measurement, rows, evidence, label)
    opening = f"Recordings of {whose}"
    if measurement.is_zero_if_absent:
        has_it = evidence.scores > contrast.high / 4  # a faint one may be chance
        shares = np.concatenate(class_means(has_it[:, None], design, label))
        high, low = shares if is_higher else shares[::-1]
        if high - low >= LEAST_PREVALENCE_GAP and (high < NEARLY_ALL or low > 1 - NEARLY_ALL):
            opening = f"{high:.0%} of the recordings of {whose} (and {low:.0%} of {contrast.rest})"
            contrast = replace(contrast, rest="the rest")
    wording = measurement.words(contrast)
    also = f" {quote_all(names[1:])} also differ{'s' * (len(names) == 2)}." if names[1:] else ""
    return Finding(
        probe=probe,
        kind=measurement.kind,
        classes=names,
        text=f"{opening} {wording.text}.{also}",
        next_step=measurement.next_step,
        measurement=measurement.name,
        auc=evidence.auc(label),
        band_hz=wording.band_hz,
    )

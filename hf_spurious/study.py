"""The measured rows as a sample for the probes, with an account of every row left out."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np

from .errors import InputError
from .measure.table import Measurements
from .phrasing import quote
from .probes.sample import Sample
from .reasons import REPEATED, UNLABELLED, UNREADABLE
from .rows.corpus import Corpus
from .rows.labelling import Labelling
from .stats.clusters import infer_clusters
from .stats.design import Design


@dataclass(frozen=True)
class Study:
    corpus: Corpus
    measurements: Measurements  # of `corpus.measured`
    reasons: np.ndarray  # for each row of the corpus, why it is no evidence; or ""
    sample: Sample

    @classmethod
    def of(cls, corpus: Corpus, measurements: Measurements, seed: int) -> Self:
        problems = measurements["problem"]
        if all(problems == UNREADABLE):
            name, error = corpus.names[corpus.measured[0]], measurements["error"][0]
            raise InputError(
                f"No row's audio can be read. The first is {quote(name)}: {error}. "
                f"Check the files, and that --audio is right (it is {quote(corpus.audio)})."
            )
        reasons = corpus.skipped.copy()
        reasons[corpus.measured] = problems
        usable = in_content_order(np.flatnonzero(problems == ""), measurements["digest"])
        heard = measurements.take(usable)
        design = design_of(corpus.labelling, corpus.measured[usable], heard.profiles, seed)
        sample = Sample(design, heard, class_rows(corpus.labelling, reasons))
        return cls(corpus, measurements, reasons, sample)

    @property
    def unused(self) -> dict[str, Counter[str]]:
        """Labelled rows that are no evidence, by reason and class."""
        unused: dict[str, Counter[str]] = defaultdict(Counter)
        for label, reason in zip(self.corpus.labelling.labels, self.reasons, strict=True):
            if label is not None and reason:
                unused[reason][label] += 1
        return dict(unused)


def in_content_order(rows: np.ndarray, digests: np.ndarray) -> np.ndarray:
    """So that neither the order nor the names of the rows can change a result."""
    return rows[np.argsort(digests[rows], kind="stable")]


def design_of(labelling: Labelling, rows: np.ndarray, profiles: np.ndarray, seed: int) -> Design:
    named = labelling.groups
    groups = [named[row] for row in rows] if named else infer_clusters(profiles, seed)
    return Design.of([labelling.labels[row] for row in rows], groups)


def class_rows(labelling: Labelling, reasons: np.ndarray) -> Counter[str]:
    rows = zip(labelling.labels, reasons, strict=True)
    return Counter(str(label) for label, reason in rows if reason not in (UNLABELLED, REPEATED))

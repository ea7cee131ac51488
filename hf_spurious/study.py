"""The measured rows as a sample for the probes, with an account of every row left out."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np

from .measure.table import Measurements
from .probes.sample import Sample
from .reasons import DROPPED_IN_REVIEW, REPEATED, UNLABELLED, UNREADABLE
from .rows.corpus import Corpus
from .rows.labelling import Labelling
from .rows.unreadable import refuse_if_unreadable
from .stats.clusters import infer_clusters
from .stats.design import Design, joined, numbered


@dataclass(frozen=True)
class Selection:
    """The rows that are evidence, in an order that their names and places cannot change."""

    rows: np.ndarray
    design: Design
    reasons: np.ndarray  # for every row, why it is no evidence; or ""
    class_rows: Counter[str]

    @classmethod
    def of(
        cls,
        labelling: Labelling,
        reasons: np.ndarray,
        digests: np.ndarray,
        profiles: np.ndarray,
        seed: int,
        recordings: np.ndarray | None = None,
    ) -> Self:
        """Each array has an entry for every row. `recordings` are those that rows are spans of."""
        labels, reasons = labelling.labels, reasons.copy()
        rows = np.array(
            sorted(np.flatnonzero(reasons == ""), key=lambda r: (digests[r], labels[r])), int
        )
        whole = np.arange(len(rows)) if recordings is None else numbered(recordings[rows])
        families = labelling.families
        # Clusters inferred anew would chain the families into one.
        named = labelling.groups or (families if families and all(families) else None)
        groups = [named[row] for row in rows] if named else clusters(profiles[rows], whole, seed)
        # Speakers who share a recording share a fold, and a second copy adds nothing.
        groups = joined(groups if recordings is None else joined(groups, whole), digests[rows])
        if families:
            groups = joined(groups, [families[row] or row for row in rows.tolist()])
        keys = [(digests[row], labels[row]) for row in rows]
        is_new = np.array([at == 0 or keys[at] != keys[at - 1] for at in range(len(rows))], bool)
        reasons[rows[~is_new]] = REPEATED
        design = Design.of([labels[row] for row in rows[is_new]], groups[is_new])
        counted = (reason not in (UNLABELLED, REPEATED) for reason in reasons)
        class_rows = Counter(
            str(name) for name, counts in zip(labels, counted, strict=True) if counts
        )
        return cls(rows[is_new], design, reasons, class_rows)


def clusters(profiles: np.ndarray, recordings: np.ndarray, seed: int) -> np.ndarray:
    """Of whole recordings: clusters of their spans would chain together into one."""
    sums = np.zeros((len(set(recordings)), profiles.shape[1]), profiles.dtype)
    np.add.at(sums, recordings, profiles)
    means = sums / np.bincount(recordings).astype(profiles.dtype)[:, None]
    return infer_clusters(means, seed)[recordings]


@dataclass(frozen=True)
class Study:
    corpus: Corpus
    measurements: Measurements  # of `corpus.measured`
    reasons: np.ndarray  # for each row of the corpus, why it is no evidence; or ""
    rows: np.ndarray  # for each row of the sample, which row of the corpus it is
    sample: Sample
    with_dropped: Sample | None = None  # if a listener dropped whole recordings: with them back

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        measurements: Measurements,
        seed: int,
        dropped: np.ndarray | None = None,
    ) -> Self:
        """`dropped` says of each row of the corpus whether a listener left it out."""
        problems, measured = measurements["problem"], corpus.measured
        refuse_if_unreadable(corpus, measured, measurements)
        reasons = corpus.skipped.copy()
        reasons[measured] = problems
        with_dropped = None
        if dropped is not None and dropped[measured].any():
            with_dropped = cls.of(corpus, measurements, seed).sample
            reasons[measured[dropped[measured] & (problems != UNREADABLE)]] = DROPPED_IN_REVIEW
        place = np.zeros(len(reasons), int)  # in `measurements`; a skipped row's is never read
        place[measured] = np.arange(len(measured))
        digests, profiles = measurements["digest"][place], measurements.profiles[place]
        recordings = measurements["recording"][place] if corpus.spans else None
        chosen = Selection.of(corpus.labelling, reasons, digests, profiles, seed, recordings)
        sample = Sample(chosen.design, measurements.take(place[chosen.rows]), chosen.class_rows)
        return cls(corpus, measurements, chosen.reasons, chosen.rows, sample, with_dropped)

    @property
    def unused(self) -> dict[str, Counter[str]]:
        """Labelled rows that are no evidence, by reason and class."""
        unused: dict[str, Counter[str]] = defaultdict(Counter)
        for label, reason in zip(self.corpus.labelling.labels, self.reasons, strict=True):
            if label is not None and reason:
                unused[reason][label] += 1
        return dict(unused)

"""Other columns (site, device, sex) against the label, and against what a probe found."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .. import lineage
from ..column_names import LABEL_NAMES, NEVER_LABEL_NAMES, OTHER_LABEL_NAMES, name_key
from ..phrasing import listing, quote
from ..probes.outcome import Test
from ..results import Note
from ..rows.labels import as_number, unify_spelling
from ..rows.partitions import distinct, is_same_partition
from ..sources.source import Column
from ..stats.auc import ranks
from ..stats.design import Design, numbered
from ..stats.evidence import Evidence
from ..study import Study

MOST_VALUES, GROUPS_FOR_A_VALUE = 20, 3
SCALE_PARTS = 4
LEAST_AUC, LEVEL = 0.65, 0.05
LEFT_OVER = 1 / 3  # of the label's effect, within the column's values, for the column to explain it


@dataclass(frozen=True)
class Table:
    design: Design
    columns: dict[str, np.ndarray]  # a small number for each row of the sample

    @classmethod
    def of(cls, study: Study) -> Self:
        corpus, design = study.corpus, study.sample.design
        labelling, columns = corpus.labelling, {}
        for name, whole in corpus.columns.items():
            is_label_by_name = name_key(name) in (*LABEL_NAMES, *OTHER_LABEL_NAMES, "folder")
            if (
                name in (corpus.audio, labelling.label, labelling.group, *lineage.COLUMNS)
                or (name_key(name) in NEVER_LABEL_NAMES and name != "split")
                or (is_label_by_name and is_same_partition(whole, corpus.columns[labelling.label]))
            ):
                continue
            most = min(MOST_VALUES, design.group_count // GROUPS_FOR_A_VALUE)
            codes = _codes([whole[row] for row in study.rows], name, most)
            if 2 <= codes.max(initial=0) + 1 <= most:
                columns[name] = codes
        return cls(design, columns)

    def notes(self) -> list[Note]:
        if len(self.design.classes) < 2:
            return []
        aucs = {name: self._auc_with_label(codes) for name, codes in self.columns.items()}
        related = sorted((name for name in aucs if aucs[name]), key=lambda name: -aucs[name])
        named = listing([f"{quote(name)} (AUC {aucs[name]:.2f})" for name in related])
        text = f"The label goes with {named}. A model may learn that in its place."
        return [Note(kind="columns", text=text)] if related else []

    def explaining(self, test: Test, label: int) -> str | None:
        """The column that follows the score at least as well as the label, and leaves it little."""
        design = test.evidence.design
        rank, weights = ranks(test.evidence.score_for(label), design.weights), design.weights
        is_member = design.labels == label

        def residual(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
            means = np.bincount(codes, weights * values) / np.bincount(codes, weights).clip(1e-12)
            return values - means[codes]

        def unexplained(codes: np.ndarray) -> float:
            """Adjusted for the number of values, or a finer column would always win."""
            freedom = max(design.group_count - len(set(codes)), 1)
            return float(np.sum(weights * residual(rank, codes) ** 2)) / freedom

        def effect(codes: np.ndarray) -> float:
            return float(np.sum(weights * residual(rank, codes) * is_member))

        by_label, whole = unexplained(is_member.astype(int)), effect(np.zeros(len(design), int))
        candidates = {
            name: unexplained(codes[test.rows])
            for name, codes in self.columns.items()
            if name != "split" and effect(codes[test.rows]) <= LEFT_OVER * whole
        }
        best = min(candidates, key=candidates.__getitem__, default=None)
        return best if best and candidates[best] <= 1.05 * by_label else None

    def _auc_with_label(self, codes: np.ndarray) -> float:
        """The best of its values, or of its order; 0 if none is both significant and large."""
        scores = [codes == value for value in range(codes.max() + 1)][:: 1 + (codes.max() == 1)]
        aucs = [0.0]
        for score in (*scores, codes):
            evidence = Evidence(self.design, score.astype(float))
            if evidence.joint_p_value * (len(scores) + 1) <= LEVEL:
                aucs.append(evidence.auc(evidence.strongest_first[0]))
        return max(aucs) if max(aucs) >= LEAST_AUC else 0


def _codes(column: Column, name: str, most: int) -> np.ndarray:
    """Numbers keep their order. A scale of more than `most` values, such as age, is quartered."""
    number_of = {value: as_number(value) for value in distinct(column)}
    numbers = np.array([number_of.get(value or "") for value in column], float)
    if np.isfinite(numbers).sum() <= 0.9 * len(column):
        return numbered(unify_spelling(column, name)[0])
    if len(number_of) > most:
        cuts = np.nanquantile(numbers, np.arange(1, SCALE_PARTS) / SCALE_PARTS)
        numbers = np.searchsorted(cuts, np.nan_to_num(numbers, nan=cuts[1]))
    return np.unique(numbers, return_inverse=True)[1]

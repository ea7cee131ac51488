"""Which augmentations are set side by side, and the figures of each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..lineage import SYNTHETIC_METHODS
from .banks import Bank
from .metrics import Estimate, Scoring
from .options import BaselineOptions
from .parts import Parts
from .pool import Pool
from .results import ALL, BACKGROUND, NONE, SPEC, Classifier, Figure, Gain, Line
from .training import Trainer


@dataclass(frozen=True)
class Trained:
    classifier: Classifier
    name: str
    pool: str
    methods: Sequence[str]
    rows: int
    micro_f1: Estimate
    auc: Estimate
    f1: dict[str, Figure | None]

    @classmethod
    def of(cls, classifier: Classifier, name: str, by: Trainer, dealt: Sequence[Parts]) -> Self:
        pool, scores = by.pool, by.out_of_fold(dealt, f"Training {classifier}, {name}")
        scoring = Scoring(pool, pool.scored, len(dealt[0].of_family))
        f1 = {pool.classes[label]: scoring.f1(scores, label).share() for label in scoring.labels}
        figures = scoring.micro_f1(scores), scoring.auc(scores), dict.fromkeys(pool.classes) | f1
        return cls(classifier, name, pool.name, by.methods, int(by.is_used.sum()), *figures)

    @property
    def over(self) -> str:
        """Added rows are weighed against the same audio without them, and a repair against none."""
        return self.pool if self.methods else NONE


def train_lines(
    classifier: Classifier,
    pool: Pool,
    banks: Sequence[Bank],
    dealt: Sequence[Parts],
    options: BaselineOptions,
) -> Iterator[Trained]:
    methods = [method for method in SYNTHETIC_METHODS if np.any(pool.methods == method)]
    methods += [SPEC] * banks[0].can_spec
    lines: dict[str, list[str]] = {pool.name: []} | {method: [method] for method in methods}
    for name, own in (lines | ({ALL: methods} if len(methods) > 1 else {})).items():
        yield Trained.of(classifier, name, Trainer(pool, banks, own, options.max_epochs), dealt)


def with_gains(trained: Sequence[Trained], non_speech: Mapping[str, Figure | None]) -> list[Line]:
    named = {(each.classifier, each.name): each for each in trained}
    bases = [None if t.name == t.over else named.get((t.classifier, t.over)) for t in trained]
    tests = 2 * sum(base is not None for base in bases)

    def gain(own: Trained, base: Trained) -> Gain:
        micro_f1, auc = own.micro_f1 - base.micro_f1, own.auc - base.auc
        return Gain(over=base.name, micro_f1=micro_f1.gain(tests), auc=auc.gain(tests))

    return [
        Line(
            classifier=own.classifier,
            name=own.name,
            methods=[BACKGROUND] * (own.pool == BACKGROUND) + list(own.methods),
            rows=own.rows,
            micro_f1=own.micro_f1.share(),
            auc=own.auc.share(),
            f1=own.f1,
            non_speech_auc=non_speech[own.pool],
            gain=gain(own, base) if base else None,
        )
        for own, base in zip(trained, bases, strict=True)
    ]

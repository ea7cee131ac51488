"""Synthetic speech is a recording condition too, and the one that we can simply count."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import scipy

from .. import lineage
from ..phrasing import quote
from ..probes.outcome import LEAST_PREVALENCE_GAP
from ..probes.sample import LEAST_GROUPS
from ..results import Finding, ProbeResult
from ..rows.corpus import Corpus

PROBE = "synthetic"
BY_CHANCE = 0.001  # that a sample of an even corpus is as uneven as this one
KINDS = {
    lineage.SYNTHETIC_METHODS: "Synthetic rows",
    ("voice",): "Rows in a converted voice",
    ("tts",): "Rows from text-to-speech",
}
NEXT_STEP = "Add or remove synthetic rows until they make the same share of every class."


class Gap(NamedTuple):
    kind: str
    name: str
    share: float  # of that class's rows
    rest: float
    p_value: float  # were the rows a sample

    @property
    def size(self) -> float:
        return round(abs(self.share - self.rest), 6)


def count_synthetic(corpus: Corpus) -> tuple[dict[str, ProbeResult], list[Finding]]:
    """Nothing, for a corpus with no synthetic rows. Splits with none are not counted."""
    if lineage.METHOD not in corpus.columns:
        return {}, []
    methods, labels = corpus.columns[lineage.METHOD], corpus.labelling.labels
    splits = corpus.columns.get("split", [None] * len(labels))
    rows = [row for row in zip(labels, methods, splits, strict=True) if row[0]]
    trained = {split for _, method, split in rows if method in lineage.SYNTHETIC_METHODS}
    counts = Counter((str(label), method) for label, method, split in rows if split in trained)
    gaps = sorted(_gaps(counts), key=lambda gap: (-gap.size, -gap.share))
    if not gaps:
        return {}, []
    uneven = [
        gap
        for gap in gaps
        if gap.size >= LEAST_PREVALENCE_GAP and (not corpus.sample or gap.p_value <= BY_CHANCE)
    ]
    worst = (uneven or gaps)[0]
    shares = f"{worst.share:.0%} of {quote(worst.name)} and {worst.rest:.0%} of the rest"
    auc, remark = (1 + worst.size) / 2, f"{worst.kind.lower()} are {shares}"
    result = ProbeResult(auc=auc, flagged=bool(uneven), rows=counts.total(), remark=remark)
    more = [gap.name for gap in uneven if gap.kind == worst.kind and gap.share > gap.rest]
    finding = Finding(
        probe=PROBE,
        kind=PROBE,
        classes=more or [worst.name],
        text=f"{worst.kind} are {shares}, so a model can learn the label from the synthesiser.",
        next_step=NEXT_STEP,
        auc=auc,
    )
    return {PROBE: result}, [finding] * bool(uneven)


def _gaps(counts: Counter[tuple[str, str | None]]) -> Iterator[Gap]:
    """Each class against the rest. One of a row or two has no share to speak of."""
    rows = Counter(name for name, _ in counts.elements())
    total = rows.total()
    for methods, kind in KINDS.items():
        made = {name: sum(counts[name, method] for method in methods) for name in rows}
        all_made = sum(made.values())
        for name, own in sorted(rows.items()):
            if all_made and LEAST_GROUPS <= own <= total - LEAST_GROUPS:
                rest = (all_made - made[name]) / (total - own)
                test = scipy.stats.hypergeom(total, all_made, own)
                tail = min(test.cdf(made[name]), test.sf(made[name] - 1))
                yield Gap(kind, name, made[name] / own, rest, tail * len(rows))

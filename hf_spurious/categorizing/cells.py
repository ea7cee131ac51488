"""What the writer is told of each row: its changed cells, and the gaps to cut from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..column_names import BOOKKEEPING_NAME, CATEGORY, name_key
from ..errors import UnreadableAudioError
from ..policy import Policy
from ..rows.text_column import OLD
from ..rows.times import TimeColumn
from ..sources.roles import SOURCE_RECORDING
from ..writing import NewAudio, NewRow, Outcome, Row
from ..writing.carrying import RATE_NAMES
from .corpus import Corpus
from .finding import GAP_END, GAP_START
from .items import Item
from .names import SPEECH, WITH_WORDS


@dataclass
class Plan:
    category: str = ""
    transcript: str | None = None  # None leaves it as it is
    dropped: str = ""
    split: str | None = None
    error: str = ""
    gaps: list[tuple[float, float, str, str]] = field(default_factory=list)  # with the transcript


def transcript_for(category: str, policy: Policy) -> str | None:
    """None if the policy drops the category."""
    decision = getattr(policy.decisions, category)
    return {"empty": "", "tag": getattr(policy.tags, category)}.get(decision)


def plans_of(items: Iterable[Item], corpus: Corpus, policy: Policy) -> list[Plan]:
    plans = [Plan(error=error) for error in corpus.measured["error"]]
    texts = corpus.cells(corpus.text)
    for item in (item for item in items if item.category != SPEECH):
        plan, transcript = plans[item.row], transcript_for(item.category, policy)
        if not item.is_gap:
            if transcript is None and not texts[item.row]:  # dropped, so it is for a test
                if item.category not in WITH_WORDS:
                    transcript = ""
                elif item.moved_to:
                    transcript = getattr(policy.tags, item.category)  # a blank denies its words
            plan.category, plan.transcript = item.category, transcript
            plan.dropped, plan.split = item.reason, item.moved_to
        elif item.fate != "dropped":
            plan.gaps.append((item.start, item.end, item.category, transcript or ""))
    return plans


@dataclass(frozen=True)
class Cells:
    """The writer's work on a row."""

    text: str | None
    old_text: str  # the column that keeps a transcript that we replace
    blanks: tuple[str, ...]  # in a gap's row

    @classmethod
    def of(cls, corpus: Corpus) -> "Cells":
        """A gap inherits only who and where it is from: any other column may be a label."""
        kinds, old_text = corpus.carried.kinds, f"{OLD}{corpus.text}"
        while old_text in kinds:
            old_text = f"{OLD}{old_text}"
        span = corpus.rows.spans.pair.names if corpus.rows.spans else ()
        inherited = {*corpus.origins, *span, SOURCE_RECORDING, "split"} - {corpus.label}
        blanks = (name for name in kinds if name not in inherited and not _is_extent(name))
        return cls(corpus.text, old_text, tuple(blanks))

    def __call__(self, row: Row) -> Outcome:
        plan: Plan = row.plan
        if plan.error:
            raise UnreadableAudioError(plan.error)
        cells: dict[str, Any] = {CATEGORY: plan.category}
        if self.text and plan.transcript is not None:
            cells[self.text] = plan.transcript
            if (old := row.values[self.text]) not in (None, "", plan.transcript):
                cells[self.old_text] = str(old)
        new = (self._gap(row, *gap) for gap in plan.gaps)
        return Outcome(columns=cells, dropped=plan.dropped, split=plan.split, new=new)

    def _gap(self, row: Row, start: float, end: float, category: str, transcript: str) -> NewRow:
        native = row.native
        first, last = np.rint(np.array([start, end]) * native.rate).astype(int).tolist()
        cells: dict[str, Any] = dict.fromkeys(self.blanks)
        cells |= {CATEGORY: category, GAP_START: float(start), GAP_END: float(end)}
        cells |= {self.text: transcript} if self.text else {}
        name = f"gap_{start * 1000:.0f}-{end * 1000:.0f}"
        return NewRow(NewAudio(native.blocks(first, last), native.form), name, cells)


def _is_extent(name: str) -> bool:
    """The writer brings these up to date."""
    key = name_key(name)
    is_count = key.endswith(("samples", "frames")) and BOOKKEEPING_NAME.fullmatch(key)
    return bool(is_count) or key in RATE_NAMES or TimeColumn.named(name).role == "duration"

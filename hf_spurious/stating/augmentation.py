"""From a data set's lineage columns and ledger to what is said of it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ..lineage import SYNTHETIC_METHODS
from ..results.augmentation import COMMAND, ENGINE_WORDS, Augmentation, Synthetic
from ..rows.split_names import is_held_out
from ..sources.ledger import HIDDEN, Step

Cells = tuple[str | None, str | None, str | None, str | None]  # method, engine, room donors, split


def augmentation_of(rows: Iterable[Cells], steps: Sequence[Step]) -> Augmentation | None:
    """None if nothing is synthetic, mixed in or cut out."""
    counts, own = Counter(rows), [step for step in steps if step.command == COMMAND]
    synthetic = []
    for method in SYNTHETIC_METHODS:
        made = {cells: number for cells, number in counts.items() if cells[0] == method}
        used = {name for cells in made for name in re.findall(r"[\w-]+", (cells[1] or "").lower())}
        engines = dict.fromkeys(words for name, words in ENGINE_WORDS.items() if name in used)
        if made:
            synthetic.append(Synthetic(method=method, engines=[*engines], rows=sum(made.values())))
    models = (step.facts.get("tts", {}).get("language_model") for step in own)
    found = Augmentation(
        rows=counts.total(),
        synthetic=synthetic,
        synthetic_held_out=sum(
            number
            for (method, _, _, split), number in counts.items()
            if method in SYNTHETIC_METHODS and is_held_out(split)
        ),
        repaired_rows=sum(number for cells, number in counts.items() if cells[2]),
        language_models=_distinct(name for name in models if name != HIDDEN),
        consent=_distinct(step.settings.get("consent") for step in own),
        is_participant_only=any(step.facts.get("participant") for step in own),
    )
    return found if any(found.sentences()) else None


def _distinct(texts: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(str(text) for text in texts if text))

"""The record of a run, and what the user should know beside it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..phrasing import count, quote
from ..policy import Policy
from ..results.categories import Amount, Category, CategoryFacts
from .cells import transcript_for
from .corpus import Corpus
from .cues import Models
from .finding import has_cut_gaps
from .items import Item
from .names import SPEECH, UNSURE
from .placing import speech_rows

TARGET_SLACK = 0.1  # of the target
UNEVEN, LEAST_CLASS_ROWS = 0.1, 5


def record_of(
    items: Sequence[Item], corpus: Corpus, policy: Policy, models: Models | None
) -> CategoryFacts:
    categories = {
        name: Category(
            decision=decision,
            transcript=transcript_for(name, policy) if corpus.text else None,
            found=_amount(own := [item for item in items if item.category == name]),
            gaps=_amount(item for item in own if item.is_gap),
            kept=_amount(item for item in own if item.fate == "kept"),
            held_out=_amount(item for item in own if item.fate == "held_out"),
            dropped=_amount(item for item in own if item.fate == "dropped"),
        )
        for name, decision in policy.decisions
    }
    talks = speech_rows(items, corpus) & corpus.is_training
    speech, target = float(corpus.speech_seconds[talks].sum()), policy.categorize.target_share
    kept = sum(category.kept.seconds for category in categories.values())
    by = Counter(item.by for item in items if item.category != SPEECH or item.by == "listener")
    is_local = models and Path(models.tagger).is_absolute()
    return CategoryFacts(
        categories=categories,
        tagger="a local model" if is_local else models.tagger if models else None,
        by_tagger=by["tagger"],
        by_column=by["column"],
        by_listener=by["listener"],
        has_transcripts=corpus.text is not None,
        has_test_split=bool(corpus.test_splits),
        speech_hours=round(speech / 3600, 6),
        share_of_speech=round(corpus.seconds[talks].sum() / speech - 1, 4) if speech else None,
        clips_share_of_speech=round(kept / speech, 4) if speech else None,
        target_share=target,
        is_target_reached=None
        if target is None
        else abs(kept / speech - target) <= TARGET_SLACK * target,
    )


def notes_on(items: Sequence[Item], corpus: Corpus, record: CategoryFacts) -> Iterator[str]:
    wholes = [item for item in items if not item.is_gap]
    if corpus.text is None:
        yield (
            "Found no transcripts (--text names them), so none is written, a row that may hold "
            "talk is left as it is, and gaps become rows only to reach a --target-share."
        )
        if doubtful := sum(item.category == SPEECH and not item.sureness for item in wholes):
            yield (
                f"Left {count(doubtful, 'doubtful row')} as speech, such as songs or overlapping "
                "talk. Sort them with --listen, or add a blank column 'text' to let the models."
            )
    elif talking := sum(item.category == SPEECH and item.by == "tagger" for item in wholes):
        yield (
            f"Heard speech in {count(talking, 'row')} with no words in {quote(corpus.text)}. "
            "These are left as they are: transcribe or remove them before training."
        )
    if record.tagger is None:
        yield "Gaps were not sorted, since a column gives none. Add --tagger to sort them too."
    elif has_cut_gaps(corpus):
        yield "Gaps were not sorted, since the source already holds rows that were cut from them."
    if record.is_target_reached is False:
        is_all = not any(
            each.dropped.clips for each in record.categories.values() if each.decision != "drop"
        )
        cause = "the kept categories hold no more" if is_all else "no choice of clips comes nearer"
        yield f"The target share of {record.target_share:.1%} is not reached: {cause}."
    if moved := sum(bool(item.moved_to) for item in wholes):
        yield f"Moved {count(moved, 'dropped clip')} from training to test."
    yield from _in_no_split([item for item in wholes if item.fate == "dropped"], record)
    if unreadable := int((~corpus.is_readable).sum()):
        yield f"Left out {count(unreadable, 'unreadable row')}."
    yield from _uneven_losses(wholes, corpus)


def _in_no_split(dropped: Sequence[Item], record: CategoryFacts) -> Iterator[str]:
    if dropped and not record.has_test_split:
        yield "There is no test split, so what is dropped from training is in no split."
    elif dropped:
        yield (
            f"Left {count(len(dropped), 'dropped clip')} in no split. A clip does not move to test "
            "if it is unsure, is only over the share, or may share a speaker with training."
        )
    if unsure := sum(item.category == UNSURE for item in dropped):
        yield f"Dropped {count(unsure, 'unsure clip')}, which may be speech. Check with --listen."


def _uneven_losses(wholes: Iterable[Item], corpus: Corpus) -> Iterator[str]:
    labels = corpus.cells(corpus.label)
    sizes = Counter(label for label, own in zip(labels, corpus.is_training, strict=True) if own)
    lost = Counter(labels[item.row] for item in wholes if item.fate == "dropped" or item.moved_to)
    shares = {name: lost[name] / n for name, n in sizes.items() if name and n >= LEAST_CLASS_ROWS}
    if shares and max(shares.values()) - min(shares.values()) > UNEVEN:
        most = max(shares, key=shares.__getitem__)
        yield (
            f"The class {quote(most)} loses {shares[most]:.0%} of its training rows, and another "
            f"{min(shares.values()):.0%}. Run `hf-spurious check` on the result."
        )


def _amount(items: Iterable[Item]) -> Amount:
    seconds = [item.seconds for item in items]
    return Amount(clips=len(seconds), seconds=round(sum(sorted(seconds)), 3))

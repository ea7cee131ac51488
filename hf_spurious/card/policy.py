"""The non-speech policy in words. Each line says who vouches for it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..phrasing import count, listing, quote
from ..results.categories import CategoryFacts
from ..results.hallucination import Figures
from ..results.statement import Statement
from ..results.trim import TrimFacts

MEASURED, APPLIED, DECLARED = "Measured", "Applied by hf-spurious", "Declared by the publisher"
FIELDS = {
    "synthetic": "Synthetic speech",
    "consent": "Consent to clone voices",
    "room_tone": "Room tone",
    "turns": "Turns",
    "enhanced": "Enhancement",
    "pad": "Pad",
    "cut_points": "Cut points",
    "untrimmed": "Untrimmed clips",
    "categories": "Non-speech kept",
    "share": "Share of non-speech",
    "hallucination": "Hallucination",
}
CATEGORY_WORDS = {"broadcast": "television or radio", "overlap": "overlapping talk"}
CATEGORY_WORDS |= {"human": "human sounds"}
EVERY = 100  # items of a list: none is cut short


class Line(NamedTuple):
    field: str
    text: str
    source: str


def policy_lines(statement: Statement | None) -> list[dict[str, str]]:
    if statement is None:
        return []
    lines = [
        *(_trimming(statement.trim) if statement.trim else ()),
        *(_categories(statement.categories) if statement.categories else ()),
        *map(_hallucination, statement.hallucination),
        *(Line(name, text, DECLARED) for name, text in statement.declared.items()),
    ]
    for name, text in statement.augmentation.sentences() if statement.augmentation else ():
        lines.append(Line(name, text, DECLARED if name == "consent" else APPLIED))
    if statement.is_enhanced:
        lines.append(Line("enhanced", "Levelled, then denoised by DeepFilterNet3.", APPLIED))
    order = {name: place for place, name in enumerate(FIELDS)}
    return [
        line._replace(field=FIELDS.get(line.field, line.field))._asdict()
        for line in sorted(lines, key=lambda line: order.get(line.field, len(order)))
    ]


def trimming_in_short(statement: Statement | None) -> str:
    if statement and statement.trim:
        return f"{statement.trim.pad_ms:g} ms pad" + " (see below)" * bool(statement.rows_written)
    return "declared below" if statement and "pad" in statement.declared else "not stated"


def policy_scope(statement: Statement | None) -> str:
    if statement and statement.rows_written:
        return (
            "The data set has changed since hf-spurious wrote it with "
            f"{count(statement.rows_written, 'row')}, so what was recorded then may no longer hold."
        )
    is_wider = statement is not None and statement.is_of_more_rows
    return "The policy's figures are of the whole data set." * is_wider


def _trimming(trim: TrimFacts) -> Iterator[Line]:
    clips = trim.clips - trim.clips_trimmed_before
    counts = f"Of {count(clips, 'clip')}, {trim.clips_cut:,} were cut"
    counts += f" and {trim.clips_short:,} had less than the pad"
    counts += f"; {trim.clips_no_speech:,} had no speech" * bool(trim.clips_no_speech)
    yield Line("pad", f"{trim.pad_rule} {counts}.", APPLIED)
    yield Line("cut_points", trim.cut_rule, APPLIED)
    drawn = "class and split" if trim.is_share_by_class else "split"
    kept = (
        f"{trim.untrimmed_share:.1%} keep their natural edges, for endpointing. They were drawn at "
        f"random, alike in each {drawn}."
    )
    yield Line("untrimmed", kept if trim.clips_untrimmed else "None.", APPLIED)


def _categories(sorting: CategoryFacts) -> Iterator[Line]:
    kept, dropped = [], []
    for name, category in sorting.categories.items():
        if category.kept.clips:
            text = category.transcript
            holds = "" if text is None else f", transcript {quote(text) if text else 'empty'}"
            kept.append(f"{_in_words(name)} ({count(category.kept.clips, 'clip')}{holds})")
        elif category.found.clips:
            dropped.append(_in_words(name))
    held_out = sum(category.held_out.clips for category in sorting.categories.values())
    sentences = [f"In training: {listing(kept, EVERY) or 'none'}."]
    sentences += [f"Not in training: {listing(dropped, EVERY)}."] * bool(dropped)
    sentences += [f"Only in test or validation: {count(held_out, 'clip')}."] * bool(held_out)
    sorters = {
        f"model-labelled by {sorting.tagger}": sorting.by_tagger,
        "declared by the publisher": sorting.by_column,
        "given by a listener": sorting.by_listener,
    }
    origins = listing(f"{clips:,} {how}" for how, clips in sorters.items() if clips)
    yield Line(
        "categories", " ".join(sentences), APPLIED + f"; categories: {origins}" * bool(origins)
    )
    if sorting.clips_share_of_speech is not None:
        target = "" if sorting.target_share is None else f" (target {sorting.target_share:.1%})"
        text = (
            f"In training, non-speech clips are {sorting.clips_share_of_speech:.1%} of the speech "
            f"hours{target}. That is apart from the pauses and edges, given above."
        )
        yield Line("share", text, MEASURED)


def _hallucination(figures: Figures) -> Line:
    model = figures.model.name or "The publisher's own recogniser"
    clips = {
        name: f"{rate.share:.0%} ({rate.ci[0]:.0%} to {rate.ci[1]:.0%}, of {rate.clips:,})"
        for name, rate in figures.clips.items()
    }
    pauses = {
        name: f"{rate.words_per_pause:.2f} ({rate.ci[0]:.2f} to {rate.ci[1]:.2f})"
        for name, rate in figures.pauses.items()
    }
    text = f"{model}, with 95% intervals."
    text += f" Clips with no speech that yield text: {_by_category(clips)}." * bool(clips)
    inserted = f" Words inserted in a {figures.pause_seconds:g} s pause: {_by_category(pauses)}."
    text += inserted * bool(pauses)
    lost = sum(rate.with_lost_speech for rate in figures.pauses.values())
    text += f" It lost speech at {count(lost, 'pause')}." * bool(lost)
    text += " It wrote nothing for most real speech either." * figures.is_deaf
    return Line("hallucination", text, MEASURED)


def _by_category(figures: Mapping[str, str]) -> str:
    return "; ".join(f"{_in_words(name)} {figure}" for name, figure in figures.items())


def _in_words(category: str) -> str:
    return CATEGORY_WORDS.get(category, category.replace("_", " "))

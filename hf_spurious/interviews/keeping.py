"""A corpus whose rows hold only the participant's turns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from ..audio.segments import Segments, lengths
from ..audio.signal import RATE
from ..audio.stored import Span
from ..errors import InputError
from ..opening import Opened
from ..phrasing import count, quote, quote_all
from ..regions.placing import Regions
from ..rows.corpus import Corpus
from ..rows.text_column import is_like_text
from ..rows.times import TimeColumn
from ..trimming.stamps import looks_like_stamps
from ..writing.carrying import OF_THE_AUDIO, Carried
from .choosing import Choice, participants
from .diarizing import diarized_interviews
from .interview import SHORTEST, Interview
from .marked import marked_interviews
from .options import InterviewOptions
from .results import REASONS, Kept, Reason, Rule
from .splicing import LeftOut, Splice

TRIED_ROWS = 8


def with_participant(
    opened: Opened[Corpus], options: InterviewOptions
) -> tuple[Opened[Corpus], Kept | None]:
    """The same rows, whose `read()` now gives only the participant's turns.

    A row with none stays in its place, and fails to decode with the reason.
    """
    if options.turns is None:
        return opened, None
    corpus, model = opened.recordings, options.pipeline
    found = (
        diarized_interviews(model, opened) if model else marked_interviews(options.turns, opened)
    )
    found |= _faulty_spans(corpus)
    interviews = {at: it for at, it in found.items() if isinstance(it, Interview)}
    choices = participants(corpus, interviews, options)
    pieces = cache(Interview.pieces)  # the spans of a recording share them
    splices: dict[int, Splice] = {}
    chosen: dict[int, Choice] = {}
    reasons: dict[int, Reason] = {}
    for at in range(len(corpus.rows)):
        choice = choices.get(at, "unreadable" if at in found else "unmarked")
        if not isinstance(choice, Choice):
            reasons[at] = choice
        elif splice := _splice(corpus, at, interviews[at], pieces(interviews[at], choice.names)):
            splices[at], chosen[at] = splice, choice
        else:
            reasons[at] = "absent"
    errors = {at: error for at, error in found.items() if isinstance(error, str)}
    why = {at: errors.get(at, REASONS[reason]) for at, reason in reasons.items()}
    _refuse_if_too_few(corpus, reasons, why, interviews, is_marked=not model)
    alone = [corpus.names[at] for at in splices if len(interviews[at].turns) == 1]
    kept = Kept(
        found_by="pyannote" if model else "marks",
        rows=len(splices),
        rules=dict(Counter(choice.rule for choice in chosen.values()).most_common()),
        rows_alone=len(alone),
        left_out=dict(Counter(reasons.values()).most_common()),
        seconds_before=sum(each.before[0] / each.before[1] for each in splices.values()),
        seconds_kept=sum(each.length for each in splices.values()) / RATE,
        stale_columns=_stale_columns(corpus),
        participants=_names(chosen),
        alone=alone,
        left_out_rows={
            reason: [corpus.names[at] for at in reasons if reasons[at] == reason]
            for reason in set(reasons.values())
        },
    )
    return opened._replace(recordings=_edited(corpus, splices, why)), kept


def _faulty_spans(corpus: Corpus) -> dict[int, str]:
    places = map(corpus.spans.place, corpus.rows.tolist()) if corpus.spans else ()
    return {at: place.fault for at, place in enumerate(places) if place.fault}


def _splice(corpus: Corpus, at: int, interview: Interview, pieces: Segments) -> Splice | None:
    place = corpus.spans.place(int(corpus.rows[at])) if corpus.spans else Span(None, "")
    start, end = interview.length.of_span(place)
    own = Regions(pieces).within(start, end).speech
    own, rate = own[lengths(own) >= SHORTEST], interview.length.rate
    before = round(end * rate) - round(start * rate), rate
    return Splice(tuple(map(tuple, own.tolist())), before) if len(own) else None


def _edited(corpus: Corpus, splices: Mapping[int, Splice], why: Mapping[int, str]) -> Corpus:
    rows = corpus.rows.tolist()
    own = {rows[at]: splice for at, splice in splices.items()}
    edits: dict[int, Callable[..., Span]] = {rows[at]: LeftOut(text) for at, text in why.items()}
    given = {row: own[row].moved(known) for row, known in corpus.given.items() if row in own}
    return replace(corpus, edits=edits | own, given=given)


def _refuse_if_too_few(
    corpus: Corpus,
    reasons: Mapping[int, Reason],
    why: Mapping[int, str],
    interviews: Mapping[int, Interview],
    is_marked: bool,
) -> None:
    """Many spans may rightly be the interviewer's, so those do not count against the marks."""
    total = len(corpus.rows)
    unknown = [at for at, reason in reasons.items() if reason != "absent" or not corpus.spans]
    if len(reasons) < total and 2 * len(unknown) <= total:
        return
    lost = unknown or list(reasons)
    usual = Counter(reasons[at] for at in lost).most_common(1)[0][0]
    at = next(at for at in lost if reasons[at] == usual)
    if not is_marked:
        cure = "pyannote cannot tell who is who here. Give --turns marks that name the speakers."
    elif at in interviews and (names := interviews[at].turns):
        cure = f"Its marks name {quote_all(names, 6)}. Say who it is with --participant."
    else:
        cure = "Check --turns, or choose the marked rows with --where."
    raise InputError(
        f"The participant's turns are known in {total - len(reasons):,} of {count(total, 'row')}, "
        f"which is too few. In {quote(corpus.names[at])}, {why[at]}. {cure}"
    )


def _names(chosen: Mapping[int, Choice]) -> dict[Rule, list[str]]:
    found = defaultdict[Rule, Counter[str]](Counter)
    for names, rule in chosen.values():
        found[rule].update(names)
    return {rule: [name for name, _ in names.most_common()] for rule, names in found.items()}


def _stale_columns(corpus: Corpus) -> list[str]:
    """The writer sees to durations, to the times of spans and to our own columns."""
    carried, spans = Carried(corpus), corpus.spans.pair.names if corpus.spans else ()
    names = [name for name in carried.kinds if name not in (*spans, *OF_THE_AUDIO)]
    rows = list(carried.columns.values(names, np.arange(len(corpus.rows))[:TRIED_ROWS]))
    return [
        name
        for name in names
        if is_like_text(name)
        or name == corpus.request.regions
        or TimeColumn.named(name).role in ("start", "end", "offset")
        or any(looks_like_stamps(row[name]) for row in rows)
    ]

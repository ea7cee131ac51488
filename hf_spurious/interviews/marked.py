"""Interviews from the user's marks."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..audio.segments import Segments, common, gaps, lengths
from ..audio.signal import to_samples
from ..errors import InputError, UnreadableAudioError
from ..measure.workers import measure
from ..opening import Opened
from ..phrasing import quote
from ..regions.marks import Kind, Mark, Marked
from ..regions.placing import Length, check_times, joined, length_for
from ..regions.reference import Reference
from .interview import ANYONE, Interview, Interviews, key_of, united, whole_recordings, widened

# What a tier holds, which may stand alone or after its speaker, as in `PAR - words`.
CONTENT = re.compile(
    r"(^|(?<![-_ ])[-_ ]++)(words?|phones?|phonemes?|syllables?|utterances?|sentences?|text"
    r"|transcript(ion)?|translation|comments?|notes?|speech|sounding|silences|vad)$",
    re.IGNORECASE,
)
LABELS_NAME_THEM = re.compile(r"|(speaker|talker|turn|role)s?|diari[sz]ation|default")
MOST_SPEAKERS = 6  # with more different labels, they are a transcript
BEYOND_A_TURN = to_samples(0.3)  # speech this far from every mark, for as long, is another's


def marked_interviews(location: str, opened: Opened) -> Interviews:
    corpus = opened.recordings
    reference = Reference.open(location, corpus, "--turns")
    if reference.columns:
        raise InputError(
            f"{quote(location)} is a column, and --turns takes a file or a folder. "
            f"If it is one of those too, write {quote(f'./{location}')}."
        )
    marks = {at: reference.in_files.get(row) for at, row in enumerate(corpus.rows.tolist())}
    first: dict[int, int] = {}  # the first row of each recording stands for it
    stands_for = {at: first.setdefault(id(own), at) for at, own in marks.items() if own}
    rows, found = list(first.values()), Interviews()
    with opened.runtime.progress_bar("Reading the turns", len(rows), "recording") as bar:
        for at, audio in zip(rows, whole_recordings(corpus, rows), strict=True):
            own = marks[at] or []
            try:
                length = length_for(audio, own)
                for marked in own:
                    check_times(marked, length, reference.faults)
                found[at] = _interview(own, length)
            except UnreadableAudioError as error:
                found[at] = str(error)
            bar.update()
    reference.faults.refuse()
    found |= _with_unmarked_speech(found, opened)
    return {at: found[row] for at, row in stands_for.items()}


def _interview(found: Sequence[Marked], length: Length) -> Interview:
    marks = [mark for marked in found for mark in _named(marked.marks)]
    turns, unsure = (_by_speaker(marks, kind, length) for kind in (Kind.SPEECH, Kind.UNSURE))
    total = to_samples(length.seconds)
    doubts = [own.pop(ANYONE) for own in (turns, unsure) if ANYONE in own]
    covered = [mark for marked in found for mark in marked.marks if mark.kind is Kind.COVERED]
    doubts += [gaps(joined(covered, length), total)] if covered else []
    return Interview(length, turns, unsure | {ANYONE: united(doubts, total)})


def _named(marks: Sequence[Mark]) -> list[Mark]:
    """With the speaker as each one's `talker`: from its column or tier, or else from its label."""
    labels = {m.label for m in marks if m.kind is Kind.SPEECH and _is_named_by_label(m)}
    named = []
    for mark in marks:
        if not _is_named_by_label(mark):
            name = CONTENT.sub("", mark.talker)
            if name:  # a bare tier of words would overlap everybody
                named.append(mark._replace(talker=ANYONE if name.upper() == "<NA>" else name))
        elif mark.kind is Kind.SPEECH and len(labels) <= MOST_SPEAKERS:
            named.append(mark._replace(talker=CONTENT.sub("", mark.label)))
        else:
            named.append(mark._replace(talker=ANYONE))
    return named


def _is_named_by_label(mark: Mark) -> bool:
    return bool(LABELS_NAME_THEM.fullmatch(key_of(mark.talker)))


def _by_speaker(marks: Sequence[Mark], kind: Kind, length: Length) -> dict[str, Segments]:
    """`Ellie` and `ellie ` are one speaker."""
    spellings: dict[str, str] = {}
    found = defaultdict[str, list[Mark]](list)
    for mark in marks:
        name = spellings.setdefault(key_of(mark.talker), mark.talker.strip())
        if mark.kind is kind:
            found[name].append(mark)
    return {name: joined(own, length) for name, own in found.items()}


def _with_unmarked_speech(found: Mapping[int, Interview | str], opened: Opened) -> Interviews:
    """Where one speaker alone is marked, the interviewer may be in what look like pauses."""
    lone = {at: it for at, it in found.items() if isinstance(it, Interview) and len(it.turns) == 1}
    if not lone:
        return {}
    corpus, settings, runtime = opened
    tasks = ((audio, dict[str, str]()) for audio in whole_recordings(corpus, list(lone)))
    heard = measure(tasks, len(lone), settings, runtime, "Listening for unmarked speech")
    changed = Interviews()
    for number, (at, interview) in enumerate(lone.items()):
        total, (own,) = to_samples(interview.length.seconds), interview.turns.values()
        far = common(heard.segments("speech", number), gaps(widened(own, BEYOND_A_TURN), total))
        near = united([widened(far[lengths(far) >= BEYOND_A_TURN], BEYOND_A_TURN)], total)
        doubt = united([interview.unsure[ANYONE], common(near, gaps(own, total))], total)
        changed[at] = replace(interview, unsure={**interview.unsure, ANYONE: doubt})
    return changed

"""Which of a recording's speakers is the participant. A wrong guess trains on the interviewer."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ..audio.segments import lengths
from ..errors import InputError
from ..phrasing import quote_all
from ..rows.corpus import Corpus
from ..sources.source import Column
from .interview import Interview, key_of
from .options import InterviewOptions
from .results import LEAD, Reason, Rule

# As `key_of` spells them. `PAR0` and `PAR1` are what an aligner calls anybody.
PARTICIPANT = re.compile(
    r"par|participante?|pat|patient|paciente|subject|proband|interviewee|respondent|client|chi"
)
INTERVIEWER = re.compile(
    r"(inv|investigator|int|interviewer|entrevistador|ellie|exa|examiner|experimenter|researcher"
    r"|doctor|clinician|therapist|psychologist|oth|other|unk|unknown)\d?"
)
ANONYMOUS = re.compile(r"(speaker|spkr?|talker|cluster|par|s)?\d{1,2}|(speaker|spkr?)?[a-z]")
LEAST_PEOPLE = 3  # among fewer, nobody can be seen to recur


class Choice(NamedTuple):
    names: tuple[str, ...]
    rule: Rule


def participants(
    corpus: Corpus, interviews: Mapping[int, Interview], options: InterviewOptions
) -> dict[int, Choice | Reason]:
    """For each row: its participant, or why it has none."""
    named = {at: it for at, it in interviews.items() if it.turns}
    nobody: Reason = "absent" if options.pipeline else "unmarked"
    nameless: dict[int, Choice | Reason] = dict.fromkeys(interviews.keys() - named, nobody)
    if options.participant and named:
        return nameless | _as_asked(corpus, named, options.participant)
    speakers = corpus.labelling.groups or [None] * len(corpus.rows)
    rules = _Rules(named, speakers)
    return nameless | {at: rules.choose(it, speakers[at]) for at, it in named.items()}


def _as_asked(
    corpus: Corpus, interviews: Mapping[int, Interview], asked: Sequence[str]
) -> dict[int, Choice | Reason]:
    marked = sorted({name for it in interviews.values() for name in it.turns})
    known = set(map(key_of, marked))
    keys = {key_of(name) for name in asked} & known
    columns = [cells for name, cells in corpus.columns.items() if name in asked]
    found: dict[int, Choice | Reason] = {}
    for at, interview in interviews.items():
        wanted = keys | {key_of(cells[at] or "") for cells in columns if not keys}
        names = tuple(name for name in interview.turns if key_of(name) in wanted)
        found[at] = Choice(names, "named") if names else "absent" if any(wanted) else "unclear"
    unknown = [name for name in asked if key_of(name) not in known]
    if not any(isinstance(each, Choice) for each in found.values()) or (keys and unknown):
        raise InputError(
            f"The marks have no speaker {quote_all(unknown)}. Give --participant one of "
            f"{quote_all(marked, 8)}, or a column that holds each row's."
        )
    return found


class _Rules:
    def __init__(self, interviews: Mapping[int, Interview], speakers: Column) -> None:
        # Marks of speech alone give all of it one label, and so does a diarization that failed.
        self._tells_apart = any(len(it.turns) > 1 for it in interviews.values())
        # A speaker `1` meets a label `1` by chance, but not in most recordings.
        matches = {it for at, it in interviews.items() if _called(it.turns, speakers[at])}
        distinct = set(interviews.values())
        self._names_speakers = 2 * len(matches) > len(distinct)
        self._heard_with = defaultdict[str, set[object]](set)
        for at, interview in interviews.items():
            for name in interview.turns:
                self._heard_with[key_of(name)].add(speakers[at] or interview)
        self._people = len({speakers[at] or it for at, it in interviews.items()})
        # In a few recordings, it is as likely to be an interviewer who came once.
        self._has_regulars = 2 * sum(bool(self._rare(it)) for it in distinct) > len(distinct)

    def choose(self, interview: Interview, speaker: str | None) -> Choice | Reason:
        names = _candidates(interview)
        own, usual = (
            _called(names, speaker),
            [n for n in names if PARTICIPANT.fullmatch(key_of(n))],
        )
        if own and (self._names_speakers or not _are_anonymous(own)):
            return Choice(own, "speaker")
        if usual:
            return Choice(tuple(usual), "usual")
        if len(names) == 1 < len(interview.turns):
            return Choice(tuple(names), "not_interviewer")
        if self._has_regulars and (rare := self._rare(interview)):
            return Choice(rare, "not_recurring")
        if (met := self._met(interview)) and min(met.values()) > self._people / 2:
            return "unclear"
        if not names or (self._names_speakers and speaker and not _are_anonymous(names)):
            return "absent"
        talk = {name: lengths(interview.turns[name]).sum() for name in names}
        first, *rest = sorted(names, key=talk.__getitem__, reverse=True)
        is_close = rest and talk[first] < LEAD * talk[rest[0]]
        return "unclear" if is_close or not self._tells_apart else Choice((first,), "talks_most")

    def _rare(self, interview: Interview) -> tuple[str, ...]:
        """Several interviewers may share the work, so that none is in most recordings."""
        met = self._met(interview)
        found = (tuple(name for name in met if met[name] <= most) for most in (self._people / 2, 1))
        return next((names for names in found if len(names) == 1), ())

    def _met(self, interview: Interview) -> dict[str, int]:
        """In how many people's recordings each name is, where that can tell anything."""
        names = _candidates(interview)
        if self._people < LEAST_PEOPLE or _are_anonymous(names):
            return {}
        return {name: len(self._heard_with[key_of(name)]) for name in names}


def _candidates(interview: Interview) -> list[str]:
    return [name for name in interview.turns if not INTERVIEWER.fullmatch(key_of(name))]


def _called(names: Collection[str], speaker: str | None) -> tuple[str, ...]:
    return tuple(name for name in names if speaker and key_of(name) == key_of(speaker))


def _are_anonymous(names: Collection[str]) -> bool:
    return all(ANONYMOUS.fullmatch(key_of(name)) for name in names)

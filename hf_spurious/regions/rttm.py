"""NIST's RTTM, and the UEM files that say which part of a recording it covers."""

import re
from collections import defaultdict

from ..column_names import name_key
from ..rows.times import TimeColumn
from .labels import SILENCE, WORDS
from .marks import SECONDS, Kind, Mark, Marked, Reading

KINDS = {
    "SPEAKER": Kind.SPEECH,
    "LEXEME": Kind.SPEECH,
    "NON-LEX": Kind.UNSURE,  # a laugh or a cough
    "NOSCORE": Kind.UNSURE,
    "NO_RT_METADATA": Kind.UNSURE,
    "NON-SPEECH": Kind.SILENCE,
}
OTHER_TYPES = {"SPKR-INFO", "SEGMENT", "FILLER", "EDIT", "IP", "SU", "CB", "A/P"}
NO_NAME = {"<na>", "waveform", "stream", "audio"}  # what pyannote writes for audio in memory
# The name may hold spaces, though it should not. After it come the channel and the times.
NAME_AND_TIMES = re.compile(r"(.+?) (?:\w|\d+|<NA>) (\S+) (\S+)(?: (?=[<a-zA-Z])(.*))?")
DURATION = TimeColumn("duration", "duration")
RTTM_CURE = "A line of RTTM is: SPEAKER FILE 1 START DURATION <NA> <NA> TALKER <NA> <NA>"


def read_rttm(text: str, reading: Reading) -> list[Marked]:
    found: dict[str, list[Mark]] = defaultdict(list)
    for number, (first, *fields) in _lines(text):
        if first.upper() in OTHER_TYPES:
            continue
        match = NAME_AND_TIMES.fullmatch(" ".join(fields))
        if not match or first.upper() not in KINDS:
            reading.fault(number, "this is no line of RTTM", RTTM_CURE)
            continue
        talker = "".join((match[4] or "").split()[2:3])
        is_nobody = SILENCE.fullmatch(name_key(talker)) or WORDS.fullmatch(name_key(talker))
        kind = Kind.SILENCE if is_nobody and first.upper() == "SPEAKER" else KINDS[first.upper()]
        marks = reading.mark(number, match.group(2, 3), talker, (SECONDS, DURATION))
        found[match[1]] += [mark._replace(kind=kind, talker=talker) for mark in marks]
    if reading.is_of_one and len(found) < 2 and {name.lower() for name in found} <= NO_NAME:
        return [Marked(reading.where, next(iter(found.values()), []))]
    return _each(found, reading)


def read_uem(text: str, reading: Reading) -> list[Marked]:
    found: dict[str, list[Mark]] = defaultdict(list)
    for number, fields in _lines(text):
        if len(fields) < 4:
            reading.fault(number, "this is no line of UEM", "A line of UEM is: FILE 1 START END")
            continue
        marks = reading.mark(number, fields[-2:])
        found[" ".join(fields[:-3])] += [mark._replace(kind=Kind.COVERED) for mark in marks]
    return _each(found, reading)


def _lines(text: str) -> list[tuple[int, list[str]]]:
    lines = enumerate(map(str.split, text.split("\n")), 1)
    return [(at, fields) for at, fields in lines if fields and fields[0][0] not in ";#"]


def _each(found: dict[str, list[Mark]], reading: Reading) -> list[Marked]:
    return [Marked(reading.where, own, name, own[0].line) for name, own in found.items() if own]

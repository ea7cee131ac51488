"""TalkBank's CHAT. An utterance is speech where its time bullets say."""

import re
from collections.abc import Iterator

from ..audio.stored import Time
from .marks import END, START, Kind, Mark, Marked, Reading

# Old files name the media in each bullet. Text copied out of CLAN has dots round it.
BULLET = re.compile(r'[\x15•·](?:%(?:snd|mov):"[^"]*"_)?(\d{1,12})_(\d{1,12})-?[\x15•·]')
WORD = re.compile(r"\w")
POSTCODE = re.compile(r"\[[^][]*\]")


def read_chat(text: str, reading: Reading) -> list[Marked]:
    marks: list[Mark] = []
    media = None
    reached = START  # the start of the last bullet
    untimed = set[str]()  # the talkers of the lines after it that have none
    for number, tier in _tiers(text):
        if tier.lower().startswith("@media:"):
            media = tier.partition(":")[2].partition(",")[0].strip()
        if not tier.startswith("*"):
            continue
        talker, bullets = tier[1:].partition(":")[0].strip(), list(BULLET.finditer(tier))
        for bullet in bullets:
            start, end = (Time(int(ms) / 1000) for ms in bullet.groups())
            if start == end:  # an aligner that failed
                untimed.add(talker)
                continue
            marks += _unsure(min(reached, start), max(reached, start), untimed)
            line = number + tier.count("\n", 0, bullet.start())
            marks.append(Mark(start, end, line, talker=talker))
            reached, untimed = start, set()
        rest = tier[bullets[-1].end() :] if bullets else "all of it"
        if WORD.search(POSTCODE.sub("", rest)):
            untimed.add(talker)
    if not marks:  # it was never linked to the audio, so its recording has no regions
        return []
    marks += _unsure(reached, END, untimed)
    return [Marked(reading.where, marks, alias=media)]


def _unsure(start: Time, end: Time, talkers: set[str]) -> list[Mark]:
    return [Mark(start, end, 0, "", Kind.UNSURE, talker) for talker in sorted(talkers)]


def _tiers(text: str) -> Iterator[tuple[int, str]]:
    """Each with the lines that continue it."""
    number = 1
    for tier in re.split(r"\n(?=[*%@])", text):
        yield number, tier
        number += tier.count("\n") + 1

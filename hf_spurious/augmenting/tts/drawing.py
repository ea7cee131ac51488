"""Texts for every class, in the proportions that were asked for."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ...errors import InputError
from ...phrasing import count, listing, quote
from ...runtime import Runtime
from .sieve import DROPS, Sieve
from .spoken import spoken

AT_ONCE = 32
FREE_DRAWS, DRAWS_EACH = 48, 8  # a class may draw so many, and so many more for each text kept
LEAST_SHARE = 0.1  # of the texts asked for


@dataclass(frozen=True)
class Drawn:
    texts: dict[str, list[str]]
    written: int
    dropped: dict[str, int]
    shortest: str | None  # the class that held the others back


def draw(
    write: Callable[[str, int], Sequence[str | None]],
    sieve: Sieve,
    wanted: Mapping[str, int],
    runtime: Runtime,
) -> Drawn:
    """If one class falls short, all do: or else a synthetic sound would be a sign of the others."""
    kept: dict[str, list[str]] = {label: [] for label in wanted}
    written, dropped = Counter[str](), dict.fromkeys(DROPS, 0)
    goals, shortest = dict(wanted), None
    with runtime.progress_bar("Writing texts", sum(wanted.values()), "text") as bar:
        while waiting := [label for label in goals if len(kept[label]) < goals[label]]:
            label = min(waiting, key=lambda each: len(kept[each]) / goals[each])
            own = kept[label]
            if written[label] >= FREE_DRAWS + DRAWS_EACH * len(own):
                shortest, share = label, len(own) / wanted[label]
                if share < LEAST_SHARE:
                    raise InputError(_too_few(label, len(own), written[label], dropped))
                goals = {each: round(share * number) for each, number in wanted.items()}
                continue
            for text in write(label, min(AT_ONCE, 2 * (goals[label] - len(own)) + 2)):
                if len(own) == goals[label]:
                    break
                written[label] += 1
                said = spoken(text or "")
                if why := "degenerate" if text is None else sieve.why_dropped(said):
                    dropped[why] += 1
                else:
                    own.append(said)
                    bar.update()
    texts = {label: own[: goals[label]] for label, own in kept.items()}
    return Drawn(texts, written.total(), dropped, shortest)


def _too_few(label: str, kept: int, written: int, dropped: Mapping[str, int]) -> str:
    kinds = listing((f"{number:,} as {kind}" for kind, number in dropped.items() if number), 5)
    cure = "Give more --tts-steps, or another --language-model."
    if 2 * (dropped["copy"] + dropped["repeat"]) >= sum(dropped.values()):
        cure = (
            "The transcripts are too few or too alike to learn from, as read sentences are. "
            "Give fewer --tts-steps, leave the class out with --where, or use --method voice."
        )
    return (
        f"Of {count(written, 'text')} written for {quote(label)}, {kept:,} could be used. "
        f"Over all classes, tts dropped {kinds}. {cure}"
    )

"""Did it help, and is the gain real?"""

from collections.abc import Sequence

from ..probes.outcome import LEAST_AUC
from .results import BACKGROUND, Figure, Gain, Line

CHANCE = 0.5
Compared = Sequence[tuple[Line, Gain]]


def answer(lines: Sequence[Line]) -> tuple[bool | None, str]:
    """Whether any line helped beyond noise, and a sentence each on the gain and on the rooms."""
    compared = [(line, line.gain) for line in lines if line.gain]
    helped = [(line, gain) for line, gain in compared if _has_helped(line, gain)]
    if helped:
        line, gain = max(helped, key=lambda pair: pair[1].auc.value + pair[1].micro_f1.value)
        others = f", and {len(helped) - 1} more of the {len(compared)} lines did too"
        first = f"It helped: {_change(line, gain, 'raised')}, beyond noise"
        return True, f"{first}{others * (len(helped) > 1)}. {_on_rooms(line, lines, 'gain')}"
    rooms = _on_rooms(lines[-1], lines, "scores")
    return (False if compared else None), f"{_no_gain(lines, compared)} {rooms}"


def _has_helped(line: Line, gain: Gain) -> bool:
    """Rising to chance is no gain, and nor is a micro-F1 bought with a worse ranking."""
    has_risen = gain.auc.ci[0] > 0 or (gain.micro_f1.ci[0] > 0 and gain.auc.value >= 0)
    return has_risen and line.auc.ci[0] > CHANCE


def _no_gain(lines: Sequence[Line], compared: Compared) -> str:
    if not compared:
        cure = "--original SOURCE" if lines[0].name == BACKGROUND else "a folder from `augment`"
        return f"There is no augmentation to compare: give {cure}, or --spec."
    if all(line.auc.ci[0] <= CHANCE for line in lines):
        return "No gain is shown: no line's AUC can be told from chance."
    if hurt := [pair for pair in compared if min(pair[1].auc.ci[1], pair[1].micro_f1.ci[1]) < 0]:
        line, gain = min(hurt, key=lambda pair: pair[1].auc.value + pair[1].micro_f1.value)
        return f"No gain is shown, and {_change(line, gain, 'lowered')}."
    line, gain = max(compared, key=lambda pair: pair[1].micro_f1.value)
    return (
        f"No gain is shown: the best line, {line.name} with the {line.classifier} classifier, "
        f"moved micro-F1 by {signed(gain.micro_f1)}."
    )


def _change(line: Line, gain: Gain, verb: str) -> str:
    low, high = gain.micro_f1.ci
    is_sure = low > 0 if verb == "raised" else high < 0
    name, figure = ("micro-F1", gain.micro_f1) if is_sure else ("AUC", gain.auc)
    who = "all together" if len(set(line.methods) - {BACKGROUND}) > 1 else line.name
    return f"{who} {verb} the {line.classifier} classifier's {name} by {signed(figure)}"


def _on_rooms(line: Line, lines: Sequence[Line], what: str) -> str:
    auc, before = line.non_speech_auc, lines[0].non_speech_auc
    if auc is None:
        return f"There is too little non-speech to tell if the rooms lie behind the {what}."
    if _predicts(auc):
        return (
            f"The non-speech alone gives an AUC of {plain(auc)}, so the {what} may come from how "
            "the classes were recorded."
        )
    if before and _predicts(before):
        return (
            f"The repair took the non-speech AUC from {before.value:.2f} to {plain(auc)}, so a "
            "score that fell with it had leant on the rooms."
        )
    return f"The non-speech alone gives an AUC of {plain(auc)}, which " + (
        "is too unsure to rule out a shortcut."
        if auc.value >= LEAST_AUC or auc.ci[1] >= 0.8
        else "is no sign of a shortcut."
    )


def _predicts(auc: Figure) -> bool:
    return auc.ci[0] > CHANCE and auc.value >= LEAST_AUC


def plain(figure: Figure) -> str:
    return f"{figure.value:.2f} ({figure.ci[0]:.2f} to {figure.ci[1]:.2f})"


def signed(figure: Figure) -> str:
    return f"{figure.value:+z.2f} ({figure.ci[0]:+z.2f} to {figure.ci[1]:+z.2f})"

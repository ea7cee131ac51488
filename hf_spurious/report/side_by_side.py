"""The versions side by side, in the words that the terminal and the page share."""

from collections.abc import Iterator

from ..phrasing import count, listing
from ..results.enhancement import Hearing, SideBySide, Version

TITLES = {
    "original": "original",
    "resampled": "resampled to {rate:,} Hz",
    "enhanced": "enhanced",
    "resampled_enhanced": "resampled, then enhanced",
}
PROCESSING = {
    "resampled": "resampling",
    "enhanced": "enhancement",
    "resampled_enhanced": "resampling and enhancement",
}
THINGS = {
    "hum": "the hum",
    "tone": "the tone",
    "digital_silence": "the digital silence",
    "dc_offset": "the DC offset",
    "non_speech": "the difference that the CNN hears",
}
MOST_NAMED = 3


def title(compared: SideBySide, version: Version) -> str:
    return TITLES[version.name].format(rate=compared.rate)


def figure(hearing: Hearing) -> str:
    if hearing.auc is None or hearing.ci is None:
        return "not run"
    return f"{hearing.auc:.2f} ({hearing.ci[0]:.2f}-{hearing.ci[1]:.2f})"


def sentences(compared: SideBySide) -> list[str]:
    """What happened to each version, and what does not follow from that."""
    processed = compared.versions[1:]
    told = [" ".join(_of_version(version)) for version in processed]
    if compared.untested:
        told.append(f"Not tested again: {_named(compared.untested)}, which is not in the gaps.")
    cautions = ["Only the original can flag."]
    if any(version.unheard for version in processed):
        cautions.append(
            "A difference that vanishes from the gaps does not clear the data: "
            "it may be too faint there, and remain under the speech."
        )
    if any(version.new for version in processed):
        cautions.append(
            "A new difference does not accuse the data: processing follows the talker too, and can "
            "turn a soft voice into a loud room."
        )
    return [*told, " ".join(cautions)]


def terminal_lines(compared: SideBySide) -> list[str]:
    """A table of at most 72 columns, to print as it is. `sentences` go under it, wrapped."""
    rows = [["AUC", *compared.versions[0].probes]]
    for version in compared.versions:
        cells = (figure(each) + "*" * each.differs for each in version.probes.values())
        rows.append([version.name.replace("_", "+"), *cells])
    lines = [f"{name:18} {' '.join(f'{c:17}' for c in cells)}".rstrip() for name, *cells in rows]
    return lines + ["* The classes differ."] * any("*" in line for line in lines)


def _of_version(version: Version) -> Iterator[str]:
    processing = PROCESSING[version.name]
    if version.heard:
        verb = "outlives" if len(version.heard) == 1 else "outlive"
        yield _sentence(f"{_named(version.heard)} {verb} {processing}")
    if version.unheard:
        verb = "passes" if len(version.unheard) == 1 else "pass"
        yield _sentence(f"after {processing}, {_named(version.unheard)} no longer {verb} the test")
    if version.new:
        aspects = listing(map(_aspect, version.new), MOST_NAMED)
        yield f"After {processing} the classes differ in {aspects}, which they did not before."
    if not (version.heard or version.unheard or version.new):
        yield _with_no_change(version, processing)
    if version.failed_rows:
        yield f"{count(version.failed_rows, 'row')} could not be processed."


def _with_no_change(version: Version, processing: str) -> str:
    if all(hearing.auc is None for hearing in version.probes.values()):
        return f"After {processing}, too little is left to test."
    if any(hearing.differs for hearing in version.probes.values()):
        return f"After {processing} the gaps differ as they did before."
    return f"After {processing}, no probe tells the classes apart by their gaps."


def _named(kinds: list[str]) -> str:
    things = (THINGS.get(kind, f"the difference in {_aspect(kind)}") for kind in kinds)
    return listing(things, MOST_NAMED)


def _aspect(kind: str) -> str:
    return {"non_speech": "what the CNN hears", "dc_offset": "DC offset"}.get(
        kind, kind.replace("_", " ")
    )


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."

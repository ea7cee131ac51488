"""The corpora of verdicts.py. Each has an answer that is known by construction."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import planted

Row = dict[str, str]
Edit = Callable[[list[Row], np.random.Generator], list[Row]]


@dataclass(frozen=True)
class Case:
    name: str
    repeats: int
    scenarios: tuple[str, ...]  # taken in turn; none means the real recordings of speechocean
    corpus: dict[str, Any] = field(default_factory=dict)
    edit: Edit = lambda rows, _: rows
    check: dict[str, Any] = field(default_factory=dict)
    kind: str | None = None  # what the first `conditions` finding should be

    def write(self, recordings: Path, folder: Path, repeat: int, seed: int) -> Path:
        """The path of the corpus's table."""
        source = recordings.resolve() / "speechocean"
        if self.scenarios:
            source = folder / "audio"
            scenario = planted.SCENARIOS[self.scenarios[repeat % len(self.scenarios)]]
            planted.write_corpus(recordings, source, scenario, seed=seed, **self.corpus)
        with (source / "metadata.csv").open() as file:
            _, *lines = csv.reader(file)
        rows = [{"file": str(source / f), "label": label, "speaker": s} for f, label, s in lines]
        with (folder / "rows.csv").open("w", newline="") as file:
            table = csv.DictWriter(file, list(rows[0]))
            table.writeheader()
            table.writerows(self.edit(rows, np.random.default_rng(seed + 1)))
        return folder / "rows.csv"


def dealt_into(classes: int) -> Edit:
    def edit(rows: list[Row], rng: np.random.Generator) -> list[Row]:
        speakers = list(rng.permutation(sorted({row["speaker"] for row in rows})))
        return [row | {"label": f"c{speakers.index(row['speaker']) % classes}"} for row in rows]

    return edit


def few_cases(rows: list[Row], _: np.random.Generator) -> list[Row]:
    cases = [row for row in rows if row["label"] == "case"]
    return [row for row in rows if row not in cases[10:]]


def two_sittings_each(rows: list[Row], _: np.random.Generator) -> list[Row]:
    """Each speaker gives both labels, in two rooms."""
    rooms = {
        label: sorted({row["speaker"] for row in rows if row["label"] == label})
        for label in ("case", "control")
    }
    return [row | {"speaker": f"p{rooms[row['label']].index(row['speaker'])}"} for row in rows]


def takes(speakers: int, each: int) -> dict[str, int]:
    return {"speakers": speakers, "takes": each, "seconds": 4}


ANY_NULL = tuple(planted.NULLS)
NO_SPEAKERS = {"group": "none"}
KINDS = {
    "noise": "noise_level",
    "tilt": "spectral_shape",
    "hum": "hum",
    "typing": "transients",
    "bandwidth": "bandwidth",
    "mp3": "bandwidth",
    "gate": "digital_silence",
}

NULLS = [
    *(Case(name, 20, (name,)) for name in planted.NULLS),
    Case("soft-voice, levelled", 20, ("soft-voice",), {"levelled": True}),
    Case("16 speakers", 25, ANY_NULL, {"speakers": 16}),
    Case("64 speakers x 30 s", 15, ANY_NULL, {"speakers": 64, "seconds": 30}),
    Case("128 speakers x 15 s", 15, ANY_NULL, {"speakers": 128, "seconds": 15}),
    Case("16 speakers x 180 s", 10, ANY_NULL, {"speakers": 16, "seconds": 180}),
    Case("8 takes of 4 s", 25, ANY_NULL, takes(32, 8)),
    Case("10 against 30 speakers", 20, ANY_NULL, {"speakers": 60, "seconds": 20}, few_cases),
    Case("4 classes of 12", 20, ("none",), {"speakers": 48, "seconds": 20}, dealt_into(4)),
    Case("two labels a speaker", 20, ANY_NULL, takes(32, 4), two_sittings_each),
    Case("speechocean, random labels", 30, (), edit=dealt_into(2)),
]
HIDDEN = [
    *(
        Case(
            f"{speakers} speakers x {each} takes",
            10,
            ANY_NULL,
            takes(speakers, each),
            check=NO_SPEAKERS,
        )
        for speakers, each in [(8, 20), (16, 8), (32, 8), (128, 2)]
    ),
    Case("speechocean, random labels", 20, (), edit=dealt_into(2), check=NO_SPEAKERS),
]
CONFOUNDS = [
    *(
        Case(name, 20 if name == "noise" else 10, (name,), kind=KINDS.get(name))
        for name in planted.CONFOUNDS
    ),
    *(
        Case(f"{name} 0.5", 10, (name,), {"strength": 0.5}, kind=KINDS[name])
        for name in ("hum", "typing")
    ),
]
FAINT = [
    Case("noise 0.5", 20, ("noise",), {"strength": 0.5}),
    Case("tilt 0.3", 20, ("tilt",), {"strength": 0.3}),
    Case("typing 0.25", 20, ("typing",), {"strength": 0.25}),
    Case("hum 0.25", 20, ("hum",), {"strength": 0.25}),
    Case("hum, share 0.8", 20, ("hum",), {"share": 0.8}),
]
FAINT_AT_64 = [
    Case(case.name, 20, case.scenarios, case.corpus | {"speakers": 64}, check={"probes": "cnn"})
    for case in FAINT
]
STUDIES = {
    "nulls": NULLS,
    "nulls, speakers hidden": HIDDEN,
    "confounds": CONFOUNDS,
    "faint confounds": FAINT,
    "faint confounds, 64 speakers, CNN alone": FAINT_AT_64,
}

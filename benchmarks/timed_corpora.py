"""The corpora that the speed benchmarks time. Each is written once, and then found again."""

import argparse
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas
import planted
import pyarrow as pa
import pyarrow.parquet as pq
import soundfile
import soxr
from joblib import Parallel, delayed

SHARDS, GROUP_ROWS = 20, 100


class Corpora:
    def __init__(self, recordings: Path, scratch: Path, seed: int) -> None:
        self.recordings, self.scratch, self.seed = recordings.resolve(), scratch.resolve(), seed

    def planted(self, scenario: str, speakers: int, takes: int, seconds: int) -> Path:
        """With two more labels, dealt to the speakers at random: `random` of 2 and `fifty`."""

        def write(folder: Path) -> None:
            sizes: dict[str, Any] = {"speakers": speakers, "takes": takes, "seconds": seconds}
            planted.write_corpus(
                self.recordings, folder, planted.SCENARIOS[scenario], **sizes, seed=self.seed
            )
            table = pandas.read_csv(folder / "metadata.csv")
            dealt = np.random.default_rng(self.seed).permutation(speakers).repeat(takes)
            for name, classes in (("random", 2), ("fifty", 50)):
                table[name] = [f"class {number}" for number in dealt % classes]
            table.to_csv(folder / "metadata.csv", index=False)

        return self._once(f"{scenario}-{speakers}x{takes}x{seconds}-{self.seed}", write)

    def as_mp3(self, corpus: Path) -> Path:
        return self._converted(corpus, "mp3", _to_mp3)

    def as_48k_stereo(self, corpus: Path) -> Path:
        return self._converted(corpus, "wav", _to_48k_stereo)

    def as_parquet(self, corpus: Path) -> Path:
        def write(folder: Path) -> None:
            folder.mkdir()
            table = pandas.read_csv(corpus / "metadata.csv")
            for number, rows in enumerate(np.array_split(np.arange(len(table)), SHARDS)):
                part = table.iloc[rows].to_dict("list")
                part["audio"] = [
                    {"bytes": (corpus / name).read_bytes(), "path": name}
                    for name in part.pop("file_name")
                ]
                pq.write_table(pa.table(part), folder / f"{number:02d}.parquet", GROUP_ROWS)

        return self._once(f"{corpus.name}-parquet", write)

    def with_three_hours(self, corpus: Path) -> Path:
        def lengthen(source: Path, target: Path) -> None:
            samples, rate = soundfile.read(source, dtype="int16")
            is_long = source.name == "s0000_000.wav"
            soundfile.write(
                target, np.resize(samples, 3 * 3600 * rate) if is_long else samples, rate
            )

        return self._converted(corpus, "wav", lengthen)

    def _converted(self, corpus: Path, suffix: str, convert: Callable[[Path, Path], None]) -> Path:
        def write(folder: Path) -> None:
            folder.mkdir()
            table = pandas.read_csv(corpus / "metadata.csv")
            names = table["file_name"].str.replace(".wav", f".{suffix}")
            pairs = zip(table["file_name"], names, strict=True)
            Parallel(-1)(delayed(convert)(corpus / old, folder / new) for old, new in pairs)
            table.assign(file_name=names).to_csv(folder / "metadata.csv", index=False)

        return self._once(f"{corpus.name}-{convert.__name__.strip('_')}", write)

    def _once(self, name: str, write: Callable[[Path], None]) -> Path:
        folder = self.scratch / name
        if not folder.exists():
            self.scratch.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self.scratch) as draft:
                write(Path(draft, name))
                Path(draft, name).rename(folder)
        return folder


def _to_mp3(source: Path, target: Path) -> None:
    soundfile.write(target, *soundfile.read(source, dtype="float32"))


def _to_48k_stereo(source: Path, target: Path) -> None:
    samples, rate = soundfile.read(source, dtype="float32")
    samples = soxr.resample(samples, rate, 48_000)
    soundfile.write(target, np.column_stack([samples, 0.8 * samples]), 48_000)


def from_the_command_line(description: str) -> Corpora:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("scratch", type=Path, help="where the corpora are written, and kept")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    return Corpora(options.recordings, options.scratch, options.seed)

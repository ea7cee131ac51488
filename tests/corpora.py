"""Small corpora with a known answer, made from the demo's voice."""

import csv
import io
from dataclasses import dataclass, replace

import av
import datasets
import numpy as np
import pyarrow as pa
import soundfile
import soxr

import hf_spurious as hs
from hf_spurious.demo import Speaker, record
from hf_spurious.request import Request
from hf_spurious.rows.corpus import choose_rows
from hf_spurious.runtime import Runtime
from hf_spurious.sources import open_source

RATE = 16_000


@dataclass(frozen=True)
class Row:
    name: str
    label: str
    speaker: str
    samples: np.ndarray
    stored: bytes | None = None

    @property
    def data(self):
        return wav(self.samples) if self.stored is None else self.stored


def make_rows(speakers, takes=1, classes=("case", "control"), hum=(), seconds=3, seed=0):
    rng = np.random.default_rng(seed)
    rows = []
    for number in range(speakers):
        speaker, label = Speaker.draw(rng), classes[number % len(classes)]
        for take in range(takes):
            samples = record(speaker, seconds, rng, hum=label in hum).astype(np.float32)
            rows.append(Row(f"s{number:02d}_{take}.wav", label, f"s{number:02d}", samples))
    return rows


def speech(seconds=3, seed=0):
    return make_rows(1, seconds=seconds, seed=seed)[0].samples


def change(rows, label, **makers):
    """The rows, with fields of one class made anew from each row."""
    return [
        replace(row, **{field: make(row) for field, make in makers.items()})
        if row.label == label
        else row
        for row in rows
    ]


def wav(samples, rate=RATE, subtype="PCM_16", format="WAV"):
    buffer = io.BytesIO()
    samples = samples if rate == RATE else soxr.resample(samples, RATE, rate)
    soundfile.write(buffer, samples, rate, subtype, format=format)
    return buffer.getvalue()


def encode(samples, container, codec, rate=RATE):
    buffer = io.BytesIO()
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate = RATE
    with av.open(buffer, "w", format=container) as file:
        stream = file.add_stream(codec, rate=rate, layout="mono")
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def write_files(folder, rows, path=lambda row: row.name):
    for row in rows:
        file = folder / path(row)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(row.data)
    return folder


def write_table(path, lines, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(lines)
    return path


def table_of(rows):
    return [("file_name", "label", "speaker"), *((r.name, r.label, r.speaker) for r in rows)]


def write_folder(folder, rows):
    write_files(folder, rows)
    write_table(folder / "metadata.csv", table_of(rows))
    return folder


def dataset_of(rows, decode=False):
    columns = {
        "audio": [{"bytes": row.data, "path": row.name} for row in rows],
        "label": [row.label for row in rows],
        "speaker": [row.speaker for row in rows],
    }
    return datasets.Dataset(pa.table(columns)).cast_column("audio", datasets.Audio(decode=decode))


def check(source, **options):
    """The real pipeline, with fewer seeds and no workers to wait for."""
    return hs.check(source, **{"seeds": 2, "jobs": 1, "progress": False, "cache": False} | options)


def read(source, cache=False, **request):
    """The rows as chosen, before any audio is decoded."""
    asked = Request.of(**request)
    return choose_rows(open_source(source, asked, Runtime(progress=False, cache=cache)), asked)


def outcome(report):
    """What must not depend on how the data is stored."""
    data = report.data
    counts = data.rows, data.groups, data.classes, data.unused, data.revision
    return report.verdict, report.probes, report.findings, report.non_speech, counts

"""The files and data sets that the manual's examples take for granted."""

import io
import json
import shutil

import pandas as pd
import pyarrow.parquet as pq
from corpora import RATE, dataset_of, make_rows, wav, write_files, write_table
from manual import fences
from sounds import TALK, beeps, corpus, room

import hf_spurious as hs

SPEECH = 0.7, 2.4  # roughly where each made recording has its phrase


def write_inputs(place):
    """Gives the files of a data set for the Hub."""
    rows = make_rows(16, seconds=2, classes=("patient", "control"), hum={"patient"})
    _write_recordings(place / "recordings", rows)
    _write_marks(place, rows)
    write_files(
        place / "crema/AudioWAV", rows, lambda r: f"{r.speaker[1:]}_A_{r.label.upper()}_.wav"
    )
    people = {"participant_id": [r.speaker for r in rows], "diagnosis": [r.label for r in rows]}
    pd.DataFrame(people).to_excel(place / "people.xlsx", index=False)
    scores = ((row.name, row.samples.std()) for row in rows)
    write_table(place / "model.csv", [("file_name", "score"), *scores])
    clips = [("talk.wav", TALK[0], "the kettle", "ok"), ("bark.wav", beeps(2), "", "dog")]
    corpus(place / "data", "text kind", [*clips, ("more.wav", TALK[1], "was warm", "ok")])
    (place / "sounds/environment").mkdir(parents=True)
    (place / "sounds/environment/fan.wav").write_bytes(wav(room(2, level=0.05)))
    for placeholder in ("DATA", "DIR", "SOURCE"):
        shutil.copytree(place / "recordings", place / placeholder)
    for name, page in {"policy.toml": "docs/policy.md", "check.toml": "docs/settings.md"}.items():
        toml = next(block for block in fences(page) if block.language == "toml")
        (place / name).write_text(toml.code, encoding="utf-8")
    (place / "results").mkdir()
    report = hs.check(place / "recordings", seeds=2, jobs=1, progress=False)
    (place / "results/report.json").write_text(report.to_json(), encoding="utf-8")

    shard = io.BytesIO()
    pq.write_table(dataset_of(rows).data.table, shard)
    card = b"---\nconfigs:\n- config_name: en\n  data_files: en/train.parquet\n---\n"
    return {"README.md": card, "en/train.parquet": shard.getvalue()}


def _write_recordings(folder, rows):
    start, end = SPEECH
    times = json.dumps([[start, end]]), 1000 * start, json.dumps([int(RATE * start)])
    header = "file_name", "diagnosis", "speaker", "words", "onset", "phones"
    lines = ((row.name, row.label, row.speaker, *times) for row in rows)
    write_table(write_files(folder, rows) / "metadata.csv", [header, *lines])


def _write_marks(place, rows):
    start, end = SPEECH
    rttm = "SPEAKER {} 1 {} {} <NA> <NA> PAR <NA> <NA>\n"
    chat = f"@Begin\n*PAR:\tthe kettle . \x15{1000 * start:.0f}_{1000 * end:.0f}\x15\n@End\n"
    names = [row.name.removesuffix(".wav") for row in rows]
    files = {f"transcripts/{name}.cha": chat for name in names} | {
        "speech.rttm": "".join(rttm.format(name, start, end - start) for name in names),
        f"marked/{names[0]}.rttm": rttm.format(names[0], start, end - start),
    }
    for name, text in files.items():
        (place / name).parent.mkdir(exist_ok=True)
        (place / name).write_text(text, encoding="utf-8")

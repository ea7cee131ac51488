"""Corpora with made-up lineage, for the tests of `baseline`."""

from dataclasses import replace

import pandas as pd
from corpora import write_files

from hf_spurious import lineage


def copies_of(rows):
    """Each a little softer, which is all that a leak needs."""
    return [replace(row, name=f"copy_{row.name}", samples=0.9 * row.samples) for row in rows]


def write_lineage(
    folder, real, copies=(), method="voice", tested=(), dropped=(), text=None, learnt=()
):
    """Speakers 0 and 1 lend each other their voices, and so do 2 and 3, and so on."""

    def cells(row, is_copy):
        number = int(row.speaker[1:])
        return {
            "file_name": row.name,
            "label": row.label,
            "speaker": row.speaker,
            "split": "test" if row.speaker in tested and not is_copy else "train",
            lineage.METHOD: method if is_copy else None,
            lineage.DONOR: f"s{number ^ 1:02d}" if is_copy else None,
            lineage.LEARNT_BY: "tts" if row.speaker in learnt else None,
            lineage.FAMILY: f"group {number // 2 if copies else number}",
            **({"text": text(row)} if text else {}),
        }

    table = pd.DataFrame([cells(r, False) for r in real] + [cells(r, True) for r in copies])
    write_files(folder, [*real, *copies])
    table.drop(columns=list(dropped)).to_csv(folder / "metadata.csv", index=False)
    return folder

"""docs/architecture.md promises that a new detector is one file and one line."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from corpora import speech, wav

import hf_spurious as hs

FILE = """
import numpy as np

def load(model):
    return 1.0

def probabilities(loaded, signal, gain):
    return np.full(len(signal.levels), loaded)
"""
TABLE, LINE = "DETECTORS = {\n", '    "everywhere": Kind(1, takes_model=False),\n'


def test_a_new_detector_is_one_file_and_one_line(tmp_path):
    package = shutil.copytree(Path(hs.__file__).parent, tmp_path / "hf_spurious")
    (package / "detectors" / "everywhere.py").write_text(FILE)
    names = package / "detector_names.py"
    names.write_text(names.read_text("utf-8").replace(TABLE, TABLE + LINE), "utf-8")

    (data := tmp_path / "data").mkdir()
    (data / "a.wav").write_bytes(wav(speech()))
    (tmp_path / "truth.csv").write_text("file_name,start,end\na.wav,1.5,2.5\n")
    words = "vad data --reference truth.csv --detectors silero+everywhere --jobs 1 --json"
    command = [sys.executable, "-m", "hf_spurious", *words.split()]
    scores = json.loads(subprocess.check_output(command, cwd=tmp_path))["detectors"]
    assert scores["everywhere"]["missed_non_speech"] == 1 > scores["silero"]["missed_non_speech"]
    assert scores["everywhere"]["flags"] == "--detector everywhere"

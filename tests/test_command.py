"""The command, run as a user runs it."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from corpora import make_rows, speech, wav, write_folder, write_table
from typer.testing import CliRunner

import hf_spurious as hs
from hf_spurious import pipeline
from hf_spurious.cli import app

COMMAND = [sys.executable, "-m", "hf_spurious"]
QUICK = ["--seeds", "2", "--jobs", "1"]
HOSTILE = "a|b <script>[bold]\n::error::x ##[error] =SUM(\x1b[2J"


def run(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def imported_by(*arguments):
    lines = run(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
    return {line.split("|")[-1].strip() for line in lines}


def test_a_folder_with_no_flags(folder, tmp_path):
    result = run("check", folder, "--out", tmp_path / "new" / "out")
    lines = result.stdout.splitlines()
    assert result.returncode == 1
    assert (
        "audio 'file_name', label 'label' ('case' and 'control'), speaker 'speaker'"
        in result.stderr
    )
    assert [line.split()[0] for line in lines if line[:1].strip()][:3] == ["FLAGGED", "Why", "Next"]
    assert len(lines) < 24
    assert max(map(len, lines)) <= 80
    assert sorted(path.name for path in tmp_path.glob("new/out/*")) == [
        "card.md",
        "report.html",
        "report.json",
        "scores.csv",
    ]
    report = hs.Report.load(tmp_path / "new" / "out" / "report.json")
    assert (report.settings["folds"], report.settings["seeds"]) == (8, 10)


def test_json_is_alone_on_standard_output_and_the_same_for_any_jobs(folder, clean):
    result = run("check", folder, "--json", "--seeds", 2, "--jobs", 3)
    assert json.loads(result.stdout) == clean.to_dict()


@pytest.mark.parametrize(("speakers", "status"), [(32, 0), (6, 3)])
def test_the_exit_status_is_the_verdict(speakers, status, tmp_path):
    write_folder(tmp_path, make_rows(speakers, seed=1))
    assert invoke("check", tmp_path, *QUICK).exit_code == status


def test_flags_override_a_settings_file(folder, tmp_path):
    (tmp_path / "s.toml").write_text('folds = 4\nseed = 7\nprobes = ["format"]')
    result = invoke(
        "check", folder, "--json", "--settings", tmp_path / "s.toml", "--seed", 0, *QUICK
    )
    report = json.loads(result.stdout)
    assert (report["settings"]["folds"], report["settings"]["seed"]) == (4, 0)
    assert list(report["probes"]) == ["format"]


def test_bad_input_is_one_line_and_status_2(folder):
    result = run("check", folder, "--label", "mood", "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("Error: There is no column 'mood'")
    assert result.stderr.count("\n") == 1


def test_an_unwritable_out_is_refused_before_the_work(folder):
    result = invoke("check", folder, "--out", folder / "metadata.csv")
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: Cannot write into")


def test_a_crash_is_status_2_with_a_traceback_only_if_asked(folder, monkeypatch):
    monkeypatch.setattr(pipeline, "measure", lambda *_: 1 / 0)
    plain, asked = invoke("check", folder), invoke("check", folder, "--traceback")
    assert (plain.exit_code, asked.exit_code) == (2, 2)
    assert "ZeroDivisionError" in plain.stderr
    assert "Traceback" not in plain.stderr
    assert "Traceback" in asked.stderr


def test_users_text_stays_text(rows, tmp_path):
    rows = [replace(r, label=HOSTILE if r.label == "case" else "健康") for r in rows]
    write_folder(tmp_path, [replace(rows[0], name="::error\n.wav", stored=b""), *rows])
    result = run("check", tmp_path, *QUICK, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    output = result.stdout + result.stderr
    assert result.returncode == 1
    assert "<script>[bold]\\n" in result.stdout
    assert not [command for command in ("::error", "##[", "\x1b") if command in output]


def test_help_imports_nothing_heavy():
    modules = imported_by("check", "--help")
    assert "typer" in modules
    assert not modules & {"numpy", "torch", "datasets", "pyarrow", "av", "scipy", "sklearn"}


def test_a_check_needs_neither_torchaudio_nor_torchcodec(folder):
    modules = imported_by("check", folder, *QUICK)
    assert "torch" in modules
    assert not modules & {"torchaudio", "torchcodec", "soundfile", "silero_vad"}


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_stopping_a_run_leaves_no_worker_and_no_file(how, tmp_path):
    data, scratch = tmp_path / "data", tmp_path / "scratch"
    data.mkdir(), scratch.mkdir()
    (data / "0.wav").write_bytes(wav(speech(seconds=120)))
    for number in range(1, 1000):
        (data / f"{number}.wav").hardlink_to(data / "0.wav")
    write_table(
        data / "metadata.csv", [("file", "label"), *((f"{n}.wav", n % 2) for n in range(1000))]
    )
    process = psutil.Popen(
        [*COMMAND, "check", data, "--jobs", "2", "--no-cache"],
        env=os.environ | {"TMPDIR": str(scratch), "HF_HOME": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    deadline = time.monotonic() + 120
    while sum(child.cpu_times().user > 1.5 for child in process.children()) < 2:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    workers = process.children(recursive=True)
    os.killpg(process.pid, signal.SIGINT) if how == "ctrl-c" else process.kill()
    stderr = process.communicate(timeout=60)[1]  # returns once every worker has let go of the pipe

    alive = psutil.wait_procs(workers, timeout=2)[1]
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    assert [path for path in scratch.rglob("*") if path.is_file()] == []
    if how == "ctrl-c":
        assert process.returncode == 130
        assert stderr.endswith("Interrupted.\n")
        assert "Traceback" not in stderr


def test_the_demo_shows_both_verdicts():
    result = run("demo")
    assert result.returncode == 0
    assert 0 < result.stdout.index("FLAGGED") < result.stdout.index("NO EVIDENCE")
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    assert "\n".join(result.stdout.splitlines()[1:5]) in readme

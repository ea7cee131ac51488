"""The Action's rules, without the wait for a check."""

import errno
import io
import os
import subprocess
import sys

import pytest
from action_runner import ROOT, read_outputs

from hf_spurious.action import caches
from hf_spurious.action.accepting import name_of, read_accept_lines
from hf_spurious.action.gate import Gate
from hf_spurious.action.privacy import fit_for_the_log, public_message
from hf_spurious.action.runner import Runner
from hf_spurious.errors import InputError, PublicError
from hf_spurious.phrasing import quote
from hf_spurious.results import Finding, Note
from hf_spurious.rows.paths import EXAMPLE_PATTERN, SPLIT_AND_LABEL_PATTERN

PROBE_OF = {"non_speech": "cnn", "leading_silence": "edges"}


def finding(kind, classes, auc=0.9):
    probe = PROBE_OF.get(kind, "conditions")
    return Finding(probe=probe, kind=kind, classes=list(classes), text="", next_step="", auc=auc)


def flagged(report, *findings, classes="abcd"):
    cnn = report.probes["cnn"]
    cnn = cnn.model_copy(update={"classes": dict.fromkeys(classes, cnn.classes["case"])})
    return report.model_copy(update={"findings": list(findings), "probes": {"cnn": cnn}})


@pytest.mark.parametrize(
    ("accept", "findings", "new"),
    [
        ("hum in a: x", [finding("hum", "a")], []),
        ("hum in a, b: x", [finding("hum", "b")], []),
        ("hum in a: x", [finding("hum", "ba")], ["hum in a, b"]),
        ("# known\n\nHum : x", [finding("hum", "ab")], []),
        ("hum: x", [finding("hum", "a"), finding("noise_level", "a")], ["noise_level in a"]),
        ("hum: x", [finding("non_speech", "a"), finding("hum", "a")], []),
        ("hum: x", [finding("non_speech", "a")], ["non_speech in a"]),
        ("hum: x", [finding("hum", "a"), finding("non_speech", "ab")], ["non_speech in a, b"]),
        ("hum: x", [finding("hum", "a", 0.7), finding("non_speech", "a")], ["non_speech in a"]),
        ("hum: x", [finding("hum", "abc"), finding("non_speech", "abcd")], []),
        (
            "leading_silence: x",
            [finding("leading_silence", "a"), finding("non_speech", "a")],
            ["non_speech in a"],
        ),
        ("non_speech: x", [finding("hum", "a"), finding("non_speech", "a")], ["hum in a"]),
    ],
)
def test_only_a_new_finding_stops_the_release(clean, accept, findings, new):
    gate = Gate.of(flagged(clean, *findings), read_accept_lines(accept), "flagged")
    assert [judged.name for judged in gate.new] == new
    assert gate.passes == (not new)


@pytest.mark.parametrize(
    "name", ["a, b", "a: b", "50%2C", "a in b", "a\nb\u2028c", "患者", "<= 24"]
)
def test_any_class_can_be_named(name):
    (line,) = read_accept_lines(f"{name_of('hum', [name])}: it is: known")
    assert (line.classes, line.reason) == ({name}, "it is: known")


def test_an_accepted_finding_does_not_hide_a_doubt(clean):
    report, lines = flagged(clean, finding("hum", "a")), read_accept_lines("hum: x")
    doubted = report.model_copy(update={"notes": [Note(kind="may_be_the_talker", text="")]})
    data = report.data.model_copy(update={"untested": {"case": "too short"}})
    assert Gate.of(report, lines, "inconclusive").passes
    for unsettled in (doubted, report.model_copy(update={"data": data})):
        assert not Gate.of(unsettled, lines, "inconclusive").passes
        assert Gate.of(unsettled, lines, "flagged").passes


@pytest.mark.parametrize("name", ["ann", "ann's", 'ann "o\'b"', "C:\\ann", "a\nann", "ann " * 50])
def test_quoted_text_is_hidden(name):
    error = InputError(f"No row's 'speaker_id' is {quote(name)}. Give it a metadata.csv.")
    assert public_message(error) == "No row's 'speaker_id' is [hidden]. Give it a metadata.csv."


def test_a_library_s_words_and_bare_paths_are_hidden():
    cause = ValueError("can't parse ann lee")
    error = InputError(f"Bad ({cause}) in /data/ann, C:\\ann and ann.wav. Pass --jobs 1.5.")
    error.__cause__ = cause
    expected = "Bad (ValueError) in [hidden], [hidden] and [hidden]. Pass --jobs 1.5."
    assert public_message(error) == expected


@pytest.mark.parametrize("example", [EXAMPLE_PATTERN, SPLIT_AND_LABEL_PATTERN, '"{id}_AUDIO"'])
def test_our_own_examples_are_shown(example):
    assert public_message(InputError(f"Use {example}.")) == f"Use {example}."


def test_other_errors_show_only_what_is_safe():
    assert public_message(PublicError("'org/name' is gated.")) == "'org/name' is gated."
    full = OSError(errno.ENOSPC, "ann", "ann.wav")
    assert public_message(full) == f"The system refused: {os.strerror(errno.ENOSPC)}."


@pytest.fixture
def runner(tmp_path, monkeypatch):
    for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("INPUT_TOKEN", "hf_secret\n")
    log = io.StringIO()
    return Runner(log, fit_for_the_log), log


def test_annotations_are_escaped_and_those_past_ten_become_lines(runner):
    runner, log = runner
    for _ in range(11):
        runner.annotate("error", "a: b,c", "5%\r\n::stop hf_secret")
    annotation = "::error title=a%3A b%2Cc::5%25%0D%0A: :stop ***"
    assert log.getvalue().splitlines() == [*[annotation] * 10, "a: b,c: 5% : :stop ***"]


def test_an_output_cannot_forge_another(runner, tmp_path):
    runner[0].set_output("report", "a\nverdict=no_evidence")
    assert read_outputs(tmp_path / "GITHUB_OUTPUT") == {"report": "a\nverdict=no_evidence"}


def test_a_long_summary_is_cut_to_fit(runner, tmp_path):
    for _ in range(3):
        runner[0].summarise("é\n" * 2**18)
    data = (tmp_path / "GITHUB_STEP_SUMMARY").read_bytes()
    assert 2**20 - 100 < len(data) <= 2**20
    assert data.decode().endswith("The report has the rest.\n")


def test_the_install_s_key_follows_the_code_and_the_system(tmp_path, monkeypatch):
    package = tmp_path / "hf_spurious"
    (package / "__pycache__").mkdir(parents=True)
    keys = [caches.install_key(tmp_path)]
    for file in (package / "a.py", tmp_path / "pyproject.toml"):
        file.write_text("new")
        keys.append(caches.install_key(tmp_path))
    for name in ("RUNNER_OS", "RUNNER_ARCH", "INPUT_TORCH_INDEX"):
        monkeypatch.setenv(name, "other")
        keys.append(caches.install_key(tmp_path))
    (package / "__pycache__" / "a.pyc").write_text("compiled")
    assert len(set(keys)) == len(keys)
    assert caches.install_key(tmp_path) == keys[-1]


def test_the_step_before_the_install_needs_no_library():
    command = [sys.executable, "-S", "-c", "import hf_spurious.action.plan"]
    assert subprocess.run(command, cwd=ROOT, check=False).returncode == 0

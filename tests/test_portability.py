"""Nothing assumes Linux, fork, UTF-8, or a library that merely happens to be installed."""

import ast
import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from dataclasses import replace
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from corpora import dataset_of, write_folder

import hf_spurious as hs
from hf_spurious.extras import need
from hf_spurious.phrasing import for_shell

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LABELS = {"case": "患者", "control": "témoin"}
NO_UTF_8 = {
    "LC_ALL": "C",
    "PYTHONUTF8": "0",
    "PYTHONCOERCECLOCALE": "0",
    "PYTHONIOENCODING": "cp1252",
    "PYTHONWARNDEFAULTENCODING": "1",
}
LIKE_WINDOWS = """
import os, sys, psutil

def refuse_if_open(event, arguments):
    paths = {"os.rename": arguments[:2], "os.remove": arguments[:1]}.get(event, ())
    ours = {os.path.realpath(path) for path in paths if "résultat" in os.fsdecode(path)}
    if ours and ours & {file.path for file in psutil.Process().open_files()}:
        os._exit(32)

sys.addaudithook(refuse_if_open)
"""


def run(folder, *arguments, status=0, **env):
    """Its standard output, read as on Windows."""
    paths = os.pathsep.join(map(str, (folder, ROOT)))
    env = os.environ | NO_UTF_8 | {"PYTHONPATH": paths} | env
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=env, capture_output=True)
    remarks = done.stderr.decode("cp1252", "replace")
    assert done.returncode == status, remarks
    assert not re.search(r"hf_spurious\S+ EncodingWarning", remarks)
    return done.stdout.decode("cp1252")


@pytest.fixture(scope="module")
def accented(rows):
    return [replace(r, name=f"é音{r.name}", label=LABELS[r.label]) for r in rows[::2]]


def test_commands_with_no_utf_8_and_no_moving_of_open_files(accented, tmp_path):
    write_folder(tmp_path / "données音", accented)
    (tmp_path / "sitecustomize.py").write_text(LIKE_WINDOWS, encoding="utf-8")
    command, out = (tmp_path, "-m", "hf_spurious"), tmp_path / "résultat"

    shown = run(*command, "check", "données音", "--probes=conditions", "--out", out, status=1)
    assert "'témoin'" in shown
    assert "\\u60a3\\u8005" in shown
    report = json.loads((out / "report.json").read_bytes())
    assert report["data"]["rows"] == len(accented)
    for name in ("report.html", "scores.csv"):
        assert "患者" in (out / name).read_text(encoding="utf-8")

    run(*command, "card", out / "report.json", "--readme", out / "fiche é.md")
    assert "患者" in (out / "fiche é.md").read_text(encoding="utf-8")

    printed = run(*command, "trim", "données音", "--out", out / "coupé", "--jobs=1", "--json")
    assert printed.isascii()  # and so it is JSON in any encoding
    assert str(out / "coupé") in json.loads(printed).values()
    assert {file.name for file in out.rglob("*.wav")} == {row.name for row in accented}


def test_workers_do_not_run_a_script_again(folder, tmp_path):
    """It has no `__main__` guard, which `spawn` would need."""
    script = f"""
import multiprocessing, hf_spurious as hs
multiprocessing.set_start_method("spawn", force=True)
print("started")
print(hs.check({str(folder)!r}, probes="conditions", jobs=2, cache=False).verdict)
"""
    (tmp_path / "script.py").write_text(script, encoding="utf-8")
    assert run(tmp_path, "script.py").split() == ["started", "flagged"]


def test_a_map_in_spawned_processes(rows, tmp_path):
    dataset = dataset_of(rows[:4])
    dataset.save_to_disk(tmp_path / "rows")
    script = """
import datasets, multiprocess, hf_spurious as hs
multiprocess.set_start_method("spawn")
mapped = datasets.load_from_disk("rows").map(hs.FeatureChunks(), batched=True, num_proc=2)
print(mapped["speech_segments"][:])
"""
    expected = dataset.map(hs.SpeechSegments(), batched=True)["speech_segments"][:]
    assert all(expected)
    assert json.loads(run(tmp_path, "-c", script)) == expected


@pytest.fixture(scope="module")
def source():
    """Each node of the package's syntax, with its file."""
    files = (ROOT / "hf_spurious").rglob("*.py")
    return [(file, node) for file in files for node in ast.walk(ast.parse(file.read_bytes()))]


def test_text_files_are_opened_with_an_encoding(source):
    """ruff's rule for this sees only a path that is made on the spot."""
    calls = (
        (file.name, ast.unparse(node))
        for file, node in source
        if isinstance(node, ast.Call)
        and getattr(node.func, "attr", "") in ("open", "read_text", "write_text")
    )
    as_text = re.compile(r"_text\(|\.open\('[rwxa]t?\+?'")
    assert [c for c in calls if as_text.search(c[1]) and not re.search("encoding=|utf", c[1])] == []


def names(requirements):
    return {re.sub("[_.]", "-", re.match(r"[\w.-]+", line)[0].lower()) for line in requirements}


def test_we_ask_for_what_we_import_and_no_more(source):
    modules = {a.name for _, node in source if isinstance(node, ast.Import) for a in node.names}
    modules |= {n.module for _, n in source if isinstance(n, ast.ImportFrom) and not n.level}
    tops = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    installed = packages_distributions()
    # Several may share a name, as those of pyannote do.
    givers = [names(installed[top]) for top in tops - {"hf_spurious"} if top in installed]
    extras = PROJECT["optional-dependencies"]
    optional = names(line for name in extras.keys() - {"dev"} for line in extras[name])
    core = names(PROJECT["dependencies"])
    assert [some for some in givers if not some & (core | optional)] == []
    assert core.difference(*givers) == {"silero-vad"}  # we only read its weights


def test_all_that_users_install_has_a_floor():
    extras = PROJECT["optional-dependencies"]
    lines = PROJECT["dependencies"] + [x for name in extras.keys() - {"dev"} for x in extras[name]]
    assert [line for line in lines if ">=" not in line and "hf-spurious" not in line] == []


@pytest.mark.parametrize(
    ("code", "cure"),
    [
        ("import no_such_library", r"needs library\. Install it with: .*pip install .hf-spurious"),
        ("import torchaudio", r"needs torchaudio, .*pip uninstall torch .*hf-spurious\[extra\]"),
        (  # as transformers hides the cause
            "try: import torchaudio\nexcept OSError: raise ModuleNotFoundError('Could not import')",
            "needs torchaudio, which does not load",
        ),
        ("raise OSError", r"fails to load \(OSError\)\. .* -c .import library"),
    ],
)
def test_a_library_that_does_not_load_names_its_cure(code, cure, tmp_path, monkeypatch):
    (tmp_path / "torchaudio").mkdir()
    (tmp_path / "torchaudio/__init__.py").write_text("raise OSError('no CUDA')", encoding="utf-8")
    (tmp_path / "library.py").write_text(code, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "torchaudio", raising=False)
    with pytest.raises(hs.InputError, match=cure):
        need("library", "extra", "It")


@pytest.mark.parametrize("has_pip", [True, False])
def test_an_extra_goes_into_the_running_environment(has_pip, tmp_path, monkeypatch):
    """The README never activates it, and uv makes it with no pip."""
    monkeypatch.setattr(sys, "executable", python := str(tmp_path / "my venv/python"))
    monkeypatch.delitem(sys.modules, "pip", raising=False)
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    if has_pip:
        (tmp_path / "pip.py").touch()
    with pytest.raises(hs.InputError) as raised:
        need("no_such_library", "extra", "It")
    words = shlex.split(str(raised.value).partition("with: ")[2])
    install = ["pip", "install", "hf-spurious[extra]"]
    assert words == ([python, "-m", *install] if has_pip else ["uv", *install, "--python", python])


def test_commands_are_quoted_for_the_user_s_shell():
    words = "--review", r"C:\data\é.json", "D:\\my data\\", "a&b", "{id}", 'say "a"', ""
    on_windows = r'--review C:\data\é.json "D:\my data\\" "a&b" "{id}" "say \"a\"" ""'
    assert for_shell(*words, system="nt") == on_windows
    assert shlex.split(for_shell(*words, system="posix")) == list(words)

"""Install as users do, away from the checkout, and run the demo, a real check and each extra.

    python benchmarks/installs.py DATA --torch TORCH [CASE ...]

DATA is a small corpus that `check` flags, with a `text` column of English. TORCH is the file or
address of a torch wheel for the CPU. It needs uv on PATH, and takes about 2 GB. Commit first: git
installs HEAD. One environment serves every case, and holds only what that case asks for.
On Linux, the extras that load torchaudio pass only with its CPU build: set UV_TORCH_BACKEND=cpu.
"""

import argparse
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
WAYS = ["uv-wheel", "uv-git", "pip-wheel", "pip-git"]
HEAR = "hs.SpeechSegments(detector={!r})({{'audio': str(next(data.glob('*.flac')))}})"
# Where the weights are gated or were never at hand, the library is only imported.
LOAD = "from hf_spurious.extras import need; need({!r}, {!r}, 'It')"
FEATURES = {
    "dask": "import hf_spurious.measure.cluster, distributed\n"
    "here = dict(host='127.0.0.1', dashboard_address='127.0.0.1:0')\n"
    "with distributed.Client(n_workers=1, threads_per_worker=1, **here) as client:\n"
    "    hs.check(data, scheduler=client, probes='conditions', cache=False)",
    "evaluate": "import evaluate; evaluate.load(hs.metric_path('speaker_auc'))"
    ".compute(prediction_scores=[0.9, 0.2], references=[1, 0], speakers=['a', 'b'])",
    "enhance": "hs.enhance(data, 'out', max_rows=4)",
    "transformers": HEAR.format("whisper=openai/whisper-tiny"),
    "torchvad": HEAR.format("torchvad"),
    "pyannote": LOAD.format("pyannote.audio", "pyannote"),
    "speechbrain": LOAD.format("speechbrain.inference.VAD", "speechbrain"),
    "voice": "hs.augment(data, 'out', 'voice', probes='conditions')",
    "tts": "hs.augment(data, 'out', 'tts', probes='conditions', tts_steps=2, tts_ratio=0.1)",
    "openvoice": LOAD.format("TTS.vc.models.openvoice", "openvoice"),
    "cloning": LOAD.format("pocket_tts", "cloning"),
}
PREAMBLE = "import pathlib, sys, hf_spurious as hs; data = pathlib.Path(sys.argv[1])\n"


def run(*command: object) -> subprocess.CompletedProcess[str]:
    with TemporaryDirectory() as elsewhere:
        words = list(map(str, command))
        return subprocess.run(words, cwd=elsewhere, capture_output=True, text=True, check=False)


def succeed(*command: object) -> str:
    done = run(*command)
    assert done.returncode == 0, done.stderr
    return done.stdout


def build(folder: Path) -> Path:
    """The wheel, which must be the same from the sdist, and hold just what git tracks."""
    succeed("uv", "build", ROOT, "--out-dir", folder / "from-sdist")
    succeed("uv", "build", ROOT, "--wheel", "--out-dir", folder / "direct")
    (wheel,) = (folder / "from-sdist").glob("*.whl")
    assert wheel.read_bytes() == (folder / "direct" / wheel.name).read_bytes()
    tracked = succeed("git", "-C", ROOT, "ls-files", "hf_spurious", "card_templates").split()
    with zipfile.ZipFile(wheel) as files:
        held = {name.removeprefix("hf_spurious/card/") for name in files.namelist()}
    held = {name for name in held if ".dist-info/" not in name}
    assert not (odd := held ^ {name.removeprefix("hf_spurious/card/") for name in tracked}), odd
    return wheel


def install(home: Path, case: str, wheel: Path, torch: str) -> None:
    tool, _, kind = (case if case in WAYS else "uv-wheel").partition("-")
    source = f"git+{ROOT.as_uri()}" if kind == "git" else wheel.as_uri()
    package = f"hf-spurious{f'[{case}]' * (case in FEATURES)} @ {source}"
    only = "uv", "pip", "install", "--python", home, "--exact", torch, "pip"
    if tool == "uv":
        succeed(*only, package, "--reinstall-package=hf-spurious")
    else:
        succeed(*only)
        succeed(program(home, "python"), "-m", "pip", "install", package)


def program(home: Path, name: str) -> Path:
    return Path(sysconfig.get_path("scripts", "venv", {"base": home}), name)


def use(home: Path, case: str, data: Path) -> None:
    python, command = program(home, "python"), program(home, "hf-spurious")
    if case == "missing":
        said = {
            extra: run(python, "-c", PREAMBLE + code, data).stderr.strip().rpartition("\n")[2]
            for extra, code in FEATURES.items()
            if extra != "evaluate"  # which the user's own code imports
        }
        assert not (odd := {e: line for e, line in said.items() if f"[{e}]" not in line}), odd
        return
    demo, check = succeed(command, "demo"), run(command, "check", data, "--no-cache")
    assert all(verdict in demo for verdict in ("FLAGGED", "NO EVIDENCE")), demo
    assert check.stdout.startswith("FLAGGED"), check.stdout + check.stderr
    if case in FEATURES:
        succeed(python, "-c", PREAMBLE + FEATURES[case], data)


def main() -> None:
    parser = argparse.ArgumentParser(description="Install, and try what was installed.")
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("cases", nargs="*", default=[*WAYS, "missing", *FEATURES])
    parser.add_argument("--torch", required=True)
    given, failed = parser.parse_intermixed_args(), []
    with TemporaryDirectory() as scratch:
        wheel, home = build(Path(scratch)), Path(scratch, "venv")
        succeed("uv", "venv", "--python", sys.executable, home)
        for case in given.cases:
            try:
                install(home, case, wheel, given.torch)
                use(home, case, given.data)
                print(f"{case}: passed", flush=True)
            except AssertionError as error:
                failed.append(case)
                print(f"{case}: failed\n{error}", flush=True)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()

"""Kept work gives the same report, and is never stale."""

import errno
import os
import resource
import shutil
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest
from corpora import RATE, check, dataset_of, make_rows, outcome, read, speech, wav, write_folder
from test_hub import NAME, audio_of, parquet

import hf_spurious as hs
from hf_spurious import cache as cache_module
from hf_spurious.audio.stored import Span, Time, Waveform
from hf_spurious.cache import Cache
from hf_spurious.measure import caching
from hf_spurious.measure.packing import from_bytes, to_bytes
from hf_spurious.measure.row import measure_row
from hf_spurious.settings import Settings

COMMAND = [sys.executable, "-m", "hf_spurious"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    return Cache.here()


@pytest.fixture
def measured(monkeypatch):
    """The audio of each row that is measured in this process."""
    calls = []

    def noting(audio, *others):
        calls.append(audio)
        return measure_row(audio, *others)

    monkeypatch.setattr(caching, "measure_row", noting)
    return calls


def entries(cache):
    return [path for path in cache.folder.glob("rows/*/*") if path.suffix != ".draft"]


def one(cache, audio, columns=(), **settings):
    return caching.measure_batch([(audio, dict(columns))], Settings(**settings), cache)[0]


def test_a_row_comes_back_exactly():
    for samples in (speech(), np.zeros(100, "f4")):
        row = measure_row(wav(samples), Settings())
        again = from_bytes(to_bytes(row), "")
        np.testing.assert_equal(vars(again.detection), vars(row.detection))
        np.testing.assert_equal(vars(again) | {"detection": 0}, vars(row) | {"detection": 0})


def test_another_label_probe_or_container_measures_nothing_again(folder, rows, clean, measured):
    assert check(folder, cache=True) == clean
    assert len(measured) == 32
    assert check(folder, cache=True) == clean
    check(folder, cache=True, label="speaker", probes="format", seed=1)
    assert outcome(check(dataset_of(rows), cache=True)) == outcome(clean)
    assert len(measured) == 32


def test_no_worker_starts_when_all_is_kept(folder, monkeypatch):
    first = check(folder, cache=True, jobs=2, probes="format")
    monkeypatch.delattr("joblib.externals.loky.ProcessPoolExecutor")
    assert check(folder, cache=True, jobs=2, probes="format") == first


def test_a_change_that_keeps_the_size_and_the_time_is_seen(cache, tmp_path):
    path = tmp_path / "a.wav"
    path.write_bytes(wav(speech(seed=1)[: 2 * RATE]))
    before, first = path.stat(), one(cache, str(path))
    path.write_bytes(wav(speech(seed=2)[: 2 * RATE]))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert one(cache, str(path)).detection.digest != first.detection.digest


def test_a_file_that_changes_while_it_is_read_is_not_kept(cache, tmp_path, monkeypatch):
    path = tmp_path / "a.wav"
    path.write_bytes(wav(speech(seed=1)))

    def changing(*arguments):
        path.write_bytes(wav(speech(seconds=4, seed=2)))
        return measure_row(*arguments)

    monkeypatch.setattr(caching, "measure_row", changing)
    one(cache, str(path))
    assert not entries(cache)


def test_all_that_a_result_depends_on_is_in_its_key(cache, measured, monkeypatch):
    samples = speech()
    data = wav(samples)
    found = one(cache, data).detection
    one(cache, data, folds=5, chunk_seconds=1)
    assert len(measured) == 1
    for setting in ("speech_threshold", "guard_before", "guard_after", "min_gap"):
        one(cache, data, **{setting: 0.3})
    one(cache, data, silence_threshold=0.1)
    one(cache, data, foreground="sound")
    one(cache, data, replace(found, non_speech=found.non_speech[:1]).to_columns())
    for end, channels in ((2, ()), (2.5, ()), (2.5, (0,))):
        one(cache, Span(data, "a", Time(1), Time(end), channels))
    for rate in (RATE, 2 * RATE):
        one(cache, Waveform(samples, rate))
    monkeypatch.setattr(caching, "_method", lambda: "a later version")
    one(cache, data)
    assert len(measured) == len(entries(cache)) == 14
    assert one(cache, Span(data, "a", Time(1), Time(2))).recording == "a"
    assert one(cache, Span(data, "b", Time(1), Time(2))).recording == "b"


def test_a_damaged_entry_is_measured_again(folder, clean, cache, measured):
    check(folder, cache=True, probes="format")
    cut, flipped, empty = entries(cache)[:3]
    cut.write_bytes(cut.read_bytes()[:-40])
    flipped.write_bytes(flipped.read_bytes()[:-1] + b"\xff")
    empty.write_bytes(b"")
    assert check(folder, cache=True) == clean
    assert len(measured) == 32 + 3


def test_a_cache_that_cannot_be_written_costs_one_warning(folder, clean, cache, caplog):
    cache.folder.parent.write_text("a file where the folder should be")
    assert check(folder, cache=True) == clean
    assert caplog.text.count("Cannot write to the cache") == 1


def test_no_cache_writes_nothing(folder, cache):
    check(folder, cache=False, probes="format")
    assert not cache.folder.exists()


@pytest.fixture(scope="module")
def longer(tmp_path_factory):
    rows = make_rows(speakers=16, takes=3, hum={"case"}, seconds=20, seed=3)
    folder = write_folder(tmp_path_factory.mktemp("longer"), rows)
    return folder, check(folder, probes="conditions")


def start(folder, **options):
    command = [*COMMAND, "check", folder, "--jobs=1", "--seeds=2", "--probes=conditions", "--json"]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def test_a_killed_run_goes_on_where_it_stopped(longer, cache, measured):
    folder, whole = longer
    process = start(folder)
    while len(entries(cache)) < 5 and process.poll() is None:
        time.sleep(0.005)
    process.kill()
    process.communicate()
    kept = len(entries(cache))
    assert 5 <= kept < 48
    assert check(folder, cache=True, probes="conditions") == whole
    assert len(measured) == 48 - kept


def test_a_run_that_fills_the_disk_goes_on_where_it_stopped(longer, cache, measured):
    folder, whole = longer
    process = start(
        folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6,) * 2)
    )
    assert b"The disk is full" in process.communicate()[1]
    kept = len(entries(cache))
    assert (process.returncode, kept > 0) == (2, True)
    assert check(folder, cache=True, probes="conditions") == whole
    assert len(measured) == 48 - kept


def test_two_runs_share_a_cache(longer, cache):
    folder, whole = longer
    for process in [start(folder), start(folder)]:
        assert hs.Report.model_validate_json(process.communicate()[0]).to_dict() == whole.to_dict()
    assert len(list(cache.folder.glob("rows/*/*"))) == 48


def test_the_disk_is_never_filled_by_the_cache(cache, monkeypatch):
    monkeypatch.setattr(cache_module, "LEFT_FREE", shutil.disk_usage(cache.folder.parents[1]).total)
    one(cache, wav(speech()))
    assert not entries(cache)


def test_the_least_recently_used_goes_once_a_day(cache, monkeypatch):
    monkeypatch.setenv("HF_SPURIOUS_CACHE_GB", "250e-9")
    for key in "abc":
        cache.put("rows", key, bytes(100))
    for path in entries(cache):
        os.utime(path, (0, 0))
    assert cache.get("rows", "a") == cache.get("rows", "c") == bytes(100)
    cache.prepare()
    assert [key for key in "abc" if cache.get("rows", key)] == ["a", "c"]


def test_the_command_shows_the_size_and_clears_only_ours(cache):
    cache.put("rows", "a", bytes(3 * 10**6))
    (other := cache.folder.with_name("token")).write_text("kept")

    def first_line(*flags):
        return subprocess.check_output([*COMMAND, "cache", *flags], text=True).splitlines()[0]

    assert first_line() == f"3.0 MB in {cache.folder}"
    assert first_line("--clear") == f"Cleared 3.0 MB in {cache.folder}"
    assert first_line().startswith("0 bytes")
    assert other.exists()
    assert cache.folder.stat().st_mode & 0o077 == 0


def test_a_cache_that_cannot_be_cleared_says_why(cache, monkeypatch):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    cache.put("rows", "key", b"data")
    monkeypatch.setattr(os, "unlink", read_only)
    with pytest.raises(hs.InputError, match=r"Cannot clear the cache in .*: Read-only file system"):
        cache.clear()


def test_a_sample_from_the_hub_is_downloaded_once_for_each_commit(hub, rows):
    repo = hub.add(NAME, {"train.parquet": parquet(rows)})
    first = audio_of(read(NAME, max_rows=8, cache=True))
    hub.calls.clear()
    assert audio_of(read(NAME, max_rows=8, cache=True)) == first
    assert not any(call.path.startswith("/blobs") for call in hub.calls)
    repo.push({"train.parquet": parquet(rows[::-1])})
    assert audio_of(read(NAME, max_rows=8, cache=True)) == audio_of(read(NAME, max_rows=8)) != first

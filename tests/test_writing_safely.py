"""The output folder is refused, resumed and shared safely, and its ledger may be published."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from corpora import dataset_of, read, write_folder
from folders import halve, stock, table, write

import hf_spurious as hs
from hf_spurious.errors import InputError, PublicError
from hf_spurious.saving import DRAFTS, save_files, update_file
from hf_spurious.writing import NewAudio, Outcome, Step, finishing, read_ledger, record_step
from hf_spurious.writing.place import RENAMED, STAND_IN, locked

KILLED = """
import os, signal, sys
from folders import halve, write
from hf_spurious.writing import NewAudio, Outcome

def blocks(native):
    yield native.read(0, 9000)
    os.kill(os.getpid(), signal.SIGKILL)

def work(row):
    return Outcome(NewAudio(blocks(row.native), row.native.form)) if row.number == 4 else halve(row)

write(sys.argv[1], sys.argv[2], work)
"""
STUCK = """
import contextlib, os, signal, sys, time
from folders import write

def work(row):
    assert signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, [])  # from its start
    os.write(1, b"working\\n")
    time.sleep(120)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
with contextlib.suppress(KeyboardInterrupt):
    write(sys.argv[1], sys.argv[2], work, reading={"jobs": 2})
"""
PATHS = os.pathsep.join(map(str, Path(__file__).parents[:2]))


@pytest.fixture
def source(rows, tmp_path):
    return write_folder(tmp_path / "source", rows[:6])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def finish(source, out):
    """The rows that were still to do. The folder is then as if nothing had happened."""
    with pytest.raises(PublicError, match="Run that command again"):
        read(out)
    seen = []
    written = write(source, out, lambda row: seen.append(row.number) or halve(row))
    whole = write(source, out.with_name("whole"), halve)
    assert (written.rows, written.resumed) == (whole.rows, 6 - len(seen))
    assert content(out) == content(whole.folder)
    return seen


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_run_goes_on_and_trusts_no_damaged_file(source, out):
    command = [sys.executable, "-c", KILLED, source, out]
    assert (
        subprocess.run(command, env=os.environ | {"PYTHONPATH": PATHS}).returncode
        == -signal.SIGKILL
    )
    (journal,) = out.glob(".hf-spurious/staged/*.jsonl")
    journal.write_bytes(journal.read_bytes()[:-9])  # row 3's line
    first = journal.read_text().split('"staged": "')[1][:32]
    os.truncate(journal.with_name(first), 100)
    assert finish(source, out) == [0, 3, 4, 5]


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("stop", ["kill", "ctrl-c"])
def test_no_worker_outlives_a_run(stop, source, out):
    process = subprocess.Popen(
        [sys.executable, "-c", STUCK, source, out],
        env=os.environ | {"PYTHONPATH": PATHS},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    assert [process.stdout.readline().strip() for _ in range(2)] == [b"working"] * 2
    process.kill() if stop == "kill" else os.killpg(process.pid, signal.SIGINT)
    _, said = process.communicate(timeout=60)  # each worker holds the pipes open while it lives
    assert b"Traceback" not in said
    assert finish(source, out) == list(range(6))


def full_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_drops_no_row(source, out):
    def work(row):
        return Outcome(NewAudio(map(full_disk, "x"), row.native.form)) if row.number else halve(row)

    with pytest.raises(InputError, match=r"No space left on device.*goes on where it stopped"):
        write(source, out, work)
    with pytest.raises(FileNotFoundError, match="data files"):
        stock(out)
    assert finish(source, out) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("step", ["write_tables", "write_ledger"])
def test_a_stop_while_finishing_redoes_no_row(step, source, out, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(finishing, step, full_disk)
        with pytest.raises(InputError, match="No space left"):
            write(source, out, halve)
    assert finish(source, out) == []


@pytest.mark.parametrize(
    ("owner", "step"), [(finishing.Finishing, "_move"), (pq.ParquetWriter, "write_table")]
)
def test_the_stock_loader_takes_no_part_for_the_whole(owner, step, source, out, monkeypatch):
    def interrupted(*arguments, real=getattr(owner, step)):  # noqa: B008
        real(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(owner, step, interrupted)
        with pytest.raises(KeyboardInterrupt):
            write(source, out, halve)
    with pytest.raises(ValueError, match="Parquet file size is 0"):
        stock(out)
    assert finish(source, out) == []


def test_a_second_run_is_turned_away_while_the_first_goes_on(source, out):
    def work(row):
        with pytest.raises(InputError, match="Another run is writing"):
            write(source, out, halve)
        return halve(row)

    assert write(source, out, work).step.rows["kept"] == 6


def test_the_same_job_again_does_nothing_and_another_is_refused(source, out):
    first, before = write(source, out, halve), content(out)
    again = write(source, out, full_disk)
    assert (again.rows, again.step, again.resumed) == (first.rows, first.step, 6)
    for other in ({"settings": {"pad": 1}}, {"plans": range(6)}, {"reading": {"max_rows": 3}}):
        with pytest.raises(InputError, match="finished output of another job"):
            write(source, out, halve, **other)
    assert content(out) == before
    (out / first.rows[0].file).unlink()
    with pytest.raises(InputError, match=r"has since lost 's00_0\.wav'"):
        write(source, out, halve)


@pytest.mark.parametrize("change", ["audio", "label", "list"])
def test_a_changed_source_is_another_job(change, rows, source, out):
    (source / "metadata.csv").unlink()
    line = '{"file_name": "s00_0.wav", "label": "a", "words": [1]}'
    (source / "metadata.jsonl").write_text(line)
    write(source, out)
    if change == "audio":
        (source / "s00_0.wav").write_bytes(rows[9].data)
    else:
        old, new = ('"a"', '"b"') if change == "label" else ("[1]", "[2]")
        (source / "metadata.jsonl").write_text(line.replace(old, new))
    with pytest.raises(InputError, match="another job"):
        write(source, out)


@pytest.mark.parametrize("form", [lambda data: data, lambda data: data.to_iterable_dataset()])
def test_an_object_is_known_by_its_audio(form, rows, out):
    write(form(dataset_of(rows[:2])), out)
    assert write(form(dataset_of(rows[:2])), out).resumed == 2
    other = [rows[0], type(rows[1])(**vars(rows[1]) | {"samples": rows[5].samples})]
    with pytest.raises(InputError, match="another job"):
        write(form(dataset_of(other)), out)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("source", "source's own folder"),
        ("source/new/out", "lies inside it"),
        ("link/out", "lies inside it"),
        (".", "already holds 'link', 'notes' and 'source'"),
        ("notes", "already holds 'a.txt'"),
        ("notes/a.txt", "Cannot write into"),
    ],
)
def test_a_folder_that_is_in_use_is_refused_untouched(place, message, source, tmp_path):
    (tmp_path / "link").symlink_to(source)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.txt").write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(InputError, match=message):
        write(source, tmp_path / place)
    assert sorted(tmp_path.rglob("*")) == before


def test_nothing_that_is_published_holds_a_local_path(source, out, tmp_path):
    lines = (source / "metadata.csv").read_text().replace("\ns0", f"\n{source}/s0")
    (tmp_path / "list.csv").write_text(lines + f"{source}/lost.wav,case,s09\n")
    settings = {"policy": tmp_path, "models": [str(tmp_path), "org/name", r"C:\Users\x"]}
    write(tmp_path / "list.csv", out, settings=settings, summarise=lambda _: {"x": float("nan")})
    assert table(out)["file_name"][0] == "source/s00_0.wav"
    assert not any(tmp_path.name.encode() in data for data in content(out).values())
    (step,) = read_ledger(out)
    assert (step.settings["models"][1:], step.facts) == (
        ["org/name", "(a local path)"],
        {"x": None},
    )
    assert "s0" not in (out / "hf-spurious.json").read_text()


def test_an_upload_holds_no_list_of_names_and_no_removed_audio(source, out, tmp_path):
    (source / "s00_0.wav").write_bytes(b"junk")
    assert hs.trim(source, out, jobs=1, progress=False).page.exists()
    for name in (RENAMED, STAND_IN, DRAFTS.replace("*", "0")):
        (out / name).touch()
    git = ["git", "--git-dir", tmp_path / "git"]
    subprocess.run([*git, "init", "-q"], check=True)
    sent = subprocess.check_output(
        [*git, "--work-tree", out, "ls-files", "--others", "--exclude-standard"], text=True
    ).split()
    public = {".gitignore", "README.md", "hf-spurious.json", "metadata.parquet", STAND_IN}
    assert set(sent) == public | set(table(out)["file_name"])
    assert not any(b"s00_0" in (out / name).read_bytes() for name in sent)


@pytest.mark.parametrize("name", ["job", "all.done", "README.md"])
def test_a_draft_that_a_kill_left_does_not_stop_the_next_run(name, source, out, monkeypatch):
    def killed(draft, path, replace=Path.replace):
        if path.name != name:
            return replace(draft, path)
        shutil.copy(draft, draft.with_name(DRAFTS.replace("*", "left")))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", killed)
        with pytest.raises(KeyboardInterrupt):
            write(source, out, halve)
    assert list(out.rglob(DRAFTS))
    write(source, out, halve)
    assert content(out) == content(write(source, out.with_name("whole"), halve).folder)


def test_a_result_waits_for_a_run_that_holds_the_folder(source, out):
    write(source, out)
    with ThreadPoolExecutor() as threads, locked(out):
        noted = threads.submit(record_step, out, Step(command="hallucination"))
        assert not wait([noted], 0.2).done
    assert [step.command for step in read_ledger(out)] == ["copy", "hallucination"]


def test_files_that_belong_together_are_replaced_together_or_not_at_all(out, monkeypatch):
    before = content(save_files(out, {"a": "old", "b": b"old"}))
    faults = iter([int, full_disk])
    monkeypatch.setattr(os, "fsync", lambda file: next(faults)(file))
    with pytest.raises(InputError, match=r"Cannot write into .*: No space left"):
        save_files(out, {"a": "new", "b": b"new"})
    assert content(out) == before


def test_two_runs_that_save_to_one_place_take_turns(tmp_path):
    card, waiting = tmp_path / "card", []

    def first(old):
        waiting.append(threads.submit(update_file, card, lambda old: old + b" second"))
        waiting.append(threads.submit(save_files, tmp_path, {"report": "second"}))
        assert not wait(waiting, 0.2).done
        return old + b"first"

    with ThreadPoolExecutor() as threads:
        assert update_file(card, first)
    assert not update_file(card, bytes)
    assert content(tmp_path) == {Path("card"): b"first second", Path("report"): b"second"}


def test_the_readme_has_only_the_latest_account(source, tmp_path):
    for number, facts in enumerate([{"in_words": ["Old count"]}, {"in_words": ["New count"]}, {}]):
        source = write(source, tmp_path / str(number), summarise=lambda _, f=facts: f).folder
    readme = (source / "README.md").read_text()
    assert ("Old count" in readme, "New count" in readme) == (False, True)


def test_a_stored_ledger_is_carried_forward_and_a_result_replaces_its_like(source, out):
    shutil.copy(Path(__file__).parent / "stored" / "ledger-1.json", source / "hf-spurious.json")
    stored = read_ledger(source)
    write(source, out, summarise=lambda written: {"rows": len(written.rows)})
    for model, clips in [("b", 1), (stored[2].settings["model"], 2), ("b", 3)]:
        step = Step(command="hallucination", settings={"model": model}, facts={"clips": clips})
        record_step(out, step, same=["model"])
    facts = [step.facts for step in read_ledger(read(out).source)]
    assert facts == [stored[0].facts, stored[1].facts, {"rows": 6}, {"clips": 2}, {"clips": 3}]


@pytest.mark.parametrize(
    ("text", "message"), [("[", "is damaged"), ("[]", "is damaged"), ('{"format": 2}', "Upgrade")]
)
def test_a_ledger_that_cannot_be_read_stops_the_run_at_once(text, message, source, out):
    with pytest.raises(InputError, match="no folder that hf-spurious has finished"):
        record_step(source, Step(command="hallucination"))
    (source / "hf-spurious.json").write_text(text)
    with pytest.raises(PublicError, match=message):
        write(source, out)
    assert not out.exists()

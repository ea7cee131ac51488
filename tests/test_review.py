"""`review`: its order, its server and its page, in a real browser."""

import http.client
import io
import json
import os
import queue
import re
import shlex
import signal
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import numpy as np
import pytest
import soundfile
from corpora import (
    RATE,
    dataset_of,
    encode,
    make_rows,
    read,
    speech,
    wav,
    write_files,
    write_folder,
    write_table,
)
from hypothesis import given
from hypothesis import strategies as st
from test_page import browser  # noqa: F401

import hf_spurious as hs
from hf_spurious.audio.segments import gaps, lengths
from hf_spurious.audio.signal import decibels
from hf_spurious.measure.workers import measure
from hf_spurious.opening import open_recordings
from hf_spurious.reviewing.clips import Clips, context_of
from hf_spurious.reviewing.decisions import read_decisions, with_decisions
from hf_spurious.reviewing.leaks import leak_items, pieces_of
from hf_spurious.reviewing.playback import audible

QUIET = {"jobs": 1, "progress": False}
ROWS = make_rows(6, seconds=5)


class Sitting:
    def __init__(self, address):
        self.address, parts = address, urlsplit(address)
        self.port, self.secret = parts.port, parts.fragment

    def send(self, path, body=None, **headers):
        headers = {"Authorization": f"Bearer {self.secret}"} | headers
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, path, data, headers)
        reply = connection.getresponse()
        reply.data = reply.read()
        connection.close()
        return reply

    def ask(self, path, body=None):
        reply = self.send(f"/api/{path}", body)
        assert reply.status == 200, reply.data
        return json.loads(reply.data)

    def mark(self, at, mark, whole=False):
        return self.ask(f"items/{at}", {"mark": mark, "whole": whole})


@contextmanager
def reviewing(source, path, **options):
    ready, options = queue.Queue(), {"open_browser": False, **QUIET, **options}
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(
            hs.review, source, review=path, on_ready=lambda at, _: ready.put(at), **options
        )
        run.add_done_callback(lambda _: ready.put(None))
        sitting = Sitting(ready.get() or run.result())
        sitting.run = run
        try:
            yield sitting
        finally:
            if not run.done():
                sitting.ask("finish", {})


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("data"), ROWS, lambda r: f"{r.label}/{r.name}")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "review.csv"


@pytest.fixture
def sitting(data, path):
    with reviewing(data, path) as sitting:
        yield sitting


def items_of(source):
    rows, settings, runtime = open_recordings(source, **QUIET)
    return rows, leak_items(
        rows, measure(rows.read(), len(rows.rows), settings, runtime), {}, runtime
    )


def marks(path):
    return [(each.mark, each.times is None) for each in read_decisions(path)]


@given(st.lists(st.integers(0, 1000), max_size=12, unique=True))
def test_pieces_cover_the_gaps_and_are_short(edges):
    between = np.sort(edges)[: len(edges) // 2 * 2].reshape(-1, 2).astype(int) * 1001
    pieces = pieces_of(between)
    assert (lengths(pieces) <= 4 * RATE + 16).all()
    assert (pieces[1:, 0] >= pieces[:-1, 1]).all()
    assert np.abs(gaps(pieces + 99, 10**7) - gaps(between + 99, 10**7)).max() <= 8


def test_a_voice_that_the_detector_missed_comes_first(tmp_path):
    rng, voice = np.random.default_rng(0), speech(seconds=3, seed=5)
    rows = [replace(r, samples=np.append(r.samples, np.zeros(3 * RATE))) for r in ROWS]
    rows[3].samples[-2 * RATE :] += voice[RATE // 2 :][: 2 * RATE] / 1000
    for row in rows:
        row.samples[-3 * RATE :] += rng.normal(0, 1e-5, 3 * RATE)
    rows[0].samples[-3 * RATE :] = 0  # unlike its background, but no voice
    stored = [replace(row, stored=wav(row.samples, subtype="FLOAT")) for row in rows]
    first = items_of(write_files(tmp_path, stored))[1][0]
    assert first.recording.name == rows[3].name
    assert first.times[1] - first.times[0] > 1.5


def as_spans(folder):
    whole = np.concatenate([row.samples for row in ROWS])
    (folder / "long.flac").write_bytes(wav(whole, format="FLAC"))
    ends = np.cumsum([0, *(len(row.samples) for row in ROWS)]) / RATE
    lines = [("long.flac", *times) for times in zip(ends[:-1], ends[1:], strict=True)]  # noqa: RUF007
    return write_table(folder / "spans.csv", [("file_name", "start", "end"), *lines])


def as_parquet(folder):
    dataset_of([replace(row, name=None) for row in ROWS]).to_parquet(folder / "all.parquet")
    return folder / "all.parquet"


def as_tar(folder):
    with tarfile.open(folder / "all.tar.gz", "w:gz") as archive:
        for row in ROWS:
            archive.add(write_files(folder, [row]) / row.name, row.name)
    return folder / "all.tar.gz"


def as_mp3(folder):
    rows = [replace(row, stored=encode(row.samples, "mp3", "libmp3lame", 44100)) for row in ROWS]
    return write_files(folder, rows)


@pytest.mark.parametrize("store", [as_spans, as_parquet, as_tar, as_mp3])
def test_each_kind_of_source_plays_the_right_sound(store, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_spurious.reviewing.clips.SHELF_ITEMS", 3)
    rows, items = items_of(store(tmp_path))
    clips = Clips(rows, items)
    assert len({item.recording.checksum for item in items}) == len(ROWS)
    for at, item in [*enumerate(items), (0, items[0])]:
        heard, first = clips.samples(at, in_context=True), round(context_of(item)[0] * RATE)
        true = ROWS[item.recording.row].samples[first : first + len(heard)]
        assert np.corrcoef(heard[: len(true)], true)[0, 1] > 0.95
        assert len(clips.samples(at, False)) == pytest.approx(np.ptp(item.times) * RATE, abs=16)


@pytest.mark.parametrize("level", [-85, -60, -3])
def test_any_level_is_audible_and_no_click_hurts(level):
    samples = np.random.default_rng(0).normal(0, 10 ** (level / 20), 2 * RATE)
    samples[RATE : RATE + 50] = 1
    heard = audible(samples)
    assert decibels(heard[: RATE // 2].var()) == pytest.approx(-26, abs=1.5)
    assert np.abs(heard).max() <= 0.252
    assert not audible(np.zeros(800)).any()


def test_a_new_start_resumes_even_with_another_setting(data, path):
    with reviewing(data, path) as first:
        times = first.mark(0, "speech")["view"]["times"]
        assert first.mark(0, "noisy")["previous"] == "speech"
    assert first.run.result().segments == {"speech": 0, "noisy": 1, "fine": 0}
    for options in ({}, {"guard_after": 0.1, "guard_before": 0.0}):
        with reviewing(data, path, **options) as again:
            assert again.ask("start")["view"]["index"] == 1
            views = [
                again.ask(f"items/{at}") for at in range(again.ask("items/0")["progress"]["total"])
            ]
        assert (views[0]["mark"], views[0]["times"]) == ("noisy", times)
        own = sorted(view["times"] for view in views if view["recording"] == 1)
        assert (np.diff(np.ravel(own)) >= 0).all()
    audit = with_decisions(read(data), path)[1]
    assert audit.seconds("noisy").sum() == pytest.approx(times[1] - times[0])


def test_two_servers_on_one_file_lose_nothing(data, path):
    with ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        both = [stack.enter_context(reviewing(data, path)) for _ in range(2)]
        total = both[0].ask("items/0")["progress"]["total"]
        list(pool.map(lambda at: both[at % 2].mark(at, "fine"), range(total)))
        assert both[1].ask("items/0")["progress"]["done"] == total == len(read_decisions(path))


def test_edits_in_a_spreadsheet_are_kept(sitting, path):
    sitting.mark(0, "fine")
    header, line = path.read_text("utf-8-sig").replace(",", ";").splitlines()
    path.write_text(f"{header};Note\n{line.replace('fine', 'Speech')};a child\n", "utf-16")
    assert sitting.ask("items/0")["mark"] == "speech"
    sitting.mark(1, "noisy")
    found = [(each.mark, each.others["note"]) for each in read_decisions(path)]
    assert found == [("speech", "a child"), ("noisy", "")]


def test_a_save_that_left_the_file_blank_loses_no_mark(sitting, path):
    sitting.mark(0, "speech")
    path.write_bytes(b"")
    sitting.mark(1, "noisy")
    assert marks(path) == [("speech", False), ("noisy", False)]


def test_it_plays_the_sample_that_check_draws(rows, tmp_path, path):
    folder = write_folder(tmp_path / "data", rows)
    with reviewing(folder, path, max_rows=8, label="label") as sitting:
        for at in range(sitting.ask("items/0")["progress"]["total"]):
            sitting.mark(at, "fine", whole=True)
    assert {each.name for each in read_decisions(path)} == set(read(folder, max_rows=8).names)


def test_the_file_is_never_in_the_data_nor_anothers(data, tmp_path, monkeypatch):
    table = write_table(tmp_path / "labels.csv", [("file_name", "label"), ("a.wav", "x")])
    with pytest.raises(hs.InputError, match="not a file of decisions"):
        hs.review(data, review=table)
    monkeypatch.chdir(data)
    with pytest.raises(hs.InputError, match="inside the data"):
        hs.review(".")


def test_a_busy_port_is_explained(sitting, data, path):
    with pytest.raises(hs.InputError, match="Leave out --port"):
        hs.review(data, review=path, port=sitting.port)


def test_only_our_page_with_the_secret_is_served(sitting, path):
    others = [
        {"Authorization": ""},
        {"Authorization": "Bearer é"},
        {"Host": f"rebound.invalid:{sitting.port}"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ]
    for headers in others:
        assert sitting.send("/api/items/0/segment.wav", **headers).status == 403
        assert (
            sitting.send("/api/items/0", {"mark": "fine", "whole": True}, **headers).status == 403
        )
        assert sitting.send("/api/finish", {}, **headers).status == 403
    for place in ("/../server.py", "/api/items/-1", "/api/items/9999/segment.wav", "/case/a.wav"):
        assert sitting.send(place).status == 404
    for body in ([], {"mark": "=1", "whole": True}, {"mark": "fine"}, {"mark": [], "whole": True}):
        assert sitting.send("/api/items/0", body).status == 400
    assert marks(path) == []
    reply = sitting.send("/api/items/0/segment.wav")
    assert soundfile.read(io.BytesIO(reply.data))[0].std() > 0.02
    assert reply.getheader("Cache-Control") == "no-store"
    assert "default-src 'none'" in reply.getheader("Content-Security-Policy")
    assert not re.search(rb"case|control|s0\d|\.wav", sitting.send("/api/start").data)


def test_the_browser_is_started_without_the_secret(data, path, monkeypatch):
    monkeypatch.setattr("webbrowser.open", (opened := queue.Queue()).put)
    with reviewing(data, path, open_browser=True) as sitting:
        ticket = urlsplit(address := opened.get(timeout=30)).path
        assert sitting.secret not in address
        assert sitting.send(ticket, Authorization="").getheader("Location") == f"/#{sitting.secret}"
        assert sitting.send(ticket, Authorization="").status == 404


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a signal")
def test_the_command_prints_the_check_to_run(data, tmp_path):
    flags = ["--min-gap", "0.3", "--jobs", "1", "--no-cache"]
    command = [sys.executable, "-m", "hf_spurious", "review", data, "--no-open", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    heeds_ctrl_c = partial(
        signal.signal, signal.SIGINT, signal.SIG_DFL
    )  # a background job does not
    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=heeds_ctrl_c, **pipes) as process:
        try:
            told = [process.stderr.readline() for _ in range(5)]
            Sitting(told[2].split()[-1]).mark(0, "speech")
            process.send_signal(signal.SIGINT)
            out, rest = process.communicate(timeout=30)
        finally:
            process.kill()
    name = f"{data.name}.review.csv"
    expected = ["hf-spurious", "check", str(data), *flags, "--review", name]
    assert shlex.split(told[4].partition(": ")[2]) == expected
    assert (process.returncode, marks(tmp_path / name)) == (0, [("speech", False)])
    assert "1 speech" in out
    assert rest == told[4]


@pytest.fixture
def page(browser, sitting):  # noqa: F811
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.trouble = []
    page.on("pageerror", lambda error: page.trouble.append(error))
    page.on("console", lambda message: page.trouble.append(message.text))
    page.add_init_script(
        """window.played = [];
        const start = AudioBufferSourceNode.prototype.start;
        AudioBufferSourceNode.prototype.start = function () {
          played.push(this.buffer.duration);
          start.call(this);
        };"""
    )
    page.goto(sitting.address)
    at_segment(page, 1)
    yield page
    page.close()


def at_segment(page, number):
    page.get_by_role("heading", name=f"Segment {number}", exact=True).wait_for()


def press(page, key, status):
    page.keyboard.press(key)
    page.get_by_role("status").filter(has_text=status).wait_for()


def test_the_page_is_driven_by_the_keyboard(page, sitting, path):
    view = sitting.ask("items/0")
    for key in ("f", "c"):  # no mark counts before anything was heard
        page.keyboard.press(key)
    seconds = [np.ptp(view["times"]), np.ptp(view["context"])]
    assert page.evaluate("played") == pytest.approx(seconds, abs=0.01)
    press(page, "s", "segment 1 is speech")
    at_segment(page, 2)
    assert len(page.evaluate("played")) == 3
    press(page, "Shift+D", "the recording of segment 2 is noisy")
    assert marks(path) == [("speech", False), ("noisy", True)]
    press(page, "u", "Undone")
    page.keyboard.press("ArrowLeft")
    at_segment(page, 1)
    assert page.get_by_role("button", pressed=True).inner_text().startswith("Speech")
    press(page, "f", "segment 1 is fine")
    press(page, "u", "Undone")
    assert marks(path) == [("speech", False)]
    at_segment(page, 1)
    press(page, "Backspace", "has no mark")
    page.keyboard.press("?")
    page.keyboard.press("s")
    assert page.get_by_role("dialog").is_visible()
    page.keyboard.press("Escape")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not re.search(r"case|control|\.wav", page.text_content("body"))
    page.keyboard.press("q")
    page.get_by_text("You can close this tab").wait_for()
    assert (sitting.run.result(30).done, page.trouble) == (0, [])


def test_a_failed_save_shows_and_the_page_waits(page, path):
    good = path.read_text("utf-8")
    path.write_text(f"{good}a.wav,1,2,<b>loud</b>\n", "utf-8")
    for key in (" ", "s"):
        page.keyboard.press(key)
    page.get_by_role("alert").filter(has_text="Not saved").wait_for()
    assert "<b>loud</b>" in page.get_by_role("alert").inner_text()
    path.write_text(good, "utf-8")
    press(page, "s", "segment 1 is speech")
    assert (page.inner_text("#trouble"), marks(path)) == ("", [("speech", False)])


def test_without_the_secret_the_page_says_what_to_do(page, sitting):
    page.goto("about:blank")
    page.goto(sitting.address.partition("#")[0])
    page.get_by_role("alert").filter(has_text="whole address").wait_for()
    assert not page.locator("canvas").is_visible()

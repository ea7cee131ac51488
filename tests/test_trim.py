"""`trim` and `Trim`: the folder, the draw, the time stamps and the page."""

import io
import json
from collections import Counter

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile
from corpora import RATE, Row, change, check, dataset_of, encode, make_rows, wav, write_folder
from hypothesis import given
from hypothesis import strategies as st
from test_page import HOSTILE, browser, show  # noqa: F401
from test_trim_edges import click, in_room, phrase, quiet
from typer.testing import CliRunner

import hf_spurious as hs
from hf_spurious.cli import app
from hf_spurious.results.trim import TrimFacts
from hf_spurious.trimming.cut import Cut
from hf_spurious.trimming.drawing import chance, draw
from hf_spurious.trimming.stamps import Stamps
from hf_spurious.writing import read_ledger

CLIP = in_room(quiet(1), phrase(), quiet(1))
END = round(1 + len(phrase()) / RATE, 2)


def trim(source, out, **options):
    return hs.trim(source, out, **{"jobs": 1, "progress": False, "page": False} | options)


def table(folder):
    return pq.read_table(folder / "metadata.parquet").to_pylist()


def with_cells(**columns):
    rows = len(next(iter(columns.values())))
    audio = [{"bytes": wav(CLIP), "path": f"{n}.wav"} for n in range(rows)]
    found = datasets.Dataset(pa.table({"audio": audio, **columns}))
    return found.cast_column("audio", datasets.Audio(decode=False))


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """The controls are cut tightly already, so only the cases will be cut."""
    rows = make_rows(speakers=20, takes=2, seconds=5)

    def tight(row):
        loud = np.flatnonzero(np.abs(row.samples) > 0.03)
        return row.samples[loud[0] - 3000 : loud[-1] + 3500]

    return write_folder(tmp_path_factory.mktemp("uneven"), change(rows, "control", samples=tight))


@pytest.fixture(scope="module")
def once(uneven, tmp_path_factory):
    return trim(uneven, tmp_path_factory.mktemp("once"), page=True)


def test_trimming_removes_the_shortcut_and_makes_no_other(uneven, once):
    assert "edges" in {finding.probe for finding in check(uneven, probes="edges").findings}
    after = check(once.folder)
    assert (after.verdict, after.data.label, after.data.rows) == ("no_evidence", "label", 40)


def test_the_record_agrees_with_the_files(uneven, once):
    rows, record = table(once.folder), once.record
    assert TrimFacts.model_validate(read_ledger(once.folder)[-1].facts) == record
    assert Counter(row["label"] for row in rows if row["kept_edges"]) == {"case": 1, "control": 1}
    removed = []
    for row in rows:
        old, new = (folder / row["file_name"] for folder in (uneven, once.folder))
        removed.append(soundfile.info(old).duration - soundfile.info(new).duration)
        assert removed[-1] == pytest.approx(row["cut_start_seconds"] + row["cut_end_seconds"])
        assert not row["kept_edges"] or old.read_bytes() == new.read_bytes()
    assert record.seconds_removed == pytest.approx(sum(removed), abs=1e-3)
    assert (record.clips_cut, record.untrimmed_share) == (np.count_nonzero(removed), 0.05)


def test_trimming_again_changes_nothing(once, tmp_path):
    again = trim(once.folder, tmp_path, seed=5)
    assert (again.record.clips_trimmed_before, again.record.clips_cut) == (38, 0)
    assert table(tmp_path) == table(once.folder)
    for name in (row["file_name"] for row in table(tmp_path)):
        assert (tmp_path / name).read_bytes() == (once.folder / name).read_bytes()


def test_a_shorter_pad_cuts_again_and_the_cuts_add_up(tmp_path):
    trim(with_cells(onset=[1.0]), tmp_path / "a", times="onset")
    trim(tmp_path / "a", tmp_path / "b", times="onset", pad_ms=100)
    (row,) = table(tmp_path / "b")
    assert row["onset"] == pytest.approx(0.1, abs=0.02)
    assert row["onset"] + row["cut_start_seconds"] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("is_named", [True, False])
def test_the_draw_follows_the_seed_and_not_the_order(rows, tmp_path, is_named):
    def drawn(name, order, **options):
        source = dataset_of([Row(r.name * is_named, r.label, r.name, r.samples) for r in order])
        trim(source, tmp_path / name, untrimmed_share=0.5, **options)
        return {row["speaker"] for row in table(tmp_path / name) if row["kept_edges"]}

    some = rows[:8]
    assert drawn("a", some) == drawn("b", some[::-1]) != drawn("c", some, seed=1)


def test_workers_write_the_same(uneven, once, tmp_path):
    trim(uneven, tmp_path, jobs=2)
    assert table(tmp_path) == table(once.folder)


def counts(sizes, share=0.05):
    """`sizes` are by (class, split)."""
    cells = [cell for cell, size in sizes.items() for _ in range(size)]
    drawn = draw([chance(str(n), 0) for n in range(len(cells))], *zip(*cells, strict=True), share)
    return Counter(cell for cell, is_drawn in zip(cells, drawn, strict=True) if is_drawn)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([100, 300], [5, 15]),
        ([10, 10], [1, 1]),
        ([12, 9], [1, 1]),
        ([9, 9], [0, 0]),
        ([12, 4], [0, 0]),
        ([200, 2], [10, 0]),
        ([30], [2]),
    ],
)
def test_rounding_makes_no_sign_of_one_class(sizes, expected):
    found = counts({(str(n), None): size for n, size in enumerate(sizes)})
    assert [found[str(n), None] for n in range(len(sizes))] == expected


def test_many_tiny_classes_still_get_the_share():
    found = counts({(str(n), None): 4 for n in range(200)})
    assert (sum(found.values()), max(found.values())) == (40, 1)


@given(st.lists(st.integers(20, 200), min_size=6, max_size=6), st.floats(0.05, 1))
def test_each_class_and_split_has_the_share(numbers, share):
    sizes = dict(zip([(c, s) for c in "ab" for s in "xyz"], numbers, strict=True))
    found = counts(sizes, share)
    assert all(abs(found[cell] - share * size) <= 1 for cell, size in sizes.items())
    for name in "ab":
        assert abs(sum(found[name, s] - share * sizes[name, s] for s in "xyz")) <= 0.5 + 1e-6


def test_splits_lossy_files_and_odd_rows(tmp_path):
    mp3 = encode(CLIP.astype(np.float32), "mp3", "libmp3lame")
    odd = [
        Row("silent.wav", "x", "s", quiet(1)),
        Row("broken.wav", "x", "s", CLIP, b"RIFF"),
        Row("short.wav", "x", "s", CLIP[RATE - 800 :]),
    ]
    lossy = [Row(f"{n}.mp3", "x", "s", CLIP, mp3) for n in range(2)]
    source = datasets.DatasetDict(train=dataset_of(odd), test=dataset_of(lossy))
    done = trim(source, tmp_path / "a", untrimmed_share=0, pad_with_silence=True)
    record = done.record
    assert (record.clips, record.clips_no_speech, done.rows["unreadable"]) == (4, 1, 1)
    assert (record.clips_short, record.clips_padded) == (1, 1)
    assert (tmp_path / "a/train/silent.wav").read_bytes() == odd[0].data
    trim(dataset_of(lossy), tmp_path / "b", untrimmed_share=0.5)
    assert {row["file_name"][-5:] for row in table(tmp_path / "b")} == {".flac"}


@pytest.mark.parametrize(
    ("name", "cell", "moved"),
    [
        ("t", 1.5, 1.0),
        ("t", 2, 1.5),
        ("t", -1, -1),
        ("t", None, None),
        ("t", "1.50", "1.0"),
        ("t", "1,75", "1,25"),
        ("t", "0:01.5", "00:00:01.000"),
        ("t:ms", [1500, None], [1000, None]),
        ("start_ms", 1500, 1000),
        ("t:samples", [[9000, 16_000]], [[1000, 8000]]),
        ("t", [["5", 1.0, 2.0]], [["5", 0.5, 1.5]]),
        ("t", "[(1.0, 2.0)]", "[(0.5, 1.5)]"),
        ("t", '[{"word": "é", "start": 1}]', '[{"word": "é", "start": 0.5}]'),
        ("t", [{"text": "a", "timestamp": [1.0, None]}], [{"text": "a", "timestamp": [0.5, None]}]),
        (
            "t",
            [{"startTime": "1.5s", "duration": 1.0, "score": 0.9, "end_char": 4}],
            [{"startTime": "1.0s", "duration": 1.0, "score": 0.9, "end_char": 4}],
        ),
        (
            "t",
            {"id": 3, "words": [{"start_ms": 900, "end": 2.0}]},
            {"id": 3, "words": [{"start_ms": 400, "end": 1.5}]},
        ),
        (
            "t",
            {"word": ["", "a", "sil"], "start": [0.0, 1.0, 2.0], "stop": [1.0, 2.0, 9.0]},
            {"word": ["", "a", "sil"], "start": [0.0, 0.5, 1.5], "stop": [0.5, 1.5, 2.5]},
        ),
    ],
)
def test_time_stamps_move_in_every_shape(name, cell, moved):
    column = name.partition(":")[0]
    stamps = Stamps.named([name], [column])
    assert stamps.shifted({column: cell}, Cut(8000, 48_000, 80, 80), RATE) == {column: moved}


@pytest.mark.parametrize(
    ("times", "cell", "message"),
    [
        ("nope", 1.0, "no column 'nope'"),
        ("t:weeks", 1.0, "no unit"),
        ("t", "soon", "no time"),
        ("t", "[1, ", "not JSON"),
        ("t", [[1.0, 2.0, 0.9]], "more than a start and an end"),
        ("t", [{"a": 1.0}], "named as a time"),
        ("t", 1500, "COL:ms"),
    ],
)
def test_bad_time_stamps_are_refused_before_anything_is_written(tmp_path, times, cell, message):
    with pytest.raises(hs.InputError, match=message):
        trim(with_cells(t=[cell]), tmp_path / "out", times=times)
    assert not (tmp_path / "out").exists()


def through_folder(source, out, **options):
    trim(source, out, **options)
    return [row | {"audio": (out / row["file_name"]).read_bytes()} for row in table(out)]


def through_map(source, _, **options):
    rows = source.map(hs.Trim(**options), batched=True).to_list()
    return [row | {"audio": row["audio"]["bytes"]} for row in rows]


def through_stream(source, _, **options):
    transform = hs.Trim(**options)
    rows = source.to_iterable_dataset().map(transform, features=transform.features(source.features))
    return [row | {"audio": row["audio"]["bytes"]} for row in rows]


@pytest.mark.parametrize("way", [through_folder, through_map, through_stream])
def test_what_a_stamp_points_at_stays_where_it_points(tmp_path, way):
    seconds = len(CLIP) / RATE
    words = [
        [{"word": "", "start": 0.0, "end": 1.0}, {"word": "a", "start": 1.0, "end": END}],
        [{"word": "um", "start": 0.3, "end": 0.4}],
        [{"word": "a", "start": 1.0, "end": 99.0}],
    ]
    source = with_cells(words=words, duration=[seconds] * 3, num_samples=[len(CLIP)] * 3)
    rows = way(source, tmp_path, times=["words"], untrimmed_share=0)
    assert [row["cut_start_seconds"] for row in rows] == pytest.approx([0.8, 0.29, 0], abs=0.02)
    assert [row["trim_result"] for row in rows] == ["trimmed", "trimmed", "times_outside"]
    old = soundfile.read(io.BytesIO(wav(CLIP)))[0]
    for row, before in zip(rows, words, strict=True):
        new = soundfile.read(io.BytesIO(row["audio"]))[0]
        at, was = (round(each[-1]["start"] * RATE) for each in (row["words"], before))
        assert np.array_equal(new[at : at + 1600], old[was : was + 1600])
        assert (row["duration"], row["num_samples"]) == (pytest.approx(len(new) / RATE), len(new))


@pytest.mark.parametrize("way", [through_folder, through_map, through_stream])
def test_whole_seconds_become_fractions(tmp_path, way):
    source = with_cells(onset=[1], pairs=[[[1, 2]]], words=[[{"id": 1, "start": 1}]])
    (row,) = way(source, tmp_path, times="onset,pairs,words", untrimmed_share=0)
    assert row["words"] == [{"id": 1, "start": row["onset"]}]
    assert row["onset"] == row["pairs"][0][0] == pytest.approx(0.2, abs=0.02)


def test_times_that_were_not_named_are_pointed_out(tmp_path):
    done = trim(with_cells(words=[[{"start": 1.0}]], age=[7]), tmp_path)
    assert "look like time stamps: 'words'." in str(done)


def test_the_transform_draws_by_the_audio_and_is_harmless_twice(rows):
    source, transform = dataset_of(rows[:10]), hs.Trim(untrimmed_share=0.4)
    first = source.map(hs.SpeechSegments()).map(transform, batched=True)
    kept = list(first["kept_edges"])
    assert 0 < sum(kept) < 10
    assert list(source.select(range(9, -1, -1)).map(transform)["kept_edges"]) == kept[::-1]
    assert list(first["speech_segments"]) == [None] * 10
    assert first.map(transform, batched=True).to_list() == first.to_list()


def test_the_transform_takes_paths_and_leaves_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.wav").write_bytes(wav(CLIP))
    paths = datasets.Dataset.from_dict({"audio": ["a.wav", "gone.wav"]})
    for source in (paths, paths.cast_column("audio", datasets.Audio(decode=False))):
        good, bad = source.map(hs.Trim(untrimmed_share=0), batched=True)
        assert len(good["audio"]["bytes"]) < (tmp_path / "a.wav").stat().st_size - 40_000
        assert (bad["trim_result"], bad["audio"]["path"]) == ("unreadable", "gone.wav")


def test_flags_override_the_policy(tmp_path):
    source = write_folder(tmp_path / "in", [Row("a.wav", "x", "s", CLIP)])
    policy = '[trim]\npad_ms = 50\nuntrimmed_share = 0\n[declared]\npad = "by ear"\n'
    (tmp_path / "policy.toml").write_text(policy)
    words = ["trim", source, "--out", tmp_path / "out", "--policy", tmp_path / "policy.toml"]
    words = [*map(str, words), "--jobs", "1", "--json", "--pad-ms"]
    assert CliRunner().invoke(app, [*words, "-1"]).exit_code == 2
    record = json.loads(CliRunner().invoke(app, [*words, "300"]).stdout)["record"]
    assert (record["pad_ms"], record["untrimmed_share_asked"]) == (300, 0)
    assert record["seconds_removed"] == pytest.approx(1.4, abs=0.06)
    assert read_ledger(tmp_path / "out")[0].settings["declared"] == {"pad": "by ear"}


def test_the_page_plays_the_riskiest_first(tmp_path, show):  # noqa: F811
    removed = {"a": quiet(0.1), "b": click(10), HOSTILE.replace("/", ""): click(-15)}
    rows = [
        Row(f"{name}.wav", "x", "s", in_room(quiet(0.3), sound, quiet(1), phrase(), quiet(1)))
        for name, sound in removed.items()
    ]
    done = trim(dataset_of(rows), tmp_path / "out", page=True, untrimmed_share=0)
    page = show(done.page.read_text(encoding="utf-8"), 360)
    names = page.locator("h2").all_inner_texts()
    assert (names[0], names[2], page.title()) == ("1. b.wav", "3. a.wav", "The riskiest cuts")
    lengths = page.evaluate(
        """Promise.all([...document.querySelectorAll("audio")].map(each => new Promise(done => {
            each.onloadedmetadata = each.onerror = () => done(each.duration); each.load() })))"""
    )
    assert lengths == [0.5, 0.5, 1] * 6
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not page.trouble


def test_times_that_were_not_shifted_are_pointed_out_then_and_later(tmp_path):
    words = [json.dumps([{"word": "a", "start": 1, "end": 1.2}])]
    source = with_cells(words=words, onset=[1000], text=["[noise] a"])
    first = trim(source, tmp_path / "first", times=["onset:ms"], untrimmed_share=0)
    assert "time stamps: 'words'. " in first.notes[0]
    second = trim(first.folder, tmp_path / "second", times=["onset:ms", "words"])
    assert "An earlier trim did not shift 'words', and" in second.notes[0]


def test_a_clip_that_was_sorted_as_non_speech_stays_whole(tmp_path):
    source = with_cells(non_speech_category=["human", None])
    trim(source, tmp_path / "out", untrimmed_share=0)
    for rows in (table(tmp_path / "out"), source.map(hs.Trim(untrimmed_share=0))):
        assert [row["cut_start_seconds"] > 0 for row in rows] == [False, True]

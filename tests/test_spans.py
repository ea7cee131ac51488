"""Rows that are spans of long recordings, in tables and in the manifests of toolkits."""

import gzip
import json

import datasets
import numpy as np
import pyarrow as pa
import pytest
from corpora import RATE, check, outcome, read, wav, write_table

import hf_spurious as hs
from hf_spurious.audio.stored import Span

# Each of four recordings of 20 s has two spans.
SPANS = [(f"r{n}", start, start + 2.5, "ab"[n % 2]) for n in range(4) for start in (1.5, 12)]
EXPECTED = [(f"{name}.wav", start, end, label) for name, start, end, label in SPANS]


@pytest.fixture
def long(tmp_path):
    for n in range(4):
        (tmp_path / f"r{n}.wav").write_bytes(wav(np.zeros(20 * RATE), rate=8000))
    return tmp_path


@pytest.fixture(scope="module")
def interviews(rows, tmp_path_factory):
    """Each speaker's takes in one recording, with noise between; and the lines of their table."""
    folder, lines = tmp_path_factory.mktemp("interviews"), []
    gap = np.random.default_rng(0).normal(0, 0.1, RATE // 2).astype(np.float32)
    for one, two in zip(rows[::2], rows[1::2], strict=True):
        name = f"{one.speaker}.wav"
        (folder / name).write_bytes(wav(np.concatenate([gap, one.samples, gap, two.samples])))
        ends = np.cumsum([len(gap), len(one.samples), len(gap), len(two.samples)]) / RATE
        lines += [(name, *times, one.label, one.speaker) for times in ends.reshape(2, 2).tolist()]
    return folder, lines


def heard(corpus):
    """Each row's file, start, end and label."""
    spans = [audio for audio, _ in corpus.read()]
    return [
        (s.audio.rsplit("/", 1)[1], s.start.sample(8000) / 8000, s.end.sample(8000) / 8000, label)
        for s, label in zip(spans, corpus.labelling.labels, strict=True)
    ]


def table(folder, names, times, spans=SPANS):
    lines = [(f"{name}.wav", *times(start, end), label) for name, start, end, label in spans]
    return write_table(folder / "rows.csv", [("path", *names.split(), "label"), *lines])


def write_lines(path, records):
    text = "".join(json.dumps(record) + "\n" for record in records).encode()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return path


def test_spans_equal_the_clean_copy(interviews, clean, tmp_path):
    folder, lines = interviews
    header = ("file", "start", "end", "label", "speaker")
    path = write_table(tmp_path / "rows.csv", [header, *lines[1::2], *lines[::2]])
    report = check(path, audio_root=folder, listen=True)
    assert outcome(report) == outcome(clean)
    assert (report.data.audio_root, len(report.excerpts)) == (str(folder), 6)
    assert "Each row is a span" in report.to_html()


@pytest.mark.parametrize("speakers", [False, True])
def test_a_recording_never_straddles_folds(speakers, interviews, tmp_path):
    folder, lines = interviews
    header = ("file", "start", "end", "label", "split", *["speaker"] * speakers)
    lines = [(*line[:4], ("train", "test")[n % 2], *[n] * speakers) for n, line in enumerate(lines)]
    path = write_table(tmp_path / "rows.csv", [header, *lines])
    report = check(path, audio_root=folder, probes="format,splits")
    notes = {note.kind: note.text for note in report.notes}
    assert "16 recordings" in notes["shared_audio"]
    if speakers:
        assert "32 speakers make 16 groups" in notes["shared_recordings"]
    else:
        assert list(report.scores.group[::2]) == list(report.scores.group[1::2])


def test_bad_spans_are_counted_with_their_reasons(interviews, tmp_path):
    folder, lines = interviews
    times = [(2, 1), (-1, 2), (5, 50), (1, ""), ("soon", 2)]
    lines = [*lines[:12], *((lines[0][0], *pair, *lines[0][3:]) for pair in times), lines[0]]
    path = write_table(tmp_path / "a.csv", [("file", "start", "end", "label", "speaker"), *lines])
    data = check(path, audio_root=folder, probes="format").data
    assert data.unused == {"repeated": {"case": 1}, "unreadable": {"case": 5}}
    reasons = ["not after its start", "before 0", "past the file's end", "is blank", "is no time"]
    for row, reason in zip(data.unreadable_rows, reasons, strict=True):
        assert reason in row.reason
    assert data.unreadable_rows[0].name == "s00.wav#t=2,1"


@pytest.mark.parametrize(
    ("names", "times"),
    [
        ("start end", lambda a, b: (a, b)),
        ("Start_Time Stop_Time", lambda a, b: (str(a).replace(".", ","), b)),
        ("offset duration", lambda a, b: (a, b - a)),
        ("onset offset", lambda a, b: (a, b)),
        ("start end duration", lambda a, b: (a, b, 20)),
        ("start(ms) end(ms)", lambda a, b: (a * 1000, b * 1000)),
        ("start_ms end_ms", lambda a, b: (f"{a * 1000:,.0f}", f"{b * 1000:,.1f}")),
        ("start end", lambda a, b: (f"{a * 1000:.0f} ms", f"{b}s")),
        ("start_sample end_sample", lambda a, b: (a * 8000, b * 8000)),
        ("begin end", lambda a, b: (f"00:00:{a:06.3f}", f"0:{b:04.1f}")),
        ("duration start stop", lambda a, b: (b - a, a * 8000, b * 8000)),  # SpeechBrain
    ],
)
def test_times_are_read_in_their_unit(names, times, long):
    assert heard(read(table(long, names, times))) == EXPECTED


def test_times_that_may_be_thousands_are_refused(long):
    path = table(long, "start end", lambda a, b: (f"{a * 100:,.0f}", f"{b * 100:,.0f}"))
    with pytest.raises(hs.InputError, match="may be thousands"):
        read(path, spans="start,end")


@pytest.mark.parametrize("spans", [SPANS, SPANS[1::2]], ids=["shared-files", "a-file-a-row"])
@pytest.mark.parametrize(
    ("names", "scale", "unit"),
    [
        ("start end", 1000, "ms"),
        ("start_ms end_ms", 1, "seconds"),
        ("start_frame end_frame", 8000, "samples"),
    ],
)
def test_a_doubtful_unit_is_asked_for(names, scale, unit, spans, long):
    path = table(long, names, lambda a, b: (a * scale, b * scale), spans)
    answer = ",".join([*names.split(), unit])
    with pytest.raises(hs.InputError, match=f"--spans {answer}"):
        read(path)
    assert heard(read(path, spans=answer)) == [(f"{n}.wav", *rest) for n, *rest in spans]


@pytest.mark.parametrize(
    ("names", "times"),
    [
        ("duration", lambda *_: (3,)),
        ("start end", lambda a, _: (100 + a, 120 + a)),
        ("start end", lambda a, _: (100 + a, 118 + a)),  # the clips were padded
        ("start end", lambda a, _: (a * 1000, a * 1000 + 20_000)),
        ("offset duration", lambda *_: (0, 20)),
        ("start_time end_time", lambda *_: ("2021-03-04 10:00", "2021-03-04 10:01")),
    ],
)
def test_times_that_only_describe_a_clip_are_no_span(names, times, long):
    corpus = read(table(long, names, times, SPANS[::2]))
    assert [audio for audio, _ in corpus.read()] == corpus.paths
    assert [note.kind for note in corpus.labelling.notes] == ["no_spans"] * (names != "duration")


def test_a_blank_start_is_0_only_for_an_offset(long):
    def first(names):
        corpus = read(table(long, names, lambda a, b: ("" if a < 2 else a, b - a)))
        return next(corpus.read())[0]

    assert (first("offset duration").end.seconds, first("offset duration").fault) == (2.5, "")
    assert first("start duration").fault == "its 'start' is blank"


def test_one_span_a_file(long):
    path = table(long, "start end", lambda a, b: (a, b), SPANS[1::2])
    assert heard(read(path)) == EXPECTED[1::2]
    assert read(path, spans="none").spans is None


def test_two_labels_need_two_spans(long):
    spans = [*SPANS, ("r0", 5, 6, "b")]
    assert len(heard(read(table(long, "start end", lambda a, b: (a, b), spans)))) == 9
    with pytest.raises(hs.InputError, match=r"'r0.wav' is labelled both 'a' and 'b'.*--spans"):
        read(table(long, "von bis", lambda a, b: (a, b), spans))
    assert len(heard(read(long / "rows.csv", spans="von,bis"))) == 9
    with pytest.raises(hs.InputError, match=r"'r0.wav#t=1.5,4.0' is labelled both"):
        read(table(long, "start end", lambda a, b: (a, b), [*SPANS, ("r0", 1.5, 4.0, "b")]))


def test_a_sample_keeps_each_rows_own_span(long):
    sampled = heard(read(table(long, "start end", lambda a, b: (a, b)), max_rows=4))
    assert len(sampled) == 4
    assert set(sampled) < set(EXPECTED)


def test_embedded_audio_is_cut_only_if_it_is_longer_than_its_times(long):
    def rows(seconds):
        sounds = {n: wav(np.full(int(seconds * RATE), int(n[1]) / 9)) for n, *_ in SPANS}
        names, starts, ends, labels = zip(*SPANS, strict=True)
        audio = [{"bytes": sounds[name], "path": None} for name in names]
        columns = {"audio": audio, "begin_time": starts, "end_time": ends, "label": labels}
        corpus = read(datasets.Dataset(pa.table(columns)))
        return [audio for audio, _ in corpus.read()]

    assert not any(isinstance(audio, Span) for audio in rows(2.5))
    assert len({span.recording for span in rows(20)}) == 4


@pytest.mark.parametrize("name", ["train_manifest.json", "manifests/all.jsonl"])
def test_nemo(name, long):
    records = [
        {"audio_filepath": f"{n}.wav", "offset": a, "duration": b - a, "label": label}
        for n, a, b, label in SPANS
    ]
    path = write_lines(long / name, records)
    assert heard(read(path)) == heard(read(path.parent)) == EXPECTED


def recording(name, **source):
    source = {"type": "file", "channels": [0], "source": f"{name}.wav"} | source
    return {"id": name, "sources": [source], "sampling_rate": 8000, "duration": 20}


def supervision(name, start, end, label, **more):
    times = {"start": start, "duration": end - start, "channel": 0}
    facts = {"speaker": f"of-{name}", "custom": {"emotion": label}}
    return {"id": f"{name}-{start}", "recording_id": name} | times | facts | more


def cut(name, start, end, *supervisions, **more):
    times = {"start": start, "duration": end - start, "channel": 0}
    parts = {"supervisions": supervisions, "recording": recording(name), "type": "MonoCut"}
    return {"id": f"cut-{name}-{start}"} | times | parts | more


def test_lhotse_supervisions(long):
    folder = long / "manifests"
    paths = [
        write_lines(folder / "x_recordings_dev.jsonl.gz", [recording(f"r{n}") for n in range(4)]),
        write_lines(folder / "x_supervisions_dev.jsonl.gz", [supervision(*s) for s in SPANS]),
    ]
    for source in (*paths, folder):
        corpus = read(source)
        assert heard(corpus) == EXPECTED
        assert (corpus.labelling.label, corpus.labelling.group) == ("emotion", "speaker")


def test_lhotse_cuts(long):
    cuts = [cut(n, a, b, supervision(n, 0.5, 2, label)) for n, a, b, label in SPANS[2:]]
    cuts.insert(0, cut("r0", 1, 14, supervision("r0", 0.5, 3, "a"), supervision("r0", 11, 15, "b")))
    found = heard(read(write_lines(long / "cuts.jsonl", cuts)))
    assert found == [EXPECTED[0], ("r0.wav", 12, 14, "b"), *EXPECTED[2:]]


def test_lhotse_channels(long):
    sources = [recording("r0")["sources"][0], recording("r1", channels=[1, 2])["sources"][0]]
    write_lines(long / "recordings.jsonl", [recording("r0") | {"sources": sources}])
    parts = [supervision("r0", 1, 2, "abb"[channel], channel=channel) for channel in range(3)]
    corpus = read(write_lines(long / "supervisions.jsonl", parts))
    spans = [audio for audio, _ in corpus.read()]
    assert [(s.audio[-6:-4], s.channels) for s in spans] == [("r0", ()), ("r1", (0,)), ("r1", (1,))]
    assert len({span.recording for span in spans}) == 1


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"recording": None, "type": "MixedCut"}, "mixed, padded"),
        ({"recording": recording("r0") | {"transforms": [{"name": "Speed"}]}}, "by 'Speed'"),
        ({"recording": recording("r0", type="command", source="touch ran")}, "never run"),
        ({"recording": recording("r0", type="shar")}, "stored as 'shar'"),
        ({"recording": {"id": "r0"}}, "not a whole Lhotse manifest"),
    ],
)
def test_a_cut_that_is_no_part_of_a_file_is_refused(more, message, long):
    with pytest.raises(hs.InputError, match=message):
        read(write_lines(long / "cuts.jsonl", [cut("r0", 1, 2, **more)]))


def kaldi(folder, entry="{}.wav", **more):
    files = {
        "wav.scp": [f"r{n} {entry.format(f'r{n}')}" for n in range(4)],
        "segments": [f"u{at} {name} {a} {b}" for at, (name, a, b, _) in enumerate(SPANS)],
        "utt2spk": [f"u{at} p{at // 2}" for at in range(8)],
        "spk2utt": [f"p{n} u{2 * n} u{2 * n + 1}" for n in range(4)],
        "spk2diagnosis": [f"p{n} {'ab'[n % 2]}" for n in range(4)],
        "text": [f"u{at} yes, or no" for at in range(8)],
    }
    folder.mkdir(parents=True)
    for name, lines in (files | more).items():
        if lines:
            (folder / name).write_text("\n".join(lines))
    return folder


@pytest.mark.parametrize(
    "entry",
    [
        "{}.wav",
        "flac -c -d -s {}.wav |",
        "/usr/bin/sox '{}.wav' -t wav -r 16000 - |",
        "ffmpeg -v quiet -i {}.wav -f wav -ar 16000 -ac 1 - |",
    ],
)
def test_kaldi(entry, long):
    folder = kaldi(long / "data" / "train", entry)
    for source in (folder, folder / "wav.scp", folder.parent):
        corpus = read(source)
        assert heard(corpus) == EXPECTED
        assert corpus.labelling.groups == [f"p{at // 2}" for at in range(8)]


def test_kaldi_with_no_segments_no_speakers_and_one_side_of_a_call(long):
    own, labels = [f"r{n} r{n}" for n in range(4)], [f"r{n} {'ab'[n % 2]}" for n in range(4)]
    more = {"segments": [], "spk2diagnosis": [], "utt2spk": own, "utt2lang": labels}
    corpus = read(kaldi(long / "data", "sph2pipe -f wav -p -c 2 {}.wav |", **more))
    assert (corpus.labelling.labels, corpus.labelling.grouping) == (list("abab"), "cluster")
    assert {(s.end, s.channels) for s, _ in corpus.read()} == {(None, (1,))}


@pytest.mark.parametrize(
    "entry",
    [
        "touch ran |",
        "cat {}.wav; touch ran |",
        "sox {}.wav -t wav - speed 0.9 |",
        "sox {}.wav -r 8000 -t wav - |",
    ],
)
def test_a_pipe_is_never_run(entry, long, monkeypatch):
    monkeypatch.chdir(long)
    with pytest.raises(hs.InputError, match="Commands are never run"):
        read(kaldi(long / "data", entry))
    assert not list(long.rglob("ran"))

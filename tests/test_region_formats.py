"""Each format of regions gives the same turns, or an error by file and line."""

import json

import datasets
import numpy as np
import openpyxl
import pytest
from corpora import RATE, wav, write_table
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid as praat

import hf_spurious as hs
from hf_spurious.opening import open_recordings
from hf_spurious.regions.marks import Faults, Kind, Reading
from hf_spurious.regions.textgrid import read_textgrid

AUDIO = wav(np.zeros(6 * RATE, np.float32))
TURNS = [[0.5, 2.25], [4.0, 5.5]]  # of two talkers, who overlap from 1.5 to 2


def turns(source, regions, **options):
    options |= {"regions": regions, "detector": "manual", "progress": False}
    rows = open_recordings(source, **options).recordings
    found = (rows.given[row].turns for row in rows.rows)
    return [None if each is None else (each / RATE).tolist() for each in found]


@pytest.fixture
def read(tmp_path):
    """The turns of `a.wav`, by a file of that name and content."""
    (tmp_path / "audio").mkdir()
    (tmp_path / "audio/a.wav").write_bytes(AUDIO)

    def of(name, content=None):
        if content is not None:
            data = content.encode() if isinstance(content, str) else content
            (tmp_path / name).write_bytes(data)
        return turns(tmp_path / "audio", tmp_path / name)[0]

    return of


def short_grid(*tiers, end=6):
    words = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, end, "<exists>"]
    words.append(len(tiers))
    for tier in tiers:
        words += ['"IntervalTier"', '"tier"', 0, end, len(tier)]
        words += [word for start, stop, label in tier for word in (start, stop, f'"{label}"')]
    return "\n".join(map(str, words))


def rttm(*spans, name="a"):
    return "".join(f"SPEAKER {name} 1 {at} {dur} <NA> <NA> SP <NA> <NA>\n" for at, dur in spans)


FILES = {
    "all.rttm": ";; by hand\nSPKR-INFO a 1 <NA> <NA> <NA> unknown A <NA> <NA>\n"
    + rttm((4, 1.5), (0.5, 1.5), (1.5, 0.75))
    + "NON-SPEECH a 1 2.5 1 <NA> noise <NA> <NA> <NA>\n",
    "a.RTTM": rttm((0.5, 1.75), (4, 1.5), name="<NA>"),
    "rttm.txt": rttm((0.5, 1.75), (4, 1.5), name="a.wav"),
    "a.TextGrid": short_grid(
        [(0, 0.5, "sil"), (0.5, 2, "adiós"), (2, 4, "sp"), (4, 5.5, "b"), (5.5, 6, " ")],
        [(0, 1.5, ""), (1.5, 2.25, 'a ""2"" !'), (2.25, 6, "<sil>")],
    ),
    "a.cha": "@UTF8\n@Begin\n@Media:\ta, audio\n"
    "*PAR:\tthe boy\n\tis on it . \x15500_2000\x15\n"
    "%wor:\tthe \x153000_3100\x15\n*INV:\tmhm . [+ exc] \x151500_2250\x15\n"
    '*PAR:\tand . \x15%snd:"a"_4000_5500\x15\n@End\n',
    "a.txt": "0,500000\t2,250000\tel niño\n\\\t100,0\t4000,0\n"
    "3\t3\tclick\n2,5\t3\tSilence\n4\t5,5\t\n",
    "a_labels.txt": "0\t0.5\tpause\n2.25\t4\tpause\n5.5\t6\tpause\n",
    "a.lab": "0 0.5 ns\n0.5 2.25 sp\n2.25 4 ns\n4 5.5 sp\n",
    "all.csv": "Marked by hand\n\nFile;Start;End;Label\n"
    "A.wav;0,5;2,25;x\n\na.wav;4;5,5;\na;2,25;4;non-speech\n",
    "thousandths.csv": "file;start;end\na;0,500;2,250\na;4,000;5,500\n",
    "ms.csv": "file_name,start_ms,duration_ms\na.wav,500,1750\na.wav,4000,1500\n",
    "a.csv": "id,onset,offset,is_speech\n1,0:00.5,0:02.25,1\n2,2.25,4,0\n3,4,5.5,1\n",
    "elan/a.txt": "PAR\tAnn\t00:00:00.500\t0.5\t00:00:02.250\t2.25\t00:00:01.750\t1.75\thi, you\n"
    "INV\t\t00:00:04.000\t4.0\t00:00:05.500\t5.5\t00:00:01.500\t1.5\t\n",
    "tiers/a.txt": "default\t\t0.5\t2.25\t1.75\t1.5\ndefault\t\t4.0\t5.5\t1.5\tok\n",
    "columns/a.txt": "Begin Time - hh:mm:ss.ms\tBegin Time - ss.msec\tEnd Time - hh:mm:ss.ms\t"
    "End Time - ss.msec\tPAR\tINV\n00:00:00.500\t0.5\t00:00:02.250\t2.25\thi\t\n"
    "00:00:04.000\t4.0\t00:00:05.500\t5.5\t\tok\n",
    "elan/a.csv": '"Begin Time - ss.msec","End Time - ss.msec","PAR"\n0.5,2.25,"a"\n4.0,5.5,"b"\n',
    "praat/a.txt": "tmin\ttier\ttext\ttmax\n0.500000\tA\thi\t2.250000\n4\tB\tok\t5.5\n",
    "a_TRANSCRIPT.csv": "start_time\tstop_time\tspeaker\tvalue\n"
    "0.5\t2.25\tEllie\thi, you\n4\t5.5\tP\tok\n",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_each_format_gives_the_turns(read, name, encoding, newline):
    content = FILES[name].replace("\n", newline).encode(encoding)
    assert read(name.rpartition("/")[2], content) == TURNS


def test_a_workbook_gives_the_turns(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Notes"], [], ["Recording", "Start (s)", "End (s)"], *(["a", *t] for t in TURNS)]:
        book.active.append(row)
    book.save(tmp_path / "marks.xlsx")
    assert read("marks.xlsx") == TURNS


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@given(
    edges=st.lists(st.integers(0, 600_000), min_size=2, max_size=12, unique=True),
    label=st.sampled_from(["a", 'say "3"', "two\nlines 7", "xmin = 4 ! no", "語"]),
)
def test_a_textgrid_reads_as_praatio_wrote_it(tmp_path_factory, form, edges, label):
    times = [edge / 1e5 for edge in sorted(edges)]
    spans = list(zip(times[::2], times[1::2], strict=False))
    grid, path = praat.Textgrid(), tmp_path_factory.getbasetemp() / "grid.TextGrid"
    grid.addTier(praat.PointTier("tones 2", [(1, "H*")], 0, 6))
    grid.addTier(praat.IntervalTier("words", [(*span, label) for span in spans], 0, 6))
    grid.save(str(path), form, includeBlankSpaces=True)
    (marked,) = read_textgrid(path.read_text("utf-8"), Reading("grid", Faults()))
    found = [(m.start.seconds, m.end.seconds) for m in marked.marks if m.kind is Kind.SPEECH]
    assert found == spans


def test_what_nobody_listened_to_is_not_non_speech(read, tmp_path):
    grid = short_grid([(0, 1, ""), (1, 2, "a"), (2, 3, "")], end=3)
    assert read("a.TextGrid", grid) == [[1, 2], [3, 6]]
    (tmp_path / "all.uem").write_text("a 1 0.5 4\n")
    assert read("all.rttm", rttm((1, 1))) == [[0, 0.5], [1, 2], [4, 6]]


def test_an_utterance_with_no_bullet_takes_the_gap_round_it(read):
    lines = ["a . \x15500_1000\x15", "b .", "c . \x152000_2500\x15", "d . \x154000_4500\x15", "e ."]
    assert read("a.cha", "".join(f"*PAR:\t{line}\n" for line in lines)) == [[0.5, 2.5], [4, 6]]


def test_the_word_silence_in_a_transcript_is_speech(read):
    words = ["", "we", "sat", "in", "silence", "then"]
    assert read("a.TextGrid", short_grid([(n, n + 1, w) for n, w in enumerate(words)])) == [[1, 6]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "r.rttm",
            rttm((1, 1), (3, -1)),
            r"r.rttm', line 2: it ends at 2 s, before its start at 3",
        ),
        ("r.rttm", rttm((1, 1), (5, 2)), r"line 2: it ends at 7 s, past the recording's end at 6"),
        ("r.rttm", rttm((-1, 2)), "line 1: it starts before 0"),
        ("r.rttm", rttm((1, "nan")), "line 1: 'nan' is no time"),
        (
            "r.rttm",
            rttm((1, 1)) + rttm((1, 1), name="b"),
            "line 2: the source has no recording 'b'",
        ),
        ("r.rttm", rttm((1, 1)) + "SPEAKER a 1\n", "line 2: this is no line of RTTM"),
        ("r.rttm", "", "holds no regions"),
        ("r.rttm", rttm(*[(2, -1)] * 9), r"(?s)9 faults.*line 5:.*And 4 more"),
        ("b.TextGrid", short_grid([(0, 6, "a")]), "b.TextGrid': the source has no recording 'b'"),
        (
            "a.TextGrid",
            short_grid([(0, 2, ""), (3, 2.5, "a")]),
            "line 17: it ends at 2.5 s, before",
        ),
        ("a.TextGrid", short_grid([(0, 2, ""), (2, 6, "a")])[:-4], "line 17: .* ends too soon"),
        ("a.TextGrid", short_grid([(0, 9, "")], end=9), "line 5: it ends at 9 s, past"),
        ("a.cha", "@Begin\n*PAR:\ta\n\tb . \x153000_2000\x15\n", "line 3: it ends at 2 s, before"),
        ("a.cha", "@Begin\n*PAR:\ta .\n", "CHAT with time bullets"),
        ("a.txt", "1\t2\tx\n\nthree\t4\n", "line 3: 'three' is no time"),
        ("a.csv", "start,end\n1,2\n\n500,2250\n", "line 4: it ends at 2250 s, past .* in seconds"),
        ("a.csv", "start,end\n1,2\n3,\n", "line 3: a time is missing"),
        ("a.csv", "start,end\n1,5,2,5\n", "line 2: it has 4 cells"),
        ("a.csv", 'start,end\n0.5,"1,300"\n', "line 2: '1,300' may be thousands"),
        ("a.csv", "start;end\n0,5;1.300\n", "line 2: '1.300' may be thousands"),
        ("a.csv", "start_ms;end_ms\n1.300;2.500\n", "line 2: '1.300' may be thousands"),
        ("a.csv", "start_frame,end_frame\n1,2\n", "line 1: the unit .* is unclear"),
        ("a.txt", "1\t2\n#REF!\t4\n", "line 2: '#REF!' is no time"),
        ("a.txt", "1 2 3 4, he counted\n", "holds no regions"),
        ("a.txt", "pitch\t1.5\t2.5\t3.5\n", "holds no regions"),
        ("r.csv", "a.wav,1,2\n", "Give it a header"),
    ],
)
def test_a_fault_is_told_by_file_and_line(read, name, content, message):
    with pytest.raises(hs.InputError, match=message):
        read(name, content)


STARTS, ENDS = map(list, zip(*TURNS, strict=True))


@pytest.mark.parametrize(
    ("asked", "columns"),
    [
        ("speech", {"speech": TURNS}),
        ("Speech", {"speech": [{"start": a, "end": b, "speaker": "x"} for a, b in TURNS]}),
        ("turns", {"turns": {"start_ms": [500, 4000], "end_ms": [2250, 5500]}}),
        ("turns", {"turns": json.dumps(TURNS)}),
        ("turns", {"turns": str([tuple(turn) for turn in TURNS])}),
        ("timestamps", {"timestamps_start": STARTS, "timestamps_end": ENDS}),
        ("timestamps_start", {"timestamps_start": STARTS, "timestamps_end": ENDS}),
        ("a,b", {"a": STARTS, "b": ENDS}),
    ],
)
def test_a_column_gives_the_turns(asked, columns):
    rows = [{"audio": AUDIO, **columns}] * 2 + [{"audio": AUDIO, **dict.fromkeys(columns)}]
    data = datasets.Dataset.from_list(rows)
    assert turns(data, asked) == [TURNS, TURNS, None]
    mapped = data.map(hs.SpeechSegments(regions=asked, detector="manual"), batched=True)
    assert list(mapped["speech_segments"]) == [TURNS, TURNS, []]
    assert turns(mapped.to_iterable_dataset(), "speech_segments") == [TURNS, TURNS, []]
    assert list(mapped["non_speech_segments"]) == [[[0, 0.4], [2.5, 3.9], [5.75, 6]]] * 2 + [[]]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("[[2, 1]]", "before its start"),
        ("[[1, 9]]", "past"),
        ("yes", "no list"),
        ("[1, 2]", "no list"),
    ],
)
def test_a_faulty_cell_names_its_row(tmp_path, cell, message):
    (tmp_path / "a.wav").write_bytes(AUDIO)
    write_table(tmp_path / "metadata.csv", [("file_name", "turns"), ("a.wav", cell)])
    with pytest.raises(hs.InputError, match=f"'turns' of 'a.wav': .*{message}"):
        turns(tmp_path, "turns")


def test_lists_in_json_lines_give_the_turns(tmp_path):
    (tmp_path / "a.wav").write_bytes(AUDIO)
    (tmp_path / "metadata.jsonl").write_text(json.dumps({"file_name": "a.wav", "turns": TURNS}))
    assert turns(tmp_path, "turns") == [TURNS]


def test_the_column_of_the_non_speech_is_refused():
    data = datasets.Dataset.from_list([{"audio": AUDIO, "non_speech_segments": TURNS}])
    with pytest.raises(hs.InputError, match="seems to hold the non-speech"):
        turns(data, "non_speech_segments")

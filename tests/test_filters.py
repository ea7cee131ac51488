"""--where, --label-map, --threshold and --dry-run."""

import json
import subprocess
import sys

import pytest
from corpora import check, outcome, read, table_of, write_files, write_table

import hf_spurious as hs


@pytest.fixture
def table(tmp_path):
    header = ("file_name", "emotion", "speaker", "mic", "phq", "room")
    emotions = ("ang", "hap", "exc", "xxx")
    lines = [
        (
            f"{at}.wav",
            emotions[at % 4],
            f"p{at // 8}",
            ("head", "Array, left")[at // 4 % 2],
            at // 8,
            f"r{at % 6}",
        )
        for at in range(160)
    ]
    return write_table(tmp_path / "table.csv", [header, *lines])


@pytest.mark.parametrize(
    "where",
    ["mic=head", "Mic == HEAD ", 'mic!="array, left"', {"mic": "head"}, {"mic": ["head"]}],
)
def test_a_filter_keeps_some_rows_and_counts_the_others_by_class(where, table):
    corpus = read(table, where=where)
    assert set(corpus.columns["mic"]) == {"head"}
    assert (
        corpus.filtered
        == corpus.labelling.class_sizes
        == dict.fromkeys(("ang", "exc", "hap", "xxx"), 20)
    )


def test_filters_combine(table):
    corpus = read(table, where=["mic=head", "emotion=ang,hap", "phq!=0,1.0"])
    assert corpus.labelling.class_sizes == {"ang": 18, "hap": 18}
    assert sum(corpus.filtered.values()) == 160 - 36


@pytest.mark.parametrize(
    "label_map", ["EXC=hap,xxx=", ["exc=hap", "xxx="], {"exc": "hap", "xxx": None}]
)
def test_a_label_map_merges_and_drops(label_map, table):
    corpus = read(table, label_map=label_map)
    assert corpus.labelling.class_sizes == {"ang": 40, "hap": 80}
    assert (len(corpus.rows), corpus.filtered) == (120, {"xxx": 40})


def test_a_threshold_puts_its_own_value_in_the_upper_class(table):
    corpus = read(table, label="phq", threshold=5, where="mic=head", label_map="19=")
    assert corpus.labelling.class_sizes == {"< 5": 20, ">= 5": 56}
    assert corpus.filtered == {"< 5": 20, ">= 5": 64}
    assert not corpus.labelling.notes


def test_a_label_map_makes_a_class_of_minus_one(tmp_path):
    lines = [(f"{at}.wav", (-1, 1)[at % 2]) for at in range(8)]
    path = write_table(tmp_path / "table.csv", [("file", "label"), *lines])
    assert read(path, label_map={-1: "spoof"}).labelling.class_sizes == {"1": 4, "spoof": 4}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"where": "mic=hed"}, "No row has 'hed' in 'mic'.*'head'"),
        ({"where": "mic!=hed"}, "No row has 'hed'"),
        ({"where": "mike=head"}, "no column 'mike'.*--where"),
        ({"where": "phq>=10"}, "Write COLUMN=A,B"),
        ({"where": ["emotion=ang", "emotion=hap"]}, "No row passes"),
        ({"where": "emotion=ang"}, "one class.*Check --where"),
        ({"label_map": "sad=low"}, "names 'sad', which no row has"),
        ({"label_map": "ang"}, "OLD=NEW"),
        ({"label_map": "ang=a,ang=b"}, "each class once"),
        ({"threshold": 3}, "'ang' is no number"),
        ({"label": "phq", "threshold": 99}, "one class.*--threshold"),
        ({"label": "phq", "threshold": float("nan")}, "Give a number"),
        ({"max_rows": 0}, "--max-rows cannot be 0"),
        ({"config": "en"}, "Leave out --config"),
        ({"revision": "v1"}, "is for a data set on the Hub"),
    ],
)
def test_a_slip_is_an_error_and_never_a_silent_change(asked, message, table):
    with pytest.raises(hs.InputError, match=message):
        read(table, **asked)


@pytest.mark.parametrize(
    ("where", "is_private"),
    [
        ("mic=head", False),
        ("emotion!=xxx", False),
        ("speaker!=p1", True),
        ("file_name!=0.wav", True),
        ("room!=r1", True),
    ],
)
def test_a_filter_on_people_or_files_is_marked_private(where, is_private, table):
    assert read(table, where=where).where[0].is_private == is_private


def test_classes_that_may_be_people_are_marked(table):
    assert not read(table).labelling.classes_are_speakers
    assert not read(table, label="phq").labelling.classes_are_speakers
    assert read(table, label="speaker").labelling.classes_are_speakers
    assert read(table, label="speaker", group="room").labelling.classes_are_speakers
    assert read(table, label="room").labelling.classes_are_speakers


def test_the_report_records_each_and_equals_that_of_the_rows_alone(rows, clean, tmp_path):
    write_files(tmp_path, rows)
    lines = [(name, label[:2], speaker) for name, label, speaker in table_of(rows)[1:]]
    write_table(tmp_path / "metadata.csv", [table_of(rows)[0], *lines, ("x.wav", "xxx", "x")])
    report = check(tmp_path, where="label!=xxx", label_map="ca=case,co=control")
    assert outcome(report) == outcome(clean)
    assert (report.data.where[0].values, report.data.where[0].keeps) == (["xxx"], False)
    assert report.data.label_map == {"ca": "case", "co": "control"}
    assert "Left out as asked: 1 row ('xxx' 1)" in " ".join(str(report).split())


def test_a_dry_run_shows_the_reading_and_needs_no_audio_or_torch(table):
    command = [sys.executable, "-X", "importtime", "-m", "hf_spurious", "check", table, "--dry-run"]
    run = subprocess.run([*command, "--label-map", "xxx="], capture_output=True, text=True)
    assert run.returncode == 0
    assert "Label 'emotion' Group 'speaker' Class Rows Speakers 'ang' 40 20" in " ".join(
        run.stdout.split()
    )
    assert " torch" not in run.stderr
    run = subprocess.run([*command, "--json", "--max-rows", "40"], capture_output=True)
    assert json.loads(run.stdout)["classes"]["hap"] == {"rows": 10, "groups": 10}

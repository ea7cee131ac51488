"""Layouts of real corpora in which a label, a speaker or a join is easily mistaken."""

import re

import numpy as np
import pytest
from corpora import RATE, read, wav

from hf_spurious.errors import InputError, PublicError

PEOPLE = range(1, 9)


def lay_out(folder, names, content=b"", **tables):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for name, lines in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(lines))
    return folder


def labels(corpus):
    return dict(zip(corpus.names, corpus.labelling.labels, strict=True))


@pytest.fixture
def crema(tmp_path):
    clips = [f"100{n}_DFA_{emotion}" for n in PEOPLE for emotion in ("ANG", "HAP")]
    names = [f"Audio{kind.upper()}/{clip}.{kind}" for kind in ("wav", "mp3") for clip in clips]
    return lay_out(tmp_path, names, votes=["FileName,vote", *(f"{c},{c[-3]}" for c in clips)])


def test_a_format_is_no_label_unless_it_is_asked_for(crema):
    (crema / "votes.csv").unlink()
    with pytest.raises(InputError, match="--where folder=AudioWAV"):
        read(crema)
    assert read(crema, label="folder").labelling.class_sizes == {"AudioMP3": 16, "AudioWAV": 16}


def test_copies_are_pooled_only_under_their_speakers(crema):
    asked = {"metadata": "votes.csv", "label": "vote"}
    with pytest.raises(InputError, match="same recordings"):
        read(crema, **asked)
    one = read(crema, **asked, where="folder=AudioWAV").labelling
    assert (one.class_sizes, one.group) == ({"A": 8, "H": 8}, None)
    both = read(crema, **asked, path_pattern=r"(?P<speaker>\d{4})_").labelling
    assert (both.class_sizes, len(set(both.groups))) == ({"A": 16, "H": 16}, 8)


@pytest.mark.parametrize(
    "folders",
    [("train_splits", "dev_splits_complete"), ("audio_train", "audio_dev"), ("train", "valid")],
)
def test_a_splits_table_never_labels_a_namesake_in_another_split(folders, tmp_path):
    names = [f"{folder}/dia{n}.mp4" for folder in folders for n in PEOPLE][1:]  # one is missing
    lay_out(
        tmp_path,
        names,
        train=["id,label", *(f"dia{n},joy{n % 2}" for n in PEOPLE)],
        dev=["id,label", *(f"dia{n},anger{n % 2}" for n in PEOPLE)],
    )
    for table, folder, rows in zip(("train.csv", "dev.csv"), folders, (7, 8), strict=True):
        found = labels(read(tmp_path, metadata=table))
        assert [name.split("/")[0] for name in found if found[name]] == [folder] * rows


@pytest.mark.parametrize("person", ["SprecherID", "child_id"])
def test_a_visit_is_not_taken_for_the_speaker(person, tmp_path):
    rows = [f"v{n}{v},k{n},{'np'[n % 2]}" for n in PEOPLE for v in "ab"]
    names = [f"{row[:3]}/{take}.wav" for row in rows for take in ("a", "phrase")]
    lay_out(tmp_path, names, overview=[f"AufnahmeID,{person},label", *rows])
    if person == "SprecherID":
        assert read(tmp_path, metadata="overview.csv").labelling.group == "sprecherid"
    else:
        with pytest.raises(PublicError, match="'aufnahmeid' and 'child_id'"):
            read(tmp_path, metadata="overview.csv")


@pytest.mark.parametrize("takes", [[""], ["_a", "_b"]])
def test_the_id_in_a_template_is_the_speaker(takes, tmp_path):
    visits = [(n, visit) for n in PEOPLE for visit in (1, 2)]
    rows = [f"p{n},{visit},{'ab'[n % 2]}" for n, visit in visits]
    names = [f"p{n}_{visit}{take}.wav" for n, visit in visits for take in takes]
    lay_out(tmp_path, names, people=["id,visit,label", *rows])
    corpus = read(tmp_path, metadata="people.csv", metadata_key="{id}_{visit}")
    assert corpus.labelling.groups == [name[:2] for name in corpus.names]


def test_patients_numbers_are_not_given_to_the_controls(tmp_path):
    names = [f"{kind}0{n}_read.wav" for kind in "CP" for n in PEOPLE]
    lay_out(tmp_path, names, people=["id,label", *(f"{n},{'ab'[n % 2]}" for n in PEOPLE)])
    with pytest.raises(InputError, match=r"--metadata-key 'P\{id\}'"):
        read(tmp_path, metadata="people.csv")
    corpus = read(tmp_path, metadata="people.csv", metadata_key="P{id}")
    assert corpus.labelling.labels == [None] * 8 + list("babababa")


def test_an_id_may_run_into_the_rest_of_the_name(tmp_path):
    people = [f"{kind}000{n}" for kind in ("AVPEPUDEA", "AVPEPUDEAC") for n in PEOPLE]
    names = [f"{person}{task}.wav" for person in people for task in ("a1", "_readtext")]
    lay_out(tmp_path, names, people=["name,label", *(f"{p},{len(p)}" for p in people)])
    corpus = read(tmp_path, metadata="people.csv")
    assert corpus.labelling.groups == [re.match(r"\D+\d+", name)[0] for name in corpus.names]


def test_two_scores_that_nobody_shares_are_two_candidates(tmp_path):
    rows = [f"p{n},{60 + n},{30 - n * 3 % 8}" for n in PEOPLE]
    lay_out(tmp_path, [f"p{n}.wav" for n in PEOPLE], people=["id,age,mmse", *rows])
    with pytest.raises(InputError, match=r"could be 'age' .* or 'mmse'"):
        read(tmp_path, metadata="people.csv")


def test_a_bar_in_a_librispeech_readers_name(tmp_path):
    rows = [f"{n}0 | {'FM'[n % 2]} | dev | {'|CBW|' * (n == 3)}Simon" for n in PEOPLE]
    names = [f"dev/{n}0/{take}.flac" for n in PEOPLE for take in "ab"]
    lay_out(tmp_path, names, readers=["; Some remarks", ";", ";ID |SEX| SUBSET | NAME", *rows])
    corpus = read(tmp_path, metadata="readers.csv", label="SEX")
    assert corpus.labelling.labels == list("MMFF" * 4)


def test_the_years_of_an_illness_are_not_cut_out_as_a_span(tmp_path):
    rows = [f"{n}.wav,{'ab'[n % 2]},{40 + n},{n}" for n in PEOPLE]
    names, audio = [f"{n}.wav" for n in PEOPLE], wav(np.zeros(60 * RATE))
    lay_out(tmp_path, names, audio, metadata=["file,label,onset,duration", *rows])
    with pytest.raises(InputError, match="--spans none"):
        read(tmp_path)
    assert read(tmp_path, spans="none").spans is None
    assert read(tmp_path, spans="onset,duration,seconds").spans is not None


@pytest.mark.parametrize(
    "path",
    [
        "{label}/{person}/Session{take}/wav_headMic/0001.wav",
        "{label}/visit{take}/{person}/a.wav",
        "{label}/{task}/{person}-0.mp3",
    ],
)
def test_the_proposed_pattern_finds_the_people(path, tmp_path):
    people = {
        path.format(label="ab"[n % 2], person=f"F0{n}", take=take, task=task): f"F0{n}"
        for n in PEOPLE
        for take, task in enumerate(("cookie", "fluency", "recall", "sentence"))
    }
    pattern = read(lay_out(tmp_path, people), label="folder").proposed_pattern()
    assert {name: re.search(pattern, name)["speaker"] for name in people} == people


def test_one_speakers_own_file_is_not_offered_as_the_table(tmp_path):
    names = [f"day{n % 2}/p{n}/{file}" for n in PEOPLE for file in ("cough.wav", "metadata.json")]
    with pytest.raises(InputError, match="a row for each folder"):
        read(lay_out(tmp_path, names))

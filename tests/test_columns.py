"""Finding the label and the speaker, and turning them into classes and groups."""

import re
from collections import Counter

import datasets
import pytest
from corpora import read

import hf_spurious as hs

TWO = ["a", "b"] * 12
THREE = ["x", "y", "z"] * 8
SPEAKERS = [f"s{number // 2}" for number in range(24)]


def dataset(**columns):
    rows = len(next(iter(columns.values())))
    return datasets.Dataset.from_dict({"audio": [f"{n}.wav" for n in range(rows)]} | columns)


def labels_of(values, name="label", **request):
    return read(dataset(**{name: values}), **request).labelling.labels


@pytest.mark.parametrize(
    "name",
    ["label", "labels", "Emotion", "intent_class", "diagnosis", "key", "dx_label", "Zustand"],
)
def test_the_label_is_found(name):
    source = dataset(**{"id": range(24), "text": THREE, "speaker": SPEAKERS, name: TWO})
    assert read(source).labelling.label == name


def test_label_is_preferred_to_other_names():
    assert read(dataset(emotion=THREE, label=TWO)).labelling.label == "label"


def test_equal_candidates_are_listed():
    source = dataset(emotion=THREE, diagnosis=TWO)
    with pytest.raises(hs.InputError, match=r"'emotion' and 'diagnosis'\. Choose with --label"):
        read(source)
    assert read(source, label="Diagnosis").labelling.labels == TWO


def test_two_spellings_of_one_label_are_no_dilemma():
    assert read(dataset(language=TWO, lang_id=[0, 1] * 12)).labelling.labels == TWO


def test_a_wrong_column_name_lists_the_right_ones():
    with pytest.raises(hs.InputError, match=r"no column 'lable'.*--label one of: 'audio' and 'dx'"):
        read(dataset(dx=TWO), label="lable")


def test_a_label_of_lists_is_refused():
    with pytest.raises(hs.InputError, match="holds lists"):
        read(dataset(labels=[[0, 1], [1]] * 12, sex=TWO))


@pytest.mark.parametrize(
    "columns",
    [
        {"updrs": [n // 2 * 3.3 for n in range(24)], "sex": ["f"] * 12 + ["m"] * 12},
        {"depressed": TWO, "language": THREE},
        {"disease": TWO, "predicted_label": THREE},
    ],
    ids=" ".join,
)
def test_a_score_or_a_weak_name_is_one_candidate_among_others(columns):
    with pytest.raises(hs.InputError, match="could be '{}' .* or '{}'".format(*columns)):
        read(dataset(speaker=SPEAKERS, **columns))


def test_a_weak_name_does_not_beat_class_folders():
    source = dataset(audio=[f"{c}/{n}.wav" for n, c in enumerate(TWO)], status=THREE)
    with pytest.raises(hs.InputError, match=r"could be 'status' .* or 'folder'"):
        read(source)


@pytest.mark.parametrize("other", [{"language": ["en"] * 24}, {"accent": [""] * 24}])
def test_a_weak_name_that_does_not_vary_is_passed_over(other):
    assert read(dataset(depressed=TWO, **other)).labelling.label == "depressed"


def test_a_diagnosis_that_does_not_vary_is_not_passed_over():
    with pytest.raises(hs.InputError, match="'diagnosis' has one class"):
        read(dataset(diagnosis=["AD"] * 24, sex=TWO))


@pytest.mark.parametrize(
    "name", ["__index_level_0__", "Unnamed: 0.1", "duration_s", "audio_length", "utt_id", "uttID"]
)
def test_bookkeeping_is_no_label(name):
    with pytest.raises(hs.InputError, match="Found no label"):
        read(dataset(speaker=SPEAKERS, **{name: range(24)}))


def test_a_class_label_gives_its_names():
    feature = datasets.ClassLabel(names=["no", "yes"])
    source = dataset(answer=[0, 1, -1], sex=["f", "f", "m"]).cast_column("answer", feature)
    assert read(source).labelling.labels == ["no", "yes", None]


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        ([True, False, None], ["true", "false", None]),
        ([0, 1, -1], ["0", "1", None]),
        ([0.0, 1.0, float("nan"), -1.0], ["0", "1", None, None]),
        (["0", "1.0", "1", "NA", "-1"], ["0", "1", "1", None, None]),
        (["a", "b", "", "  ", None, "-1"], ["a", "b", None, None, None, None]),
        (["None", "NA", "AD"], ["None", "NA", "AD"]),
        (["AD", "HC", "#N/A"], ["AD", "HC", None]),
        ([-2, -1, 0], ["-2", "-1", "0"]),
    ],
)
def test_what_is_a_class_and_what_is_unlabelled(values, classes):
    assert labels_of(values) == classes


@pytest.mark.parametrize(
    ("values", "name", "classes"),
    [
        ([n / 4 for n in range(24)], "label", {"<= 2.875": 12, "> 2.875": 12}),
        (list(range(7, 31)), "label", {"<= 18.5": 12, "> 18.5": 12}),
        (list(range(24)), "phq8", {"<= 11.5": 12, "> 11.5": 12}),
        (["0,5", "1,5", "2,5", "3,5", "NA"], "score", {"<= 2": 2, "> 2": 2, None: 1}),
        ([*range(10, 22), *[30] * 14], "mmse", {"< 30": 12, ">= 30": 14}),
    ],
)
def test_a_continuous_label_is_split_at_its_median(values, name, classes):
    labelling = read(dataset(**{name: values})).labelling
    assert Counter(labelling.labels) == classes
    assert [note.kind for note in labelling.notes] == ["median_split"]


def test_numbered_classes_are_not_split():
    assert len(set(labels_of(list(range(1000)) * 2))) == 1000
    assert len(set(labels_of(list(range(24)), "phq8", label_kind="classes"))) == 24
    assert len(set(labels_of([0, 1, 2, 3], label_kind="continuous"))) == 2


@pytest.mark.parametrize(
    "cells",
    [
        ["950.5", "1,250.0", "12.25", "2,400.0"],
        ["950,5", "1.250,0", "12,25", "2.400,0"],
        ["950,5", "1\xa0250", "\N{MINUS SIGN}12,25", "2\xa0400"],
    ],
)
def test_a_scale_may_mark_its_thousands(cells):
    assert labels_of(cells) == ["<= 1100.25", "> 1100.25"] * 2


@pytest.mark.parametrize("cells", ["0.5 1,250 12", "0,5 1.250 12", "950 1,250 12", "950 1.250 12"])
def test_a_scale_that_may_have_thousands_is_refused(cells):
    with pytest.raises(hs.InputError, match=r"'1.250' may be thousands"):
        labels_of(cells.split())


@pytest.mark.parametrize("cells", ["0.5 1.250 950", "0,125 1,250 3", "1.125 1.250 3"])
def test_three_decimals_are_no_thousands(cells):
    assert labels_of(cells.split()) == ["<= 1.25", "<= 1.25", "> 1.25"]


def test_synthetic_rows_do_not_move_the_median():
    methods = [None] * 16 + ["voice"] * 12
    source = dataset(mmse=[*range(10, 26), *range(10, 22)], augment_method=methods)
    assert set(read(source, label="mmse").labelling.labels) == {"<= 17.5", "> 17.5"}


def test_what_cannot_be_seen_makes_no_other_class_or_speaker():
    source = dataset(label=["ad", "ad\0", "cn", "cn"], speaker=["s1", "\u200bs1", "s2", "s3"])
    found = read(source).labelling
    assert (found.labels, found.groups) == (["ad", "ad", "cn", "cn"], ["s1", "s1", "s2", "s3"])


def test_a_word_in_a_scale_is_named():
    with pytest.raises(hs.InputError, match="'refused' is no number"):
        labels_of([*map(str, range(7, 31)), "refused"], "mmse", label="mmse")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["AD", "ad"], "one class, 'AD'"),
        ([-1, 1], "-1 means unlabelled"),
        (["", ""], "no labelled row"),
        ([f"w{n}" for n in range(2001)], "the limit is 2,000"),
    ],
)
def test_too_few_or_too_many_classes(values, message):
    with pytest.raises(hs.InputError, match=message):
        labels_of(values)


@pytest.mark.parametrize(
    "name",
    [
        "speaker_id",
        "speaker",
        "client_id",
        "subject",
        "Participant ID",
        "actor",
        "spk",
        "speaker_idx",
        "spk_idx",
        "speaker_num",
        "speaker_index",
        "speaker_uuid",
        "speaker_label",
    ],
)
def test_the_speaker_is_found(name):
    labelling = read(dataset(**{"label": TWO, name: SPEAKERS})).labelling
    assert (labelling.group, labelling.grouping, labelling.groups) == (name, "speaker", SPEAKERS)


@pytest.mark.parametrize(
    ("values", "speakers"),
    [
        (["3", "3.0", "NA", "-1", "007", "07"], ["3", "3", None, None, "007", "07"]),
        (["s1", "S1", "NA", "-", "s1", "s2"], ["s1", "s1", None, None, "s1", "s2"]),
    ],
)
def test_placeholders_are_no_speakers(values, speakers):
    assert read(dataset(label=TWO[:6], speaker=values)).labelling.groups == speakers


def test_a_bare_id_is_no_speaker():
    assert read(dataset(label=TWO, id=SPEAKERS)).labelling.grouping == "cluster"


def test_two_speaker_columns_need_a_choice():
    source = dataset(label=TWO, speaker=SPEAKERS, subject=THREE)
    with pytest.raises(hs.InputError, match="Choose with --group"):
        read(source)
    assert read(source, group="subject").labelling.groups == THREE
    assert read(source, group="none").labelling.grouping == "cluster"


def test_rows_of_unknown_speaker_are_left_out():
    corpus = read(dataset(label=TWO, speaker=[None, *SPEAKERS[1:]]))
    assert Counter(corpus.skipped) == {"": 23, "no_group": 1}


@pytest.mark.parametrize(
    ("columns", "label", "grouping"),
    [
        ({"speaker": THREE}, "speaker", "recording"),
        ({"speaker": THREE, "session": SPEAKERS}, "speaker", "session"),
        ({"speaker": SPEAKERS, "label": [n // 2 for n in range(24)]}, None, "recording"),
    ],
)
def test_the_label_may_be_the_speaker(columns, label, grouping):
    labelling = read(dataset(**columns), label=label).labelling
    assert labelling.grouping == grouping
    assert f"label is the speaker, so rows are grouped by {grouping}" in labelling.notes[0].text


def test_one_patient_and_one_control_are_not_speaker_identification():
    labelling = read(dataset(diagnosis=TWO, speaker=["s1", "s2"] * 12)).labelling
    assert labelling.grouping == "speaker"


def test_a_pattern_gives_labels_and_speakers():
    source = dataset(audio=["1001_DFA_ANG.wav", "1002_DFA_SAD.wav", "readme.wav"])
    labelling = read(source, path_pattern=r"(?P<speaker>\d+)_\w+_(?P<label>[A-Z]+)").labelling
    assert (labelling.labels, labelling.groups) == (["ANG", "SAD", None], ["1001", "1002", None])


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("(", "no regular expression"),
        (r"\d+", "no named group"),
        ("(?P<a>zz)", "look like '0.wav'"),
    ],
)
def test_a_bad_pattern_says_why(pattern, message):
    with pytest.raises(hs.InputError, match=message):
        read(dataset(label=TWO), path_pattern=pattern)


@pytest.mark.parametrize("layout", ["{c}/{s}/{n}.wav", "{c}/{s}_{n}.wav", "{c}/{c}-{s}-{n}.wav"])
def test_a_pattern_is_proposed_where_the_paths_name_speakers(layout):
    rows = enumerate(zip(TWO, SPEAKERS, strict=True))
    paths = [layout.format(c=label, s=speaker, n=number) for number, (label, speaker) in rows]
    corpus = read(dataset(audio=paths), label="folder")
    assert corpus.labelling.grouping == "cluster"
    assert [re.search(corpus.proposed_pattern(), path)["speaker"] for path in paths] == SPEAKERS


def test_numbered_subfolders_under_every_class_are_no_label():
    source = dataset(audio=[f"{c}/{s}/x.wav" for s, c in zip(SPEAKERS, TWO, strict=True)])
    assert read(source).labelling.labels == TWO


def test_no_pattern_is_proposed_for_names_that_say_nothing():
    assert read(dataset(label=TWO)).proposed_pattern() is None


def test_speaker_folders_above_class_folders_need_a_choice():
    source = dataset(audio=[f"{s}/{c}/x.wav" for s, c in zip(SPEAKERS, TWO, strict=True)])
    with pytest.raises(hs.InputError, match=r"'folder' \('s0', .* or 'subfolder' \('a' and 'b'\)"):
        read(source)
    labelling = read(source, label="subfolder", group="folder").labelling
    assert (labelling.labels, labelling.groups) == (TWO, SPEAKERS)


def in_folders(*levels):
    rows = enumerate(zip(*levels, strict=True))
    return dataset(audio=["/".join([*parts, f"{number}.wav"]) for number, parts in rows])


def test_folders_named_like_speakers_are_speakers():
    actors = [f"Actor_{number // 12:02}" for number in range(24)]
    labelling = read(in_folders(actors, THREE)).labelling
    assert (labelling.labels, labelling.groups) == (THREE, actors)
    for group in (None, "none"):
        with pytest.raises(hs.InputError, match="Found no label"):
            read(in_folders(actors), group=group)


def test_subfolders_that_repeat_need_a_choice_even_under_few_folders():
    with pytest.raises(hs.InputError, match=r"could be 'folder' .* or 'subfolder'"):
        read(in_folders(TWO, THREE))


def test_trains_may_be_classes():
    places = ["bus", "car", "train", "train_station"] * 6
    assert read(in_folders(places)).labelling.labels == places


def test_folders_named_for_split_and_class_are_given_a_pattern():
    source = in_folders(["train_a", "train_b", "test_a", "test_b"] * 6)
    with pytest.raises(hs.InputError, match="--path-pattern") as error:
        read(source)
    pattern = str(error.value).split('"')[-2]
    assert read(source, path_pattern=pattern, split="test").labelling.labels == TWO[:12]

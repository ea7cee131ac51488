"""Tables whose audio is not where they are, or not quite as they name it."""

import shlex

import datasets
import pytest
from corpora import read, write_table

import hf_spurious as hs

NAMES = [f"common_voice_en_{n}" for n in range(6)]


def clips(folder, suffix=".mp3"):
    folder.mkdir(parents=True, exist_ok=True)
    for name in NAMES:
        (folder / f"{name}{suffix}").touch()
    return [str(folder / f"{name}{suffix}") for name in NAMES]


def listing(path, form="{}.mp3", names=NAMES, column="path"):
    lines = [(f"c{n // 2}", form.format(name), "mf"[n // 2 % 2]) for n, name in enumerate(names)]
    return write_table(path, [("client_id", column, "gender"), *lines], delimiter="\t")


def test_common_voice(tmp_path):
    paths = clips(tmp_path / "clips")
    tables = {"validated": NAMES, "train": NAMES[:2], "dev": NAMES[2:4], "invalidated": NAMES[5:]}
    for name, names in tables.items():
        listing(tmp_path / f"{name}.tsv", names=names)
    durations = [("clip", "duration[ms]"), *((f"{name}.mp3", 4000) for name in NAMES)]
    write_table(tmp_path / "clip_durations.tsv", durations, delimiter="\t")
    with pytest.raises(hs.InputError, match="list recordings") as error:
        read(tmp_path)
    source = shlex.split(str(error.value).split("hf-spurious check ")[1])[0]
    assert source == str(tmp_path / "validated.tsv")
    corpus = read(source)
    assert (corpus.paths, corpus.labelling.group) == (paths, "client_id")


@pytest.mark.parametrize("form", ["{}.mp3", "{}", "clips/{}", "D:\\cv\\clips\\{}.mp3"])
@pytest.mark.parametrize("root", ["disk", "disk/clips"])
def test_the_audio_root(form, root, tmp_path):
    paths = clips(tmp_path / "disk" / "clips")
    (tmp_path / "tables").mkdir()
    table = listing(tmp_path / "tables" / "a.tsv", form)
    assert read(table, audio_root=tmp_path / root).paths == paths
    assert read(table.parent, audio_root=tmp_path / root).paths == paths


def test_the_audio_root_wins_over_files_that_exist(tmp_path):
    clips(tmp_path / "old")
    table = listing(tmp_path / "a.tsv", f"{tmp_path}/old/{{}}.mp3")
    assert read(table, audio_root=tmp_path / "old").paths == clips(tmp_path / "old")
    paths = clips(tmp_path / "new")
    assert read(table, audio_root=tmp_path / "new").paths == paths


def test_a_dataset_of_paths(tmp_path):
    paths = clips(tmp_path)
    rows = datasets.Dataset.from_dict({"path": NAMES, "label": list("ababab")})
    assert read(rows, audio_root=tmp_path).paths == paths


def test_names_with_no_extension(tmp_path):
    paths = clips(tmp_path / "clips", ".WAV")
    assert read(listing(tmp_path / "a.tsv", "clips/{}")).paths == paths
    assert read(listing(tmp_path / "a.tsv", "{}", column="utt"), audio="utt").paths == paths
    clips(tmp_path / "clips", ".flac")
    with pytest.raises(hs.InputError, match=r"_0.WAV' and .*_0.flac'"):
        read(listing(tmp_path / "a.tsv", "clips/{}"))


def test_a_root_that_cannot_be_right_is_refused(tmp_path):
    table = listing(tmp_path / "a.tsv")
    with pytest.raises(hs.InputError, match=r"no folder .*--audio-root"):
        read(table, audio_root=tmp_path / "absent")
    (tmp_path / "empty").mkdir()
    clips(tmp_path)
    with pytest.raises(hs.InputError, match="None of the files"):
        read(table, audio_root=tmp_path / "empty")
    table.unlink()
    with pytest.raises(hs.InputError, match="--audio-root is for a table"):
        read(tmp_path, audio_root=tmp_path / "empty")

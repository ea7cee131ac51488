"""Every way of storing a data set gives the result of the clean folder."""

import gzip
import io
import json
import tarfile
from dataclasses import replace

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import (
    check,
    dataset_of,
    encode,
    outcome,
    read,
    table_of,
    write_files,
    write_folder,
    write_table,
)

import hf_spurious as hs
from hf_spurious.sources import limits

SPEAKER_IN_NAME = r"(?P<speaker>s\d+)_"


def halves(rows):
    return {"train": rows[:20], "test": rows[20:]}


def jsonl(folder, rows):
    records = [{"file_name": r.name, "label": r.label, "speaker": r.speaker} for r in rows]
    (folder / "metadata.jsonl").write_text("\n".join(map(json.dumps, records)) + "\n\n")
    return write_files(folder, rows)


def metadata_in_each_split(folder, rows):
    for split, part in halves(rows).items():
        write_folder(folder / split, part)
    return folder


def table_by_another_name(folder, rows):
    write_table(folder / "Labels.csv", table_of(rows))
    write_table(folder / "ages.csv", [("speaker", "age"), ("s00", 70)])
    return write_files(folder, rows)


def tsv_of_paths(folder, rows):
    write_files(folder / "clips", rows)
    lines = [
        ("path", "label", "client_id"),
        *((f"clips/{r.name}", r.label, r.speaker) for r in rows),
    ]
    return write_table(folder / "validated.tsv", lines, delimiter="\t")


def csv_of_absolute_paths(folder, rows):
    write_files(folder / "elsewhere", rows)
    moved = [replace(row, name=str(folder / "elsewhere" / row.name)) for row in rows]
    (folder / "lists").mkdir()
    return write_table(folder / "lists" / "all.csv", table_of(moved))


def parquet_shards(folder, rows):
    for split, part in halves(rows).items():
        shard = dataset_of(part).cast_column(
            "label", datasets.ClassLabel(names=["control", "case"])
        )
        shard.to_parquet(folder / "data" / f"{split}-00000-of-00001.parquet")
    return folder


def parquet_from_pyarrow(folder, rows):
    columns = {"audio": [r.data for r in rows], "speaker": [r.speaker for r in rows]}
    labels = pa.array([row.label for row in rows]).dictionary_encode()
    pq.write_table(pa.table(columns | {"label": labels}), folder / "all.parquet", row_group_size=5)
    return folder / "all.parquet"


def parquet_of_paths(folder, rows):
    header, *lines = table_of(rows)
    table = pa.Table.from_pylist([dict(zip(header, line, strict=True)) for line in lines])
    pq.write_table(table, folder / "metadata.parquet")
    return write_files(folder, rows)


def write_tar(path, members):
    with tarfile.open(path, "w") as archive:
        for name, content in members:
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))


def webdataset(folder, rows):
    for split, part in halves(rows).items():
        members = [("._litter.wav", b"x")]
        for row in part:
            facts = json.dumps({"label": row.label, "speaker": row.speaker}).encode()
            members += [(row.name.replace(".wav", ".json"), facts), (row.name, row.data)]
        write_tar(folder / f"{split}-0000.tar", members)
    return folder


def dataset_dict(_, rows):
    return datasets.DatasetDict({name: dataset_of(part) for name, part in halves(rows).items()})


def saved_dataset(folder, rows):
    dataset_of(rows).save_to_disk(folder)
    return folder


def saved_dataset_dict(folder, rows):
    dataset_dict(folder, rows).save_to_disk(folder)
    return folder


def shuffled_dataset_set_to_decode(_, rows):
    return dataset_of(rows, decode=True).shuffle(seed=1).with_format("numpy")


def dataset_of_paths(folder, rows):
    write_files(folder, rows)
    return (
        dataset_of(rows)
        .remove_columns("audio")
        .add_column("file", [str(folder / r.name) for r in rows])
    )


def stream(_, rows):
    return dataset_of(rows, decode=True).class_encode_column("label").to_iterable_dataset(4)


def stream_without_features(_, rows):
    return dataset_of(rows).to_iterable_dataset().map(lambda row: {"label": row["label"]})


def parquet_stream(folder, rows):
    return datasets.load_dataset(str(parquet_shards(folder, rows)), streaming=True)


def parquet_beside_tar(folder, rows):
    (webdataset(folder, rows) / "test-0000.tar").unlink()
    dataset_of(halves(rows)["test"]).to_parquet(folder / "test-0000.parquet")
    return folder


def parquet_beside_a_table_of_speakers(folder, rows):
    write_table(folder / "metadata.csv", [("speaker", "age"), ("s00", 70)])
    return parquet_shards(folder, rows)


def shards_that_differ_in_case(folder, rows):
    for (split, part), spell in zip(halves(rows).items(), (str.title, str.lower), strict=True):
        data = dataset_of(part).add_column("split", [split] * len(part))
        data = data.rename_columns({name: spell(name) for name in data.column_names})
        data.to_parquet(folder / f"{len(part) % 20}.parquet")
    return folder


def hive_partitions(folder, rows):
    for label in ("case", "control"):
        part = dataset_of([row for row in rows if row.label == label]).remove_columns("label")
        part.to_parquet(folder / f"label={label}" / "p.parquet")
    return folder


def saved_splits(folder, rows):
    for split, part in halves(rows).items():
        saved_dataset(folder / split, part)
    return folder


def tables_with_different_headers(folder, rows):
    for (split, part), name in zip(halves(rows).items(), ("file_name", "path"), strict=True):
        write_table(folder / f"{split}.csv", [(name, "label", "speaker"), *table_of(part)[1:]])
    return write_files(folder, rows)


def table_above_its_clips(folder, rows):
    write_files(folder / "clips", rows)
    return write_table(folder / "validated.tsv", table_of(rows), delimiter="\t")


@pytest.mark.parametrize(
    "store",
    [
        jsonl,
        metadata_in_each_split,
        table_by_another_name,
        tsv_of_paths,
        csv_of_absolute_paths,
        parquet_shards,
        parquet_from_pyarrow,
        parquet_of_paths,
        webdataset,
        saved_dataset,
        saved_dataset_dict,
        dataset_dict,
        shuffled_dataset_set_to_decode,
        dataset_of_paths,
        stream,
        stream_without_features,
        parquet_stream,
        parquet_beside_tar,
        parquet_beside_a_table_of_speakers,
        shards_that_differ_in_case,
        hive_partitions,
        saved_splits,
        tables_with_different_headers,
        table_above_its_clips,
    ],
)
def test_each_kind_of_source_gives_the_same_result(store, rows, clean, tmp_path):
    assert outcome(check(store(tmp_path, rows))) == outcome(clean)


@pytest.mark.parametrize(
    "path",
    [
        lambda row: f"{row.label}/{row.name}",
        lambda row: f"audio/{'test' if row.speaker < 's04' else 'train'}/{row.label}/{row.name}",
        lambda row: f"{row.label}/{row.speaker}/{row.name}",
    ],
    ids=["class", "split-class", "class-speaker"],
)
def test_class_folders(path, rows, clean, tmp_path):
    report = check(write_files(tmp_path, rows, path), path_pattern=SPEAKER_IN_NAME)
    assert outcome(report) == outcome(clean)
    assert report.data.label == "folder"


def test_a_dataset_of_arrays(rows):
    audio = [{"array": row.samples, "sampling_rate": 16_000} for row in rows]
    others = dataset_of(rows).remove_columns("audio").to_dict()
    report = check(datasets.Dataset(pa.table({"audio": audio} | others)))
    assert (report.verdict, report.data.unreadable) == ("flagged", 0)


@pytest.mark.parametrize(
    "store",
    [
        metadata_in_each_split,
        parquet_shards,
        webdataset,
        dataset_dict,
        saved_splits,
        shards_that_differ_in_case,
    ],
)
def test_one_split_can_be_chosen(store, rows, tmp_path):
    source = store(tmp_path, rows)
    corpus = read(source, split="test")
    assert [name.split("/")[-1] for name in corpus.names] == [row.name for row in rows[20:]]
    assert len(list(corpus.read())) == 12
    with pytest.raises(hs.InputError, match="--split one of: 'test' and 'train'"):
        read(source, split="dev")


def test_test_in_a_file_name_makes_no_split(rows, tmp_path):
    rows = [replace(rows[0], name="s1_memory_test_1.wav"), *rows[1:]]
    assert len(read(write_files(tmp_path, rows, lambda r: f"{r.label}/{r.name}")).measured) == 32


def test_a_class_may_be_called_test(rows, tmp_path):
    write_files(tmp_path, rows, lambda row: f"{row.label.replace('case', 'test')}/{row.name}")
    assert set(read(tmp_path).labelling.labels) == {"test", "control"}


def test_all_audio_is_read_and_litter_is_not(rows, tmp_path):
    odd = [
        replace(rows[0], name="a.m4a", stored=encode(rows[0].samples, "ipod", "aac")),
        replace(rows[1], name="b.WAV"),
        replace(rows[2], name="c.take"),
    ]
    write_files(tmp_path, odd + rows[3:], lambda row: f"{row.label}/{row.name}")
    for litter in ("case/._a.wav", "case/.DS_Store", "case/notes.txt", "__MACOSX/case/a.wav"):
        (tmp_path / litter).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / litter).write_bytes(b"\0\5\26\7")
    data = check(tmp_path, probes="format").data
    assert (data.rows, data.unreadable, data.classes) == (32, 0, {"case": 16, "control": 16})


def test_linked_folders_are_followed_once(rows, tmp_path):
    write_files(tmp_path / "disk", rows, lambda row: f"{row.label}/{row.name}")
    (tmp_path / "view").mkdir()
    for name in ("case", "control"):
        (tmp_path / "view" / name).symlink_to(tmp_path / "disk" / name)
    (tmp_path / "disk" / "case" / "loop").symlink_to(tmp_path / "view")
    assert len(read(tmp_path / "view").names) == 32


def test_files_that_the_table_omits_are_counted(rows, tmp_path):
    write_files(write_folder(tmp_path, rows[1:]), rows[:1])
    report = check(tmp_path, probes="format")
    assert report.data.unlisted_files == [rows[0].name]
    assert "1 audio file that no row names" in str(report)


def test_a_webdataset_sample_with_no_audio_is_counted(rows, tmp_path):
    members = [("lost.cls", b"1")]
    for number, row in enumerate(rows):
        members += [(f"{number}.cls", b"%d" % (row.label == "case")), (f"{number}.wav", row.data)]
    write_tar(tmp_path / "all.tar", members)
    assert check(tmp_path, probes="format").data.unused == {"unreadable": {"1": 1}}


def test_nothing_is_written_beside_the_data(rows, tmp_path):
    def snapshot():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    saved_dataset(tmp_path / "saved", rows)
    write_folder(tmp_path / "plain", rows)
    before = snapshot()
    for name in ("saved", "plain"):
        check(tmp_path / name, probes="format")
    assert snapshot() == before


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        ({}, "absent", "no file or folder.*Check the path"),
        ({"notes.txt": b"x"}, ".", "no audio in"),
        ({"a.wav": b"x"}, "a.wav", "one recording. Pass the folder"),
        ({"a.xlsx": b"x"}, "a.xlsx", "Save its table as CSV"),
        ({"a.parquet": b"PAR1"}, ".", "not a whole Parquet file"),
        ({"a.tar": b"x" * 100}, ".", "not a whole tar archive"),
        ({"train/a.wav": b"", "test/b.wav": b""}, ".", "split names are no classes"),
        ({"ad/a.wav": b"", "ad/b.wav": b""}, ".", "Put each class in its own folder"),
        ({"1/a.wav": b"", "2/b.wav": b"", "metadata.json": b"[]"}, ".", "'metadata.json', which"),
        ({"a.csv": b"f\nx.wav", "b.csv": b"f\nx.wav"}, ".", "Pass the right one"),
        (
            {"metadata.csv": b"file_name,label\na.wav,x\nb.wav,y"},
            ".",
            "'a.wav': the file is missing",
        ),
    ],
)
def test_a_source_that_cannot_be_used_says_why(files, source, message, tmp_path):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    with pytest.raises(hs.InputError, match=message):
        check(tmp_path / source)


def test_an_endless_stream_is_refused(monkeypatch):
    def endless():
        while True:
            yield {"audio": b"x", "label": "a"}

    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    with pytest.raises(hs.InputError, match="limit of 100 rows"):
        check(datasets.IterableDataset.from_generator(endless))


def stream_of(records):
    return datasets.IterableDataset.from_generator(lambda: iter(records))


@pytest.mark.parametrize("kind", ["jsonl", "tar", "stream"])
@pytest.mark.parametrize("odd", [{"label": ["a"]}, {"speaker": {"id": 1}}])
def test_a_nested_label_or_speaker_is_refused(kind, odd, tmp_path):
    facts = [{"label": "ab"[n % 2], "speaker": n, "sex": "fm"[n // 2]} for n in range(4)]
    facts[0] |= odd
    if kind == "jsonl":
        lines = (json.dumps(fact | {"file_name": f"{n}.wav"}) for n, fact in enumerate(facts))
        (tmp_path / "metadata.jsonl").write_text("\n".join(lines))
    if kind == "tar":
        sides = [(f"{n}.json", json.dumps(fact).encode()) for n, fact in enumerate(facts)]
        write_tar(tmp_path / "a.tar", sides + [(f"{n}.wav", b"x") for n in range(4)])
    source = stream_of([fact | {"audio": b"x"} for fact in facts]) if kind == "stream" else tmp_path
    with pytest.raises(hs.InputError, match=f"'{next(iter(odd))}' holds lists"):
        read(source)


def test_a_stream_may_hold_numpy_scalars():
    records = [{"audio": b"x", "label": n % 2, "speaker": n} for n in np.arange(3)]
    labelling = read(stream_of(records)).labelling
    assert (labelling.labels, labelling.groups) == (["0", "1", "0"], ["0", "1", "2"])


def test_configs_are_not_pooled(rows, tmp_path):
    for config in ("all", "en-US"):
        parquet_shards(tmp_path / config, rows)
    with pytest.raises(hs.InputError, match=r"'all/data' and 'en-US/data'\..*--config en-US$"):
        read(tmp_path)
    assert len(read(tmp_path / "all").names) == 32


@pytest.mark.parametrize("size", [2048, 2048 + 200], ids=["between-members", "in-a-header"])
def test_a_cut_archive_is_refused(size, tmp_path):
    path = tmp_path / "a.tar"
    write_tar(path, [(f"{n}.{kind}", b"%d" % n) for n in range(3) for kind in ("wav", "cls")])
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(hs.InputError, match="not a whole tar archive"):
        read(path)


def test_a_compressed_archive_is_whole(rows, tmp_path):
    plain = webdataset(tmp_path, rows) / "test-0000.tar"
    (tmp_path / "a.tgz").write_bytes(gzip.compress(plain.read_bytes()))
    assert len(read(tmp_path / "a.tgz").names) == 12


def test_a_parquet_column_may_not_repeat(tmp_path):
    table = pa.table([["a.wav"], [1], [2]], names=["path", "label", "label"])
    pq.write_table(table, tmp_path / "a.parquet")
    with pytest.raises(hs.InputError, match="two columns named 'label'"):
        read(tmp_path)


@pytest.mark.parametrize("table", ["metadata/UrbanSound8K.csv", "study.xlsx", "docs/people.csv"])
def test_folders_are_no_label_beside_an_unread_table(table, rows, tmp_path):
    write_files(tmp_path, rows, lambda row: f"{row.label}/{row.name}")
    (tmp_path / "config.json").write_text("{}")
    assert read(tmp_path).labelling.label == "folder"
    (tmp_path / table).parent.mkdir(exist_ok=True)
    (tmp_path / table).write_text("id,diagnosis\n1,AD\n")
    with pytest.raises(hs.InputError, match=f"'{table}', which was not read.*--label folder"):
        read(tmp_path)
    assert set(read(tmp_path, label="folder").labelling.labels) == {"case", "control"}


def test_a_linked_source_knows_its_files_by_their_real_paths(rows, tmp_path):
    real = write_files(tmp_path / "real", rows)
    absolute = [replace(row, name=str(real / row.name)) for row in rows]
    write_table(real / "metadata.csv", table_of(absolute))
    (tmp_path / "link").symlink_to(real)
    assert read(tmp_path / "link").unlisted == []

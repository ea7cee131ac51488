"""Data sets by name, from a loopback Hub."""

import io
import json
import os
import socket
import subprocess
import sys
import tarfile
from itertools import count
from pathlib import Path

import datasets
import pytest
from corpora import check, dataset_of, outcome, read, table_of
from huggingface_hub import constants
from loopback_hub import Reply

import hf_spurious as hs
from hf_spurious.errors import PublicError
from hf_spurious.hub import client

NAME = "org/voices"
CONVERSION = "refs/convert/parquet"


def parquet(rows, group_rows=4):
    buffer = io.BytesIO()
    dataset_of(rows).to_parquet(buffer, batch_size=group_rows)
    return buffer.getvalue()


def tar(rows):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for row in rows:
            fields = json.dumps({"label": row.label, "speaker": row.speaker}).encode()
            for name, data in ((row.name, row.data), (f"{row.name[:-4]}.json", fields)):
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def csv(lines):
    return "".join(",".join(line) + "\n" for line in lines).encode()


def loose(rows, folder=""):
    files = {folder + row.name: row.data for row in rows}
    return files | {f"{folder}metadata.csv": csv(table_of(rows))}


def card(configs):
    return f"---\nconfigs:\n{configs}\n---\n# Voices\n".encode()


def fetched(hub, ending):
    return {c.path.rsplit("/", 1)[1] for c in hub.calls if c.sent and c.path.endswith(ending)}


def audio_of(corpus):
    found = (audio for audio, _ in corpus.read())
    return sorted(a if isinstance(a, bytes) else Path(a).read_bytes() for a in found)


def saved(rows, folder):
    dataset_of(rows).save_to_disk(folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


LAYOUTS = {
    "parquet": lambda rows, _: {
        "data/train-00000-of-00001.parquet": parquet(rows[:20]),
        "data/test-00000-of-00001.parquet": parquet(rows[20:]),
    },
    "files": lambda rows, _: loose(rows),
    "split folders": lambda rows, _: loose(rows[:20], "train/") | loose(rows[20:], "test/"),
    "tar": lambda rows, _: {"0.tar": tar(rows[:9]), "1.tar": tar(rows[9:])},
    "save_to_disk": saved,
    "table beside clips": lambda rows, _: (
        {f"clips/{row.name}": row.data for row in rows} | {"all.csv": csv(table_of(rows))}
    ),
    "config names the table": lambda rows, _: (
        {f"clips/{row.name}": row.data for row in rows}
        | {
            "lists/a.csv": csv(table_of(rows)).replace(b"\ns", b"\nclips/s"),
            "README.md": card("- data_files: lists/a.csv"),
        }
    ),
    "config names the audio": lambda rows, _: (
        loose(rows, "data/")
        | {"README.md": card("- config_name: default\n  data_files: data/*.wav")}
    ),
}


@pytest.mark.parametrize("max_rows", [None, 1000])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_every_row(layout, max_rows, hub, rows, tmp_path):
    hub.add(NAME, LAYOUTS[layout](rows, tmp_path) | {".gitattributes": b""})
    corpus = read(NAME, max_rows=max_rows)
    assert corpus.labelling.class_sizes == {"case": 16, "control": 16}
    assert len(set(corpus.labelling.groups)) == 16
    assert audio_of(corpus) == sorted(row.data for row in rows)
    assert corpus.sample is None


def test_the_command_gives_the_local_result_and_records_the_commit(hub, rows, clean):
    repo = hub.add(NAME, LAYOUTS["parquet"](rows, None), private=True)
    command = [sys.executable, "-m", "hf_spurious", "check", NAME, "--seeds", "2", "--json"]
    run = subprocess.run(command, capture_output=True, env=os.environ | {"HF_TOKEN": "hf_owner"})
    report = hs.Report.model_validate_json(run.stdout)
    assert run.returncode == 1
    assert outcome(report) == outcome(clean)
    assert report.data.hub.commit == repo.refs["main"]
    assert f"From {NAME} at {repo.refs['main'][:7]}" in " ".join(str(report).split())
    assert b"hf_owner" not in run.stdout + run.stderr


def test_the_loopback_hub_is_one_that_datasets_accepts(hub, rows, clean):
    hub.add(NAME, LAYOUTS["parquet"](rows, None))
    code = (
        "import datasets, hf_spurious as hs; datasets.config.USE_PARQUET_EXPORT = False;"
        f"print(hs.check(datasets.load_dataset({NAME!r}), probes='format', jobs=1).data.revision)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout.strip() == clean.data.revision, run.stderr


@pytest.mark.parametrize(
    "form",
    ["{name}@v1", "hf://datasets/{name}@v1", "{url}/datasets/{name}/tree/v1", "{name}@{commit}"],
)
def test_a_revision_is_read_in_place_of_main(form, hub, rows):
    commit = hub.add(NAME, loose(rows)).push(loose(rows[:8]), "v1")
    corpus = read(form.format(name=NAME, url=hub.url, commit=commit))
    assert (len(corpus.rows), corpus.source.hub.commit) == (8, commit)
    assert len(read(NAME, revision="v1").rows) == 8
    assert len(read(NAME).rows) == 32


def test_a_second_run_downloads_nothing(hub, rows):
    hub.add(NAME, loose(rows))
    first = audio_of(read(NAME))
    hub.calls.clear()
    assert audio_of(read(NAME)) == first
    assert not fetched(hub, ".wav")


def test_other_splits_are_not_downloaded(hub, rows):
    hub.add(NAME, LAYOUTS["parquet"](rows, None))
    assert len(read(NAME, split="test").rows) == 12
    assert fetched(hub, ".parquet") == {"test-00000-of-00001.parquet"}
    with pytest.raises(PublicError, match="one of: 'test' and 'train'"):
        read(NAME, split="dev")


def test_a_dry_run_downloads_no_audio(hub, rows):
    hub.add(NAME, loose(rows))
    hub.add("org/packed", {"train.parquet": parquet(rows)})
    for name in (NAME, "org/packed"):
        assert hs.dry_run(name).classes["case"].groups == 8
    assert hub.bytes_sent < len(rows[0].data)


def two_configs(rows, default=""):
    configs = (
        "- config_name: no\n  data_files:\n  - split: fit\n    path: data/no-*\n"
        f"- config_name: en\n  data_dir: en\n{default}"
    )
    files = {"data/no-0.parquet": parquet(rows[:20]), "en/train/0.parquet": parquet(rows[20:])}
    return files | {"README.md": card(configs)}


def test_several_configs_need_a_choice(hub, rows):
    hub.add(NAME, two_configs(rows))
    with pytest.raises(PublicError, match=f"'no' and 'en'.*hf-spurious check {NAME} --config no$"):
        read(NAME)
    with pytest.raises(PublicError, match="no config 'fr'"):
        read(NAME, config="fr")
    assert not fetched(hub, ".parquet")
    corpus = read(NAME, config="no")
    assert (len(corpus.rows), set(corpus.columns["split"])) == (20, {"fit"})
    assert fetched(hub, ".parquet") == {"no-0.parquet"}


def test_a_default_config_needs_none(hub, rows):
    hub.add(NAME, two_configs(rows, "  default: true"))
    assert read(NAME).source.configs == ["en"]


def test_the_label_may_be_the_config_here_and_in_a_downloaded_copy(hub, rows, tmp_path):
    hub.add(NAME, two_configs(rows))
    for name, data in two_configs(rows).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    for source in (NAME, tmp_path):
        corpus = read(source, config=["no", "en"], label="config")
        assert corpus.labelling.class_sizes == {"en": 12, "no": 20}


@pytest.mark.parametrize("split", ["train", "partial-train"])
def test_a_script_is_never_run_and_its_conversion_is_read(split, hub, rows, tmp_path):
    script = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    repo = hub.add(NAME, {"voices.py": script, "data/audio.tar.gz": b"?"})
    converted = repo.push({f"clean/{split}/0000.parquet": parquet(rows)}, CONVERSION)
    report = check(NAME, probes="format", split="train")
    origin = report.data.hub
    assert (origin.commit, origin.conversion_commit) == (repo.refs["main"], converted)
    assert origin.partial == ("a partial Parquet" in " ".join(str(report).split()))
    assert (origin.partial, report.data.rows) == (split != "train", 32)
    assert not (tmp_path / "ran").exists()


def test_a_conversion_is_not_passed_off_as_an_older_revision(hub, rows):
    repo = hub.add(NAME, {"voices.py": b"2"})
    repo.push({"voices.py": b"1"}, "v1")
    repo.push({"default/train/0000.parquet": parquet(rows)}, CONVERSION)
    with pytest.raises(PublicError, match="newest commit alone"):
        read(NAME, revision="v1")


@pytest.mark.parametrize(
    ("files", "access", "asked", "message"),
    [
        (None, {"gated": True}, {}, "is gated. Accept its terms at .*hf auth login$"),
        (None, {"gated": True}, {"token": "hf_guest"}, "is gated"),
        (None, {"gated": True}, {"max_rows": 8}, "is gated"),
        (None, {"private": True}, {}, "If it is private.*hf auth login$"),
        (None, {}, {"token": "hf_expired"}, "refused your token.*hf auth login --force$"),
        (None, {}, {"revision": "v9"}, "no such revision.*git ls-remote"),
        ({".gitattributes": b"", "README.md": b"# Soon"}, {}, {}, f"is empty.*hf upload {NAME}"),
        ({}, {}, {}, "is empty"),
        ({"voices.py": b""}, {}, {}, f"loading script.*hf download {NAME}"),
        ({"voices.py": b"", "a.csv": b"id,label\n1,a\n"}, {}, {}, "loading script"),
        ({"a.zip": b"", "a.csv": b"file,label\na.wav,a\n"}, {}, {}, f"zip.*hf download {NAME}"),
        ({"README.md": card("- ["), "a.wav": b""}, {}, {}, "Cannot read the configs"),
    ],
)
def test_each_obstacle_has_its_own_message(files, access, asked, message, hub, rows):
    hub.add(NAME, {"train.parquet": parquet(rows)} if files is None else files, **access)
    with pytest.raises(PublicError, match=message) as caught:
        read(NAME, **asked)
    assert "hf_" not in str(caught.value)


def test_the_token_opens_a_gate_and_goes_to_no_other_server(hub, rows):
    hub.add(NAME, {"train.parquet": parquet(rows)}, gated=True)
    assert len(audio_of(read(NAME, token="hf_owner", max_rows=8))) == 8
    assert {call.token for call in hub.calls if call.path.startswith("/blobs")} == {None}


def test_no_network(hub, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{unheard.getsockname()[1]}")
        with pytest.raises(PublicError, match=f"Cannot reach the Hub.*hf download {NAME}"):
            read(NAME)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(PublicError, match="unset HF_HUB_OFFLINE"):
        read(NAME)


@pytest.mark.parametrize("name", ["data/smith", "smith/table.csv", "smith"])
def test_a_mistyped_path_is_not_sent_to_the_hub(name, hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    with pytest.raises(hs.InputError, match="no file or folder"):
        read(name)
    assert not hub.calls


def test_a_strangers_table_cannot_name_our_files(hub, rows, folder):
    outside = [
        (str(folder / rows[0].name), "case", "x"),
        (f"file://{folder / rows[1].name}", "case", "y"),
    ]
    hub.add(NAME, loose(rows[2:]) | {"metadata.csv": csv([*table_of(rows[2:]), *outside])})
    assert check(NAME, probes="format").data.unreadable == 2


TROUBLES = {
    "rate limit": Reply({}, 429, {"Retry-After": "0"}),
    "server error": Reply({}, 503),
    "dropped": Reply(b"x" * 100, 200, is_cut=True),
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_passing_troubles_are_waited_out(trouble, hub, rows):
    hub.add(NAME, LAYOUTS["parquet"](rows, None) | {"README.md": b"# Voices"})
    seen = set()

    def fail_once(call):
        key = call.path, call.headers.get("Range")
        is_new = call.method == "GET" and key not in seen
        seen.add(key)
        return TROUBLES[trouble] if is_new else None

    hub.faults.append(fail_once)
    assert audio_of(read(NAME, max_rows=32)) == sorted(row.data for row in rows)


def test_a_whole_file_survives_a_dropped_connection(hub, rows):
    data, calls = parquet(rows), count()
    hub.add(NAME, {"train.parquet": data})
    cut = Reply(data, is_cut=True)
    hub.faults.append(lambda call: call.path.startswith("/blobs") and not next(calls) and cut)
    assert len(audio_of(read(NAME))) == 32


def test_the_wait_is_as_long_as_the_hub_asks_and_has_a_bound(hub, monkeypatch):
    pauses = []
    monkeypatch.setattr(client.time, "sleep", pauses.append)
    hub.faults.append(lambda _: Reply({}, 429, {"RateLimit": '"api";r=0;t=299'}))
    with pytest.raises(PublicError, match="rate limit has not lifted"):
        read(NAME)
    assert pauses == [300, 300]


def test_an_expired_address_is_asked_for_again(hub, rows):
    hub.add(NAME, {"train.parquet": parquet(rows)})
    corpus, calls = read(NAME, max_rows=8), count()
    hub.faults.append(lambda _: not next(calls) and Reply({}, 403))
    assert len(audio_of(corpus)) == 8


def test_a_network_that_fails_midway_is_an_error_and_no_unreadable_rows(hub, rows):
    hub.add(NAME, {"train.parquet": parquet(rows)})
    large = Reply({}, 502)

    def is_audio(call):
        start, _, stop = call.headers.get("Range", "bytes=0-0")[6:].partition("-")
        return int(stop) - int(start) > 50_000 and int(start) > 10**6

    hub.faults.append(lambda call: is_audio(call) and large)
    with pytest.raises(PublicError, match="error 502"):
        check(NAME, max_rows=30, jobs=2)


def test_class_names_come_from_the_features(hub, rows):
    buffer = io.BytesIO()
    dataset_of(rows).cast_column(
        "label", datasets.ClassLabel(names=["control", "case"])
    ).to_parquet(buffer)
    hub.add(NAME, {"train.parquet": buffer.getvalue()})
    assert read(NAME, max_rows=10).labelling.class_sizes == {"case": 5, "control": 5}


@pytest.mark.parametrize("names", ["{'0': no, '1': yes}", "[no, yes]"])
def test_class_names_may_stand_in_the_card_alone(names, hub, rows):
    features = f"features:\n  - name: label\n    dtype:\n      class_label:\n        names: {names}"
    table = csv(table_of(rows)).replace(b"case", b"1").replace(b"control", b"0")
    readme = f"---\ndataset_info:\n  {features}\n---\n".encode()
    hub.add(
        NAME, loose(rows) | {"metadata.csv": table.replace(b",1,", b",-1,", 2), "README.md": readme}
    )
    assert read(NAME).labelling.class_sizes == {"no": 16, "yes": 14}


def test_an_old_repository_is_read_through_its_conversion(hub, rows):
    repo = hub.add(NAME, {"load.py": b"", "a.tar.gz": b"?", "README.md": card("- ks\n- er")})
    repo.push({f"{name}/test/0000.parquet": parquet(rows) for name in ("ks", "er")}, CONVERSION)
    assert len(read(NAME, config="ks").rows) == 32


def test_a_repository_with_no_configs_has_the_one_called_default(hub, rows):
    hub.add(NAME, LAYOUTS["parquet"](rows, None))
    assert len(read(NAME, config="default").rows) == 32


def test_a_garbled_token_or_a_log_in_page_is_explained(hub):
    with pytest.raises(PublicError, match="Copy it again"):
        read(NAME, token="hf_owner\u200b")
    hub.faults.append(lambda _: Reply(b"<html>Welcome"))
    with pytest.raises(PublicError, match="other than the Hub answered"):
        read(NAME)


def test_what_is_large_and_cannot_be_sampled_is_not_downloaded_unasked(
    hub, rows, tmp_path, monkeypatch
):
    monkeypatch.setattr("hf_spurious.sources.hub.LARGEST_DOWNLOAD", 10**5)
    for layout in ("tar", "save_to_disk"):
        hub.add(NAME, LAYOUTS[layout](rows, tmp_path))
        with pytest.raises(PublicError, match=r"cannot be sampled.* MB.*--max-rows"):
            read(NAME)
        assert len(read(NAME, max_rows=10_000).rows) == 32


def test_a_dry_run_states_the_download(hub, rows):
    hub.add(NAME, loose(rows))
    size = sum(len(row.data) for row in rows)
    assert f"download up to {size / 1e6:.1f} MB" in str(hs.dry_run(NAME))


def test_a_side_table_is_found_in_the_repository_outside_the_config(hub, rows):
    sites = csv([("speaker", "site"), *sorted({(r.speaker, f"{r.label} ward") for r in rows})])
    hub.add(NAME, two_configs(rows) | {"lists/sites.csv": sites})
    corpus = read(NAME, config="no", metadata="lists/sites.csv", label="site")
    assert corpus.labelling.class_sizes == {"case ward": 10, "control ward": 10}

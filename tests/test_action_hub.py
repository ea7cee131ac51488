"""The Action on data sets of a loopback Hub, and what it leaves in the repository's cache."""

import io

import pytest
from action_runner import Job
from corpora import dataset_of
from loopback_hub import Reply

import hf_spurious as hs
from hf_spurious.action import caches
from hf_spurious.action.inputs import Inputs

NAME, TOKEN, QUICK = "org/voices", "hf_owner", "--probes conditions --jobs 1"
CARD = b"---\nconfigs: [{config_name: read, data_files: data/*}]\n---\n# Voices\n"


@pytest.fixture(scope="module")
def files(rows):
    shard = io.BytesIO()
    dataset_of(rows).to_parquet(shard, batch_size=2)
    return {"README.md": CARD, "data/train-00000-of-00001.parquet": shard.getvalue()}


@pytest.fixture
def job(hub, tmp_path):
    return Job(tmp_path)


@pytest.fixture
def leave_work(job, monkeypatch):
    """Marks the work of a source, to follow it into the cache."""

    def leave(source):
        with monkeypatch.context() as patch:
            for name, value in {"INPUT_SOURCE": source, "INPUT_ARGS": QUICK}.items():
                patch.setenv(name, value)
            patch.setenv("RUNNER_TEMP", str(job.temp))
            work = caches.home(Inputs.read()) / "hf-spurious"
        for folder in ("rows", "downloads"):
            (work / folder).mkdir(parents=True)
            (work / folder / f"work-of-{source.split('/')[-1]}-in-{folder}").touch()

    return leave


def test_a_gated_data_set_gets_one_pull_request(hub, job, files):
    repo = hub.add(NAME, files, gated=True)
    checked = repo.push(files, "v1")
    inputs = {"source": NAME, "revision": "v1", "split": "train", "config": "read"}
    inputs |= {"token": TOKEN, "args": QUICK, "update_card": True, "max_rows": 1000}

    stopped = job.use_action(**inputs)
    assert (stopped.status, stopped.outputs["verdict"]) == (1, "flagged")
    assert hs.Report.load(stopped.outputs["report"]).data.hub.commit == checked
    assert "/discussions/1" in stopped.annotations("notice")[-1].text

    passed = job.use_action(**inputs, accept="hum: shared wiring\nnoise_level: the hum")
    assert passed.status == 0
    assert len(repo.pull_requests) == 1
    assert repo.files()["README.md"] == CARD
    assert repo.files("refs/pr/1")["README.md"].startswith(CARD)
    assert b"shared wiring" in repo.files("refs/pr/1")["README.md"]
    assert TOKEN not in stopped.published + passed.published


def test_a_gated_data_set_without_a_token_says_so(hub, job, files):
    hub.add(NAME, files, gated=True)
    result = job.use_action(source=NAME)
    assert (result.status, result.outputs["verdict"]) == (2, "error")
    assert "gated" in result.annotations("error")[0].text
    assert NAME in result.annotations("error")[0].text


def test_a_failed_upload_loses_nothing(hub, job, files):
    hub.add(NAME, files)
    hub.faults.append(lambda call: "/commit/" in call.path and Reply({"error": TOKEN}, 403))
    job.env["HF_TOKEN"] = TOKEN
    result = job.use_action(source=NAME, args=QUICK, update_card=True, fail_on="never")
    assert (result.status, result.outputs["verdict"]) == (2, "flagged")
    assert "hf-spurious card report.json --pr" in result.annotations("error")[0].text
    assert hs.Report.load(result.outputs["report"]).verdict == "flagged"
    assert "carry a hum" in result.summary
    assert TOKEN not in result.published


def test_only_the_work_of_open_data_is_cached_and_the_gate_does_not_stop_it(
    hub, job, files, leave_work, tmp_path
):
    access = {"org/private": {"private": True}, "org/gated": {"gated": True}, "org/open": {}}
    for name, limits in access.items():
        hub.add(name, files, **limits)
        leave_work(name)
        assert job.use_action(source=name, token=TOKEN, args=QUICK).status == 1
    assert [name for name in job.cached if name.startswith("work-of-")] == ["work-of-open-in-rows"]
    stored = [file.read_bytes() for file in job.cache.rglob("*") if file.is_file()]
    assert not any(TOKEN.encode() in data or b"WAVEfmt" in data for data in stored)

    later = Job(tmp_path / "later", cache=job.cache)
    assert later.use_action(source="org/open", args=QUICK).status == 1
    assert list(later.temp.glob("hf-spurious/home-*/hf-spurious/rows/work-of-open-in-rows"))


@pytest.mark.parametrize(("cache_work", "is_cached"), [("public", False), ("true", True)])
def test_a_folder_s_work_is_cached_only_if_asked(job, folder, leave_work, cache_work, is_cached):
    leave_work(str(folder))
    assert job.use_action(source=folder, args=QUICK, cache_work=cache_work).status == 1
    assert bool(job.cached) == is_cached

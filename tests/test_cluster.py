"""A real Dask cluster on loopback, started by its own commands."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import distributed
import psutil
import pytest
from corpora import check, dataset_of, outcome, write_folder, write_table
from test_hub import LAYOUTS, NAME

import hf_spurious as hs
from hf_spurious.measure import cluster as cluster_module
from hf_spurious.sources import pieces
from hf_spurious.sources.source import Source

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
QUICK = {"probes": "conditions,format"}


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, file = folder, folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port=0", f"--scheduler-file={file}")
        while not (file.exists() and file.read_text().strip().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]
        self.client = self.enter_context(distributed.Client(self.address, set_as_default=False))

    def add_workers(self, number, **environment):
        waiting = len(self.client.nthreads()) + number
        flags = [self.address, "--nthreads=1", "--no-nanny", f"--local-directory={self.folder}"]
        environment["HF_HOME"] = str(self.folder)
        workers = [self._start("worker", *flags, **environment) for _ in range(number)]
        self.client.wait_for_workers(waiting, timeout=120)
        return workers

    def _start(self, command, *flags, **environment):
        process = psutil.Popen(
            [*DASK, command, *flags, *LOOPBACK],
            env=os.environ | environment,
            stderr=subprocess.DEVNULL,
        )
        self.callback(process.wait)
        self.callback(lambda: process.poll() is None and process.kill())
        return process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_workers(2)
        yield cluster


@pytest.fixture(scope="module")
def quick(folder):
    return check(folder, **QUICK)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "LEAST_BYTES", 200_000)
    monkeypatch.setattr(pieces, "MOST_BYTES", 600_000)


@contextmanager
def meanwhile(action, monkeypatch):
    """Once the third batch has been sent."""
    submit, sent = cluster_module.Cluster.submit, []

    def counting(self, batch):
        sent.append(submit(self, batch))
        if len(sent) == 3:
            threading.Timer(0.05, action).start()
        return sent[-1]

    monkeypatch.setattr(cluster_module.Cluster, "submit", counting)
    yield
    assert len(sent) >= 3


def test_the_command_gives_the_local_report(cluster, folder, clean):
    flags = ["--seeds=2", "--json", "--scheduler", cluster.address]
    run = subprocess.run(
        [sys.executable, "-m", "hf_spurious", "check", folder, *flags], capture_output=True
    )
    assert json.loads(run.stdout) == clean.to_dict(), run.stderr
    assert len(list(cluster.folder.glob("hf-spurious/rows/*/*"))) == 32


@pytest.mark.parametrize("layout", ["parquet", "tar", "save_to_disk"])
def test_workers_read_their_own_shards(layout, cluster, rows, quick, tmp_path, monkeypatch):
    for name, data in LAYOUTS[layout](rows, tmp_path / "saved").items():
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / name).write_bytes(data)
    monkeypatch.delattr(Source, "_read")
    report = check(tmp_path / "data", scheduler=cluster.client, **QUICK)
    assert outcome(report) == outcome(quick)
    assert cluster.client.status == "running"


def test_audio_in_memory_and_spans_are_sent_to_them(cluster, rows, quick, tmp_path):
    assert outcome(check(dataset_of(rows), scheduler=cluster.client, **QUICK)) == outcome(quick)
    write_folder(tmp_path, rows)
    lines = [(r.name, r.label, r.speaker, at, at + 1.5) for r in rows for at in (1.2, 0)]
    write_table(tmp_path / "metadata.csv", [("file", "label", "speaker", "start", "end"), *lines])
    assert check(tmp_path, scheduler=cluster.client, **QUICK) == check(tmp_path, **QUICK)


def test_workers_fetch_from_the_hub_themselves(hub, rows, quick, tmp_path, monkeypatch):
    monkeypatch.delattr(Source, "_read")
    with Cluster(tmp_path) as cluster:
        cluster.add_workers(1)
        for layout in ("parquet", "files"):
            hub.add(NAME, LAYOUTS[layout](rows, None), gated=True)
            report = check(NAME, scheduler=cluster.address, token="hf_owner", **QUICK)
            assert outcome(report) == outcome(quick)
    assert len(list(tmp_path.glob("hub/*/snapshots/*/*.wav"))) == 32


def test_a_killed_worker_changes_nothing_and_a_lost_cluster_is_an_error(
    folder, quick, tmp_path, monkeypatch
):
    with Cluster(tmp_path) as cluster:
        first, second = cluster.add_workers(2)
        with monkeypatch.context() as patch, meanwhile(first.kill, patch):
            assert check(folder, scheduler=cluster.address, **QUICK) == quick
        assert first.poll() is not None

        second.kill()
        with monkeypatch.context() as patch, pytest.raises(hs.InputError, match="no workers for"):  # noqa: PT012
            patch.setattr(cluster_module, "MOST_SECONDS_UNSTAFFED", 0)
            check(folder, scheduler=cluster.address, **QUICK)

        with (
            meanwhile(cluster.scheduler.kill, monkeypatch),
            pytest.raises(hs.InputError, match="Lost the scheduler"),
        ):
            check(folder, scheduler=cluster.address, **QUICK)


def test_a_worker_that_cannot_see_the_data_is_an_error(cluster, folder, monkeypatch):
    monkeypatch.setattr(cluster_module, "_files", lambda _: {"/only/on/the/client.wav": 44})
    with pytest.raises(hs.InputError, match="Mount the data at the same path"):
        check(folder, scheduler=cluster.address, **QUICK)


def test_a_worker_with_other_code_is_an_error(cluster, folder, monkeypatch):
    monkeypatch.setattr(cluster_module, "code_digest", lambda: "older")
    with pytest.raises(hs.InputError, match="another version of hf-spurious"):
        check(folder, scheduler=cluster.address, **QUICK)


def test_no_scheduler_at_the_address(folder, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECTING_SECONDS", 0.5)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{unheard.getsockname()[1]}", ""):
            with pytest.raises(hs.InputError, match="No Dask scheduler answers"):
                check(folder, scheduler=address, **QUICK)

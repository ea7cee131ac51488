"""A sample is fair, and costs little."""

import io
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import check, make_rows, read
from hypothesis import given
from hypothesis import strategies as st
from test_hub import NAME, audio_of, fetched, loose, parquet, tar

from hf_spurious.rows import sampling
from hf_spurious.sources import hub as hub_source
from hf_spurious.sources import hub_parquet
from hf_spurious.sources.blocks import Blocks


def sorted_set(files, classes=2, groups=1000, group_rows=10, clip_bytes=8000):
    """Sorted by class, with one speaker in each row group: the worst case."""
    rng, rows = np.random.default_rng(0), groups * group_rows
    table = pa.table(
        {
            "id": list(map(str, range(rows))),
            "audio": [{"bytes": rng.bytes(clip_bytes), "path": f"{at}.wav"} for at in range(rows)],
            "words": [rng.bytes(200).hex() for _ in range(rows)],
            "label": [f"class {'abcdefgh'[at * classes // rows]}" for at in range(rows)],
            "speaker": [f"s{at // group_rows}" for at in range(rows)],
        }
    )
    shards, size = {}, rows // files
    for number in range(files):
        buffer = io.BytesIO()
        pq.write_table(table.slice(number * size, size), buffer, row_group_size=group_rows)
        shards[f"data/train-{number:05d}.parquet"] = buffer.getvalue()
    return shards


def speakers_by_class(corpus):
    pairs = set(zip(corpus.labelling.labels, corpus.labelling.groups, strict=True))
    return Counter(label for label, _ in pairs)


@pytest.mark.parametrize(("files", "classes"), [(1, 2), (20, 4)])
def test_one_row_in_a_hundred_moves_under_a_tenth_of_the_bytes(files, classes, hub):
    shards = sorted_set(files, classes)
    hub.add(NAME, shards)
    corpus = read(NAME, max_rows=100)
    assert len(set(audio_of(corpus))) == 100
    assert hub.bytes_sent < 0.1 * sum(map(len, shards.values()))
    assert set(corpus.labelling.class_sizes.values()) == {100 // classes}
    assert min(speakers_by_class(corpus).values()) >= 9
    assert len({int(row) * files // 10_000 for row in corpus.columns["id"]}) >= 0.9 * files
    assert (corpus.sample.rows, sum(corpus.sample.classes.values())) == (10_000, 10_000)
    # The Hub limits the requests for files, and not those to the server that holds them.
    assert sum("/resolve/" in call.path for call in hub.calls) <= 8 * files


def test_each_sampled_row_gets_its_own_audio(hub, rows):
    hub.add(NAME, {"a.parquet": parquet(rows[:13], 3), "b.parquet": parquet(rows[13:], 5)})
    corpus, by_name = read(NAME, max_rows=11), {row.name: row.data for row in rows}
    heard = [audio for audio, _ in corpus.read()]
    assert heard == [by_name[name] for name in corpus.names]


def test_a_large_set_is_sampled_unasked(hub, monkeypatch):
    shards = sorted_set(4, groups=200)
    for module in (sampling, hub_source):
        monkeypatch.setattr(module, "LARGEST_DOWNLOAD", 2 * 10**6)
    hub.add(NAME, shards)
    corpus = read(NAME)
    assert 220 <= len(audio_of(corpus)) <= 330  # 2 MB, or 16 speakers of each class
    assert hub.bytes_sent < 0.2 * sum(map(len, shards.values()))
    assert corpus.sample.max_rows is None
    assert read(NAME, max_rows=2000).sample is None


def test_the_labels_of_a_huge_set_are_themselves_sampled(hub, monkeypatch):
    monkeypatch.setattr(hub_parquet, "MOST_GROUPS", 60)
    monkeypatch.setattr(hub_source, "LARGEST_DOWNLOAD", 10**6)
    hub.add(NAME, sorted_set(10, classes=4, groups=400))
    corpus = read(NAME, max_rows=1000)
    assert corpus.sample.rows == 4000
    assert all(14 <= speakers <= 16 for speakers in speakers_by_class(corpus).values())
    assert len(set(audio_of(corpus))) == 600
    monkeypatch.setattr(hub_parquet, "MOST_FILES", 8)
    assert read(NAME, max_rows=1000).sample.rows is None


def test_only_the_sampled_files_are_downloaded(hub, rows):
    hub.add(NAME, loose(rows))
    corpus = read(NAME, max_rows=16)
    assert len(audio_of(corpus)) == 16
    assert fetched(hub, ".wav") == set(corpus.names)
    assert speakers_by_class(corpus) == {"case": 8, "control": 8}


def test_archives_are_taken_from_all_over_the_list(hub):
    rows = sorted(make_rows(64, seconds=1), key=lambda row: row.label)
    hub.add(NAME, {f"{at:02d}.tar": tar([row]) for at, row in enumerate(rows)})
    corpus = read(NAME, max_rows=20)
    assert len(fetched(hub, ".tar")) == 20
    assert min(corpus.labelling.class_sizes.values()) >= 9
    assert corpus.sample.rows is None


def test_the_report_says_that_it_is_a_sample_and_the_seed_picks_it(folder):
    report = check(folder, max_rows=16, probes="conditions")
    assert (report.verdict, report.data.rows, report.data.sample.rows) == ("flagged", 16, 32)
    for text in (str(report), report.to_html()):
        assert "This is a sample, drawn from 32 rows" in " ".join(text.split())
    names = [read(folder, max_rows=16, seed=seed).names for seed in (0, 0, 1)]
    assert names[0] == names[1] != names[2]


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 30)), min_size=2, max_size=300),
    st.integers(1, 20),
    st.integers(2, 200),
    st.integers(0, 9),
)
def test_no_class_is_starved_while_it_has_speakers(rows, block_rows, max_rows, seed):
    labels, speakers = np.array(sorted(rows)).T
    numbers = np.arange(len(rows)) // block_rows
    blocks = Blocks(numbers, np.ones(numbers[-1] + 1, int))
    drawn = sampling.draw(labels, speakers, blocks, max_rows, seed)
    assert len(set(drawn)) == len(drawn) == min(max_rows, len(rows))
    for label in set(labels):
        heard = set(speakers[drawn][labels[drawn] == label])
        assert len(heard) >= min(
            9, len(set(speakers[labels == label])), max_rows // len(set(labels))
        )

import subprocess
import sys
from dataclasses import replace

import datasets
import numpy as np
import pyarrow as pa
import pytest
from corpora import check, dataset_of, outcome, speech, wav, write_files
from datasets import List, Value

import hf_spurious as hs
from hf_spurious.detectors import silero

SEGMENTS = List(List(Value("float64")))
TYPES = {
    "speech_segments": SEGMENTS,
    "non_speech_segments": SEGMENTS,
    "non_speech_mask": List(Value("bool")),
    "feature_chunks": List(List(List(Value("float32")))),
}
ADDED = [*TYPES, "speech_detection", "feature_info"]
TRANSFORMS = [hs.SpeechSegments(), hs.NonSpeechMask(), hs.FeatureChunks(seconds=0.5)]


def transformed(dataset, **options):
    for transform in TRANSFORMS:
        dataset = dataset.map(transform, **options)
    return dataset


def typed(dataset, **options):
    for transform in TRANSFORMS:
        dataset = dataset.map(transform, features=transform.features(dataset.features), **options)
    return dataset


def added(dataset):
    return dataset.select_columns(ADDED).with_format(None).to_dict()


@pytest.fixture(scope="module")
def few(rows):
    """The first rows give empty lists, from which Arrow could infer no type."""
    return [replace(rows[0], stored=b""), replace(rows[1], samples=np.zeros(100)), *rows[2:6]]


@pytest.fixture(scope="module")
def expected(few):
    return transformed(dataset_of(few), batched=True)


@pytest.fixture
def detections(monkeypatch):
    calls, real = [], silero.probabilities
    monkeypatch.setattr(silero, "probabilities", lambda *a: calls.append(1) or real(*a))
    return calls


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"writer_batch_size": 1},
        {"batched": True, "batch_size": 1},
        {"batched": True, "num_proc": 3},
        {"num_proc": 2},
    ],
    ids=str,
)
def test_columns_are_typed_and_equal_however_they_are_mapped(options, few, expected):
    result = transformed(dataset_of(few), **options)
    assert {name: result.features[name] for name in TYPES} == TYPES
    assert added(result) == added(expected)


def test_the_columns_agree_with_each_other(few, expected):
    row, seconds = expected[2], len(few[2].samples) / 16_000
    gaps = row["non_speech_segments"]
    assert row["speech_detection"]["seconds"] == seconds
    assert (gaps[0][0], gaps[-1][1]) == (0, seconds)
    assert gaps[0][1] == pytest.approx(row["speech_segments"][0][0] - 0.1)
    assert len(row["non_speech_mask"]) == int(seconds * 100)
    assert sum(row["non_speech_mask"]) / 100 == pytest.approx(np.diff(gaps).sum(), abs=0.05)
    assert np.shape(row["feature_chunks"])[1:] == (50, 40)


def test_an_unreadable_row_is_marked_and_the_map_goes_on(expected):
    assert expected[0]["speech_detection"]["problem"] == "unreadable"
    assert expected[0]["speech_detection"]["error"] == "the file is empty"
    assert expected[0]["feature_chunks"] == []


@pytest.mark.parametrize("batched", [False, True])
def test_on_a_stream(batched, few, expected):
    stream = transformed(dataset_of(few).to_iterable_dataset(), batched=batched)
    for row, wanted in zip(stream, expected, strict=True):
        assert np.asarray(row["speech_segments"]).tolist() == wanted["speech_segments"]
        assert np.asarray(row["feature_chunks"]).tolist() == wanted["feature_chunks"]
        assert list(row["non_speech_mask"]) == wanted["non_speech_mask"]


@pytest.mark.parametrize("format", ["numpy", "torch"])
@pytest.mark.parametrize("batched", [False, True])
def test_on_a_formatted_dataset(batched, format, few, expected):
    result = typed(dataset_of(few).with_format(format), batched=batched)
    assert added(result) == added(expected)


def test_the_columns_survive_parquet(expected, tmp_path):
    expected.to_parquet(tmp_path / "all.parquet")
    loaded = datasets.Dataset.from_parquet(str(tmp_path / "all.parquet"))
    assert loaded.features == expected.features
    assert added(loaded) == added(expected)


def test_audio_that_is_set_to_decode_is_read_as_stored(few, expected):
    assert added(transformed(dataset_of(few, decode=True), batched=True)) == added(expected)


def test_audio_as_paths_and_as_arrays(few, expected, tmp_path):
    write_files(tmp_path, few)
    paths = [str(tmp_path / row.name) for row in few[2:]]
    arrays = [{"array": row.samples, "sampling_rate": 16_000} for row in few[2:]]
    for column in (paths, arrays):
        dataset = datasets.Dataset(pa.table({"sound": column}))
        result = dataset.map(hs.SpeechSegments(audio="sound"), batched=True)
        assert result["speech_segments"][:] == expected["speech_segments"][2:]


def test_audio_that_torchcodec_has_decoded(few, expected):
    try:
        from torchcodec.decoders import AudioDecoder

        decoders = [AudioDecoder(few[2].data), dataset_of(few, decode=True)[2]["audio"]]
    except (ImportError, OSError, RuntimeError):
        pytest.skip("torchcodec needs a system FFmpeg and a matching build of torch")
    for decoder in decoders:
        chunks = TRANSFORMS[2]({"audio": decoder})["feature_chunks"]
        assert np.asarray(chunks).tolist() == expected[2]["feature_chunks"]


def test_a_second_map_comes_from_the_cache(few, detections, tmp_path):
    dataset_of(few[2:]).save_to_disk(tmp_path)
    for _ in range(2):
        transformed(datasets.load_from_disk(tmp_path), batched=True)
    assert len(detections) == 4
    datasets.load_from_disk(tmp_path).map(hs.SpeechSegments(speech_threshold=0.5), batched=True)
    assert len(detections) == 8


def test_the_fingerprint_is_the_same_in_another_process():
    make = "Hasher.hash(hs.FeatureChunks(2, speech_threshold=0.3, min_gap=1))"
    code = f"import hf_spurious as hs; from datasets.fingerprint import Hasher; print({make})"
    runs = {subprocess.check_output([sys.executable, "-c", code]) for _ in range(2)}
    assert len(runs) == 1


def test_later_transforms_follow_the_settings_of_the_segments(few):
    dataset = dataset_of(few[2:]).map(hs.SpeechSegments(guard_before=0.5))
    row = dataset.map(hs.NonSpeechMask())[0]
    assert row["non_speech_mask"].index(False) == int(100 * (row["speech_segments"][0][0] - 0.5))


def test_check_uses_segments_whose_settings_match(rows, clean, detections, tmp_path):
    dataset = dataset_of(rows).map(hs.SpeechSegments(), batched=True)
    dataset.to_parquet(tmp_path / "all.parquet")
    detections.clear()
    for source in (dataset, tmp_path, dataset.to_iterable_dataset()):
        assert outcome(check(source)) == outcome(clean)
    assert not detections
    check(dataset, speech_threshold=0.5, probes="format")
    assert len(detections) == len(rows)


def test_segments_of_other_audio_are_not_reused():
    old = hs.SpeechSegments()({"audio": wav(speech(seed=1))})
    new = {"audio": wav(speech(seed=2))}
    reused = hs.NonSpeechMask()(old | new)["non_speech_mask"]
    np.testing.assert_array_equal(reused, hs.NonSpeechMask()(new)["non_speech_mask"])


def test_bad_arguments_name_the_cure(few):
    with pytest.raises(hs.InputError, match="Pass audio= one of: 'sound'"):
        dataset_of(few).rename_column("audio", "sound").map(hs.SpeechSegments())
    with pytest.raises(hs.InputError, match=r"greater than or equal to 0\.25"):
        hs.FeatureChunks(seconds=0.1)


def test_chunks_record_the_segments_they_were_cut_from(expected):
    old = expected[2]["speech_detection"]
    changed = expected.select([2]).map(hs.SpeechSegments(guard_after=1.0))
    info, new = changed[0]["feature_info"], changed[0]["speech_detection"]
    assert info["settings"] == old["settings"] != new["settings"]
    assert info["audio_digest"] == old["audio_digest"] != ""
    assert changed.map(TRANSFORMS[2])[0]["feature_info"]["settings"] == new["settings"]


def test_seconds_are_read_like_any_setting():
    assert hs.FeatureChunks(seconds="1").chunking.length == 100
    with pytest.raises(hs.InputError, match="Pass seconds= a number"):
        hs.FeatureChunks(seconds=None)


def test_indices_and_rank_are_ignored(few, expected):
    result = transformed(dataset_of(few), with_indices=True, with_rank=True)
    assert added(result) == added(expected)


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.filterwarnings("ignore:To copy construct")  # `datasets` formats a batch twice
@pytest.mark.parametrize("streamed", [False, True])
def test_rows_that_cannot_be_used_name_the_cure(streamed, batched, few):
    good, bare = dataset_of(few[2:]), datasets.Dataset.from_dict({"audio": [[0.0, 0.1]] * 2})
    for dataset, format, options, cure in [
        (good, "pandas", {}, r"with_format\(None\)"),
        (good, "arrow", {}, r"with_format\(None\)"),
        (good, None, {"input_columns": "audio"}, "Leave out input_columns"),
        (bare, None, {}, "sampling_rate"),
        (bare, "numpy", {}, "sampling_rate"),
        (bare, "torch", {}, "sampling_rate"),
    ]:
        source = (dataset.to_iterable_dataset() if streamed else dataset).with_format(format)
        with pytest.raises(hs.InputError, match=cure):
            list(source.map(hs.SpeechSegments(), batched=batched, **options))


def through_parquet(stream, folder):
    datasets.Dataset.from_list(list(stream)).to_parquet(folder / "stream.parquet")
    return datasets.Dataset.from_parquet(str(folder / "stream.parquet"))


@pytest.mark.parametrize("batched", [False, True])
def test_a_stream_with_empty_rows_survives_parquet(batched, few, expected, tmp_path):
    stream = transformed(dataset_of(few).to_iterable_dataset(), batched=batched)
    loaded = through_parquet(stream, tmp_path)
    assert loaded.select_columns(ADDED).features == expected.select_columns(ADDED).features
    assert added(loaded) == added(expected)


@pytest.mark.parametrize("format", ["numpy", "torch"])
def test_a_stream_gives_tensors(format, few, expected):
    stream = transformed(dataset_of(few).to_iterable_dataset(), batched=True).with_format(format)
    assert [np.asarray(row["feature_chunks"]).tolist() for row in stream] == expected[
        "feature_chunks"
    ][:]


def test_streams_can_be_joined(few, expected, tmp_path):
    stream = transformed(dataset_of(few[2:4]).to_iterable_dataset(), batched=True)
    joined = datasets.concatenate_datasets([stream, stream])
    assert added(through_parquet(joined, tmp_path)) == added(expected.select([2, 3, 2, 3]))
    mixed = datasets.interleave_datasets([stream, stream], stopping_strategy="all_exhausted")
    assert added(through_parquet(mixed.take(4), tmp_path)) == added(expected.select([2, 2, 3, 3]))


def test_streams_with_empty_rows_can_be_joined_given_features(few, expected, tmp_path):
    stream = typed(dataset_of(few).to_iterable_dataset(), batched=True)
    assert stream.features == expected.features
    loaded = through_parquet(datasets.concatenate_datasets([stream, stream]), tmp_path)
    assert added(loaded) == added(datasets.concatenate_datasets([expected, expected]))


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_features_are_those_that_a_map_gives(transform, few):
    dataset = dataset_of(few[2:3])
    assert transform.features(dataset.features) == dataset.map(transform).features
    with pytest.raises(hs.InputError, match="Pass features= to each earlier map"):
        transform.features(None)


@pytest.mark.parametrize("format", [None, "torch"])
@pytest.mark.parametrize(
    ("times", "is_span"),
    [
        ({"start": 0.5, "end": 2.0}, True),
        ({"offset": 0.0, "duration": 1.0}, True),
        ({"begin_time": "0:01", "end_time": "0:02"}, True),
        ({"start": 16_000, "stop": 32_000}, True),
        ({"start": 0.0, "end": 3.0}, False),
        ({"start": 0.05, "end": 3.05}, False),
        ({"start": 61.0, "end": 64.0}, False),  # where the clip was cut from
        ({"start": 61.0, "end": 63.5}, False),
        ({"start": None, "end": 1.0}, False),
        ({"start": [0.5], "end": [2.0]}, False),
    ],
)
def test_a_span_is_never_taken_for_its_whole_recording(times, is_span, format):
    row = {"audio": {"bytes": wav(np.zeros(48_000))}} | times
    data = datasets.Dataset.from_list([row]).with_format(format)
    if is_span:
        with pytest.raises(hs.InputError, match=r"a row is part of its audio.*spans='none'"):
            data.map(hs.SpeechSegments(), batched=True)
    whole = data.map(hs.SpeechSegments(spans="none" if is_span else None), batched=True)
    assert whole[0]["speech_detection"]["seconds"] == 3

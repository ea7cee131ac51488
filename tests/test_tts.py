"""`tts` from a corpus to its new rows, with Piper, WORLD and mostly a tiny language model."""

import json
import pickle
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from corpora import RATE, make_rows, wav, write_files
from tts_models import THINGS, sentences, untrained_language_model, untrained_pocket

import hf_spurious as hs
from hf_spurious.audio.signal import decibels
from hf_spurious.augmenting.cast import Cast
from hf_spurious.augmenting.transcripts import SCRIPT
from hf_spurious.augmenting.tts.cells import stale_columns
from hf_spurious.augmenting.tts.lessons import EMPTY, FOREIGN, lessons_of
from hf_spurious.augmenting.tts.options import TtsOptions
from hf_spurious.augmenting.tts.planning import plan, prepare
from hf_spurious.augmenting.tts.spoken import plain_words
from hf_spurious.augmenting.tts.writer import IGNORED, Writer
from hf_spurious.errors import InputError
from hf_spurious.hallucinating.recognisers import load_recogniser
from hf_spurious.measure.row import measure_row
from hf_spurious.opening import open_corpus
from hf_spurious.runtime import Runtime
from hf_spurious.writing import Form, NewAudio

QUIET = {"jobs": 1, "progress": False}
RUNTIME = Runtime(**QUIET)
GERMAN = "Der Junge steht auf dem Hocker und nimmt sich heimlich Keks Nummer {}."


@pytest.fixture(scope="module", autouse=True)
def short_sample():
    """Piper's sample of its own voice would be most of each plan's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hf_spurious.augmenting.tts.planning.SAMPLE_WORDS", 10)
        yield


@pytest.fixture(scope="module")
def voice(weights):
    file = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    return weights("rhasspy/piper-voices", file, f"{file}.json") / file


@pytest.fixture(scope="module")
def tiny(voice, tmp_path_factory):
    model = untrained_language_model(tmp_path_factory.mktemp("model"))
    return {"language_model": model, "tts_model": voice, "tts_steps": 50}


@pytest.fixture(scope="module")
def takes():
    """Four cases and two controls for training, and then one of each for testing."""
    classes = ("case", "case", "control") * 2 + ("case", "control")
    return make_rows(speakers=8, takes=3, classes=classes, hum={"case"})


@pytest.fixture(scope="module")
def table(takes):
    texts = {label: iter(sentences(label, len(takes))) for label in THINGS}
    table = pd.DataFrame(
        {
            "file_name": row.name,
            "label": row.label,
            "speaker": row.speaker,
            "split": "test" if row.speaker >= "s06" else "train",
            "text": next(texts[row.label]),
            "age": 60 + int(row.speaker[1:]),
            "id": number,
            "fluency": number % 3,
            "duration": len(row.samples) / RATE,
            "timed": [{"word": "so", "start": 0.1, "end": 0.4}],
        }
        for number, row in enumerate(takes)
    )
    table.loc[0, "text"] = "[coughs]"
    return table.assign(normalized_text=table.text.str.upper())


def stored(folder, takes, table):
    table.to_json(write_files(folder, takes) / "metadata.jsonl", orient="records", lines=True)
    return folder


def cast_of(folder, **options):
    return Cast.of(*open_corpus(folder, **QUIET | options))


@pytest.fixture(scope="module")
def source(takes, table, tmp_path_factory):
    return stored(tmp_path_factory.mktemp("source"), takes, table)


@pytest.fixture(scope="module")
def cast(source):
    return cast_of(source)


@pytest.fixture(scope="module")
def planned(cast, tiny):
    return plan(cast, TtsOptions(**tiny))


def makers(planned):
    return [(row, maker) for row, own in planned.plans.items() for maker in own]


def made(maker, samples, form=None):
    form = form or Form(RATE)
    own = np.repeat(soxr.resample(samples, RATE, form.rate)[:, None], form.channels, axis=1)
    audio = maker.made(NewAudio(np.array_split(own, 5), form))
    assert audio.form == form
    return np.concatenate(list(audio.blocks))


def test_rows_follow_the_classes_and_are_even_over_the_donors(cast, planned):
    donors = Counter(maker.donor for _, maker in makers(planned))
    assert donors == {f"s{number:02d}": 3 for number in range(6)}
    assert all(cast.speakers[row] == own.donor and not own.source for row, own in makers(planned))
    assert planned.left_out == {0: EMPTY}
    assert 0 not in planned.plans


def test_texts_are_new_and_follow_their_label(cast, planned, table):
    texts = [(cast.labels[row], maker.columns["text"]) for row, maker in makers(planned)]
    assert len({text for _, text in texts} - {*table.text[table.split == "train"]}) == len(texts)
    things = [(label, word) for label, text in texts for word in plain_words(text)]
    is_own = [word in THINGS[k] for k, word in things if any(word in t for t in THINGS.values())]
    assert np.mean(is_own) > 0.9


def test_the_facts_add_up_and_hold_no_path(planned, tiny):
    facts = planned.facts
    assert facts["texts_written"] == facts["texts_used"] + sum(facts["texts_dropped"].values())
    assert (facts["engine"], facts["is_cloned"], facts["recogniser"]) == (
        "piper+world",
        False,
        None,
    )
    assert "/" not in json.dumps(facts)


def test_one_seed_gives_one_result_whatever_the_order_or_the_test_rows(
    planned, takes, table, tiny, tmp_path
):
    other = table.assign(text=table.text.where(table.split == "train", "a secret of the test"))
    again = plan(cast_of(stored(tmp_path, takes, other[::-1])), TtsOptions(**tiny))
    found = {len(takes) - 1 - row: own for row, own in again.plans.items()}
    assert {row: [maker.text for maker in own] for row, own in found.items()} == {
        row: [maker.text for maker in own] for row, own in planned.plans.items()
    }
    row, maker = makers(planned)[0]
    first, sent = made(maker, takes[row].samples), pickle.loads(pickle.dumps(found[row][0]))
    assert np.array_equal(first, made(sent, takes[row].samples))
    assert len(first) != len(made(replace(maker, seed=1), takes[row].samples))


@pytest.mark.parametrize("label", ["case", "control"])
def test_a_new_row_has_its_donor_s_form_level_edges_and_room(label, cast, planned, takes):
    """The row is quieter than when it was planned for, as a repair may make it."""
    row, maker = next(pair for pair in makers(planned) if cast.labels[pair[0]] == label)
    own = takes[row].samples / 2
    samples = made(maker, own, Form(44_100, channels=2, container="flac"))
    mono = soxr.resample(samples.mean(axis=1), 44_100, RATE)
    new, old = (measure_row(wav(each), cast.settings) for each in (mono, own))
    assert new.talk["speech_db"] == pytest.approx(old.talk["speech_db"], abs=2)
    for edge in ("leading_seconds", "trailing_seconds"):
        assert new.talk[edge] == pytest.approx(old.talk[edge], abs=0.15)
    rooms = [
        decibels(np.concatenate([each[a:b] for a, b in found.detection.non_speech]).var())
        for each, found in ((mono, new), (own, old))
    ]
    assert rooms[0] == pytest.approx(rooms[1], abs=3)


def test_a_donor_with_no_pause_gives_no_digital_silence(planned, takes):
    row, maker = makers(planned)[0]
    scene = replace(maker.scene, non_speech=maker.scene.non_speech[:0], edges=(0, 0))
    samples = made(replace(maker, scene=scene), takes[row].samples)
    assert 0 < samples[-800:].std() < samples.std() / 100


def test_the_loss_is_on_the_transcript_alone(tiny):
    writer = Writer(str(tiny["language_model"]), 0, RUNTIME)
    _, tokens, labels = writer.example("case", "vague words", "oven and soup.")
    decode = writer._tokenizer.decode
    assert decode(tokens) == "Cues: vague words\nLabel: case\nTranscript: oven and soup.\n"
    assert decode([label for label in labels if label != IGNORED]) == " oven and soup.\n"


def test_cloning_runs_on_an_untrained_model(cast, takes, tiny, tmp_path):
    own = {"tts_engine": "pocket-tts", "tts_model": untrained_pocket(tmp_path), "consent": "All."}
    planned = plan(cast, TtsOptions(**tiny | own, tts_ratio=0.2))
    assert (planned.facts["engine"], planned.facts["is_cloned"]) == ("pocket-tts", True)
    row, maker = makers(planned)[0]
    assert np.array_equal(made(maker, takes[row].samples), made(maker, takes[row].samples))
    said = [
        next(maker.talker.say(["boat"], take.samples, RATE, np.random.default_rng(0)))
        for take in (takes[0], takes[-1])
    ]
    assert not np.array_equal(*said)

    (other := tmp_path / "other.yaml").write_text(
        own["tts_model"].read_text().replace("weights_path:", "weights_path_without_voice_cloning:")
        + f"weights_path: {tmp_path / 'gated.safetensors'}"
    )
    with pytest.raises(InputError, match="gated"):
        prepare(TtsOptions(**tiny | own | {"tts_model": other}), RUNTIME)


def test_the_written_rows_keep_only_what_is_true_of_them(source, table, tiny, tmp_path):
    done = hs.augment(source, tmp_path, "tts", tts_ratio=0.2, probes="edges", **tiny, **QUIET)
    rows = pd.read_parquet(tmp_path / "train" / "metadata.parquet")
    new, real = rows[rows.augment_method == "tts"], rows[rows.augment_method.isna()]
    assert list(new.label) == ["case", "case", "control"]
    assert new[["id", "fluency", "timed", "normalized_text"]].isna().all(axis=None)
    assert list(new.age) == [60 + int(speaker[1:]) for speaker in new.augment_donor]
    seconds = [soundfile.info(tmp_path / "train" / name).duration for name in new.file_name]
    assert list(new.duration) == pytest.approx(seconds, abs=1e-3)
    assert set(real.augment_learnt_by) == {"tts"}
    assert pd.read_parquet(tmp_path / "test" / "metadata.parquet").augment_learnt_by.isna().all()
    assert list(real.text) == list(table.text[:18])
    assert [(each.row, each.reason) for each in done.left_out] == [("s00_0.wav", EMPTY)]


def test_with_one_row_a_speaker_names_and_prose_tell_what_is_stale(takes, table, tmp_path):
    more = {"gloss": table.text + " So they said.", "n_words": 5, "site": "the clinic on the hill"}
    cast = cast_of(stored(tmp_path, takes[1::3], table.assign(**more)[1::3]))
    stale = {"text", "normalized_text", "id", "timed", "gloss", "n_words"}
    assert set(stale_columns(cast)) == stale


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda row: ["yes", "no", "stop"][row % 3], "single words"),
        (lambda row: ["The sky is blue.", "Dogs are sitting by the door"][row % 2], "same 2 texts"),
        (lambda row: "" if row % 9 > 5 else f"take number {row}", "No training row of 'control'"),
        (GERMAN.format, "language 'de', and the voice speaks 'en'"),
        (lambda row: ["Ja genau", "Na gut", "Ach so", "Nicht ganz"][row % 4], "language 'de'"),
    ],
)
def test_transcripts_that_tts_cannot_use(cast, text, message):
    with pytest.raises(InputError, match=message):
        lessons_of(cast, {row: text(row) for row in cast.lenders.tolist()}, "en")


def test_a_stray_transcript_in_another_language_is_left_out(cast, table):
    lessons = lessons_of(cast, dict(table.text[:18]) | {1: GERMAN}, "en")
    assert lessons.left_out == {0: EMPTY, 1: FOREIGN}
    assert "Junge" not in str(lessons.passages)


def test_wrong_models_are_refused_before_any_work(tiny, voice, whisper_tiny, tmp_path):
    config = json.loads(voice.with_suffix(".onnx.json").read_bytes()) | {"espeak": {"voice": "de"}}
    german = shutil.copy(voice, tmp_path / "german.onnx")
    german.with_suffix(".onnx.json").write_text(json.dumps(config))
    for options, message in [
        (tiny | {"tts_model": "alba"}, "no voice 'alba'"),
        (tiny | {"tts_model": __file__}, "Give a Piper voice"),
        (tiny | {"language_model": whisper_tiny}, "Give a causal language model"),
        ({"tts_model": german}, "writes only English"),
        (tiny | {"tts_engine": "pocket-tts", "tts_model": "elvish", "consent": "All."}, "french"),
    ]:
        with pytest.raises(InputError, match=message):
            prepare(TtsOptions(**options), RUNTIME)


def test_real_models_make_speech_that_whisper_understands(weights, whisper_tiny, voice, tmp_path):
    files = ("config", "generation_config", "tokenizer", "tokenizer_config")
    model = weights(
        "HuggingFaceTB/SmolLM2-135M-Instruct", "model.safetensors", *(f"{f}.json" for f in files)
    )
    takes = make_rows(speakers=2)
    table = pd.DataFrame(
        {"file_name": r.name, "label": r.label, "speaker": r.speaker} for r in takes
    )
    cast = cast_of(stored(tmp_path, takes, table))
    models = {"language_model": model, "tts_model": voice, "recogniser": str(whisper_tiny)}
    planned = plan(cast, TtsOptions(**models, language="en", tts_steps=1))
    assert planned.facts["recogniser"] == "a local model"
    clips = [made(maker, takes[row].samples)[:, 0] for row, maker in makers(planned)]
    heard = plain_words(" ".join(load_recogniser(whisper_tiny, "en", "cpu").transcribe(clips)))
    written = plain_words(" ".join(maker.columns[SCRIPT] for _, maker in makers(planned)))
    assert len(clips) == 2
    assert np.isin(written, heard).mean() > 0.6

"""The slice, the recognisers and the command."""

import io
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import datasets
import numpy as np
import pytest
import soundfile
from corpora import RATE, dataset_of, make_rows, read, speech, wav, write_folder, write_table
from scipy.signal import welch
from typer.testing import CliRunner

import hf_spurious as hs
from hf_spurious.audio.segments import runs
from hf_spurious.cli import app
from hf_spurious.hallucinating.recognisers import load_recogniser
from hf_spurious.hallucinating.saving import record_for_card
from hf_spurious.opening import open_recordings
from hf_spurious.results.hallucination import Hallucination
from hf_spurious.results.hallucination_words import summary
from hf_spurious.writing import Outcome, Step, read_ledger
from hf_spurious.writing import write_folder as write_copy
from hf_spurious.writing.place import locked

SMALL = {"clips_each": 4, "utterances": 3, "jobs": 1, "progress": False}


def run(source, model=None, **options):
    return hs.hallucination(source, model, **SMALL | options)


def invoke(*arguments):
    small = ["--clips-each", 2, "--utterances", 2, "--jobs", 1]
    return CliRunner().invoke(app, list(map(str, ["hallucination", *arguments, *small])))


def tone(seconds, hertz=5000, level=0.02):
    return level * np.sin(2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE)


def scribe(samples, over_tones=""):
    """Writes "word" for each second of a loud stretch, and `over_tones` for a 5 kHz tone."""
    frames = samples[: len(samples) // 160 * 160].reshape(-1, 160)
    power = np.abs(np.fft.rfft(frames)) ** 2
    is_tone = power[:, 50] > 0.5 * power.sum(axis=1) + 1e-9
    is_voice = np.convolve((frames.std(axis=1) > 0.03) & ~is_tone, np.ones(9), "same") > 0
    found = [(start, "word") for start, end in runs(is_voice) if end - start > 20]
    found += [(start, over_tones) for start, end in runs(is_tone) if end - start > 50]
    return " ".join(text for _, text in sorted(found))


def thankful(samples):
    return scribe(samples, "Thank you!")


@pytest.fixture(scope="module")
def talks():
    return make_rows(6, seconds=7)


@pytest.fixture(scope="module")
def corpus(talks, tmp_path_factory):
    return write_folder(tmp_path_factory.mktemp("talks"), talks)


@pytest.fixture(scope="module")
def sounds(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("sounds"), np.random.default_rng(0)
    files = {
        "Music/long.wav": wav(tone(16)),
        "Music/deep/short.flac": wav(tone(2), 44_100, format="FLAC"),
        "Music/sung.wav": wav(speech(4)),
        "environment/fan.wav": wav(rng.normal(0, 0.005, 3 * RATE)),
        "environment/broken.wav": b"no audio",
        "human/sigh.wav": wav(rng.normal(0, 0.004, RATE)),
        "broadcast/radio.wav": wav(speech(4, seed=1)),
        "CREDITS.txt": b"",
    }
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture(scope="module")
def saved(corpus, sounds, tmp_path_factory):
    out = tmp_path_factory.mktemp("slice")
    return run(corpus, thankful, sounds=sounds, out=out), out


def clips_in(out, category):
    return [soundfile.read(file)[0] for file in sorted(out.glob(f"test/{category}-*.wav"))]


def test_a_planted_hallucination_is_found_in_its_category_alone(saved):
    result, _ = saved
    clips, pauses = result.figures.clips, result.figures.pauses
    quiet = ["silence", "digital_silence", "environment", "distant_speech", "human"]
    assert {name: rate.share for name, rate in clips.items()} == dict.fromkeys(quiet, 0) | {
        "music": 1
    }
    assert {name: rate.words_per_pause for name, rate in pauses.items()} == dict.fromkeys(
        quiet, 0
    ) | {"music": 2}
    assert (clips["music"].clips, clips["music"].recordings) == (4, 2)
    assert (pauses["music"].pauses, pauses["music"].recordings) == (3, 2)
    assert [(each.text, each.times) for each in result.examples] == [
        ("Thank you!", 4),
        ("Thank you", 3),
    ]
    assert not result.missing
    assert not result.figures.is_deaf


def test_what_holds_words_or_cannot_be_read_is_left_out_and_named(saved, corpus, sounds):
    result, _ = saved
    assert {each.name for each in result.left_out} == {"Music/sung.wav", "environment/broken.wav"}
    assert "Not tested: 'broadcast'" in summary(result)
    keeping = hs.Policy.load(decisions={"broadcast": "empty"})
    assert run(corpus, sounds=sounds, policy=keeping).slice["broadcast"] == {"sounds": 1}


def test_only_the_tags_of_the_policy_are_allowed(corpus, sounds):
    def music(**decisions):
        policy = hs.Policy.load(decisions=decisions)
        figures = run(corpus, lambda x: scribe(x, "(MUSIC)"), sounds=sounds, policy=policy).figures
        return figures.clips["music"].share, figures.pauses["music"].words_per_pause

    assert (music(), music(music="tag")) == ((1, 1), (0, 0))


def test_music_is_never_invented(corpus):
    result = run(corpus)
    assert list(result.slice) == ["silence", "digital_silence", "distant_speech"]
    assert list(result.missing) == ["music", "environment"]
    assert "--sounds" in result.missing["music"]
    assert result.figures is None


def test_a_flat_folder_does_not_publish_its_name(corpus, sounds, tmp_path):
    for name, category in (("Mrs Smith", "sounds"), ("Music", "music")):
        shutil.copytree(sounds / "human", tmp_path / name)
        assert run(corpus, sounds=tmp_path / name).slice[category] == {"sounds": 1}


def test_other_names_of_a_category_are_kept_and_understood(corpus, sounds, tmp_path):
    for name in ("noise", "TV"):
        shutil.copytree(sounds / "human", tmp_path / name)
    result = run(corpus, sounds=tmp_path)
    assert ("noise" in result.slice, "tv" in result.slice) == (True, False)
    assert list(result.missing) == ["music"]


def test_a_deaf_recogniser_is_not_praised(corpus):
    result = run(corpus, lambda samples: " . ")
    assert result.figures.is_deaf
    assert summary(result).startswith("Warning   The recogniser wrote words for only 0 of 6")


def test_short_gaps_are_rebuilt_with_the_rooms_level_and_hum(tmp_path):
    (row,) = make_rows(1, seconds=12, hum={"case"})
    result = run(write_folder(tmp_path / "in", [row]), out=tmp_path / "out")
    assert result.slice["silence"] == {"rebuilt": 1}
    (made,), real = clips_in(tmp_path / "out", "silence"), row.samples[: RATE // 2]
    bands = [np.add.reduceat(welch(x, RATE)[1], [0, 8, 32, 64]) for x in (made, real)]
    assert np.abs(10 * np.log10(bands[0] / bands[1])).max() < 2
    (far,) = clips_in(tmp_path / "out", "distant_speech")
    assert 1.02 < far.std() / made.std() < 1.5


def test_a_long_gap_is_used_as_recorded_unless_a_soft_voice_is_in_it(talks, tmp_path):
    room = np.random.default_rng(0).normal(0, 3e-4, 6 * RATE)
    soft = room + speech(6, seed=3)[: len(room)] / 100
    for name, gap, expected in (("quiet", room, 1), ("soft", soft, 0)):
        row = replace(talks[0], samples=np.concatenate([talks[0].samples[: 3 * RATE], gap]))
        result = run(write_folder(tmp_path / name, [row]), out=tmp_path / f"{name}-out")
        assert result.slice["silence"].get("gap", 0) == expected
    (clip,) = clips_in(tmp_path / "quiet-out", "silence")
    stored = soundfile.read(tmp_path / "quiet" / row.name)[0]
    assert clip.tobytes() in stored.tobytes()


def test_a_loud_gap_is_no_silence(talks, tmp_path):
    voice, rain = speech(3), np.random.default_rng(0).normal(size=6 * RATE)
    for level, expected in ((0.7, 0), (0.05, 1)):
        row = replace(talks[0], samples=np.concatenate([voice, rain * level * voice.std()]))
        found = run(write_folder(tmp_path / str(level), [row])).slice
        assert found.get("silence", {}).get("gap", 0) == expected


def test_tightly_trimmed_words_say_what_cannot_be_tested(talks, tmp_path):
    def one_word(row):
        start = np.flatnonzero(np.abs(row.samples) > 0.05)[0]
        return replace(row, samples=row.samples[start : start + RATE // 2])

    result = run(write_folder(tmp_path, list(map(one_word, talks))), scribe)
    assert "tightly trimmed" in result.missing["silence"]
    assert "no_pauses" in [note.kind for note in result.notes]
    assert list(result.figures.clips) == ["digital_silence", "distant_speech"]


def test_rows_of_non_speech_come_from_the_test_split(corpus, talks, tmp_path):
    folder = shutil.copytree(corpus, tmp_path / "in")
    lines = [("file_name", "non_speech_category", "split"), *((r.name, "", "train") for r in talks)]
    for at, (category, split) in enumerate(
        [("music", "train"), ("Music", "test"), ("human", "train"), ("overlap", "test")]
    ):
        (folder / f"n{at}.wav").write_bytes(wav(tone(2 + at)))
        lines.append((f"n{at}.wav", category, split))
    write_table(folder / "metadata.csv", lines)
    result = run(folder, thankful)
    assert result.slice["music"] == result.slice["human"] == {"row": 1}
    assert "overlap" not in result.slice
    assert [e.source for e in result.examples if e.clip and e.category == "music"] == ["n1.wav"]


def test_rows_that_were_cut_from_one_recording_count_once(tmp_path):
    lines = [("file_name", "non_speech_category", "source_recording")]
    for at in range(3):
        (tmp_path / f"{at}.wav").write_bytes(wav(tone(2 + at)))
        lines.append((f"{at}.wav", "music", "concert"))
    write_table(tmp_path / "metadata.csv", lines)
    result = run(tmp_path, thankful)
    assert (result.figures.clips["music"].clips, result.figures.clips["music"].recordings) == (3, 1)
    assert result.notes[0].kind == "no_speech"


def test_the_seed_alone_decides(saved, corpus, sounds, tmp_path):
    result, out = saved
    assert run(corpus, thankful, sounds=sounds, out=tmp_path / "a", jobs=2) == result
    run(corpus, out=tmp_path / "b", seed=1)
    made = [
        clips_in(folder, "distant_speech")[0] for folder in (out, tmp_path / "a", tmp_path / "b")
    ]
    assert np.array_equal(made[0], made[1])
    assert not np.array_equal(made[0], made[2])


def test_the_slice_is_a_split_that_names_no_file_and_quotes_no_speaker(saved, corpus):
    result, out = saved
    assert read(out, label="non_speech_category", group="none").labelling.class_sizes == {
        name: sum(origins.values()) for name, origins in result.slice.items()
    }
    stored = Hallucination.model_validate_json((out / "hallucination.json").read_text())
    assert stored.figures == result.figures
    assert [each.text for each in stored.examples] == ["Thank you!"]
    for file in out.rglob("*"):
        if file.is_file() and file.suffix != ".wav":
            assert not re.search(rb"s0\d_0|long\.wav|sung|word word|thankful", file.read_bytes())
    assert "Thank" not in (out / "hf-spurious.json").read_text()


def test_datasets_loads_the_slice(saved):
    pytest.importorskip("torchcodec", exc_type=(ImportError, OSError, RuntimeError))
    loaded = datasets.load_dataset(str(saved[1]))
    assert {name: len(rows) for name, rows in loaded.items()} == {"test": 15}
    assert set(loaded["test"]["text"]) == {""}


def test_the_figures_travel_with_a_folder_that_we_wrote(corpus, tmp_path):
    opened = open_recordings(corpus, jobs=1, progress=False)
    write_copy(opened, tmp_path, Step(command="trim"), lambda row: Outcome(), changes_audio=False)
    run(tmp_path, scribe, record=False)
    assert len(read_ledger(tmp_path)) == 1
    for model in (scribe, thankful, scribe):
        result = run(tmp_path, model)
    steps = read_ledger(tmp_path)
    assert [step.command for step in steps] == ["trim", "hallucination", "hallucination"]
    assert type(result.figures).model_validate(steps[-1].facts) == result.figures
    assert "scribe" not in (tmp_path / "hf-spurious.json").read_text()


def test_guessing_the_language_encodes_each_batch_once(whisper_tiny, monkeypatch):
    from transformers.models.whisper.modeling_whisper import WhisperEncoderLayer

    clips, calls, forward = (
        [speech(seconds=2, seed=at) for at in (0, 1)],
        [],
        WhisperEncoderLayer.forward,
    )
    monkeypatch.setattr(
        WhisperEncoderLayer, "forward", lambda *a, **k: calls.append(1) or forward(*a, **k)
    )

    def heard(language):
        calls.clear()
        recogniser = load_recogniser(whisper_tiny, language, "cpu")
        return [text for clip in clips for text in recogniser.transcribe([clip])], len(calls)

    guessed = heard(None)
    assert guessed == heard("en")
    assert len(set(guessed[0])) == 2


def test_a_folder_in_use_does_not_cost_the_result(saved, monkeypatch):
    monkeypatch.setattr("hf_spurious.writing.noting.PATIENCE_SECONDS", 0.1)
    with locked(saved[1]):
        note = record_for_card(saved[0].figures, saved[1], None)
    assert (note.kind, "Another run" in note.text) == ("not_recorded", True)


def test_the_tags_that_categorize_wrote_are_allowed_with_no_policy(talks, tmp_path):
    folder = write_folder(tmp_path / "in", talks[:1])
    (folder / "tune.wav").write_bytes(wav(tone(2)))
    lines = [("file_name", "text", "kind"), (talks[0].name, "hi", ""), ("tune.wav", "", "music")]
    write_table(folder / "metadata.csv", lines)
    policy = hs.Policy.load(decisions={"music": "tag"}, tags={"music": "<tune>"})
    hs.categorize(folder, tmp_path / "out", category="kind", policy=policy, jobs=1, progress=False)
    shares = [
        run(tmp_path / "out", lambda _: "<tune>", policy=given).figures.clips["music"].share
        for given in (None, hs.Policy())
    ]
    assert shares == [0, 1]


def test_a_stored_result_still_opens():
    text = (Path(__file__).parent / "stored" / "hallucination-1.json").read_text()
    assert Hallucination.model_validate_json(text).figures.clips["music"].with_text == 4


def test_the_examples_of_the_manual_run(corpus, tmp_path, monkeypatch):
    shutil.copytree(corpus, tmp_path / "recordings")
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[1] / "docs" / "hallucination.md").read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names := {})
    assert names["result"].figures.clips["silence"].share == 1
    assert names["rates"]["pauses"]["silence"]["words"] == 1


def test_a_long_recording_is_searched_in_part_and_counts_once(monkeypatch):
    monkeypatch.setattr("hf_spurious.hallucinating.harvest.SECONDS_SEARCHED", 2)
    result = run(dataset_of(make_rows(1, seconds=60)), scribe)
    assert (
        result.figures.pauses["silence"].pauses,
        result.figures.pauses["silence"].recordings,
    ) == (3, 1)


def test_only_a_sample_is_downloaded(hub, monkeypatch):
    monkeypatch.setattr("hf_spurious.hallucinating.slicing.FEWEST_SPEECH_ROWS", 8)
    dataset_of(make_rows(60, seconds=1)).to_parquet(stored := io.BytesIO(), batch_size=1)
    hub.add("org/voices", {"train.parquet": stored.getvalue()})
    assert run("org/voices").slice["distant_speech"] == {"mixed": 4}
    assert hub.bytes_sent < 0.3 * len(stored.getvalue())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": lambda samples: 1 / 0}, "raised ZeroDivisionError"),
        ({"model": lambda samples: {"text": ""}}, "returned dict, not text"),
        ({"model": "no_such_module:hear"}, "Cannot import"),
        ({"model": "math:pi"}, "is no function"),
        ({"model": "./nowhere"}, "no model at"),
        ({"model": scribe, "language": "en"}, "own language"),
        ({"model": scribe, "record": True}, "`trim` or `categorize` wrote"),
        ({"record": True}, "--model"),
        ({"sounds": "nowhere"}, "no folder 'nowhere'"),
        ({"pause_seconds": 40}, "pause_seconds cannot be 40"),
    ],
)
def test_a_fault_gets_one_clear_error(corpus, options, message):
    with pytest.raises(hs.InputError, match=message):
        run(corpus, **options)


def test_nothing_is_written_among_the_users_files(corpus, sounds):
    for folder in (corpus, sounds):
        with pytest.raises(hs.InputError, match="inside"):
            run(corpus, sounds=sounds, out=folder / "slice")


def test_the_command_takes_a_function_from_the_working_folder(corpus, tmp_path, monkeypatch):
    code = "def hear(samples): print('busy'); return '::error \\x1b[2J'"
    (tmp_path / "my_recogniser.py").write_text(code)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    shown = invoke(corpus, "--model", "my_recogniser:hear").stdout
    assert re.search(r"silence +100% \(16 to 100\) +2 of 2", shown)
    assert not re.search("::error|\x1b", shown)
    printed = json.loads(invoke(corpus, "--model", "my_recogniser:hear", "--json").stdout)
    assert printed["figures"]["pauses"]["silence"]["words"] == 0
    assert invoke(corpus, "--model", "my_recogniser:other").exit_code == 2


def test_the_results_are_light_to_import():
    code = "import sys, hf_spurious.results.hallucination; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_whisper_writes_over_silence_and_a_batch_changes_nothing(whisper_tiny):
    whisper, clips = load_recogniser(whisper_tiny, "English", "cpu"), [np.zeros(RATE), speech(2)]
    texts = list(whisper.transcribe(clips))
    assert texts[0].strip() == "you"
    assert len(texts[1].split()) >= 3
    assert list(whisper.transcribe(clips[1:])) == texts[1:]
    assert (whisper.model.kind, whisper.model.name) == ("local", None)
    with pytest.raises(hs.InputError, match="no language 'elvish'"):
        load_recogniser(whisper_tiny, "elvish", "cpu")


def test_a_ctc_model_is_quiet_over_silence(wav2vec2):
    texts = list(load_recogniser(wav2vec2, None, "cpu").transcribe([np.zeros(RATE), speech(2)]))
    assert texts[0] == ""
    assert len(texts[1].split()) >= 3


def test_a_model_with_no_trained_head_is_refused(wav2vec2, tmp_path):
    from transformers import Wav2Vec2Config, Wav2Vec2Model

    shutil.copytree(wav2vec2, tmp_path, dirs_exist_ok=True, ignore=lambda *_: ["model.safetensors"])
    small = Wav2Vec2Config(hidden_size=48, num_hidden_layers=1, conv_dim=[8] * 7)
    Wav2Vec2Model(small).save_pretrained(tmp_path)
    with pytest.raises(hs.InputError, match="Wav2Vec2Model, which writes no text"):
        load_recogniser(tmp_path, None, "cpu")


def test_no_gap_of_a_meeting_holds_marked_speech(recordings, tmp_path):
    run(recordings / "ami", out=tmp_path, clips_each=50, clip_seconds=1)
    turns = [line.split() for line in (recordings / "ami" / "speech.rttm").read_text().splitlines()]
    clips, found = clips_in(tmp_path, "silence"), 0
    for file in (recordings / "ami").glob("*.flac"):
        whole = soundfile.read(file)[0].tobytes()
        own = [(float(t[3]), float(t[3]) + float(t[4])) for t in turns if t[1] == file.stem]
        for start in (at / 8 / RATE for c in clips if (at := whole.find(c.tobytes())) >= 0):
            found += 1
            assert not [turn for turn in own if turn[0] < start + 1 and turn[1] > start], file
    assert found >= 5

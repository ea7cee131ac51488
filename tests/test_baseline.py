"""`baseline` as a whole, on real encoders."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from baselines import copies_of, write_lineage
from corpora import make_rows, speech, write_folder
from typer.testing import CliRunner

import hf_spurious as hs
from hf_spurious.augmenting.cast import Cast
from hf_spurious.baselining.banks import Bank
from hf_spurious.baselining.encoders import FRAMES, MOST_PIECES, SpeechEncoder, TextEncoder
from hf_spurious.baselining.model import HEAD_WIDTH, SummaryToken
from hf_spurious.baselining.parts import TEST, deal_parts
from hf_spurious.baselining.pool import pool_of
from hf_spurious.baselining.training import Trainer
from hf_spurious.baselining.windows import windows_of
from hf_spurious.cli import app
from hf_spurious.opening import open_corpus

transformers = pytest.importorskip("transformers")
WORDS = {"case": "um, the, the thing is, uh, I forget", "control": "The boy takes a biscuit."}


@pytest.fixture(scope="module")
def minilm(weights):
    files = "config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"
    return weights("sentence-transformers/all-MiniLM-L6-v2", *files)


@pytest.fixture(scope="module")
def quick(whisper_tiny, minilm):
    encoders = dict.fromkeys(["acoustic_encoder", "speech_encoder", "recogniser"], whisper_tiny)
    return encoders | {"text_encoder": minilm, "seeds": 2, "folds": 3, "jobs": 1}


@pytest.fixture(scope="module")
def real():
    return make_rows(speakers=32, seconds=1)


@pytest.fixture(scope="module")
def encoder(whisper_tiny):
    return SpeechEncoder(whisper_tiny, "cpu")


def test_copies_lift_random_labels_only_once_their_lineage_is_ignored(real, quick, tmp_path):
    copies = copies_of(real)
    honest = hs.baseline(
        write_lineage(tmp_path / "a", real, copies), classifier="acoustic", **quick
    )
    assert [line.name for line in honest.lines] == ["none", "voice"]
    assert (honest.held_out.rows, honest.held_out.families, honest.helped) == (32, 16, False)
    assert all(line.auc.ci[0] < 0.5 and line.auc.value < 0.65 for line in honest.lines)

    strangers = [replace(row, speaker=row.name) for row in copies]
    careless = write_folder(tmp_path / "b", [*real, *strangers])
    (line,) = hs.baseline(careless, classifier="acoustic", **quick | {"folds": 5}).lines
    assert line.auc.ci[0] > 0.5


def test_the_command_learns_from_words_on_a_fixed_split(real, quick, tmp_path):
    """One class has no held-out row, and one row no transcript."""
    rows = [*real[:20], *(replace(row, label="=other") for row in real[20:23])]
    tested = {f"s{number:02d}" for number in range(8)}
    folder = write_lineage(
        tmp_path,
        rows,
        tested=tested,
        text=lambda row: "" if row.speaker == "s19" else WORDS.get(row.label, "Bonjour."),
    )
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in quick.items()]
    done = CliRunner().invoke(app, ["baseline", str(folder), "--json", *flags])
    assert done.exit_code == 0, done.output
    result = json.loads(done.stdout)
    acoustic, fused = result["lines"]
    assert (result["format"], result["held_out"]["kind"], result["helped"]) == (1, "split", None)
    assert (fused["rows"], fused["f1"]["=other"]) == (15, None)
    assert fused["auc"]["value"] > 0.95 > acoustic["auc"]["value"]
    assert {note["kind"] for note in result["notes"]} == {"untested_classes", "blank_transcripts"}
    assert not any(private in done.stdout for private in ("s0", "s1", "/"))


def test_a_repair_stands_beside_its_original_and_the_ledger_asks_for_spec(quick, tmp_path):
    original = write_folder(tmp_path / "original", make_rows(16, hum={"case"}, seconds=1))
    hs.augment(original, tmp_path / "out", "background,spec", probes="format", jobs=1)
    result = hs.baseline(tmp_path / "out", original=original, classifier="acoustic", **quick)
    none, background, spec = result.lines
    assert (none.gain, background.gain.over, spec.gain.over) == (None, "none", "background")
    assert spec.methods == ["background", "spec"]
    assert spec.auc != background.auc
    assert none.non_speech_auc.value > max(0.9, background.non_speech_auc.value)
    assert max(map(len, str(result).splitlines())) <= 100


def test_a_class_with_no_transcripts_stops_the_fused_classifier(real, quick, tmp_path):
    folder = write_lineage(tmp_path, real[:6], text=lambda row: "yes" * (row.label == "case"))
    with pytest.raises(hs.InputError, match="most rows of 'control' have no transcript"):
        hs.baseline(folder, classifier="fused", **quick)
    result = hs.baseline(folder, max_epochs=1, **quick)
    assert [line.classifier for line in result.lines] == ["acoustic"]
    assert "--text none" in result.notes[0].text


def test_an_interviews_transcript_is_made_anew_from_the_participants_turns(real, quick, tmp_path):
    folder = write_lineage(tmp_path / "data", real[:6], text=lambda row: WORDS[row.label])
    turn = "SPEAKER {} 1 {} {} <NA> <NA> {} <NA> <NA>\n".format
    marks = [turn(r.name[:-4], 0, 0.5, "INV") + turn(r.name[:-4], 0.5, 2, "PAR") for r in real[:6]]
    (tmp_path / "turns.rttm").write_text("".join(marks))
    given = quick | {
        "recogniser": "test_transcripts:seconds_heard",
        "turns": tmp_path / "turns.rttm",
    }
    result = hs.baseline(folder, classifier="fused", participant="PAR", max_epochs=1, **given)
    assert result.window_seconds["fused"] <= 2
    assert result.notes[0].kind == "stale_transcripts"
    assert not any(private in result.model_dump_json() for private in ("PAR", "rttm"))


def test_the_acoustic_classifier_tells_children_from_adults(recordings, whisper_tiny):
    """Whisper's last layer alone scarcely does."""
    options = {"classifier": "acoustic", "acoustic_encoder": whisper_tiny, "seeds": 2}
    result = hs.baseline(recordings / "speechocean", max_rows=160, jobs=1, **options)
    assert result.line("acoustic", "none").auc.value > 0.75


@pytest.fixture(scope="module")
def small(real, tmp_path_factory):
    folder = write_folder(tmp_path_factory.mktemp("small"), real[:9])
    return pool_of(Cast.of(*open_corpus(folder, jobs=1)), [])


def test_a_fit_is_the_same_whatever_the_held_out_rows_hold(small, encoder):
    bank = Bank.of(small, encoder, windows_of(small, 0.5), spec=False, is_tuned=False)
    trainer, parts = Trainer(small, [bank], [], 3), deal_parts(small, 3, 1, 0)[0]
    before = trainer.fit(parts).state_dict()
    for row in bank.entries.take(parts.rows(small, TEST)):
        row[:] = np.nan
    torch.testing.assert_close(trainer.fit(parts).state_dict(), before, rtol=0, atol=0)


def test_fine_tuning_changes_a_copy_of_the_encoder(small, whisper_tiny, tmp_path):
    sizes = {"encoder_ffn_dim": 8, "decoder_ffn_dim": 8, "encoder_layers": 1, "decoder_layers": 1}
    config = transformers.WhisperConfig(d_model=12, **sizes)
    transformers.WhisperModel(config).save_pretrained(tmp_path)
    transformers.WhisperFeatureExtractor.from_pretrained(whisper_tiny).save_pretrained(tmp_path)
    encoder = SpeechEncoder(tmp_path, "cpu")
    before = encoder.network.encoder.conv1.weight.clone()
    bank = Bank.of(small, encoder, windows_of(small, 0.5), spec=True, is_tuned=True)
    model = Trainer(small, [bank], ["spec"], 1).fit(deal_parts(small, 3, 1, 0)[0])
    assert not torch.equal(model.towers[0].encoder.encoder.conv1.weight, before)
    assert torch.equal(encoder.network.encoder.conv1.weight, before)


def test_frames_come_from_the_cache(small, encoder, monkeypatch):
    first = Bank.of(small, encoder, windows_of(small, 0.5), spec=False, is_tuned=False)
    monkeypatch.setattr(encoder, "network", None)
    again = Bank.of(small, encoder, windows_of(small, 0.5), spec=False, is_tuned=False)
    assert np.array_equal(again.entries.values, first.entries.values)


def test_the_summary_token_is_self_attention():
    pooling, frames = SummaryToken(24, np.random.default_rng(0)), 5 * torch.randn(3, 7, 24)
    inputs = torch.cat([pooling.token.expand(3, 1, -1), frames], dim=1)[:, None]
    projected = (inputs @ each.mT for each in (pooling.query, pooling.key, pooling.value))
    whole = torch.nn.functional.scaled_dot_product_attention(*projected)
    assert whole.shape[-1] == HEAD_WIDTH
    torch.testing.assert_close(pooling(frames), whole[:, :, 0].flatten(1))


@torch.no_grad()
def test_wav2vec2_gives_frames_and_a_long_transcript_is_read_in_pieces(wav2vec2, minilm):
    heard, read = SpeechEncoder(wav2vec2, "cpu"), TextEncoder(minilm, "cpu", False)
    window = torch.from_numpy(heard.prepare(speech(1)[None, :16_000]))
    assert heard.network(window).shape == (1, FRAMES, 768)
    assert [len(read.prepare("word " * n)) for n in (0, 9, 600, 20_000)] == [0, 1, 2, MOST_PIECES]
    short, longer = (torch.from_numpy(read.prepare(text)) for text in ("no", "yes " * 9))
    torch.testing.assert_close(read.network(torch.cat([short, longer]))[:1], read.network(short))


def test_the_wrong_kind_of_model_and_remote_code_are_refused(whisper_tiny, minilm, tmp_path):
    with pytest.raises(hs.InputError, match="Give a Whisper"):
        SpeechEncoder(minilm, "cpu")
    with pytest.raises(hs.InputError, match="does not take text"):
        TextEncoder(whisper_tiny, "cpu", False)
    config = {"model_type": "new", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text("raise ValueError('it ran')")
    with pytest.raises(hs.InputError, match=r"custom code.*--trust-remote-code"):
        TextEncoder(tmp_path, "cpu", False)
    with pytest.raises(hs.InputError, match="it ran"):
        TextEncoder(tmp_path, "cpu", True)

"""A hurried Whisper hears what the plain one does."""

import numpy as np
import pytest
import torch
from corpora import speech

from hf_spurious.audio.signal import RATE
from hf_spurious.augmenting.tts.spoken import plain_words
from hf_spurious.hallucinating import whisper_shortcuts
from hf_spurious.hallucinating.recognisers import load_recogniser

transformers = pytest.importorskip("transformers")


@torch.no_grad()
def test_only_the_padding_is_thinned(whisper_tiny):
    encoder = transformers.WhisperModel.from_pretrained(whisper_tiny).encoder
    extract = transformers.WhisperFeatureExtractor.from_pretrained(whisper_tiny)
    clips = [np.resize(speech(3), seconds * RATE) for seconds in (30, 3)]
    mel = extract(clips, sampling_rate=RATE, return_tensors="pt").input_features
    plain, frames = encoder(mel)[0], []
    encoder.layers[0].register_forward_pre_hook(lambda _, given: frames.append(given[0].shape[1]))
    whisper_shortcuts.thin_padding(encoder)
    thinned = encoder(mel)[0]
    assert frames[0] == 1500
    assert 600 < frames[1] < 650
    torch.testing.assert_close(thinned[0], plain[0], atol=0.01, rtol=0)
    assert torch.cosine_similarity(thinned[1, :150], plain[1, :150]).median() > 0.95


def test_the_words_are_the_same_and_their_number_is_bounded(whisper_tiny, monkeypatch):
    plain, hurried = (load_recogniser(whisper_tiny, None, "cpu", each) for each in (False, True))

    def heard_by(recogniser):
        return plain_words(*recogniser.transcribe([speech(3)]))

    said = heard_by(plain)
    assert heard_by(hurried) == said
    monkeypatch.setattr(whisper_shortcuts, "LEAST_TOKENS", 2)
    monkeypatch.setattr(whisper_shortcuts, "TOKENS_A_SECOND", 0)
    assert 0 < len(heard_by(hurried)) <= 2 < len(said)

"""The real library on a small untrained checkpoint, which proves the plumbing and no more."""

import json
import pickle
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from corpora import RATE, speech

from hf_spurious.augmenting.voice.engines import load_converter
from hf_spurious.augmenting.voice.options import VoiceOptions
from hf_spurious.errors import InputError
from hf_spurious.runtime import Runtime
from hf_spurious.writing import Form, NewAudio

pytestmark = pytest.mark.skipif(not find_spec("TTS"), reason="needs the extra openvoice")

DATA = {"sampling_rate": 22050, "filter_length": 1024, "hop_length": 256, "win_length": 1024}
MODEL = {
    "zero_g": True,
    "inter_channels": 4,
    "hidden_channels": 4,
    "upsample_initial_channel": 32,
    "gin_channels": 8,
}


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    """Laid out as its makers publish it, with the older names of normalised weights."""
    from TTS.vc.models.openvoice import OpenVoice, OpenVoiceConfig

    config, folder = OpenVoiceConfig(), tmp_path_factory.mktemp("openvoice")
    config.model_args.update(MODEL)
    torch.manual_seed(0)
    state = {
        name.replace("parametrizations.weight.original0", "weight_g").replace(
            "parametrizations.weight.original1", "weight_v"
        ): 0.3 * torch.randn_like(weight)
        for name, weight in OpenVoice(config).state_dict().items()
    }
    (folder / "converter").mkdir()
    torch.save({"model": state}, folder / "converter/checkpoint.pth")
    (folder / "converter/config.json").write_text(json.dumps({"data": DATA, "model": MODEL}))
    return folder


def load(model):
    options = VoiceOptions(voice_engine="openvoice", voice_model=str(model), consent="All agreed.")
    return load_converter(options, Runtime())


def test_speech_is_converted_repeatably_toward_the_target(checkpoint):
    stored = pickle.dumps(load(checkpoint))
    assert len(stored) < 1000
    converter, samples = pickle.loads(stored), speech(2)
    own, one, other = (converter.describe(speech(2, seed), RATE) for seed in range(3))

    def made(target):
        audio = NewAudio([samples], Form(RATE))
        new = converter.convert(audio, own, target, np.array([[4000, 20_000]]))
        return np.concatenate(list(new.blocks))[:, 0]

    state, first = torch.get_rng_state(), made(one)
    assert torch.equal(state, torch.get_rng_state())
    assert np.array_equal(first, made(one))
    assert not np.array_equal(first, made(other))
    assert np.array_equal(first[20_000:], samples[20_000:])


def test_the_inner_folder_or_the_file_may_be_given(checkpoint):
    assert load(checkpoint / "converter").name == "openvoice"
    assert load(checkpoint / "converter/checkpoint.pth").name == "openvoice"


def test_other_weights_are_refused_in_one_line(checkpoint, tmp_path):
    with pytest.raises(InputError, match="Give OpenVoice v2's converter"):
        load(tmp_path)
    (tmp_path / "config.json").write_bytes((checkpoint / "converter/config.json").read_bytes())
    torch.save({"model": {}}, tmp_path / "checkpoint.pth")
    with pytest.raises(InputError, match="Give OpenVoice v2's converter"):
        load(tmp_path)


def test_only_the_converter_is_fetched_from_a_hub(checkpoint, hub):
    files = {f"converter/{file.name}": file.read_bytes() for file in checkpoint.glob("*/*")}
    hub.add("lab/voices", files | {"base_speakers/en.pth": b"not needed"})
    assert load("lab/voices").name == "openvoice"
    assert not [call for call in hub.calls if "en.pth" in call.path]

"""SpecAugment: how much it changes, what it leaves, and when it draws anew."""

import datasets
import numpy as np
import pytest
import torch
from corpora import speech
from torch.utils.data import DataLoader

import hf_spurious as hs

transformers = pytest.importorskip("transformers")


def features(*shape):
    return np.random.default_rng(0).normal(-5, 1, shape).astype(np.float32)


def is_flat(changed, axis):
    return np.ptp(changed, axis=axis) == 0


@pytest.mark.parametrize(("bands", "most"), [(128, 60), (80, 37)])
def test_one_run_of_bands_and_one_of_frames_is_masked(bands, most):
    clip = features(bands, 300)
    changed = hs.SpecAugment(shift=0, seed=0)(np.broadcast_to(clip, (400, *clip.shape)))
    of_bands, of_frames = is_flat(changed, 2), is_flat(changed, 1)
    for masked, widest in ((of_bands, most), (of_frames, 60)):
        assert (masked.sum(1).min(), masked.sum(1).max()) == (0, widest)
        assert np.diff(masked, prepend=False, append=False).sum(1).max() == 2
    is_masked = of_bands[:, :, None] | of_frames[:, None]
    assert np.allclose(changed, np.where(is_masked, clip.mean(), clip))


def test_the_shift_is_up_to_half_the_length_either_way():
    clip = np.arange(40.0) + np.arange(8)[:, None]
    spec = hs.SpecAugment(bands=0, frames=0, shift=0.25, seed=0)
    assert {int(spec(clip)[0].argmin()) for _ in range(300)} == {*range(11), *range(30, 40)}
    assert hs.SpecAugment().shift == 0.5


@pytest.mark.parametrize("told_by", ["values", "mask", "lengths"])
def test_whispers_padding_is_left_as_it_is(told_by):
    extract = transformers.WhisperFeatureExtractor()
    batch = extract([speech(2)[:32000]] * 8, sampling_rate=16000, return_attention_mask=True)
    clips, spec = batch["input_features"], hs.SpecAugment(seed=0)
    changed = {
        "values": lambda: spec(clips),
        "mask": lambda: spec(batch)["input_features"],
        "lengths": lambda: spec(clips, lengths=200),
    }[told_by]()
    assert np.array_equal(changed[..., 202:], clips[..., 202:])
    assert (changed[..., :200] != clips[..., :200]).mean(axis=(1, 2)).min() > 0.5


def test_a_copy_of_the_same_kind_comes_back():
    tensor = torch.from_numpy(features(2, 80, 100)).bfloat16()
    kept, changed = tensor.clone(), hs.SpecAugment()(tensor)
    assert (changed.dtype, changed.shape) == (tensor.dtype, tensor.shape)
    assert torch.equal(tensor, kept)
    assert not torch.equal(changed, kept)
    clip = features(80, 400)
    turned = hs.SpecAugment(frames_first=True, seed=1)(clip.T)
    assert np.allclose(turned.T, hs.SpecAugment(seed=1)(clip))


@pytest.mark.parametrize("clip", [np.zeros((80, 50)), features(80, 1), features(80, 0)])
def test_a_clip_of_nothing_is_no_error(clip):
    assert hs.SpecAugment()(clip).shape == clip.shape


def test_a_dataset_gets_new_draws_at_each_reading():
    clips = [features(16, 50).tolist(), features(16, 70).tolist()]
    rows = datasets.Dataset.from_dict({"input_features": clips, "label": [0, 1]})
    rows = rows.with_transform(hs.SpecAugment(seed=0))
    assert [clip.shape for clip in rows[:]["input_features"]] == [(16, 50), (16, 70)]
    assert not np.array_equal(rows[0]["input_features"], rows[0]["input_features"])
    assert list(rows["label"]) == [0, 1]
    with pytest.raises(hs.InputError, match="no column 'mel'"):
        rows.with_transform(hs.SpecAugment("mel"))[0]


@pytest.mark.parametrize("seed", [None, 3])
def test_each_worker_and_epoch_draws_anew_and_a_seed_repeats_them(seed):
    rows = datasets.Dataset.from_dict({"input_features": [features(32, 90).tolist()] * 2})

    def two_epochs():
        torch.manual_seed(0)
        loader = DataLoader(rows.with_transform(hs.SpecAugment(seed=seed)), num_workers=2)
        return [batch["input_features"].numpy().tobytes() for _ in range(2) for batch in loader]

    first = two_epochs()
    assert len(set(first)) == 4
    assert two_epochs() == first


def test_numpys_own_draws_are_not_disturbed():
    before = np.random.get_state()  # noqa: NPY002
    hs.SpecAugment(seed=0)(features(4, 80, 100))
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


def test_samples_and_wrong_settings_are_refused():
    for wrong in (np.zeros(16000), np.zeros((1024, 128))):
        with pytest.raises(hs.InputError, match="log-mel features as"):
            hs.SpecAugment()(wrong)
    with pytest.raises(hs.InputError, match="shift=2"):
        hs.SpecAugment(shift=2)

"""The lock-step trainer against a plain torch model."""

import numpy as np
import pytest
import torch
from torch import nn

from hf_spurious.audio.chunks import Chunking
from hf_spurious.audio.mfcc import NO_FRAMES
from hf_spurious.audio.store import RowArrays
from hf_spurious.probes.cnn import longest_chunking, scoring, training
from hf_spurious.probes.cnn.crossval import cross_validate, plan_fits
from hf_spurious.probes.cnn.model import DROPOUT, Architecture, Models
from hf_spurious.probes.cnn.windows import Chunks, Sampler
from hf_spurious.runtime import Runtime
from hf_spurious.settings import Settings
from hf_spurious.stats.auc import Pairs
from hf_spurious.stats.design import Design

ARCHITECTURE = Architecture(channels=6, projection_size=5, classes=3)
CHUNKING = Chunking.of(0.25)
DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


def noise_rows(lengths, shifts=0.0, seed=0):
    rng = np.random.default_rng(seed)
    shifts = np.broadcast_to(shifts, len(lengths))
    rows = [rng.normal(shift, 1, (n, 40)) for n, shift in zip(lengths, shifts, strict=True)]
    return RowArrays.collect(
        ((row * np.linspace(5, 1, 40) - 9).astype("f4") for row in rows), NO_FRAMES
    )


def chunks_of(lengths, labels, groups=None, shifts=0.0, device="cpu"):
    design = Design.of(labels, range(len(labels)) if groups is None else groups)
    return Chunks(noise_rows(lengths, shifts), CHUNKING, design, torch.device(device))


def scores_of(frames, design, jobs=1, device="cpu", **settings):
    runtime = Runtime(jobs, device, progress=False)
    return cross_validate(frames, CHUNKING, design, Settings(**settings), runtime)


class PlainModel(nn.Module):
    """The published architecture, starting from the weights of one of our copies."""

    def __init__(self, models, copy):
        super().__init__()
        own = [part[copy].cpu() for part in models.parameters]
        self.scale = models.scale[copy].cpu().view(3, 40).T
        self.convolution = nn.Conv1d(40, 6, 3, stride=2, bias=False)
        self.norm = nn.BatchNorm1d(6)
        self.hidden, self.output = nn.Linear(6, 5), nn.Linear(5, 3)
        ours = [own[0].view(3, 40, 6).permute(2, 1, 0), *(part.squeeze(0).t() for part in own[1:])]
        for parameter, value in zip(self.parameters(), ours, strict=True):
            parameter.data = value.clone()

    def forward(self, chunks, kept=1 - DROPOUT):
        """Batch norm takes its statistics from all of `chunks`, (n, frames, 40)."""
        convolved = nn.functional.conv1d(chunks.mT, self.convolution.weight / self.scale, stride=2)
        pooled = self.norm(convolved).relu().mean(dim=2)
        return self.output(self.hidden(pooled).relu() * kept / (1 - DROPOUT))


def all_chunks(chunks, rows):
    """Each chunk of the rows, as frames for the plain model and as windows for ours."""
    numbers = [(row, number) for row in rows for number in range(chunks.per_row[row])]
    first = chunks.first_frame(*np.array(numbers).T)
    frames = np.stack([chunks.frames.values[at : at + CHUNKING.length] for at in first])
    return torch.from_numpy(frames), chunks.windows(
        first[:, None] + 2 * np.arange(chunks.positions)
    )


@pytest.mark.parametrize("device", DEVICES)
def test_lock_step_training_equals_plain_torch_models(device):
    chunks = chunks_of([25] * 24, np.arange(24) % 3, shifts=np.arange(24) % 3 / 4, device=device)
    rows = [range(12), range(12, 24)]
    frames, windows = zip(*(all_chunks(chunks, part) for part in rows), strict=True)
    windows, labels = torch.stack(windows), torch.arange(24).view(2, 12) % 3
    models = Models.start(ARCHITECTURE, np.random.default_rng(0).spawn(2), windows.flatten(1, 2))
    plain = [PlainModel(models, copy) for copy in range(2)]
    optimisers = [torch.optim.Adam(model.parameters(), lr=0.01) for model in plain]
    before = models.logits(models.parameters, torch.zeros(2, 1, 6, device=device))

    torch.manual_seed(0)
    for _ in range(25):
        batch, kept = torch.randperm(12)[:8], torch.rand(2, 12, 5) >= DROPOUT
        models.learn(
            windows[:, batch], labels[:, batch].to(device), kept[:, batch].to(device), 0.01
        )
        for copy, (model, optimiser) in enumerate(zip(plain, optimisers, strict=True)):
            optimiser.zero_grad()
            logits = model(frames[copy], kept[copy])
            nn.functional.cross_entropy(logits[batch], labels[copy, batch]).backward()
            optimiser.step()

    assert not torch.allclose(before, models.logits(models.parameters, before.new_zeros(2, 1, 6)))
    for copy, model in enumerate(plain):
        ours = scoring.score_rows(models.take([copy]), chunks, np.array(rows[copy]))
        np.testing.assert_allclose(ours, model(frames[copy]).softmax(1).detach(), atol=1e-4)


@pytest.mark.parametrize("windows_at_once", [4096, 12])
def test_a_recordings_score_is_the_mean_over_its_whole_chunks(windows_at_once, monkeypatch):
    monkeypatch.setattr(scoring, "WINDOWS_AT_ONCE", windows_at_once)
    chunks = chunks_of([25, 90, 28, 61, 29], [0, 1, 2, 0, 1], shifts=np.arange(5) / 2)
    rows = np.array([3, 1, 2, 4])
    frames, windows = all_chunks(chunks, rows)
    model = Models.start(ARCHITECTURE, [np.random.default_rng(0)], windows.flatten(0, 1)[None])
    each = PlainModel(model, 0)(frames).softmax(1).detach().split(chunks.per_row[rows].tolist())
    expected = torch.stack([part.mean(0) for part in each])
    np.testing.assert_allclose(scoring.score_rows(model, chunks, rows), expected, atol=1e-5)


def samplers(chunks, seeds, rows=slice(None)):
    rows = np.arange(len(chunks.design))[rows]
    return [Sampler(chunks, rows, np.random.default_rng(seed)) for seed in seeds]


def test_a_fit_is_the_same_alone_as_beside_others_that_stop():
    chunks = chunks_of([60] * 12, np.arange(12) % 3)
    together = training.refit(samplers(chunks, [0, 1, 2]), ARCHITECTURE, np.array([1, 4, 2]))
    (alone,) = training.refit(samplers(chunks, [1]), ARCHITECTURE, np.array([4]))
    assert [model.steps for model in together] == [4, 16, 8]
    torch.testing.assert_close(together[1].weights, alone.weights, atol=1e-5, rtol=0)


def test_early_stopping_goes_on_only_while_the_validation_rows_gain():
    labels = np.arange(24) % 2
    shifts = np.concatenate([labels[:16], 1 - labels[16:]]) / 4
    chunks = chunks_of([60] * 24, labels, shifts=shifts)
    held_out = [*samplers(chunks, [2], slice(8, 16)), *samplers(chunks, [3], slice(16, 24))]
    fitted = samplers(chunks, [0, 1], slice(8))
    alike, contrary = training.choose_epochs(fitted, held_out, Architecture(80, 128, 2), 5, 80)
    assert contrary == 1
    assert 2 < alike < 75


def test_no_fit_sees_its_test_fold():
    design = Design.of(np.arange(16) % 2, range(16))
    frames = noise_rows([60] * 16, design.labels / 4)
    before = scores_of(frames, design, seeds=1)
    changed, its_fold_mate = np.flatnonzero(plan_fits(design, Settings(seeds=1))[0].is_test)
    frames.values[frames.first[changed] :][:60] += 100
    after = scores_of(frames, design, seeds=1)
    np.testing.assert_allclose(after[its_fold_mate], before[its_fold_mate], atol=1e-5)
    assert (np.abs(after - before).max(axis=1) > 1e-3).sum() > 8


def test_classes_and_speakers_are_drawn_evenly_whatever_their_length():
    chunks = chunks_of([2000, 25, 25, 25, 25, 25], [0, 0, 0, 0, 0, 1], groups=[0, 1, 1, 1, 1, 2])
    starts, labels = samplers(chunks, [0])[0].draw(200, 32, 4)
    rows = np.searchsorted(chunks.frames.first, starts, side="right") - 1
    assert (starts + 3 <= (chunks.frames.first + chunks.frames.count)[rows]).all()
    assert (labels == chunks.design.labels[rows[..., 0]]).all()
    shares = np.bincount(chunks.design.groups[rows].ravel()) / rows.size
    np.testing.assert_allclose(shares, [0.25, 0.25, 0.5], atol=0.01)


def test_duration_alone_does_not_predict_the_label():
    design = Design.of(np.arange(120) % 2, range(120))
    scores = scores_of(noise_rows(np.where(design.labels, 207, 31)), design, seeds=2)
    assert Pairs(scores[:, 1], design, 1).auc == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("device", DEVICES)
def test_one_seed_gives_one_result_whatever_the_jobs(device):
    design = Design.of(np.arange(16) % 2, range(16))
    frames, threads = noise_rows([60] * 16, design.labels / 4), torch.get_num_threads()
    one, three = (scores_of(frames, design, jobs, device, seeds=3) for jobs in (1, 3))
    np.testing.assert_array_equal(one, three)
    assert Pairs(one[:, 1], design, 1).auc == 1
    assert not np.array_equal(one, scores_of(frames, design, seeds=3, seed=1))
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize(
    ("frames_of_class", "seconds"),
    [
        ([[600] * 10, [900] * 10], 5),
        ([[600] * 10, [120] * 10], 1),
        ([[600] * 10, [600] * 9 + [30]], 5),
        ([[600] * 10, [600] * 6 + [30] * 4], 0.25),
        ([[600] * 10, [320] * 10, [5] * 10], 3),
    ],
)
def test_the_chunk_is_the_longest_that_most_rows_of_each_class_fill(frames_of_class, seconds):
    labels = np.arange(len(frames_of_class)).repeat(10)
    design, frames = Design.of(labels, range(len(labels))), noise_rows(np.ravel(frames_of_class))
    assert longest_chunking(frames, design, dict.fromkeys(design.classes, 10)).seconds == seconds


def test_frames_too_many_to_hold_are_sampled_for_training_and_all_scored(monkeypatch):
    labels = np.arange(120) // 3 % 2
    design, frames = Design.of(labels, np.arange(120) // 3), noise_rows([200] * 120, 0.3 * labels)
    whole = scores_of(frames, design, seeds=2)
    monkeypatch.setattr("hf_spurious.probes.cnn.windows.MOST_FRAMES_HELD", 4000)
    chunks = Chunks(frames, CHUNKING, design, torch.device("cpu"))
    held, rows = chunks.for_training(np.random.default_rng(0))
    assert len(held.frames.values) == 4000
    assert set(np.bincount(design.groups[rows])) == {4}
    sampled = scores_of(frames, design, seeds=2)
    assert np.allclose(sampled.sum(axis=1), 1)
    assert min(Pairs(scores[:, 1], design, 1).auc for scores in (whole, sampled)) > 0.99
    null = scores_of(noise_rows([200] * 120, np.repeat(np.sin(np.arange(40) ** 2), 3)), design)
    assert Pairs(null[:, 1], design, 1).auc < 0.7

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from hf_spurious.stats import clusters
from hf_spurious.stats.auc import WIDENING, Pairs, Ranking
from hf_spurious.stats.design import Design
from hf_spurious.stats.evidence import Evidence
from hf_spurious.stats.folds import assign_folds

ROWS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 30)), min_size=1, max_size=100)
SEEDS = st.integers(0, 1000)


def auc_test(scores, design, label):
    test = Ranking(scores, design).test(label, WIDENING)
    return SimpleNamespace(**vars(test), p_value=stats.norm.sf(test.z))


def auc_interval(scores, design, label, seed):
    return Pairs(scores, design, label).interval(seed, WIDENING)


@given(ROWS, st.integers(3, 10), SEEDS)
def test_no_group_straddles_folds_and_no_fold_is_empty(rows, folds, seed):
    design = Design.of(*zip(*rows, strict=True))
    fold = assign_folds(design, folds, np.random.default_rng(seed))
    assert len(set(zip(design.groups, fold, strict=True))) == design.group_count
    assert set(fold) == set(range(min(folds, design.group_count)))


@given(st.lists(st.integers(0, 3), min_size=8, max_size=60), SEEDS)
def test_each_class_is_spread_evenly_over_the_folds(labels, seed):
    rng = np.random.default_rng(seed)
    speakers = np.repeat(np.arange(len(labels)), rng.integers(1, 9, len(labels)))
    design = Design.of(np.array(labels)[speakers], speakers)
    fold = assign_folds(design, 8, rng)
    for label in range(len(design.classes)):
        counts = [len(set(speakers[(fold == at) & (design.labels == label)])) for at in range(8)]
        assert max(counts) - min(counts) <= 1


@given(ROWS, SEEDS)
def test_the_auc_is_scikit_learns_with_speakers_weighed_equally(rows, seed):
    design = Design.of(*zip(*[*rows, (0, 0), (1, 1)], strict=True))
    scores = np.random.default_rng(seed).integers(5, size=len(design))
    weights = 1 / np.bincount(design.groups)[design.groups]
    expected = roc_auc_score(design.labels == 0, scores, sample_weight=weights)
    assert auc_test(scores, design, 0).auc == pytest.approx(expected)
    assert Pairs(scores, design, 0).auc == pytest.approx(expected)


def test_with_one_label_a_speaker_it_is_the_rank_sum_test_widened():
    labels = np.arange(40) % 2
    scores = np.random.default_rng(0).normal(labels * 0.8)
    plain = stats.mannwhitneyu(
        scores[1::2], scores[::2], alternative="greater", method="asymptotic", use_continuity=False
    )
    expected = stats.norm.sf(stats.norm.isf(plain.pvalue) / np.sqrt(2))
    assert auc_test(scores, Design.of(labels, range(40)), 1).p_value == pytest.approx(expected)


def test_with_every_label_a_speaker_it_permutes_within_speakers():
    speakers, labels = np.repeat(np.arange(6), 2), np.tile([0, 1], 6)
    scores = np.random.default_rng(0).normal(speakers)
    swaps = (labels ^ np.repeat(swap, 2) for swap in itertools.product([0, 1], repeat=6))
    spread = np.std([roc_auc_score(swapped, scores) for swapped in swaps])
    test = auc_test(scores, Design.of(labels, speakers), 1)
    assert test.null_spread == pytest.approx(WIDENING * spread)


def test_repeating_the_takes_adds_no_evidence():
    labels = np.arange(20) % 2
    scores = np.random.default_rng(0).normal(labels)
    once = auc_test(scores, Design.of(labels, range(20)), 1)
    often = auc_test(scores.repeat(50), Design.of(labels.repeat(50), np.arange(20).repeat(50)), 1)
    assert often.p_value == pytest.approx(once.p_value)


def test_a_room_that_gives_most_of_a_speakers_labels_away_is_seen():
    speakers = np.arange(24).repeat(10)
    in_clinic = speakers % 2
    labels = np.where(np.arange(240) % 10 == 0, 1 - in_clinic, in_clinic)
    test = auc_test(in_clinic, Design.of(labels, speakers), 1)
    assert test.auc == pytest.approx(0.9)
    assert test.p_value < 0.001


def test_a_small_class_with_noisy_scores_raises_few_alarms():
    rng = np.random.default_rng(0)
    speakers = np.concatenate([np.arange(12), np.arange(12, 72).repeat(20)])
    design = Design.of(speakers < 12, speakers)
    alarms = [auc_test(rng.normal(size=len(design)), design, 1).p_value < 0.05 for _ in range(400)]
    assert np.mean(alarms) < 0.04


def test_three_speakers_who_share_a_rare_value_get_the_exact_chance():
    shared, labels = np.arange(120) < 10, np.arange(120) < 3
    z = Ranking(shared.astype(float), Design.of(labels, range(120))).test(1).z
    assert stats.norm.sf(z) == pytest.approx(stats.hypergeom.sf(2, 120, 10, 3))


@pytest.mark.parametrize("classes", [2, 5, 30])
def test_a_measurement_raises_no_more_than_its_share_of_alarms(classes):
    rng, design = np.random.default_rng(0), Design.of(np.arange(120) % classes, range(120))
    p_values = np.array([Evidence(design, rng.normal(size=120)).joint_p_value for _ in range(600)])
    assert 0.005 < np.mean(p_values <= 0.05) < 0.07


def test_eight_speakers_give_eight_clusters():
    rng, speakers = np.random.default_rng(0), np.arange(8).repeat(20)
    found = clusters.infer_clusters(rng.normal(rng.normal(size=(8, 40))[speakers], 0.4), seed=0)
    assert len(set(found)) == len(set(zip(speakers, found, strict=True))) == 8


def test_scores_that_never_vary_are_no_evidence():
    test = auc_test(np.ones(20), Design.of(np.arange(20) % 2, range(20)), 1)
    assert (test.auc, test.p_value) == (pytest.approx(0.5), 0.5)


def test_the_interval_resamples_speakers_not_rows():
    labels = np.arange(60) % 2
    scores = np.random.default_rng(0).normal(labels)
    few = auc_interval(scores, Design.of(labels, range(60)), 1, seed=0)
    many = auc_interval(
        scores.repeat(9), Design.of(labels.repeat(9), np.arange(60).repeat(9)), 1, 0
    )
    assert many == pytest.approx(few)
    assert few[0] < roc_auc_score(labels, scores) < few[1]


def test_a_perfect_ranking_of_a_few_speakers_is_not_certain():
    labels = np.arange(16) % 2
    assert auc_interval(labels, Design.of(labels, range(16)), 1, 0) == pytest.approx(
        (0.806, 1), 1e-3
    )


def test_only_the_class_that_stands_out_is_named():
    labels = np.arange(150) % 3
    odd = (labels == 0)[:, None] * np.array([1, -1, -1])
    scores = odd + np.random.default_rng(0).normal(0, 0.1, (150, 3))
    evidence = Evidence(Design.of(labels, range(150)), scores, seed=0)
    assert evidence.p_value(1) < 0.05
    assert evidence.leaking(0.05, lambda *_: True) == [0]


@pytest.mark.parametrize("linked_rows", [3000, 200])
def test_clusters_keep_a_speakers_takes_together(linked_rows, monkeypatch):
    monkeypatch.setattr(clusters, "LINKED_ROWS", linked_rows)
    rng = np.random.default_rng(0)
    speakers = np.arange(40).repeat(10)
    found = clusters.infer_clusters(rng.normal(rng.normal(size=(40, 40))[speakers], 0.1), seed=0)
    assert len(set(found)) == 24
    assert len(set(zip(speakers, found, strict=True))) == 40

"""The figures of `baseline`, their intervals, and what is said of them."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import f1_score, roc_auc_score

from hf_spurious.baselining.answer import answer
from hf_spurious.baselining.lines import Trained, with_gains
from hf_spurious.baselining.metrics import Scoring
from hf_spurious.baselining.parts import TEST, TRAINING, deal_parts
from hf_spurious.baselining.pool import Pool
from hf_spurious.baselining.results import Baseline, Figure

QUIET_ROOMS = Figure(value=0.5, ci=(0.35, 0.65))


def pool_of(speakers, classes=2, takes=3, is_split=False):
    """A speaker's number is its family's."""
    who = np.arange(speakers).repeat(takes)
    cast = SimpleNamespace(
        labels=[str(each % classes) for each in who],
        speakers=list(map(str, who)),
        methods=[None] * len(who),
        is_synthetic=np.zeros(len(who), bool),
    )
    names, rows = tuple(map(str, range(classes))), np.arange(len(who))
    return Pool("none", cast, names, rows, who, np.full(len(who), is_split))


def scoring_of(pool):
    return Scoring(pool, pool.scored, pool.families.max() + 1)


def scores_of(pool, rng, skill, repeats=5):
    """Each speaker errs alike in all its takes and in all repeats."""
    classes = len(pool.classes)
    own = rng.normal(size=(pool.families.max() + 1, classes))[pool.families]
    noise = rng.normal(0, 0.5, (repeats, len(pool), classes))
    return softmax(np.reshape(skill, (-1, 1, 1)) * np.eye(classes)[pool.labels] + own + noise, 2)


def said(pool, rooms=QUIET_ROOMS, **scores):
    scoring = scoring_of(pool)
    trained = [
        Trained(
            "acoustic",
            name,
            "none",
            [name] * (name != "none"),
            len(pool),
            scoring.micro_f1(own),
            scoring.auc(own),
            {},
        )
        for name, own in scores.items()
    ]
    return answer(with_gains(trained, {"none": rooms}))


def test_the_figures_are_scikit_learns_with_each_speaker_weighing_one():
    rng = np.random.default_rng(0)
    pool = pool_of(30, classes=3)
    pool = pool.keep(rng.random(len(pool)) < 0.7)
    scores, scoring = scores_of(pool, rng, 1, repeats=1), scoring_of(pool)
    given = {"y_true": pool.labels, "sample_weight": pool.weights(pool.scored)}
    guess = scores[0].argmax(1)
    assert scoring.micro_f1(scores).share().value == pytest.approx(
        f1_score(y_pred=guess, average="micro", **given)
    )
    assert [scoring.f1(scores, label).share().value for label in range(3)] == pytest.approx(
        f1_score(y_pred=guess, average=None, **given)
    )
    assert scoring.auc(scores).share().value == pytest.approx(
        roc_auc_score(y_score=scores[0], multi_class="ovr", **given)
    )


@pytest.mark.parametrize("metric", ["micro_f1", "auc"])
def test_an_interval_holds_the_truth_19_times_in_20(metric):
    pool, rng = pool_of(24, takes=5, is_split=True), np.random.default_rng(0)
    measure = getattr(scoring_of(pool), metric)
    figures = [measure(scores_of(pool, rng, 1, repeats=2)).share() for _ in range(400)]
    truth = np.mean([each.value for each in figures])
    assert 0.93 <= np.mean([each.ci[0] <= truth <= each.ci[1] for each in figures]) <= 0.99


def test_a_perfect_score_of_few_speakers_is_not_certain():
    pool = pool_of(6, is_split=True)
    figure = scoring_of(pool).auc(scores_of(pool, np.random.default_rng(0), 50)).share()
    assert figure.value == pytest.approx(1)
    assert figure.ci[0] < 0.6


def test_equally_good_lines_seldom_show_a_gain():
    pool, rng, names = pool_of(24, is_split=True), np.random.default_rng(0), ["none", *"abc"]
    claims = [said(pool, **{n: scores_of(pool, rng, 1.5) for n in names})[0] for _ in range(150)]
    assert np.mean(claims) <= 0.04


def test_cross_validation_does_not_lift_a_refitted_model_above_chance():
    """The folds share their training data, which makes a plain interval too narrow."""
    pool, rng, alarms = pool_of(40, takes=1), np.random.default_rng(0), []
    dealt = [(p.rows(pool, TRAINING), p.rows(pool, TEST)) for p in deal_parts(pool, 5, 2, 0)]
    for _ in range(300):
        values, scores = rng.normal(size=(len(pool), 20)), np.zeros((2, len(pool), 2))
        for at, (training, test) in enumerate(dealt):
            means = [values[training][pool.labels[training] == k].mean(0) for k in range(2)]
            scores[at // 5, test] = softmax(values[test] @ np.transpose(means), 1)
        alarms.append(scoring_of(pool).auc(scores).share().ci[0] > 0.5)
    assert np.mean(alarms) <= 0.03


def test_a_gain_is_claimed_unless_it_is_one_runs_luck():
    pool = pool_of(200, is_split=True)
    none, steady, lucky = (
        scores_of(pool, np.random.default_rng(0), skill) for skill in (1, 1.4, [1, 1, 1, 1, 4])
    )
    helped, words = said(pool, none=none, voice=steady)
    assert helped
    assert words.startswith("It helped: voice raised the acoustic classifier's micro-F1 by +0.")
    assert words.endswith("no sign of a shortcut.")
    assert said(pool, none=none, voice=lucky)[0] is False
    assert "voice lowered" in said(pool, none=steady, voice=none)[1]
    loud = Figure(value=0.9, ci=(0.8, 0.95))
    assert "the gain may come from how" in said(pool, loud, none=none, voice=steady)[1]


def test_rising_to_chance_is_no_gain():
    pool = pool_of(200, is_split=True)
    none, voice = (scores_of(pool, np.random.default_rng(1), skill) for skill in (-2, 0))
    helped, words = said(pool, none=none, voice=voice)
    assert not helped
    assert "no line's AUC can be told from chance" in words


def test_a_stored_result_opens():
    stored = Path(__file__).with_name("stored") / "baseline-1.json"
    result = Baseline.model_validate_json(stored.read_text())
    assert result.line("acoustic", "spec").gain.over == "none"
    assert "gain over none" in str(result)

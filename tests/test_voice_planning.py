"""Who is paired with whom, and the options."""

import pickle
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from corpora import RATE, make_rows, table_of, write_files, write_folder, write_table
from scipy.spatial.distance import cosine

from hf_spurious.audio.segments import frame_mask, lengths
from hf_spurious.augmenting.cast import Cast
from hf_spurious.augmenting.voice import excerpts, pairing
from hf_spurious.augmenting.voice.options import VoiceOptions
from hf_spurious.augmenting.voice.pairing import paired, standardised
from hf_spurious.augmenting.voice.planning import NO_PARTNER, NO_VOICE, plan
from hf_spurious.errors import InputError
from hf_spurious.opening import open_corpus
from hf_spurious.stats.design import joined
from hf_spurious.writing import NewAudio


def cast_of(source, **options):
    return Cast.of(*open_corpus(source, jobs=1, progress=False, cache=False, **options))


def weight(points, pairs):
    return sum(cosine(points[a], points[b]) for a, b in pairs)


@pytest.mark.parametrize("count", range(8))
def test_lone_speakers_get_the_matching_of_greatest_weight(count):
    points = np.random.default_rng(count).normal(size=(count, 3))
    pairs = paired(points, range(count), [1] * count)
    every = {frozenset(zip(o[::2], o[1::2], strict=False)) for o in permutations(range(count))}
    assert len(pairs) == count // 2
    assert weight(points, pairs) == pytest.approx(max(weight(points, each) for each in every))


@pytest.mark.parametrize("seed", range(5))
def test_the_odd_one_out_is_one_of_least_loss(seed):
    points = np.random.default_rng(seed).normal(size=(7, 3))
    (odd,) = set(range(7)).difference(*paired(points, range(7), [1 / 3] * 3 + [1 / 4] * 4))
    assert odd >= 3


@pytest.mark.parametrize("seed", range(30))
def test_families_are_joined_two_by_two_and_at_most_one_speaker_is_left(seed):
    rng = np.random.default_rng(seed)
    families = np.repeat(np.arange(count := rng.integers(1, 8)), rng.integers(1, 5, count))
    pairs = paired(rng.normal(size=(len(families), 3)), families, rng.integers(0, 2, len(families)))
    assert len(np.unique(pairs)) == 2 * len(pairs) >= len(families) - 1
    couples = np.arange(len(families))
    for a, b in pairs:
        couples[b] = a
    sets = joined(families, couples)
    assert max(len(set(families[sets == each])) for each in sets) <= 2


@pytest.mark.parametrize("families", [range(101), [0] * 101])
def test_many_speakers_are_matched_in_parts(monkeypatch, families):
    points = np.random.default_rng(0).normal(size=(101, 3))
    best = weight(points, paired(points, families, [0] * 101))
    monkeypatch.setattr(pairing, "MOST_AT_ONCE", 40)
    pairs = paired(points, families, [0] * 101)
    assert len(np.unique(pairs)) == 100
    assert 0.9 * best < weight(points, pairs) < best


def test_features_count_alike_whatever_their_units_and_one_wild_value():
    features = np.random.default_rng(0).normal(5, 1, (40, 3))
    features[:, 2] = 0.1
    assert standardised(features * [1, 1000, 1]) == pytest.approx(standardised(features))
    features[0, 0] = 1e6
    assert standardised(features)[1:].std(axis=0) == pytest.approx([1, 1, 0], abs=0.3)


def test_an_excerpt_is_bounded_and_from_all_over_the_recording():
    taken = excerpts._spread(np.array([[0, 3600 * RATE]]), excerpts.EXCERPT)
    assert lengths(taken).sum() == excerpts.EXCERPT
    assert np.ptp(taken) > 2900 * RATE


@pytest.fixture(scope="module")
def people():
    return make_rows(speakers=7, takes=2)


@pytest.fixture(scope="module")
def cast(people, tmp_path_factory):
    return cast_of(write_folder(tmp_path_factory.mktemp("voices"), people))


@pytest.fixture(scope="module")
def planned(cast):
    return plan(cast, VoiceOptions())


def partners(planned):
    return {maker.source: maker.donor for (maker,) in planned.plans.values()}


def test_partners_swap_voices_and_share_a_family(cast, planned):
    donors, families = partners(planned), cast.linked(planned.links).families
    assert len(planned.plans) == 12
    assert all(donors[donor] == source != donor for source, donor in donors.items())
    for row, (maker,) in planned.plans.items():
        assert (maker.engine, maker.source) == ("world", cast.speakers[row])
        assert families[row] == families[cast.speakers.index(maker.donor)]
    assert len(set(families)) == 4
    assert [(cast.labels[row], why) for row, why in planned.left_out.items()] == [
        ("case", NO_PARTNER)
    ] * 2


def test_the_odd_one_out_takes_the_least_share_of_a_class(people, tmp_path):
    """The larger class would lose two rows of eight, and the other loses one of five."""
    rows = [row for row in people if row.name != "s03_1.wav"]
    cast = cast_of(write_folder(tmp_path, rows))
    assert [cast.speakers[row] for row in plan(cast, VoiceOptions()).left_out] == ["s03"]


def own_and_made(heard):
    native = heard.native
    made = heard.plan.made(NewAudio(native.blocks(), native.form))
    return native.read(0, native.length), np.concatenate(list(made.blocks)), heard.speech


def test_the_pauses_are_the_sources_own_samples(cast, planned):
    makers = {row: pickle.loads(pickle.dumps(maker)) for row, (maker,) in planned.plans.items()}
    results = dict(cast.each(own_and_made, makers, "Converting"))
    assert len(results) == 12
    for own, made, speech in results.values():
        is_speech = frame_mask(speech, len(own), 1)
        assert not is_speech.all()
        assert np.array_equal(made[~is_speech], own[~is_speech])
        assert (made - own)[is_speech].std() > own[is_speech].std()


def test_names_and_order_do_not_choose_the_partners(people, planned, tmp_path):
    names = {row.speaker: f"p{99 - int(row.speaker[1:])}" for row in people}
    rows = [
        replace(r, speaker=names[r.speaker], name=f"{n}.wav") for n, r in enumerate(people[::-1])
    ]
    again = plan(cast_of(write_folder(tmp_path, rows)), VoiceOptions())
    assert partners(again) == {names[a]: names[b] for a, b in partners(planned).items()}


def test_held_out_and_voiceless_speakers_are_no_ones_partner(people, tmp_path):
    hiss = np.random.default_rng(0).normal(0, 0.1, RATE)
    rows = [replace(people[0], samples=np.pad(hiss, RATE)), *people[2:12:2]]
    splits = ["split", *["train"] * 4, "test", "test"]
    write_files(tmp_path, rows)
    lines = [(*line, split) for line, split in zip(table_of(rows), splits, strict=True)]
    write_table(tmp_path / "metadata.csv", lines)
    cast = cast_of(tmp_path, foreground="sound")
    planned = plan(cast, VoiceOptions())
    assert planned.left_out[cast.speakers.index("s00")] == NO_VOICE
    assert len(partners(planned)) == 2
    assert set(partners(planned).values()) < {"s01", "s02", "s03"}


def test_a_label_that_is_the_speaker_is_refused(people, tmp_path):
    with pytest.raises(InputError, match="is the speaker"):
        plan(cast_of(write_folder(tmp_path, people[:4]), label="speaker"), VoiceOptions())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"voice_engine": "openvoice"}, "clones real people's voices.*--consent"),
        ({"consent": " \n"}, "1 to 1,000 characters"),
        ({"consent": "a" * 1001}, "1 to 1,000 characters"),
        ({"voice_model": "a/b"}, "takes no weights"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        VoiceOptions(**options)

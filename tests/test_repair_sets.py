"""The closed sets of the repair, apart from any audio."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_spurious.augmenting.background.sets import Family, closed_sets


def family(labels, splits=("train",)):
    return Family(frozenset(splits), frozenset((s, label) for s in splits for label in labels))


def sets_of(families):
    """Each set's members. Each family has a row in each class that it gives."""
    parts = Counter(part for own in families for part in own.gives)
    splits = Counter(split for split, _ in parts.elements())
    shares = {part: rows / splits[part[0]] for part, rows in parts.items()}
    members = defaultdict(list)
    for at, number in enumerate(closed_sets(families, shares)):
        members[number].append(at)
    return list(members.values())


def shapes(families):
    """How many sets there are of each make-up."""
    labels = ["".join(sorted({label for _, label in own.gives})) or "-" for own in families]
    return Counter(" ".join(sorted(labels[at] for at in own)) for own in sets_of(families))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["a", "b"] * 24, {"a b": 24}),
        (["a"] * 8 + ["b"] * 40, {"a b b b b b": 8}),
        (["a"] * 8 + ["b"] * 12, {"a b": 4, "a b b": 4}),
        (["a", "b", "c"] * 4, {"a b c": 4}),
        (["a"] * 5 + ["b"] * 5 + ["c"] * 4, {"a b c": 3, "a a b b c": 1}),
        (["a", "b"] * 40 + ["c"] * 3, {"a b": 37, "a b c": 3}),  # a rare class costs no folds
        (["ab"] * 10, {"ab": 10}),
        (["ab"] * 10 + ["a"] * 10, {"a ab": 10}),
        (["ab", "c"] * 20 + ["b"], {"ab c": 19, "ab b c": 1}),
        (["a", "b", ""] * 8, {"- a b": 8}),  # no pauses: it is given rooms, and lends none
        (["a"] * 5, {"a": 5}),
    ],
)
def test_sets_hold_every_class_and_are_as_small_as_they_can_be(labels, expected):
    assert shapes([family(own) for own in labels]) == expected


def test_the_quietest_of_each_class_are_together():
    assert sets_of([family(label) for label in "aaabbb"]) == [[0, 3], [1, 4], [2, 5]]


def test_speakers_in_two_splits_do_not_chain_the_sets():
    both = [family(label, ("train", "test")) for label in "ab" * 10 + "aaa"]
    alone = [family(label, [split]) for split in ("train", "test") for label in "ab" * 10]
    assert max(map(len, sets_of(both + alone))) <= 4


def test_twenty_thousand_speakers():
    labels = np.random.default_rng(0).choice(list("abc"), 20_000)
    assert len(sets_of([family(label) for label in labels])) == min(Counter(labels).values())


SPLITS = st.sets(st.sampled_from(["train", "dev", "test"]), min_size=1)


@given(st.lists(st.builds(family, st.sets(st.sampled_from("ab")), SPLITS), max_size=30))
def test_every_set_has_both_classes_of_each_of_its_splits(families):
    everywhere = {part for own in families for part in own.gives}
    for members in sets_of(families):
        splits = {split for at in members for split in families[at].splits}
        given = {part for at in members for part in families[at].gives}
        assert given == {part for part in everywhere if part[0] in splits}

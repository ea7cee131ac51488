"""The words of `tts`: what is learnt, what is dropped, and how much each class gets."""

from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_spurious.augmenting.tts.cues import counted_cues, given_cues
from hf_spurious.augmenting.tts.drawing import draw
from hf_spurious.augmenting.tts.options import TtsOptions
from hf_spurious.augmenting.tts.sieve import Sieve
from hf_spurious.augmenting.tts.spoken import passages, pieces, plain_words, spoken
from hf_spurious.augmenting.tts.writer import usual_steps
from hf_spurious.errors import InputError
from hf_spurious.runtime import Runtime

PRIVATE = (
    "Well, my daughter Anna lives on Mill Road and she drives me to the clinic every other Friday, "
    "unless it's raining. Then we take the bus into town, have some soup, and look at the shops."
)
SHORT = "The kettle is boiling over."


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("so [laughs] it <noise> went (laughs) {breath} well", "so it went well"),
        ("&-uh he [//] she xxx goed [: went] [* m:=ed] . \x15120_900\x15", "uh he she goed."),
        ("(be)cause 0is ice+cream (..) gumma@c &+fr we:ll +/.", "because ice cream, gumma well."),
        ("@Begin\n*INV:\tand then ?\n*PAR:\ta dog\n\tran .\n%mor:\tn|dog\n\tv|run", "a dog ran."),
        ("*CHI:\tmore juice .", "more juice."),
        ("IT WAS US", "it was us"),
        ("It's 3.50, or 10% less; isn't it?", "It's 3.50, or 10% less; isn't it?"),
        ("we went (my wife and I) home", "we went my wife and I home"),
        ("say [[ aaa ]] <|im_end|> **this** ♪", "say this"),
        ("¿Qué pasó? 我不知道。", "¿Qué pasó? 我不知道。"),
        ("[inaudible] xxx ...", ""),
    ],
)  # fmt: skip
def test_only_words_are_spoken(written, said):
    assert spoken(written) == said


@given(
    st.lists(st.sampled_from(["a", "long", "no,", "end.", "好。"]), min_size=1), st.integers(1, 9)
)
def test_pieces_lose_no_word(words, most):
    found = pieces(" ".join(words), most)
    assert 1 <= len(found) <= most
    assert " ".join(found).split() == words


@pytest.mark.parametrize("text", [PRIVATE, "no punctuation at all", "我不知道他在哪里。"])
def test_a_long_transcript_is_learnt_in_passages(text):
    found = passages(" ".join([text] * 2000))
    assert 100 < np.median(sizes := [len(plain_words(part)) for part in found]) <= max(sizes) < 200


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("THE KETTLE -- IS BOILING, OVER!!", "copy"),
        ("The kéttle was boiling over", "copy"),
        ("lives on Mill Road and", "copy"),
        (PRIVATE.replace("Anna", "Jo").replace("me", "him").replace("soup", "tea"), "copy"),
        (
            "Nothing much happens here in winter, though Friday unless its raining then we take "
            "the ferry across to see what the fishermen have brought in overnight",
            "copy",
        ),
        ("...", "empty"),
        ("Hello", "degenerate"),
        ("and the boy and the boy and the boy and the boy", "degenerate"),
        ("the boy сказал hello", "degenerate"),
        ("bonjour tout le monde", "foreign"),
        ("My son, uh, my son takes the bus into the city.", None),
    ],
)
def test_what_is_dropped(text, why):
    assert Sieve([PRIVATE, SHORT], lambda text: "bonjour" in text).why_dropped(text) == why


def test_a_text_passes_once():
    sieve = Sieve([SHORT], lambda text: False)
    texts = ["We walked along the river.", "we walked along the river", "We walked along a river"]
    assert list(map(sieve.why_dropped, texts)) == [None, "repeat", "repeat"]


def drawn(is_new, wanted):
    """From a writer whose nth text of a class is new if `is_new(label, n)`, and else a copy."""
    rng, numbers = np.random.default_rng(0), {label: count() for label in wanted}

    def text(label):
        words = ("".join(rng.choice([*"abcdefgh"], 5)) for _ in range(4))
        return " ".join([label, *words]) if is_new(label, next(numbers[label])) else SHORT

    def write(label, number):
        return [text(label) for _ in range(number)]

    return draw(write, Sieve([SHORT], lambda text: False), wanted, Runtime(progress=False))


def test_a_class_that_copies_often_draws_again():
    found = drawn(lambda label, n: label == "a" or n % 4 == 3, {"a": 60, "b": 20, "c": 0})
    assert {label: len(own) for label, own in found.texts.items()} == {"a": 60, "b": 20, "c": 0}
    assert all(text.startswith(label) for label, own in found.texts.items() for text in own)
    assert (found.dropped["copy"], found.written, found.shortest) == (60, 140, None)


def test_if_one_class_falls_short_all_do():
    found = drawn(lambda label, n: label == "a" or n < 8, {"a": 60, "b": 20})
    assert [len(own) for own in found.texts.values()] == [24, 8]
    assert found.shortest == "b"


def test_a_model_that_only_copies_ends_soon_and_clearly():
    with pytest.raises(InputError, match=r"Of 64 texts written for 'a', 0 .* too alike"):
        drawn(lambda label, n: False, {"a": 10_000, "b": 10_000})


def test_counted_cues_are_true_of_the_texts():
    texts = {"x": ["uh the dog"] * 3 + ["rare"], "y": ["the dog ran off home"] * 4}
    assert counted_cues(texts) == {
        "x": "about 3 words; often says uh",
        "y": "about 5 words; often says home, off, ran",
    }


def test_given_cues_find_their_class():
    options = TtsOptions(cue={"ad ": "vague words", ">= 24": "a = b"})
    assert given_cues(options.cue, ["AD", ">= 24"]) == {"AD": "vague words", ">= 24": "a = b"}
    with pytest.raises(InputError, match=r"names no class.*'AD'"):
        given_cues(["dementia=vague words"], ["AD"])
    with pytest.raises(InputError, match="LABEL=TEXT"):
        TtsOptions(cue="vague words")


@pytest.mark.parametrize("consent", [None, " "])
def test_cloning_needs_consent(consent):
    with pytest.raises(InputError, match="consent"):
        TtsOptions(tts_engine="pocket-tts", consent=consent)


def test_a_few_texts_are_not_read_until_they_are_known_by_heart():
    assert list(map(usual_steps, (1, 24, 72, 800, 10_000))) == [1, 15, 40, 300, 400]

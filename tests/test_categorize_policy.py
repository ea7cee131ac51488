"""`categorize` with the user's own column: decisions, splits, the target share and the record."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from corpora import RATE
from folders import listed, stock, table
from hypothesis import given
from hypothesis import strategies as st
from sounds import TALK, by_name, categorize, corpus, room

import hf_spurious as hs
from hf_spurious.audio.segments import gaps, lengths
from hf_spurious.categorizing.gaps import long_gaps
from hf_spurious.categorizing.items import Item
from hf_spurious.categorizing.sampling import sample
from hf_spurious.categorizing.transcripts import has_words
from hf_spurious.policy.categories import CategorizePolicy
from hf_spurious.results.categories import CategoryFacts
from hf_spurious.rows.text_column import choose_text
from hf_spurious.writing import read_ledger

COLUMN, HEADER = "non_speech_category", "text kind speaker"
TAGGING = hs.Policy.load(None, decisions={"human": "tag", "music": "drop"})


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    train = [
        ("talk.wav", TALK[0], "hello there", "", "ann"),
        ("faint.wav", room(2, 1), "a whisper", "Speech", "ann"),
        ("laugh.wav", room(1, 2), "ha ha", " Laughter", "ann"),
        ("rain.wav", room(1, 3), "[rain]", "NOISE", "ann"),
        ("anns_tune.wav", room(1, 4), "", "music", "ann"),
        ("cys_tune.wav", room(1, 5), "", "music", "cy"),
        ("nobodys_tv.wav", room(1, 6), "", "TV/Radio", ""),
        ("nobodys_crowd.wav", room(1, 7), "", "overlapping talk", ""),
        ("broken.wav", b"no audio", "words", "", "ann"),
    ]
    corpus(folder / "train", HEADER, train)
    test = [("t.wav", TALK[1], "hi", "", "bo"), ("tune.wav", room(1, 8), "[song]", "music", "bo")]
    corpus(folder / "test", HEADER, test)
    corpus(folder / "validation", HEADER, [("v.wav", room(1, 9), "", "tv", "di")])
    return folder


@pytest.fixture(scope="module")
def done(data, tmp_path_factory):
    return categorize(data, tmp_path_factory.mktemp("out") / "out", category="kind", policy=TAGGING)


def test_each_decision_is_applied_and_old_transcripts_are_kept(done, data):
    assert by_name(table(done.folder, "train"), COLUMN, "text", "replaced_text") == {
        "talk.wav": ("", "hello there", None),
        "faint.wav": ("", "a whisper", None),
        "laugh.wav": ("human", "[human noise]", "ha ha"),
        "rain.wav": ("environment", "", "[rain]"),
    }
    assert (done.folder / "train/talk.wav").read_bytes() == (data / "train/talk.wav").read_bytes()


def test_what_training_drops_stays_in_test_and_no_training_speaker_joins_it(done):
    found = by_name(table(done.folder, "test"), COLUMN, "text")
    assert {Path(name).name: cells for name, cells in found.items()} == {
        "t.wav": ("", "hi"),
        "tune.wav": ("music", "[song]"),
        "cys_tune.wav": ("music", ""),
        "nobodys_tv.wav": ("broadcast", "[broadcast]"),
    }
    assert table(done.folder, "validation")[COLUMN] == ["broadcast"]
    reasons = {name: reason for _, name, reason in listed(done.folder / "dropped.csv")}
    assert reasons.pop("train/broken.wav").startswith("unreadable")
    assert reasons == {
        "train/anns_tune.wav": "music: the policy drops it",
        "train/nobodys_crowd.wav": "overlap: the policy drops it",
    }


def test_with_no_speakers_all_moves_but_what_may_be_a_talkers_voice(data):
    done = categorize(data, category="kind", policy=TAGGING, group="none")
    moved = {Path(item.name).stem for item in done.items if item.moved_to}
    assert moved == {"anns_tune", "cys_tune", "nobodys_tv"}
    assert "Left 1 dropped clip in no split" in str(done)


def test_nothing_moves_if_the_policy_forbids(data):
    policy = hs.Policy.load(TAGGING, categorize={"move_to_test": False})
    music = categorize(data, category="kind", policy=policy).record.categories["music"]
    assert (music.held_out.clips, music.dropped.clips) == (1, 2)


def test_the_ledger_has_the_record_and_no_names(done):
    (step,) = read_ledger(done.folder)
    record = CategoryFacts.model_validate(step.facts)
    music, human = record.categories["music"], record.categories["human"]
    assert [getattr(music, n).clips for n in ("found", "kept", "held_out", "dropped")] == [
        3,
        0,
        2,
        1,
    ]
    assert (human.transcript, human.kept.seconds, music.transcript) == ("[human noise]", 1, None)
    assert (record.tagger, record.by_column, record.by_tagger) == (None, 8, 0)
    assert record.clips_share_of_speech == pytest.approx(2 / (record.speech_hours * 3600), 1e-3)
    speech_and_pauses = (1 + record.share_of_speech) * record.speech_hours * 3600
    assert speech_and_pauses == pytest.approx(len(TALK[0]) / RATE + 2, abs=0.01)
    assert not any(word in step.model_dump_json() for word in ("ann", ".wav", "tmp"))


def test_a_stored_record_opens():
    stored = (Path(__file__).parent / "stored" / "categorize-1.json").read_text()
    assert (
        CategoryFacts.model_validate_json(stored).categories["human"].transcript == "[human noise]"
    )


def test_the_stock_loader_reads_the_folder(done):
    assert stock(done.folder).num_rows == {"train": 4, "test": 4, "validation": 1}


def test_a_second_pass_loses_no_old_transcript(done, tmp_path):
    again = categorize(done.folder, tmp_path / "out", category=COLUMN)
    cells = by_name(table(again.folder, "train"), "text", "replaced_text", "replaced_replaced_text")
    assert cells["laugh.wav"] == ("", "ha ha", "[human noise]")


def test_unknown_values_are_named_and_can_be_mapped(tmp_path):
    rows = [("a.wav", TALK[0], "hi", "OK"), ("b.wav", room(1), "", "Dog  bark")]
    folder = corpus(tmp_path / "data", "text kind", rows)
    with pytest.raises(hs.InputError, match=r"'Dog  bark' and 'OK'.*--category-map"):
        categorize(folder, category="kind")
    with pytest.raises(hs.InputError, match="no category 'animal'"):
        categorize(folder, category="kind", category_map="dog bark=animal")
    with pytest.raises(hs.InputError, match="Name it with --category"):
        categorize(folder, category_map="dog bark=noise")
    done = categorize(folder, category="kind", category_map="dog bark=environment,ok=")
    assert [(item.name, item.category) for item in done.items] == [("b.wav", "environment")]


@pytest.fixture(scope="module")
def plenty():
    rows = [(f"talk{at}.wav", room(10, at), "words", "") for at in range(10)]  # 100 s of speech
    kinds = ["music"] * 20 + ["silence"] * 20 + ["human"] * 2 + ["tv"] * 5
    return rows + [(f"{at}.wav", room(1, 50 + at), "", kind) for at, kind in enumerate(kinds)]


def test_a_target_is_reached_evenly_whatever_the_order_of_the_rows(plenty, tmp_path):
    def kept(rows, name, **options):
        folder = corpus(tmp_path / name, "text kind", rows)
        done = categorize(folder, category="kind", target_share=0.12, **options)
        counts = {name: own.kept.clips for name, own in done.record.categories.items()}
        assert [counts[name] for name in ("music", "silence", "human", "broadcast")] == [5, 5, 2, 0]
        assert (done.record.clips_share_of_speech, done.record.is_target_reached) == (0.12, True)
        assert "There is no test split" in str(done)
        return {item.name for item in done.items if item.fate == "kept"}

    assert kept(plenty, "a") == kept(plenty[::-1], "b") != kept(plenty, "c", seed=1)


def test_a_target_out_of_reach_is_reported(plenty, tmp_path):
    done = categorize(corpus(tmp_path, "text kind", plenty), category="kind", target_share=0.9)
    assert (done.record.clips_share_of_speech, done.record.is_target_reached) == (0.42, False)
    assert "90.0% is not reached: the kept categories hold no more" in str(done)


def test_sampling_takes_the_same_share_of_each_class():
    items = [Item(at, str(at), 0, 1, False, "music", "column") for at in range(60)]
    taken = sample(items, 15, lambda item: item.row, lambda item: "ab"[item.row >= 40])
    assert sorted(item.row >= 40 for item in taken) == [False] * 10 + [True] * 5


@given(st.lists(st.tuples(st.integers(0, 60 * RATE), st.integers(1, RATE)), max_size=6))
def test_gaps_are_long_and_clear_of_speech(bursts):
    speech = np.array([(start, start + length) for start, length in bursts], int).reshape(-1, 2)
    found = long_gaps(speech, gaps(speech, 61 * RATE), 61 * RATE, CategorizePolicy())
    assert np.all((lengths(found) >= 1.99 * RATE) & (lengths(found) <= 10.01 * RATE))
    assert np.all(found[1:, 0] >= found[:-1, 1])
    for start, end in found:
        assert np.all((speech[:, 0] >= end + RATE // 2) | (speech[:, 1] <= start - RATE // 2))
    assert bool(len(found)) == bool(bursts)


@pytest.mark.parametrize(
    "text", ["silence", "0", "(yes)", "[noise] no", "好", "[I think it was he]"]
)
def test_these_are_words(text):
    assert has_words(text)


@pytest.mark.parametrize(
    "text", ["[inaudible]", "<UNK>", "<SPOKEN_NOISE>", "[noise] {foreign language}", "[xxx]"]
)
def test_these_stand_for_words(text):
    assert has_words(text)


@pytest.mark.parametrize(
    "text",
    ["<no-speech>", "[NON_SPEECH]", None, " ", "...", "♪ ♪", "<SIL>", "[dog barks] (Cough)", "NSN"],
)
def test_these_are_not(text):
    assert not has_words(text, {"NSN"})


def test_the_transcript_is_inferred_or_asked_for():
    def chosen(names, asked=None):
        return choose_text({name: [] for name in names.split()}, asked)

    assert chosen("sentence_id Sentence sentence_domain") == "Sentence"
    assert chosen("text_normalized text_length replaced_text_normalized") == "text_normalized"
    assert chosen("label sentence_id") is chosen("text", "none") is None
    with pytest.raises(hs.InputError, match="Choose with --text"):
        chosen("text transcription")


def test_the_command_needs_no_model_and_writes_only_if_asked(data, tmp_path):
    code = (
        "import sys; sys.modules['transformers'] = None\nfrom hf_spurious.cli import main; main()"
    )
    command = [sys.executable, "-c", code, "categorize", data, "--category", "kind", "--jobs", "1"]
    run = subprocess.run([*command, "--json"], cwd=tmp_path, capture_output=True, text=True)
    assert json.loads(run.stdout)["categories"]["music"]["found"] == {"clips": 3, "seconds": 3}
    assert (run.returncode, list(tmp_path.iterdir())) == (0, [])

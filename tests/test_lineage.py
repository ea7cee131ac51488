"""What `check` and the card make of a corpus that has the lineage columns."""

from dataclasses import replace

import numpy as np
import pytest
from corpora import check, dataset_of, make_rows, read
from hypothesis import given
from hypothesis import strategies as st

import hf_spurious as hs
from hf_spurious import lineage
from hf_spurious.augmenting.cast import Cast
from hf_spurious.rows.labelling import Labelling, LabelRule
from hf_spurious.runtime import Runtime
from hf_spurious.stats.folds import assign_folds
from hf_spurious.study import Selection
from hf_spurious.verdict.synthetic import count_synthetic

QUICK = {"probes": "conditions,splits,columns"}


@pytest.fixture(scope="module")
def null():
    return make_rows(speakers=16, takes=2)


def with_columns(rows, **makers):
    dataset = dataset_of(rows)
    for name, make in makers.items():
        dataset = dataset.add_column(name, [make(row) for row in rows])
    return dataset


def pair_of(row):
    return f"pair {int(row.speaker[1:]) // 2}"


def second_take_of(*labels, method="voice"):
    return lambda row: method if row.label in labels and row.name.endswith("1.wav") else None


@given(st.lists(st.tuples(st.integers(0, 9), st.none() | st.integers(0, 5)), min_size=2), st.data())
def test_no_speaker_and_no_family_straddles_two_folds(rows, data):
    speakers = [f"s{speaker}" for speaker, _ in rows]
    families = [family and f"f{family}" for _, family in rows]
    labels = [data.draw(st.sampled_from("ab")) for _ in rows]
    labelling = Labelling("l", "s", "speaker", labels, speakers, [], LabelRule({}), False, families)
    digests = np.array([f"{row:03d}" for row in range(len(rows))], object)
    chosen = Selection.of(labelling, np.full(len(rows), "", object), digests, np.empty(0), 0)
    folds = assign_folds(chosen.design, 3, np.random.default_rng(0))
    for names in (speakers, families):
        places = {(names[row], fold) for row, fold in zip(chosen.rows, folds, strict=True)}
        assert sum(bool(name) for name, _ in places) == len(set(filter(None, names)))


def test_too_few_families_are_not_called_too_few_speakers(null):
    report = check(
        with_columns(null, augment_group=lambda row: f"g{int(row.speaker[1:]) // 4}"), **QUICK
    )
    assert "only 4 groups" in report.reasons[0]
    assert "are one group" in report.next_steps[0]


@pytest.mark.parametrize("group", ["speaker", "none"])
def test_a_check_folds_by_the_families(null, group):
    report = check(with_columns(null, augment_group=pair_of), group=group, **QUICK)
    assert report.verdict == "no_evidence"
    assert {result.groups for result in report.probes["conditions"].classes.values()} == {8}
    assert ("16 speakers make 8 groups" in report.to_card()) == (group == "speaker")


def test_the_trainer_folds_by_the_families(null):
    def trained(**makers):
        chunks = with_columns(null, **makers).map(hs.FeatureChunks(seconds=0.5), batched=True)
        return hs.ChunkTrainer(seeds=1, jobs=1, progress=False).cross_validate(chunks)

    with pytest.raises(hs.InputError, match="from 3 speakers or more"):
        trained(augment_group=lambda row: str(int(row.speaker[1:]) // 8))


def test_splits_that_part_a_family_get_a_note(null):
    dataset = with_columns(
        null, augment_group=pair_of, split=lambda row: "test" if row.speaker == "s00" else "train"
    )
    notes = {note.kind: note.text for note in check(dataset, **QUICK).notes}
    assert "The splits part 1 group of speakers" in notes["shared_lineage"]


def test_synthetic_rows_in_one_class_are_a_finding(null, tmp_path):
    report = check(with_columns(null, augment_method=second_take_of("case")), **QUICK)
    assert report.verdict == "flagged"
    [finding] = report.findings
    assert (finding.kind, finding.classes, finding.auc) == ("synthetic", ["case"], 0.75)
    assert "50% of 'case' and 0% of the rest" in finding.text
    assert report.probes["synthetic"].flagged
    report.save(tmp_path)
    for name in ("report.html", "card.md"):
        assert "so a model can learn the label" in (tmp_path / name).read_text(encoding="utf-8")
    assert "8 of 32 rows are synthetic: 8 by voice conversion" in report.to_card()


def test_even_synthetic_rows_are_none(null):
    report = check(with_columns(null, augment_method=second_take_of("case", "control")), **QUICK)
    assert (report.verdict, report.probes["synthetic"].flagged) == ("no_evidence", False)
    assert not [note for note in report.notes if note.kind == "columns"]


def test_one_synthesiser_for_each_class_is_a_finding(null):
    def method(row):
        return second_take_of("case")(row) or second_take_of("control", method="tts")(row)

    _, [finding] = count_synthetic(read(with_columns(null, augment_method=method)))
    assert finding.text.startswith("Rows in a converted voice are 50% of 'case'")


def test_a_test_split_of_one_class_does_not_make_them_uneven(null):
    rows = [*null, *(replace(r, name=f"t{r.name}.x") for r in null if r.label == "case")]
    dataset = with_columns(
        rows,
        augment_method=second_take_of("case", "control"),
        split=lambda row: "test" if row.name.startswith("t") else "train",
    )
    assert count_synthetic(read(dataset))[1] == []


def test_a_sample_of_an_even_corpus_is_no_alarm(null):
    dataset = with_columns(null, augment_method=second_take_of("case", "control"))
    counted = [count_synthetic(read(dataset, max_rows=12, seed=seed)) for seed in range(20)]
    assert max(results["synthetic"].auc for results, _ in counted) > 0.6
    assert not any(findings for _, findings in counted)


def test_a_card_shows_no_cell_of_the_lineage(null):
    cells = {name: lambda row: f"secret {row.speaker}" for name in lineage.COLUMNS}
    dataset = with_columns(null, **cells | {lineage.METHOD: second_take_of("case", "control")})
    card = check(dataset, **QUICK).to_card()
    assert "Room tone" in card
    assert "secret" not in card


def test_only_real_training_rows_of_untested_speakers_are_lent(null):
    rows = [
        *null[:8],
        replace(null[8], label=None),
        replace(null[10], samples=np.zeros(16000, np.float32)),
        replace(null[12], stored=b"no audio"),
    ]
    dataset = with_columns(
        rows,
        split=lambda row: {"s00_1.wav": "dev", "s01_0.wav": "Test"}.get(row.name, "train"),
        augment_method=lambda row: "tts" if row.name == "s02_1.wav" else None,
    )
    cast = Cast.of(read(dataset), hs.Settings(), Runtime(1, progress=False, cache=False))
    assert [rows[row].name for row in cast.lenders] == ["s02_0.wav", "s03_0.wav", "s03_1.wav"]
    held, unlabelled, silent = (cast.why_not_lent[row] for row in (0, 8, 9))
    assert ("held-out" in held, "no label" in unlabelled, "no speech" in silent) == (True,) * 3

import numpy as np
import pytest
from corpora import check, dataset_of
from sklearn.metrics import roc_auc_score

import hf_spurious as hs

TRAINER = hs.ChunkTrainer(seeds=2, progress=False)


@pytest.fixture(scope="module")
def dataset(rows):
    return dataset_of(rows).map(hs.FeatureChunks(seconds=0.5), batched=True)


def test_it_gives_the_figures_of_check(dataset, folder):
    result = TRAINER.cross_validate(dataset.remove_columns("audio"), label="label", group="speaker")
    probe = check(folder, chunk_seconds=0.5).probes["cnn"]
    assert (result.auc, result.ci, result.p_value) == (probe.auc, probe.ci, probe.p_value)
    assert result.p_value < 0.01


def test_scores_line_up_with_the_rows(dataset):
    labels = [None, *dataset["label"][1:]]
    shuffled = dataset.remove_columns("label").add_column("label", labels).shuffle(seed=0)
    result = TRAINER.cross_validate(shuffled)
    labels = np.array(shuffled["label"][:])
    is_scored = ~np.isnan(result.scores[:, 0])
    assert is_scored.tolist() == [label is not None for label in labels]
    scores = result.scores[is_scored, result.classes.index("case")]
    assert roc_auc_score(labels[is_scored] == "case", scores) > 0.95


def test_a_continuous_label(dataset):
    score = [(label == "case") * 10 + n / 100 for n, label in enumerate(dataset["label"])]
    result = TRAINER.cross_validate(dataset.add_column("score", score), label="score")
    assert result.auc > 0.95
    assert "split at its median" in result.notes[0]


def test_no_speakers(dataset):
    result = TRAINER.cross_validate(dataset.remove_columns("speaker"))
    assert (result.grouping, result.auc > 0.95) == ("cluster", True)


def test_chunks_from_other_segments_are_refused(dataset):
    with pytest.raises(hs.InputError, match="Map FeatureChunks again"):
        TRAINER.cross_validate(dataset.map(hs.SpeechSegments(guard_after=0.5), batched=True))


def test_what_cannot_be_fitted_says_why(rows):
    dataset = dataset_of(rows[:8])
    with pytest.raises(hs.InputError, match=r"map\(hf_spurious.FeatureChunks"):
        TRAINER.cross_validate(dataset)
    with pytest.raises(hs.InputError, match=r"0 of 8 rows .* Try shorter chunks"):
        TRAINER.cross_validate(dataset.map(hs.FeatureChunks(seconds=30), batched=True))
    with pytest.raises(hs.InputError, match="needs a Dataset"):
        TRAINER.cross_validate(dataset.to_iterable_dataset())

"""The `cnn` probe on the classifiers' own folds: how much do the rooms alone give away?"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from ..audio.chunks import Chunking
from ..probes.cnn import longest_chunking
from ..probes.cnn.crossval import Fit, architecture_for, score_out_of_fold
from ..probes.cnn.scoring import score_rows
from ..probes.cnn.windows import Chunks
from ..probes.sample import testable_rows
from .metrics import Scoring
from .parts import TEST, TRAINING, VALIDATION, Parts
from .pool import Pool
from .results import Figure


def non_speech_auc(pool: Pool, dealt: Sequence[Parts]) -> Figure | None:
    """Trained on real rows. None if two classes do not have enough non-speech."""
    settings, runtime, real = pool.cast.settings, pool.cast.runtime, np.flatnonzero(pool.is_real)
    measurements, design = pool.cast.measurements.take(pool.rows[real]), pool.by_family(real)
    frames, class_rows = measurements.frames, Counter(pool.classes[at] for at in design.labels)
    seconds = settings.chunk_seconds
    chunking = Chunking.of(seconds) if seconds else longest_chunking(frames, design, class_rows)
    fills = (chunking.count(frames.count) > 0) & (measurements["problem"] == "")
    heard = testable_rows(design, fills, class_rows)
    rows, is_scored = real[heard], np.isin(real[heard], pool.scored)
    # The probe validates on the fold after the test fold, as our parts are numbered.
    each = [(parts.of_family[pool.families[rows]], parts.seed) for parts in dealt]
    fits = [Fit(folds, TEST, np.random.default_rng(seed)) for folds, seed in each]
    fits = [fit for fit in fits if fit.is_test.any()]
    can_fit = all({VALIDATION, TRAINING} <= set(fit.folds) for fit in fits)
    if len(set(pool.labels[rows[is_scored]])) < 2 or not can_fit:
        return None
    chunks = Chunks(frames.take(heard), chunking, design.take(heard), torch.device(runtime.device))
    scores = np.zeros((len(rows), len(pool.classes)))
    scores[:, np.unique(pool.labels[rows])] = score_out_of_fold(
        chunks,
        architecture_for(chunks, settings),
        lambda model, own: score_rows(model, chunks, own),
        fits,
        settings,
        runtime,
        "Training on the non-speech",
    )
    scoring = Scoring(pool, rows[is_scored], len(dealt[0].of_family))
    return scoring.auc(scores[None, is_scored]).share()

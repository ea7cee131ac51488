"""Silero VAD, set to miss as little speech as it can."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnxruntime

from ..audio.segments import Segments, runs
from ..audio.signal import LEVEL_FRAME, Signal, amplitude, level_frames
from ..settings import DetectorSettings
from .heard import Heard

MODEL_FILE = "silero_vad/data/silero_vad_16k_sequence.onnx"
CONTEXT = 64  # samples that the model sees before each frame
STATE_SHAPE = (1, 1, 128)
TARGET_DB, LOUD_QUANTILE = -20, 0.95
# Levelled noise often passes the low threshold. Real speech is, somewhere, beyond doubt.
SURE_PROBABILITY, SURE_FRAMES = 0.8, 3


def detect(signal: Signal, settings: DetectorSettings) -> Heard:
    """Every burst of speech, however short."""
    probabilities = speech_probabilities(signal, levelling_gain(signal))
    is_sure = np.sum(probabilities >= SURE_PROBABILITY) >= SURE_FRAMES
    return Heard(hysteresis(probabilities, settings) * LEVEL_FRAME, bool(is_sure))


def levelling_gain(signal: Signal) -> float:
    """Silero misses quiet speech. Only its copy is levelled, since the level is evidence."""
    sounding = signal.levels[signal.levels > amplitude(-140)]
    if not len(sounding):
        return 1
    return amplitude(TARGET_DB) / float(np.quantile(sounding, LOUD_QUANTILE))


def speech_probabilities(signal: Signal, gain: float) -> np.ndarray:
    """One for each 32 ms. The model's state is carried from block to block."""
    hidden = cell = np.zeros(STATE_SHAPE, np.float32)
    context = np.zeros((1, CONTEXT), np.float32)
    probabilities = []
    for block in signal.blocks():
        frames = level_frames(((block - block.mean()) * gain).clip(-1, 1))
        before = np.concatenate([context, frames[:-1, -CONTEXT:]])
        inputs = {"input": np.hstack([before, frames]), "h": hidden, "c": cell}
        output, hidden, cell = _session().run(["speech_probs", "hn", "cn"], inputs)
        probabilities.append(output.ravel())
        context = frames[-1:, -CONTEXT:]
    return np.concatenate(probabilities)


def hysteresis(probabilities: np.ndarray, settings: DetectorSettings) -> Segments:
    """Runs of frames that start at the upper threshold and last to the lower one."""
    starts = probabilities >= settings.speech_threshold
    decides = starts | (probabilities < settings.silence_threshold)
    last_decision = np.maximum.accumulate(np.arange(len(decides)) * decides)
    return runs(starts[last_decision])


@cache
def _session() -> onnxruntime.InferenceSession:
    from .batched_onnx import with_batched_convolutions  # a run from the cache does without

    # Importing silero_vad would load torch in every worker, and set the user's to one thread.
    model = with_batched_convolutions(Path(str(distribution("silero-vad").locate_file(MODEL_FILE))))
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

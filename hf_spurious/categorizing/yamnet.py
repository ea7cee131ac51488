"""YAMNet as an ONNX file. Exports take either the samples or one patch of log mel energies."""

from collections.abc import Callable
from functools import cache

import numpy as np
import onnx
from scipy.special import expit

from ..audio.signal import RATE
from ..detectors.sessions import one_thread_session
from .ontology import YAMNET_CLASSES

FRAME, HOP, FFT, BANDS, FRAMES = 400, 160, 512, 64, 96
WINDOW = FRAME + (FRAMES - 1) * HOP
LOWEST_HZ, HIGHEST_HZ, LOG_OFFSET = 125, 7500, 0.001


def load(path: str) -> Callable[[np.ndarray], np.ndarray]:
    """Gives a function from a window's samples to the score of each class."""
    session = one_thread_session(path)
    taken, given = session.get_inputs()[0], session.get_outputs()[0]
    takes_patch = taken.shape[-2:] == [FRAMES, BANDS]
    if given.shape[-1] != YAMNET_CLASSES or not (takes_patch or len(taken.shape) <= 2):
        raise ValueError("it is not YAMNet")
    graph = onnx.load(path).graph
    # Some exports stop before the sigmoid.
    gives_logits = all(node.op_type != "Sigmoid" for node in graph.node)
    step_in, zero_in = _quantisation(graph, taken.name, taken.type)
    step_out, zero_out = _quantisation(graph, given.name, given.type)
    kind = np.dtype(taken.type.removeprefix("tensor(")[:-1].replace("float", "float32"))

    def run(samples: np.ndarray) -> np.ndarray:
        values = log_mel(samples) if takes_patch else samples
        if kind.kind != "f":
            values = np.rint(values / step_in + zero_in)
            values = values.clip(np.iinfo(kind).min, np.iinfo(kind).max)
        values = np.array(values, kind, ndmin=len(taken.shape))
        output = session.run([given.name], {taken.name: values})[0]
        scores = (output.reshape(-1, YAMNET_CLASSES)[0].astype(float) - zero_out) * step_out
        return expit(scores) if gives_logits else scores

    run(np.zeros(WINDOW, np.float32))
    return run


def log_mel(samples: np.ndarray) -> np.ndarray:
    frames = np.lib.stride_tricks.sliding_window_view(samples, FRAME)[::HOP]
    magnitudes = np.abs(np.fft.rfft(frames * np.hanning(FRAME + 1)[:-1], FFT))
    return np.log(magnitudes @ _mel_weights() + LOG_OFFSET)


@cache
def _mel_weights() -> np.ndarray:
    """Triangles on HTK's mel scale, as TensorFlow makes them."""
    bins = np.log1p(np.fft.rfftfreq(FFT, 1 / RATE) / 700)
    edges, step = np.linspace(
        np.log1p(LOWEST_HZ / 700), np.log1p(HIGHEST_HZ / 700), BANDS + 2, retstep=True
    )
    return (1 - np.abs(bins[:, None] - edges[1:-1]) / step).clip(0)


def _quantisation(graph: onnx.GraphProto, name: str, kind: str) -> tuple[float, float]:
    """The step and the zero of an input or output that is stored as integers."""
    if kind == "tensor(float)":
        return 1, 0
    stored = {each.name: each for each in graph.initializer}
    for node in graph.node:
        if node.op_type.endswith("uantizeLinear") and name in (node.input[0], node.output[0]):
            step, zero = (onnx.numpy_helper.to_array(stored[each]) for each in node.input[1:])
            return step.item(), zero.item()
    raise ValueError("its quantisation is not stated")

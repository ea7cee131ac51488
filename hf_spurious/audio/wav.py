"""Samples as a 16-bit WAV file."""

import io
import wave

import numpy as np

from .signal import RATE


def wav_bytes(samples: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).round().astype(np.int16).tobytes())
    return buffer.getvalue()

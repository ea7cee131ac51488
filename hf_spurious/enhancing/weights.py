"""DeepFilterNet3 as its makers publish it. It is not on the Hub, so we fetch it ourselves."""

import hashlib
import logging
import os
from pathlib import Path

import httpx2
from huggingface_hub import constants

from ..cache import Cache
from ..errors import InputError, PublicError
from ..phrasing import quote
from ..saving import prepare_folder, write_atomically

logger = logging.getLogger("hf_spurious")

NAME = "DeepFilterNet3_onnx.tar.gz"
COMMIT = "d375b2d8309e0935d165700c91da9de862a99c31"
URL = f"https://raw.githubusercontent.com/Rikorose/DeepFilterNet/{COMMIT}/models/{NAME}"
SHA256 = "c94d91f70911001c946e0fabb4aa9adc37045f45a03b56008cb0c8244cb63616"
SIZE = 7_983_136
VARIABLE = "HF_SPURIOUS_ENHANCE_MODEL"
TIMEOUT_SECONDS = 30

Model = str | os.PathLike[str] | None


def find_weights(model: Model = None) -> Path:
    """The file that was given, or that the environment names, or else our own download."""
    if given := model or os.environ.get(VARIABLE):
        return _given(Path(given).expanduser().absolute())
    kept = Cache.here().folder / "models" / NAME
    if not _holds_the_model(kept):
        data = _download()
        Cache.here().prepare()
        prepare_folder(kept.parent)
        write_atomically(kept, data)
    return kept


def _given(path: Path) -> Path:
    """No other export will do: one with another look-ahead would run, and shift the audio."""
    path = path / NAME if path.is_dir() else path
    if not _holds_the_model(path):
        fault = "is another file, or damaged" if path.exists() else "does not exist"
        raise InputError(
            f"The enhancement model {quote(path)} {fault}. Give this file, not unpacked: {URL}"
        )
    return path


def _holds_the_model(path: Path) -> bool:
    try:
        return path.stat().st_size == SIZE and _is_the_model(path.read_bytes())
    except OSError:
        return False


def _is_the_model(data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() == SHA256


def _download() -> bytes:
    by_hand = f"Or fetch {URL} elsewhere, and give it with --enhance-model or {VARIABLE}."
    if constants.HF_HUB_OFFLINE:
        raise PublicError(
            f"DeepFilterNet3 is not downloaded yet. Run: unset HF_HUB_OFFLINE. {by_hand}"
        )
    logger.info(f"Downloading DeepFilterNet3 ({SIZE / 1e6:.0f} MB), once.")
    data = bytearray()
    try:
        # Not the Hub's client, so that no token can go along.
        with httpx2.stream("GET", URL, follow_redirects=True, timeout=TIMEOUT_SECONDS) as response:
            fault = f"status {response.status_code}" if response.is_error else "another file came"
            for part in response.iter_bytes():
                data += part
                if len(data) > SIZE:
                    break
    except httpx2.HTTPError as error:
        fault = type(error).__name__
    if not _is_the_model(bytes(data)):
        raise PublicError(
            f"Cannot download DeepFilterNet3 ({fault}). Check your connection and try again. "
            f"{by_hand}"
        )
    return bytes(data)

"""Pretrained weights. Each library fetches its own, and we say in one line why that failed."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
from huggingface_hub import constants, errors

from ..errors import InputError, PublicError, is_out_of_memory
from ..phrasing import quote
from . import HUB_MODEL

OFFLINE_CURE = "Run: unset HF_HUB_OFFLINE"


def locate(model: str | os.PathLike[str]) -> str:
    """A path, made absolute, or else a name on the Hub. A mistyped path is not sent there."""
    path, name = Path(model).expanduser(), os.fspath(model)
    if path.exists():
        return str(path.absolute())
    if isinstance(model, str) and HUB_MODEL.fullmatch(name) and not path.parent.is_dir():
        return name
    raise InputError(
        f"There is no model at {quote(name)}. Give its folder, or OWNER/NAME on the Hub."
    )


def state_of(model: str) -> str:
    """Changes when the weights do. Ask once they have been loaded."""
    path = Path(model)
    if not path.is_absolute():
        from huggingface_hub import snapshot_download  # slow to import

        with suppress(errors.LocalEntryNotFoundError):
            # Libraries fetch only the files that they need, so we ask for none.
            return Path(snapshot_download(model, local_files_only=True, allow_patterns=[])).name
        return model
    inner = [*path.glob("*"), *path.glob("[!.]*/*")]  # such as onnx/model.onnx
    files = sorted(filter(Path.is_file, [path, *inner]))
    return str([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])


@contextmanager
def loading(model: str, kind: str) -> Iterator[None]:
    """Around a library's loader. `kind` completes "Give ...", as "a Whisper model" does."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if is_out_of_memory(error) or getattr(error, "errno", None) == errno.ENOSPC:
            raise
        if trouble := _hub_trouble(list(_causes(error)), model):
            raise PublicError(trouble) from error
        detail = next(iter(str(error).strip().splitlines()), type(error).__name__)[:160]
        raise InputError(f"Cannot load {quote(model)} ({detail}). Give {kind}.") from error


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _hub_trouble(causes: list[BaseException], model: str) -> str | None:
    def has(*kinds: type[BaseException]) -> bool:
        return any(isinstance(cause, kinds) for cause in causes)

    log_in = "set HF_TOKEN, or log in with: hf auth login"
    copy = f"Or run `hf download {model} --local-dir model` elsewhere, and give that folder."
    statuses = [c.response.status_code for c in causes if isinstance(c, errors.HfHubHTTPError)]
    if has(errors.GatedRepoError):
        page = f"{constants.ENDPOINT}/{model}"
        return f"The model {model} is gated. Accept its terms at {page}, then {log_in}"
    if has(errors.RepositoryNotFoundError):
        return f"The Hub shows you no model {model}. Check the spelling. If it is private, {log_in}"
    if {401, 403} & set(statuses):
        return f"The Hub refused to serve {model}. If it is gated, accept its terms, then {log_in}"
    if (
        has(errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled)
        and constants.HF_HUB_OFFLINE
    ):
        return f"The model {model} is not downloaded yet. {OFFLINE_CURE}. {copy}"
    if has(errors.LocalEntryNotFoundError, httpx2.TransportError) or set(statuses) - {404}:
        return f"Cannot download the model {model}. Check your connection and try again. {copy}"
    return None

"""Where the Action keeps its files, and which of them may go in the repository's cache."""

import hashlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from .inputs import Inputs, given

if TYPE_CHECKING:
    from ..report.model import Report

INSTALLED_FILES = ("action.yml", "pyproject.toml", "card_templates/**/*", "hf_spurious/**/*")
MEASUREMENTS = "hf-spurious/rows"  # under HF_HOME; action.yml caches this folder and no other


def scratch() -> Path:
    """Outside the workspace, so that no later `git add` or upload picks it up."""
    return Path(os.environ["RUNNER_TEMP"], "hf-spurious")


def home(inputs: Inputs) -> Path:
    """An HF_HOME for each source, so that a private one's work is never saved with another's."""
    which = [inputs.source, given("config"), given("split"), *inputs.args]
    return scratch() / f"home-{_digest(which)}"


def install_key(action: Path) -> str:
    """`hashFiles` cannot do this: it skips files outside the workspace, as an action's are."""
    files = sorted(
        file
        for pattern in INSTALLED_FILES
        for file in action.glob(pattern)
        if file.is_file() and "__pycache__" not in file.parts
    )
    content = [(file.relative_to(action).as_posix(), file.read_bytes()) for file in files]
    python = [sys.version, sys.base_prefix]  # an environment links to its Python by path
    system = "-".join(os.environ.get(name, "") for name in ("RUNNER_OS", "RUNNER_ARCH"))
    return f"hf-spurious-{system}-{_digest([content, python, given('torch-index')])}"


def may_keep_work(inputs: Inputs, report: "Report | None") -> bool:
    """The work is spectra of the pauses, and of any speech that the detector missed."""
    if inputs.cache_work == "false" or not (home(inputs) / MEASUREMENTS).is_dir():
        return False
    return inputs.cache_work == "true" or (report is not None and _is_open_to_all(report))


def _is_open_to_all(report: "Report") -> bool:
    from huggingface_hub import HfApi

    if report.data.hub is None or report.data.audio_root is not None:
        return False
    try:
        info = HfApi(token=False).dataset_info(report.data.hub.repo, timeout=30)
    except Exception:  # private, or out of reach: in doubt, keep nothing
        return False
    return not (info.private or info.gated)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]

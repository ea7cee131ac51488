"""Libraries that only some features need."""

import re
import sys
import traceback
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from .errors import PublicError
from .phrasing import for_shell

# They load only beside the build of torch that they were made for.
TIED_TO_TORCH = re.compile(r'File "[^"]*[/\\](torchaudio|torchcodec)[/\\]')


def need(module: str, extra: str, purpose: str) -> ModuleType:
    """Import it, or say in one line how to get it. `purpose` begins that line."""
    try:
        return import_module(module)
    except (ImportError, OSError, RuntimeError) as error:
        install = _pip("install", f"hf-spurious[{extra}]")
        if isinstance(error, ModuleNotFoundError) and error.name:
            raise PublicError(f"{purpose} needs {module}. Install it with: {install}") from error
        if tied := TIED_TO_TORCH.search("".join(traceback.format_exception(error))):
            raise PublicError(
                f"{purpose} needs {tied[1]}, which does not load beside this build of torch. "
                "For a set that fits (several GB on Linux; docs/install.md has a small one), run "
                f"`{_pip('uninstall', 'torch', 'torchaudio', 'torchcodec')}`, and then: {install}"
            ) from error
        raise PublicError(
            f"{purpose} needs {module}, which is installed but fails to load "
            f"({type(error).__name__}). To see why, run: "
            + for_shell(sys.executable, "-c", f"import {module}")
        ) from error


def _pip(*words: str) -> str:
    """For this very environment. The pip of another would look for our name on PyPI.

    The path is fit for the Action's log, where it is that of the Action's own Python.
    """
    if find_spec("pip"):
        return for_shell(sys.executable, "-m", "pip", *words)
    return for_shell("uv", "pip", *words, "--python", sys.executable)

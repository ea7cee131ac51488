"""Libraries that only some features need."""

import os
import re
import traceback
from importlib import import_module
from types import ModuleType

from .errors import PublicError

QUOTE = '"' if os.name == "nt" else "'"  # cmd.exe knows no other
# They load only beside the build of torch that they were made for.
TIED_TO_TORCH = re.compile(r'File "[^"]*[/\\](torchaudio|torchcodec)[/\\]')


def need(module: str, extra: str, purpose: str) -> ModuleType:
    """Import it, or say in one line how to get it. `purpose` begins that line."""
    try:
        return import_module(module)
    except (ImportError, OSError, RuntimeError) as error:
        install = f"pip install {QUOTE}hf-spurious[{extra}]{QUOTE}"
        if isinstance(error, ModuleNotFoundError) and error.name:
            raise PublicError(f"{purpose} needs {module}. Install it with: {install}") from error
        if tied := TIED_TO_TORCH.search("".join(traceback.format_exception(error))):
            raise PublicError(
                f"{purpose} needs {tied[1]}, which does not load beside this build of torch. "
                "For a set that fits (several GB on Linux; docs/install.md has a small one), run "
                f"`pip uninstall torch torchaudio torchcodec`, and then: {install}"
            ) from error
        raise PublicError(
            f"{purpose} needs {module}, which is installed but fails to load "
            f"({type(error).__name__}). To see why, run: python -c {QUOTE}import {module}{QUOTE}"
        ) from error

"""The step before the install: refuse bad inputs at once, and name the caches."""

import os
import sys
from pathlib import Path

from ..errors import PublicError
from . import caches
from .inputs import Inputs
from .runner import ERROR, PASSED, Runner


def main() -> int:
    runner = Runner(sys.stdout)
    try:
        inputs = Inputs.read()
        _refuse_if_not_checked_out(inputs.source)
    except PublicError as error:
        runner.annotate("error", "hf-spurious: bad input", str(error))
        return ERROR
    home = caches.home(inputs).name
    install_key = caches.install_key(Path(os.environ["GITHUB_ACTION_PATH"]))
    runner.set_output("install-key", install_key)
    runner.set_output("home", home)
    # A restore takes any key that starts with the one asked for, so this starts another way.
    runner.set_output("work-key", f"work-{install_key}-{home}")
    return PASSED


def _refuse_if_not_checked_out(source: str) -> None:
    """A name with a slash may be the Hub's, which only the check can tell."""
    if "/" not in source and not Path(source).is_absolute() and not any(Path().iterdir()):
        raise PublicError(
            "The input source names a file or folder, but the workspace is empty. "
            "Add actions/checkout before this step."
        )


if __name__ == "__main__":
    sys.exit(main())

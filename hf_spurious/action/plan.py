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
        home = caches.home(Inputs.read()).name
    except PublicError as error:
        runner.annotate("error", "hf-spurious: bad input", str(error))
        return ERROR
    install_key = caches.install_key(Path(os.environ["GITHUB_ACTION_PATH"]))
    runner.set_output("install-key", install_key)
    runner.set_output("home", home)
    # A restore takes any key that starts with the one asked for, so this starts another way.
    runner.set_output("work-key", f"work-{install_key}-{home}")
    return PASSED


if __name__ == "__main__":
    sys.exit(main())

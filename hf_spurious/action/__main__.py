"""Sets the process up so that nothing private can get out, and then runs the step."""

import os
import sys
import traceback
from pathlib import Path
from tempfile import mkdtemp

from . import caches
from .inputs import Inputs, token
from .privacy import FULL_TEXT, divert_output, fit_for_the_log, public_message
from .runner import ERROR, Runner


def main() -> int:
    caches.scratch().mkdir(parents=True, exist_ok=True)
    folder = Path(mkdtemp(prefix="report-", dir=caches.scratch()))
    runner = Runner(divert_output(folder / "check.log"), fit_for_the_log)
    runner.set_output("report-folder", folder)
    try:
        inputs = Inputs.read()
        if token():
            os.environ["HF_TOKEN"] = token()
        if inputs.cache_work != "false":
            os.environ["HF_HOME"] = str(caches.home(inputs))
        from .step import run_step  # only now: the Hub's client reads HF_HOME on import

        return run_step(runner, inputs, folder)
    except Exception as error:
        traceback.print_exc()
        runner.annotate("error", "hf-spurious", f"{public_message(error)}\n{FULL_TEXT}")
        return ERROR


if __name__ == "__main__":
    sys.exit(main())

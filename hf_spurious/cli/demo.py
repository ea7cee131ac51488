"""`hf-spurious demo`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from . import flags
from .command import takes
from .console import say, show_report


@takes(flags.JOBS)
def demo(**given: Any) -> None:
    """Check a small made-up corpus with a planted hum, and its twin without. Works offline."""
    from .. import pipeline
    from ..demo import TWINS, write_corpus

    with TemporaryDirectory() as scratch:
        for number, (story, hum) in enumerate(TWINS, 1):
            say(f"{number}. {story}")
            folder = write_corpus(Path(scratch, str(number)), hum)
            show_report(pipeline.check(folder, cache=False, **given))
            say("")
    say("Now try your own: hf-spurious check FOLDER")

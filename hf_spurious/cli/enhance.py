"""`hf-spurious enhance`."""

from typing import Any

from . import flags
from .command import takes
from .console import show


@takes(flags.processing(None), flags.READING, flags.SEED, flags.RUNNING)
def enhance(
    source: flags.Source,
    out: flags.NewFolder,
    json: flags.Json = False,
    **given: Any,
) -> None:
    """Write a copy at one loudness, denoised by DeepFilterNet3.

    That may not remove a confound: see `check --enhance`.
    """
    from ..enhancing import folder

    done = folder.enhance(source, out, **given)
    show(done, json)

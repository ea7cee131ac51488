"""`hf-spurious trim`."""

from typing import Any

from ..policy.trim import TrimPolicy
from . import flags
from .command import takes
from .console import show


@takes(
    flags.of_fields(TrimPolicy, "Trimming"),
    flags.POLICY,
    flags.switch("page", "Leave out trim.html, which plays the cuts.", None, is_on=True),
    flags.READING,
    flags.LABELS,
    flags.DETECTOR,
    flags.REGIONS,
    flags.SEED,
    flags.RUNNING,
)
def trim(
    source: flags.Source,
    out: flags.NewFolder,
    json: flags.Json = False,
    **given: Any,
) -> None:
    """Write a copy with the silence at both ends of each clip cut to one pad."""
    from ..trimming import folder

    done = folder.trim(source, out, **given)
    show(done, json)

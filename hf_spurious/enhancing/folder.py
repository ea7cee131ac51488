"""An enhanced copy of a data set."""

import os
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..opening import open_recordings
from ..phrasing import count, quote
from ..results import Result
from ..results.enhancement import COMMAND
from ..writing import NewAudio, Outcome, Row, Step, Written, write_folder
from .engine import ROWS_AT_ONCE, TARGET_LUFS, VERSION, Treatment
from .weights import SHA256, Model

CAUTION = (
    "Enhancement may not remove a confound, which can remain in the pauses or under the speech. "
    "To see what is left, run `hf-spurious check --enhance` on the original, not on this copy."
)


@dataclass(frozen=True, repr=False)
class Enhanced(Result, Written):
    def to_dict(self) -> dict[str, Any]:
        own = {"folder": str(self.folder), "notes": [*self.notes, CAUTION]}
        return {"format": 1} | self.step.model_dump(mode="json") | own

    def __str__(self) -> str:
        kept = [row for row in self.rows if row.file]
        lines = [f"Wrote {count(len(kept), 'enhanced recording')} to {quote(self.folder)}."]
        if unreadable := len(self.rows) - len(kept):
            lines.append(f"Left out {count(unreadable, 'row')} whose audio cannot be read.")
        return "\n".join([*lines, *self.notes, CAUTION])


def enhance(
    source: Any,
    out: str | os.PathLike[str],
    *,
    resample: int | None = None,
    enhance_model: Model = None,
    model: Model = None,
    **options: Any,
) -> Enhanced:
    """Write a copy whose audio is brought to -23 LUFS and denoised by DeepFilterNet3.

    That may not remove a confound. `check(source, enhance=True)` shows what is left of one.

    Args:
        source: As for `check`. It needs no label, and is never changed.
        out: A new or empty folder. A run that was stopped goes on in it.
        resample: The rate, in hertz, to bring every recording to first.
        enhance_model: The makers' `DeepFilterNet3_onnx.tar.gz`. By default it is downloaded, once.
        model: The same, by the name that `Enhance` has for it.
        **options: The arguments of `check` that say how to read the data, `jobs` and `progress`.

    Raises:
        InputError: The data or the settings cannot be used. The message says what to do.
    """
    treatment = Treatment.of(True, resample, enhance_model or model)
    settings = {
        "resample": treatment.rate,
        "lufs": TARGET_LUFS,
        "model": "DeepFilterNet3",
        "model_sha256": SHA256,
        "method": VERSION,
    }
    written = write_folder(
        open_recordings(source, **options),
        out,
        Step(command=COMMAND, settings=settings),
        partial(_treated, treatment),
        doing="Enhancing",
        most_rows=ROWS_AT_ONCE,
    )
    return Enhanced(**vars(written))


def _treated(treatment: Treatment, row: Row) -> Outcome:
    return Outcome(NewAudio(*treatment.applied(row.native)))

"""The verdicts before and after."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..detector_names import MANUAL
from ..detectors.kinds import parse
from ..pipeline import check
from ..probes import choose_probes, run_probes
from ..report.build import build_report
from ..report.model import Report
from ..rows.labels import spelling_key
from ..rows.partitions import picked
from ..study import Study
from ..verdict import decide
from .cast import Cast


def check_source(source: Any, cast: Cast) -> Report:
    """Of the audio that the methods get, which may be only the participant's turns."""
    corpus, settings, runtime = cast.corpus, cast.settings, cast.runtime
    study = Study.of(corpus, cast.measurements.take(corpus.measured), settings.seed)
    decision = decide(study, choose_probes(settings), partial(run_probes, settings, runtime))
    return build_report(source, study, decision, settings, runtime, None, listen=False)


def check_copy(folder: Path, cast: Cast) -> Report:
    """As the user would. Marks made by hand do not cover the new rows, so a detector must."""
    labelling, request = cast.corpus.labelling, cast.corpus.request
    cells = picked(cast.corpus.columns[labelling.label], np.flatnonzero(cast.is_readable))
    written = set(map(spelling_key, set(cells)))  # `check` refuses to rename any other class
    detectors = (str(each) for each in parse(cast.settings.detector) if each.name != MANUAL)
    return check(
        folder,
        label=labelling.label,
        group=labelling.group or request.group,
        label_kind=request.label_kind,
        label_map={a: b for a, b in request.label_map.items() if spelling_key(a) in written},
        threshold=request.threshold,
        settings=cast.settings,
        detector="+".join(detectors) or None,
        **vars(cast.runtime),
    )

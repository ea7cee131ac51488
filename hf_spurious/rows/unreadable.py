"""The error for a data set of which nothing can be heard."""

import numpy as np

from ..errors import InputError
from ..measure.table import Measurements
from ..phrasing import quote
from ..reasons import UNREADABLE
from .recordings import Recordings


def refuse_if_unreadable(rows: Recordings, measured: np.ndarray, found: Measurements) -> None:
    if all(found["problem"] == UNREADABLE):
        name, error = rows.names[measured[0]], found["error"][0]
        raise InputError(
            f"No row's audio can be read. The first is {quote(name)}: {error}. "
            f"Check the files, and that --audio is right (it is {quote(rows.audio)}). "
            "If they lie elsewhere, pass --audio-root."
        )

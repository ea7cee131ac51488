"""A corpus whose rows hold only the participant's turns."""

from ..errors import InputError
from ..opening import Opened
from ..rows.corpus import Corpus
from .options import InterviewOptions
from .results import Kept


def with_participant(
    opened: Opened[Corpus], options: InterviewOptions
) -> tuple[Opened[Corpus], Kept | None]:
    if options.turns is None:
        return opened, None
    raise InputError("--turns cannot be used yet.")

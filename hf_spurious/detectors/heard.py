"""What a detector gives back."""

from typing import NamedTuple

from ..audio.segments import Segments


class Heard(NamedTuple):
    segments: Segments  # all that may be speech
    is_sure: bool  # that the recording holds any speech at all

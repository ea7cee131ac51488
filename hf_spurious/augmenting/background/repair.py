"""What is done to one row's samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # its parts load on first use, which spares the commands that need none

from ...audio.snippets import FLAT
from ...writing import Form, NewAudio
from .playing import played
from .room import Room, missing_from
from .streams import Blocks, beside, low_passed, mono, resampled

SILENCE_SECONDS = 0.004


@dataclass(frozen=True)
class RoomRepair:
    """Its rooms are at the level that they have once each row has its `gain`."""

    form: Form
    band_hz: int | None
    offset: float
    gain: float
    own_room: Room | None
    rooms: Sequence[Room]
    donors: Sequence[str]
    seed: Sequence[int]
    headroom: float = 1  # the last gain, and the same for all rows

    def applied(self, own: NewAudio) -> NewAudio:
        for_own, for_others = np.random.default_rng(self.seed).spawn(2)
        blocks = self._centred(resampled(mono(own.blocks), own.form.rate, self.form.rate), for_own)
        if self.rooms:
            others = played(missing_from(self.own_room, self.rooms), self.form.rate, for_others)
            blocks = (block + tone for block, tone in beside(blocks, others))
        return self._in_band(self.headroom * block for block in blocks)

    def fitted(self, made: NewAudio) -> NewAudio:
        return self._in_band(resampled(mono(made.blocks), made.form.rate, self.form.rate))

    def _in_band(self, blocks: Blocks) -> NewAudio:
        if self.band_hz:
            blocks = low_passed(blocks, self.form.rate, self.band_hz)
        return NewAudio(blocks, self.form)

    def _centred(self, blocks: Blocks, rng: np.random.Generator) -> Blocks:
        """With its own room in any padding, since the rows that it lends to have it throughout."""
        room = played(
            self.own_room if self.rooms and self.own_room else Room(), self.form.rate, rng
        )
        size = round(SILENCE_SECONDS * self.form.rate)
        for block in filter(len, blocks):
            centred = self.gain * (block - self.offset)
            is_silent = scipy.ndimage.maximum_filter1d(np.abs(block), size) < FLAT
            if is_silent.any():
                [(_, tone)] = beside(iter([block]), room)
                centred[is_silent] = tone[is_silent]
            yield centred

"""What is settled before any clip is cut: the classes, the draw and the time stamps."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import xxhash

from ..audio.native import Native
from ..audio.stored import RowAudio, Waveform, whole
from ..column_names import CATEGORY, name_key
from ..errors import InputError, UnreadableAudioError
from ..phrasing import quote, quote_all
from ..results.trim import COMMAND
from ..rows.columns import find_column
from ..rows.labelling import label_rows
from ..rows.partitions import distinct
from ..rows.recordings import Recordings
from ..rows.times import TimeColumn
from ..writing import read_ledger
from ..writing.carrying import OF_THE_AUDIO, Carried
from .clip import COLUMNS, RESULT, SLACK_SECONDS, has_kept_edges
from .drawing import chance, draw
from .stamps import Stamps, looks_like_stamps

TRIED_ROWS = 8


class Plan:
    def __init__(self, recordings: Recordings, times: tuple[str, ...]) -> None:
        self._recordings, self._carried = recordings, Carried(recordings)
        names = self._carried.kinds
        self.label, self._classes = _classes(recordings)
        self.stamps = Stamps.named(times, names)
        self._earlier = [name for name in COLUMNS if name in names]
        if self._earlier and RESULT not in names:
            raise InputError(f"trim adds a column {quote(self._earlier[0])}. Rename yours.")
        self.columns = [*self.stamps.units, *self._earlier, *[CATEGORY] * (CATEGORY in names)]
        self._try_stamps()

    def keeps_edges(self, share: float, seed: int) -> list[bool]:
        """Those that kept them in an earlier trim come first, since the others have lost them."""
        chances = [chance(key, seed) for key in self._keys()]
        earlier = map(has_kept_edges, self._cells(self._earlier)) if self._earlier else ()
        had = list(earlier) or [None] * len(chances)
        chances = [own + (before is False) for own, before in zip(chances, had, strict=True)]
        drawn = draw(chances, self._classes, self._carried.parts, share)
        return [now and before is not False for now, before in zip(drawn, had, strict=True)]

    def unshifted(self) -> list[str]:
        """Columns that look like time stamps, and that the user did not name."""
        recordings, kinds = self._recordings, self._carried.kinds
        spans = recordings.spans.pair.names if recordings.spans else ()
        names = [name for name in kinds if name not in (*self.columns, *spans, *OF_THE_AUDIO)]
        rows = list(self._cells(names, TRIED_ROWS)) if names else []
        return [
            name
            for name in names
            if name == recordings.request.regions
            or TimeColumn.named(name).role in ("start", "end", "offset")
            or any(looks_like_stamps(row[name]) for row in rows)
        ]

    def left_behind(self) -> list[str]:
        """Named now, but not when an earlier trim cut the audio."""
        behind = set[str]()
        for step in read_ledger(self._recordings.source):
            if step.command == COMMAND and step.facts.get("clips_cut"):
                asked = step.settings.get("times", ())
                shifted = {name_key(n) for each in asked for n in (each, each.rpartition(":")[0])}
                behind |= {name for name in self.stamps.units if name_key(name) not in shifted}
        return sorted(behind)

    def _cells(self, names: list[str], most: int | None = None) -> Iterator[dict[str, Any]]:
        return self._carried.columns.values(names, self._recordings.measured[:most])

    def _keys(self) -> list[str]:
        """Each row's name, if that tells it from the others, and otherwise its audio."""
        recordings, spans = self._recordings, self._recordings.spans
        places = [spans.suffix(row) if spans else "" for row in recordings.rows.tolist()]
        names = [f"{name or ''}{at}" for name, at in zip(self._carried.names, places, strict=True)]
        is_named = all(self._carried.names) and (
            not recordings.source.embedded_audio
            or len(set(zip(names, self._carried.parts, strict=True))) == len(names)
        )
        if is_named:
            return names
        found = zip(recordings.read(), places, strict=True)
        return [_digest(audio) + place for (audio, _), place in found]

    def _try_stamps(self) -> None:
        """A wrong name or unit is refused now, and not when the folder is half written."""
        recordings, names = self._recordings, list(self.stamps.units)
        if recordings.spans and (own := set(names) & set(recordings.spans.pair.names)):
            raise InputError(
                f"{quote_all(sorted(own))} say where each row lies in its recording. Leave them "
                "out of --times; or, if they are times within a row, add --spans none."
            )
        for name in names:
            alone = Stamps({name: self.stamps.units[name]})
            tried: dict[int, dict[str, Any]] = {}
            for row, cells in enumerate(self._cells([name])):
                if alone.extent(cells, 1).latest and len(tried) < TRIED_ROWS:
                    tried[row] = cells
            outside = []
            rows = recordings.read(np.array(list(tried), int))
            for (audio, _), cells in zip(rows, tried.values(), strict=True):
                with suppress(UnreadableAudioError), Native(audio) as native:
                    latest = alone.extent(cells, native.rate).latest
                    outside.append(latest > native.seconds + SLACK_SECONDS)
                    if not outside[-1]:
                        break
            if outside and all(outside):
                raise InputError(
                    f"The times in {quote(name)} lie past the end of their clips. They must count "
                    "from the start of the row. If they are not seconds, give --times "
                    "COL:ms or COL:samples."
                )


def _classes(recordings: Recordings) -> tuple[str | None, list[str]]:
    """The label that was named, or that `check` would choose. Rows without one are a class."""
    request, columns, joined = recordings.request, recordings.columns, recordings.joined
    none = None, [""] * len(recordings.rows)
    if request.label is not None:
        is_declined = request.label.lower() == "none" and request.label not in columns
        if (
            is_declined
            or len(distinct(columns[find_column(columns, request.label, "--label")])) < 2
        ):
            return none
    # The speaker is no matter here, but knowing it may settle which column is the label.
    for asked in (request, replace(request, group="none")):
        try:
            found = label_rows(
                columns, recordings.source, asked, recordings.audio, joined.keys, joined.shared_keys
            )
            return found.label, [name or "" for name in found.labels]
        except InputError:
            if request.label is not None and asked.group is not None:
                raise
    return none


def _digest(audio: RowAudio) -> str:
    stored = whole(audio)
    data = stored.samples.tobytes() if isinstance(stored, Waveform) else stored or b""
    return xxhash.xxh3_64_hexdigest(
        data.encode(errors="replace") if isinstance(data, str) else data
    )

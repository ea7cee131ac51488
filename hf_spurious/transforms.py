"""The steps of the pass as `.map` transforms. docs/transforms.md describes their columns."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal

import numpy as np
from datasets import Features, List, Value
from datasets.formatting.formatting import LazyBatch, LazyDict

from .audio.chunks import Chunking
from .audio.cutting import decode_row
from .audio.mfcc import HOP, NO_FRAMES, mfcc_within
from .audio.profile import PROFILE_SIZE, sound_profile
from .audio.segments import frame_mask
from .audio.stored import StoredAudio, stored_audio
from .column_names import DETECTION_COLUMNS
from .detector_names import MANUAL
from .detectors.kinds import Detector, automatic, identity, parse, prepared
from .errors import InputError, UnreadableAudioError
from .measure.detection import METHOD_VERSION, Detection
from .measure.given import GIVEN
from .measure.row import detect_row
from .phrasing import quote, quote_all
from .regions.in_rows import columns_of_turns, given_before, given_in_cells
from .request import as_text
from .rows.row_spans import span_pair
from .rows.times import time_pairs
from .settings import ChunkSettings, DetectorSettings

AUDIO_FIELDS = {"bytes", "path", "array", "sampling_rate"}
NO_SPANS = (
    "The transforms cut no spans. `check` and the commands do, and `hf-spurious trim` writes a "
    "file for each. To use each row's whole audio, pass spans='none'."
)
DETECTION_TYPES = {
    "speech_segments": List(List(Value("float64"))),
    "non_speech_segments": List(List(Value("float64"))),
    "speech_detection": {
        "seconds": Value("float64"),
        "problem": Value("string"),
        "error": Value("string"),
        "settings": Value("string"),
        "audio_digest": Value("string"),
    },
}
CHUNK_TYPES = {
    "feature_chunks": List(List(List(Value("float32")))),
    "feature_info": {
        "length": Value("int64"),
        "step": Value("int64"),
        "profile": List(Value("float32")),
        "settings": Value("string"),
        "audio_digest": Value("string"),
    },
}


class RowTransform:
    """Works on a row or a batch. It holds settings only, so it can be hashed and pickled."""

    types: ClassVar[dict[str, Any]] = DETECTION_TYPES

    def __init__(
        self,
        audio: str = "audio",
        regions: str | None = None,
        *,
        spans: Literal["none"] | None = None,
        **settings: Any,
    ) -> None:
        if spans not in (None, "none"):
            raise InputError(NO_SPANS)
        self.takes_whole_files = bool(spans)
        self.audio, self.regions = audio, regions and os.fspath(regions)
        chosen = prepared(DetectorSettings(**settings), has_regions=regions is not None)
        # Plain values hash alike in every process, which the cache needs. A model does not.
        self.settings = chosen.model_dump() if settings or regions else {}
        self.names_detector = bool(settings.get("detector"))
        self.version = METHOD_VERSION  # `datasets` hashes an object's state, not its code
        self.detectors = list(map(identity, automatic(chosen)))

    def __call__(self, rows: Mapping[str, Any], *_indices_and_rank: Any) -> dict[str, Any]:
        _check_rows(rows, self.audio)
        marked = columns_of_turns(self.regions, list(rows)) if self.regions else []
        read = [self.audio, *marked, *DETECTION_COLUMNS, *self.reads(list(rows))]
        pairs = [] if self.takes_whole_files else time_pairs(rows)
        pairs = [pair for pair in pairs if pair.start.name not in read]  # those lie within the row
        times = [name for pair in pairs for name in pair.names]
        is_batch, each_row = _unpack(rows, [n for n in dict.fromkeys(read + times) if n in rows])
        results = []
        for row in each_row:
            audio = _audio_in(row, self.audio)
            if pair := span_pair(audio, {name: _as_cell(row[name]) for name in times}, pairs):
                raise InputError(
                    f"By {quote_all(pair.names)}, a row is part of its audio. {NO_SPANS}"
                )
            results.append(self.transform(audio, row))
        if not isinstance(rows, LazyDict):
            results = [{name: _as_lists(cell) for name, cell in row.items()} for row in results]
        if not is_batch:
            return results[0]
        return {name: [result[name] for result in results] for name in next(iter(results), ())}

    def features(self, base: Features | None) -> Features:
        """`base` and the columns that this adds, to pass as `.map(features=)`."""
        if base is None:
            raise InputError(
                "The stream's features are unknown. Pass features= to each earlier map, "
                "or give its columns as a datasets.Features."
            )
        return Features({**base, **self.types}).copy()

    def transform(self, audio: StoredAudio, row: Mapping[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def reads(self, columns: list[str]) -> list[str]:
        """The other columns that `transform` needs."""
        return []

    def settings_for(self, row: Mapping[str, Any]) -> DetectorSettings:
        """Unless told otherwise, follow the `SpeechSegments` that ran before."""
        known = Detection.from_columns(row)
        if not self.settings and known:
            return known.detector_settings
        own = DetectorSettings(**self.settings)
        if known and self._follows_turns(known):
            return own.model_copy(update={"detector": known.detector_settings.detector})
        return own

    def known_of(self, audio: StoredAudio, row: Mapping[str, Any]) -> Mapping[str, Any]:
        """The row, with any turns that were marked by hand: no detector could find them again."""
        if self.regions:
            cells = {name: row[name] for name in columns_of_turns(self.regions, list(row))}
            return {GIVEN: given_in_cells(audio, cells, self.settings_for(row))}
        known = Detection.from_columns(row)
        if not known or not self._follows_turns(known):
            return row
        return {GIVEN: given_before(audio, known, is_kept=not self.settings)}

    def _follows_turns(self, known: Detection) -> bool:
        is_manual = Detector(MANUAL) in parse(known.detector_settings.detector)
        return is_manual and not (self.regions or self.names_detector)


class SpeechSegments(RowTransform):
    """Adds `speech_segments`, `non_speech_segments` and `speech_detection`.

    >>> ds = ds.map(SpeechSegments(speech_threshold=0.3), batched=True)  # doctest: +SKIP
    """

    def transform(self, audio: StoredAudio, row: Mapping[str, Any]) -> dict[str, Any]:
        known = self.known_of(audio, row) if self.regions else None
        return detect_row(audio, DetectorSettings(**self.settings), known).to_columns()


class NonSpeechMask(RowTransform):
    """Adds `non_speech_mask`: a value for each 10 ms, true where it is wholly non-speech."""

    types = DETECTION_TYPES | {"non_speech_mask": List(Value("bool"))}

    def transform(self, audio: StoredAudio, row: Mapping[str, Any]) -> dict[str, Any]:
        found = detect_row(audio, self.settings_for(row), self.known_of(audio, row))
        mask = frame_mask(found.non_speech, found.length // HOP, HOP)
        return found.to_columns() | {"non_speech_mask": mask}


class FeatureChunks(RowTransform):
    """Adds `feature_chunks`, of shape (chunks, 100 * seconds, 40), and `feature_info`."""

    types = DETECTION_TYPES | CHUNK_TYPES

    def __init__(self, seconds: float = 1, audio: str = "audio", **settings: Any) -> None:
        super().__init__(audio, **settings)
        valid = ChunkSettings(chunk_seconds=seconds).chunk_seconds
        if valid is None:
            raise InputError("FeatureChunks cannot adapt to the data. Pass seconds= a number.")
        self.chunking = Chunking.of(valid)

    def transform(self, audio: StoredAudio, row: Mapping[str, Any]) -> dict[str, Any]:
        settings, known = self.settings_for(row), self.known_of(audio, row)
        try:
            _, signal = decode_row(audio)
        except UnreadableAudioError as error:
            found = Detection.failed(error, settings)
            frames, profile = NO_FRAMES, np.zeros(PROFILE_SIZE, np.float32)
        else:
            with signal:
                found = Detection.of(signal, settings, known)
                frames, profile = mfcc_within(signal, found.non_speech), sound_profile(signal)
        info = {
            "length": self.chunking.length,
            "step": self.chunking.step,
            "profile": profile,
            # A later transform may replace the segments. These show what the chunks came from.
            "settings": found.settings,
            "audio_digest": found.digest,
        }
        chunks = {"feature_chunks": self.chunking.cut(frames), "feature_info": info}
        return found.to_columns() | chunks


def _check_rows(rows: Any, audio: str) -> None:
    if hasattr(rows, "columns"):
        raise InputError(
            "The transforms do not take Arrow, pandas or Polars tables. "
            "Call with_format(None) before map, and set the format afterwards."
        )
    is_mapping = isinstance(rows, Mapping)
    if is_mapping and audio in rows:
        return
    if not is_mapping or (len(rows) > 1 and set(rows) <= AUDIO_FIELDS):
        raise InputError(
            "The transforms take whole rows, not one column. "
            "Leave out input_columns, and name the column with audio=."
        )
    raise InputError(
        f"There is no column {quote(audio)}. Pass audio= one of: {quote_all(rows, 12)}."
    )


def _audio_in(row: Mapping[str, Any], name: str) -> StoredAudio:
    cell = row[name]
    audio = stored_audio(cell)
    # A single number is from a row of bare samples, which looks like a batch.
    if audio is None and (isinstance(cell, list | int | float) or hasattr(cell, "__array__")):
        raise InputError(
            f"The column {quote(name)} holds bare numbers or lists. Give each row a path, "
            "a file's bytes, or {'array': samples, 'sampling_rate': rate}."
        )
    return audio


def _unpack(rows: Mapping[str, Any], names: list[str]) -> tuple[bool, Iterator[Mapping[str, Any]]]:
    """Whether it is a batch, and the named cells of each row. The first name is the audio."""
    if isinstance(rows, LazyDict):
        # Read as stored: asking for the audio would have `datasets` decode it, with torchcodec.
        table = rows.pa_table.select(names)
        stored = (table.slice(at, 1).to_pylist()[0] for at in range(len(table)))
        return isinstance(rows, LazyBatch), stored
    audio = rows[names[0]]
    if not isinstance(audio, list | np.ndarray) or not len(audio):
        return False, iter([rows])
    cells = zip(*(rows[name] for name in names), strict=True)
    return True, (dict(zip(names, row, strict=True)) for row in cells)


def _as_cell(value: Any) -> str | None:
    """A number may be one of numpy's or torch's."""
    return as_text(value.tolist() if hasattr(value, "tolist") else value)


def _as_lists(cell: Any) -> Any:
    """A stream can infer a column's type only from arrays of one dimension."""
    is_nested = isinstance(cell, np.ndarray) and cell.ndim > 1
    return [_as_lists(part) for part in cell] if is_nested else cell

"""Trimming as a `.map` transform."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from datasets import Audio, Features, LargeList, List, Value

from ..audio.encode import encode
from ..audio.native import Native
from ..audio.stored import StoredAudio
from ..column_names import CATEGORY
from ..errors import UnreadableAudioError
from ..policy import Policy
from ..policy.trim import TrimPolicy
from ..rows.labels import as_number
from ..rows.times import TimeColumn
from ..settings import TrainerSettings
from ..transforms import RowTransform
from ..writing.carrying import OF_THE_AUDIO, is_length, new_length
from .clip import COLUMNS, CUT_END, CUT_START, KEPT_EDGES, PAD, RESULT, has_kept_edges, trim_clip
from .cut import Cut
from .drawing import chance
from .stamps import COUNTED_UNITS, Stamps, is_time

VERSION = 2  # raise it when the same audio would be cut elsewhere
UNREADABLE = "unreadable"


class Trim(RowTransform):
    """Replaces the audio with its trimmed form, and adds the columns that `trim` adds.

    >>> ds = ds.map(Trim(pad_ms=150, times=["words"]), batched=True)  # doctest: +SKIP
    """

    types: ClassVar[dict[str, Any]] = {
        KEPT_EDGES: Value("bool"),
        RESULT: Value("string"),
        PAD: Value("float64"),
        CUT_START: Value("float64"),
        CUT_END: Value("float64"),
    }

    def __init__(
        self,
        audio: str = "audio",
        *,
        policy: Policy | str | os.PathLike[str] | None = None,
        seed: int = 0,
        **options: Any,
    ) -> None:
        changes = {name: options.pop(name) for name in TrimPolicy.model_fields if name in options}
        super().__init__(audio, **options)
        self.rules = Policy.load(policy, trim=changes).trim.model_dump()
        self.seed, self.trim_version = TrainerSettings(seed=seed).seed, VERSION

    def reads(self, columns: list[str]) -> list[str]:
        stamps = Stamps.named(self.rules["times"], columns)
        return [*stamps.units, *COLUMNS, CATEGORY, *OF_THE_AUDIO, *filter(is_length, columns)]

    def features(self, base: Features | None) -> Features:
        features = super().features(base)
        if not isinstance(features.get(self.audio), Audio):
            features[self.audio] = Audio(decode=False)
        for name, unit in Stamps.named(self.rules["times"], list(features)).units.items():
            features[name] = _with_fractions(features[name], name, unit)
        return features

    def transform(self, audio: StoredAudio, row: Mapping[str, Any]) -> dict[str, Any]:
        policy = TrimPolicy(**self.rules)
        stamps = Stamps.named(policy.times, list(row))
        same = {name: row[name] for name in row if name in stamps.units or is_length(name)}
        same |= {name: None for name in OF_THE_AUDIO if name in row}  # they describe the old audio
        path = _path(row[self.audio])
        try:
            native = Native(audio)
        except UnreadableAudioError:
            stored = {"bytes": audio if isinstance(audio, bytes) else b"", "path": path}
            added = {KEPT_EDGES: False, RESULT: UNREADABLE, PAD: policy.pad_ms}
            return same | added | {CUT_START: 0.0, CUT_END: 0.0, self.audio: stored}
        with native, io.BytesIO() as file:
            is_drawn = chance(native.signal.digest, self.seed) < policy.untrimmed_share
            keeps_edges = is_drawn and has_kept_edges(row) is not False
            settings, known = self.settings_for(row), self.known_of(audio, row)
            done = trim_clip(native, policy, settings, known, row, stamps, keeps_edges)
            encode(done.cut.blocks(native), native.form, file)
            stored = {"bytes": file.getvalue(), "path": _name(path, native.form.container)}
        lengths = {n: _new_cell(row[n], native, done.cut) for n in row if is_length(n)}
        return same | lengths | done.columns | {self.audio: stored}


def _with_fractions(feature: Any, name: str, unit: str | None) -> Any:
    """Whole seconds do not stay whole."""
    unit = TimeColumn.named(name).unit or unit
    if isinstance(feature, Mapping):
        return {
            key: _with_fractions(own, key, unit) if is_time(key) or _is_nested(own) else own
            for key, own in feature.items()
        }
    if isinstance(feature, List | LargeList):
        own = _with_fractions(feature.feature, name, unit)
        return List(own, feature.length) if isinstance(feature, List) else LargeList(own)
    is_whole = isinstance(feature, Value) and "int" in feature.dtype
    return Value("float64") if is_whole and unit not in COUNTED_UNITS else feature


def _is_nested(feature: Any) -> bool:
    return isinstance(getattr(feature, "feature", feature), Mapping)


def _path(cell: Any) -> str:
    cell = getattr(cell, "_hf_encoded", None) or cell
    path = cell.get("path") if isinstance(cell, Mapping) else cell
    return str(path) if isinstance(path, str | os.PathLike) else ""


def _name(path: str, container: str) -> str:
    """Given a path that exists, `datasets` would drop the bytes for that file."""
    stem = Path(path).stem
    return stem and f"{stem}{'.trimmed' * Path(f'{stem}.{container}').exists()}.{container}"


def _new_cell(cell: Any, native: Native, cut: Cut) -> Any:
    """A cell that did not give the old length is of something else, and stays."""
    value = as_number(str(cell))
    if not value or cut == Cut(0, native.length):
        return cell
    new = new_length(value, (native.length, native.rate), (cut.stop - cut.start, native.rate))
    return cell if new is None else str(new) if isinstance(cell, str) else new

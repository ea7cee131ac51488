"""Enhancement as a `.map` transform."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal

from datasets import Audio, Value

from ..audio.encode import encode
from ..audio.native import Native
from ..audio.stored import StoredAudio
from ..errors import UnreadableAudioError
from ..transforms import RowTransform
from .engine import VERSION, Treatment
from .weights import Model


class Enhance(RowTransform):
    """Adds `enhanced_audio`, as 24-bit FLAC, and `enhancement_error`: why a row has none, or "".

    >>> ds = ds.map(Enhance(resample=16_000), batched=True)  # doctest: +SKIP
    """

    types: ClassVar[dict[str, Any]] = {
        "enhanced_audio": Audio(decode=False),
        "enhancement_error": Value("string"),
    }

    def __init__(
        self,
        audio: str = "audio",
        *,
        resample: int | None = None,
        model: Model = None,
        spans: Literal["none"] | None = None,
    ) -> None:
        super().__init__(audio, spans=spans)
        treatment = Treatment.of(True, resample, model)
        self.rate, self.weights, self.version = treatment.rate, str(treatment.weights), VERSION

    def transform(self, audio: StoredAudio, row: Mapping[str, Any]) -> dict[str, Any]:
        data, problem = b"", ""
        try:
            with Native(audio) as native, io.BytesIO() as file:
                encode(*Treatment(self.rate, Path(self.weights)).applied(native), file)
                data = file.getvalue()
        except UnreadableAudioError as error:
            problem = str(error)
        # None has no type. And given a path that exists, `datasets` would drop the bytes for it.
        return {"enhanced_audio": {"bytes": data, "path": ""}, "enhancement_error": problem}

"""The sorting as a `.map` transform. It changes no column, and neither drops nor samples."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from datasets import List, Value

from ..audio.cutting import decode_row
from ..audio.segments import NO_SEGMENTS
from ..audio.signal import RATE
from ..audio.stored import StoredAudio
from ..audio.talk import measure_talk
from ..column_names import CATEGORY
from ..errors import UnreadableAudioError
from ..measure.caching import code_digest
from ..measure.detection import Detection
from ..policy import Policy
from ..request import LabelMap, Location, as_text
from ..rows.columns import find_column
from ..rows.text_column import choose_text
from ..transforms import RowTransform
from .cues import Models, hear
from .gaps import long_gaps
from .hearing import Stretch, hear_stretch
from .judging import judge_gap, judge_row
from .names import SPEECH, categories_in, read_map
from .transcripts import has_words


class Categorize(RowTransform):
    """Adds a row's category and its decision, which are "" for speech, and its sorted gaps.

    The arguments are those of `categorize`.

    >>> ds = ds.map(Categorize(), batched=True)  # doctest: +SKIP
    """

    types = {  # noqa: RUF012
        CATEGORY: Value("string"),
        "non_speech_decision": Value("string"),
        "long_gaps": List(List(Value("float64"))),
        "long_gap_categories": List(Value("string")),
    }

    def __init__(
        self,
        audio: str = "audio",
        *,
        policy: Policy | Location | None = None,
        text: str | None = None,
        category: str | None = None,
        category_map: LabelMap | None = None,
        tagger: Location | None = None,
        overlap_model: Location | None = None,
        device: str = "cpu",
        **settings: Any,
    ) -> None:
        super().__init__(audio, **settings)
        self.text, self.category, self.mapped = text, category, read_map(category_map)
        self.tables = {name: dict(table) for name, table in vars(Policy.load(policy)).items()}
        is_tagged = category is None or tagger is not None
        self.models = Models.of(tagger, overlap_model, device) if is_tagged else None
        self.code = code_digest(("categorizing/*.py", "categorizing/*.csv"))  # for the map's cache

    def reads(self, columns: list[str]) -> list[str]:
        return [name for name in self._columns(columns) if name]

    def transform(self, audio: StoredAudio, row: Mapping[str, Any]) -> dict[str, Any]:
        policy = Policy.load(None, **self.tables)
        text, column = self._columns(list(row))
        category, gaps, kinds = None, NO_SEGMENTS, []
        if column:
            (category,) = categories_in([as_text(row[column])], column, self.mapped)
        if text and has_words(as_text(row[text]), {tag for _, tag in policy.tags}):
            category = category or SPEECH
        if (models := self.models) and category in (None, SPEECH):
            with suppress(UnreadableAudioError), decode_row(audio)[1] as signal:
                category = category or judge_row(hear(signal, models, not text), bool(text))[0]
                if category == SPEECH:
                    found = Detection.of(signal, self.settings_for(row), self.known_of(audio, row))
                    gaps = long_gaps(
                        found.speech, found.non_speech, found.length, policy.categorize
                    )
                    level = measure_talk(signal, found.speech).get("speech_db", np.nan)
                    heard = (hear_stretch(signal, Stretch("", *gap), models) for gap in gaps)
                    kinds = [judge_gap(cues, level).category for cues in heard]
        decision = dict(policy.decisions).get(category or SPEECH, "")
        values = category if decision else "", decision, gaps / RATE, np.array(kinds, str)
        return dict(zip(self.types, values, strict=True))

    def _columns(self, names: list[str]) -> tuple[str | None, str | None]:
        columns: dict[str, Any] = {name: [] for name in names if name != self.audio}
        category = self.category and find_column(columns, self.category, "category=")
        return choose_text(columns, self.text), category

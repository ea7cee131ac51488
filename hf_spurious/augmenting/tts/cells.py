"""Which cells of a row would be untrue of a new row with other words."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import mean

from ... import lineage
from ...column_names import (
    AUDIO_NAMES,
    ID_ENDINGS,
    SESSION_NAMES,
    SPEAKER_NAMES,
    name_key,
    name_words,
)
from ...rows.text_column import TEXT_WORDS
from ...rows.times import TimeColumn
from ...sources.roles import SOURCE_RECORDING
from ...sources.source import Column
from ...writing.carrying import OF_THE_AUDIO, RATE_NAMES, is_length
from ..cast import Cast

OF_THE_WORDS = TEXT_WORDS | {
    *("word", "sentences", "prompt", "script", "translation", "token", "tokens", "caption"),
    *("phone", "phones", "phoneme", "phonemes", "phonetic", "ipa", "syllables", "wer", "cer"),
    *("alignment", "alignments", "timestamp", "timestamps", "segment", "segments", "turns"),
    *("pause", "pauses", "wpm", "utt", "utterance", "clip", "md5", "sha256", "checksum", "hash"),
}
ROW_NAMES = {*ID_ENDINGS, *AUDIO_NAMES, "stem"}
PROSE = 4  # words in a cell


def stale_columns(cast: Cast) -> list[str]:
    """Those that name or time a row's words, hold prose, or change from take to take."""
    corpus, source = cast.corpus, cast.corpus.source
    kept = {corpus.labelling.label, corpus.labelling.group, "split", "config", SOURCE_RECORDING}
    kept |= {*lineage.COLUMNS, *(name_key(each.column) for each in corpus.request.where)}
    # The writer sees to these itself.
    kept |= {corpus.audio, *source.embedded_audio, *filter(source.holds_files, source)}
    kept |= {*OF_THE_AUDIO, *RATE_NAMES, *filter(is_length, corpus.columns)}
    kept |= {*SPEAKER_NAMES, *SESSION_NAMES}
    takes = defaultdict[tuple[str | None, str | None], list[int]](list)
    for row in cast.lenders.tolist():
        takes[cast.speakers[row], cast.labels[row]].append(row)
    several = [rows for rows in takes.values() if len(rows) > 1]

    def is_stale(name: str) -> bool:
        if name not in corpus.columns:  # a list, such as the times of words
            return True
        cells = corpus.columns[name]
        return _is_named_so(name) or _is_prose(cells, takes.values()) or _varies(cells, several)

    names = dict.fromkeys([*corpus.columns, *source.nested])
    return [name for name in names if not kept & {name, name_key(name)} and is_stale(name)]


def _is_named_so(name: str) -> bool:
    is_time = TimeColumn.named(name).role is not None
    return is_time or name_key(name) in ROW_NAMES or bool(OF_THE_WORDS & {*name_words(name)})


def _is_prose(cells: Column, takes: Iterable[list[int]]) -> bool:
    """A long phrase that many speakers share, such as a diagnosis, is none."""
    texts = [text for rows in takes if (text := cells[rows[0]])]
    return 2 * len(set(texts)) > len(texts) and mean(len(t.split()) for t in texts) >= PROSE


def _varies(cells: Column, takes: list[list[int]]) -> bool:
    filled = [seen for rows in takes if any(seen := {cells[row] for row in rows})]
    return 2 * sum(len(seen) > 1 for seen in filled) > len(filled)

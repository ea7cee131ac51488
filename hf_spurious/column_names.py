"""What people call their columns. Names are compared without case, spaces or punctuation."""

import re
from collections.abc import Collection

LEAST_NAMES = 4


def name_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def name_words(name: str) -> list[str]:
    """`utt` and `id`, for `utt_id` or `uttID`."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def look_like_names(values: Collection[str]) -> bool:
    """Such as `s07`, `1001` or `FC02`, which a card must not show: they may be people."""
    numbered = sum(bool(re.search(r"\d\d|[^\W\d][-_ ]?\d", value)) for value in values)
    return numbered >= max(LEAST_NAMES, 0.75 * len(values))


def _keys(names: str) -> tuple[str, ...]:
    return tuple(map(name_key, names.split()))


ID_ENDINGS = _keys("id ids idx index uuid no num number code")


def _with_ids(names: str) -> tuple[str, ...]:
    endings = ("", "name", *ID_ENDINGS)
    return tuple(key + ending for key in _keys(names) for ending in endings)


# In order of preference.
AUDIO_NAMES = _keys(
    "audio file_name audio_file_name audio_path audio_filepath audio_file path file_path file "
    "wav wav_path wav_file speech recording"
)
LABEL_NAMES = _keys("label labels")
# As often a fact about a row as its label.
WEAK_LABEL_NAMES = _with_ids("status group language lang accent dialect")
OTHER_LABEL_NAMES = WEAK_LABEL_NAMES + _with_ids(
    "label class classification target category emotion sentiment intent intent_class diagnosis dx "
    "condition pathology key keyword word command digit"
)
SPEAKER_NAMES = _keys("speaker_label spk_label") + _with_ids(
    "speaker spk spkr talker reader client subject subj participant patient person actor user "
    "sprecher proband locuteur hablante locutor paciente sujeto"
)
BARE_ID_NAMES = _keys("id pid uid")
SESSION_NAMES = _with_ids("session recording video chapter")
# Their values may be people or files, so no card shows them.
PRIVATE_NAMES = {*SPEAKER_NAMES, *SESSION_NAMES, *AUDIO_NAMES, "id", "name", "stem"}
NEVER_LABEL_NAMES = _keys(
    "id index unnamed0 split duration length start end offset sampling_rate sample_rate text "
    "transcript transcription sentence notes comment audio_channel"
)
KNOWN_NAMES = frozenset(
    (*AUDIO_NAMES, *LABEL_NAMES, *OTHER_LABEL_NAMES, *SPEAKER_NAMES, *SESSION_NAMES)
).union(NEVER_LABEL_NAMES, _keys("name age sex gender score utt utt_id utterance utterance_id"))
# What a table with no header calls its columns.
NUMBERED_NAME = re.compile(r"column\d+")
# Row numbers that pandas leaves behind, and a recording's extent in any unit.
BOOKKEEPING_NAME = re.compile(
    r"unnamed\d*|(index)?level\d+|(n|num)(samples|frames)"
    r"|(audio|file|clip|wav)?(duration|dur|length|size|start|end|offset)(time)?"
    r"(in)?(s|secs?|seconds|ms|samples|frames|bytes)?"
)


def is_id_name(name: str) -> bool:
    """Whether numbers under this name say who or what, rather than how many or which row."""
    key, words = name_key(name), name_words(name)
    names = (*SPEAKER_NAMES, *SESSION_NAMES, *AUDIO_NAMES, *BARE_ID_NAMES, "utt", "name")
    return key in names or "id" in words or (len(words) > 1 and words[-1] in ("code", "uuid"))


# What `SpeechSegments` adds.
DETECTION_COLUMNS = ("speech_segments", "non_speech_segments", "speech_detection")
# What `categorize` adds. It is blank for speech.
CATEGORY = "non_speech_category"
# What we call a manifest's recording, and the channels of its file that a row takes.
RECORDING, CHANNEL = "recording_id", "audio_channel"

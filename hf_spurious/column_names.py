"""What people call their columns. Names are compared without case, spaces or punctuation."""

import re


def name_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _keys(names: str) -> tuple[str, ...]:
    return tuple(map(name_key, names.split()))


def _with_ids(names: str) -> tuple[str, ...]:
    endings = ("", "id", "ids", "name", "no", "number", "code")
    return tuple(key + ending for key in _keys(names) for ending in endings)


# In order of preference.
AUDIO_NAMES = _keys(
    "audio file_name audio_file_name audio_path audio_filepath audio_file path file_path file "
    "wav wav_path wav_file speech recording"
)
LABEL_NAMES = _keys("label labels")
OTHER_LABEL_NAMES = _with_ids(
    "label class classification target category emotion sentiment intent intent_class diagnosis dx "
    "condition pathology status group key keyword word command digit language lang accent dialect"
)
SPEAKER_NAMES = _with_ids(
    "speaker spk spkr talker reader client subject subj participant patient person actor user"
)
SESSION_NAMES = _with_ids("session recording video chapter")
NEVER_LABEL_NAMES = _keys(
    "id index unnamed0 split duration length start end offset sampling_rate sample_rate text "
    "transcript transcription sentence notes comment"
)

# What `SpeechSegments` adds.
DETECTION_COLUMNS = ("speech_segments", "non_speech_segments", "speech_detection")

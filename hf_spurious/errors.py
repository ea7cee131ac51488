"""The errors that we raise on purpose."""


class InputError(ValueError):
    """The data or the settings cannot be used. The message names the cause and the cure."""


class UnreadableAudioError(Exception):
    """One recording cannot be decoded. Its row is skipped and counted; the run goes on."""

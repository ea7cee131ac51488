"""The errors that we raise on purpose."""


class InputError(ValueError):
    """The data or the settings cannot be used. The message names the cause and the cure."""


class PublicError(InputError):
    """Its message names no speaker, file or local path, so a public log may show all of it."""


def from_newer_version(what: str, found: object, known: int) -> PublicError:
    return PublicError(
        f"A newer hf-spurious wrote {what} (format {found}; this one reads {known}). "
        "Upgrade hf-spurious, and try again."
    )


def is_out_of_memory(error: BaseException) -> bool:
    """The system kills a worker that takes too much."""
    return isinstance(error, MemoryError) or type(error).__name__ == "TerminatedWorkerError"


class UnreadableAudioError(Exception):
    """One recording cannot be decoded. Its row is skipped and counted; the run goes on."""

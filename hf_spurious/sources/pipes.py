"""Manifests may give a shell command in place of a file. We read such commands, and run none."""

import shlex
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..phrasing import quote

# The options that leave the sound as we would decode it, with the values that each may take.
TO_WAV, AT_16_KHZ, ANY_LEVEL = ("wav",), ("16000", "16k"), ("quiet", "error", "warning", "panic")
HARMLESS_OPTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "cat": {},
    "flac": dict.fromkeys(
        ("-c", "-d", "-s", "-cd", "-dc", "-cds", "-dcs", "--decode", "--stdout", "--silent"), ()
    ),
    "sph2pipe": {"-f": (*TO_WAV, "rif"), "-p": (), "-c": ("1", "2")},
    "sox": {
        "-t": (*TO_WAV, "flac", "mp3", "sph"),
        "-r": AT_16_KHZ,
        "-b": ("16",),
        "-c": ("1",),
        "-e": ("signed", "signed-integer"),
        "-": (),
    },
    "ffmpeg": {
        **dict.fromkeys(("-i", "-", "pipe:1", "pipe:", "-nostdin", "-hide_banner", "-vn"), ()),
        **dict.fromkeys(("-v", "-loglevel"), ANY_LEVEL),
        **dict.fromkeys(("-acodec", "-c:a"), ("pcm_s16le",)),
        "-f": TO_WAV,
        "-ar": AT_16_KHZ,
        "-ab": ("16",),
        "-ac": ("1",),
    },
}


def decoded_file(command: str, manifest: Path) -> tuple[str, int | None]:
    """The file that a command only decodes, and the one channel that it takes, if it does.

    >>> decoded_file("sph2pipe -f wav -p -c 2 /data/sw02001.sph |", Path("wav.scp"))
    ('/data/sw02001.sph', 1)
    """
    if found := _decoded_file(command.strip().removesuffix("|")):
        return found
    raise InputError(
        f"{quote(manifest)} gives a command that does more than decode one file: {quote(command)}. "
        "Commands are never run. Save what each one gives as a file, and list those files."
    )


def _decoded_file(command: str) -> tuple[str, int | None] | None:
    if any(sign in command for sign in "|;&<>`$*"):
        return None
    try:
        program, *arguments = (
            shlex.split(command) if set(command) & set("'\"\\") else command.split()
        )
    except ValueError:
        return None
    program = PurePosixPath(program).name
    if (options := HARMLESS_OPTIONS.get(program)) is None:
        return None
    files, channel, words = [], None, iter(arguments)
    for word in words:
        if word not in options:
            files.append(word)
        elif options[word]:
            if (value := next(words, "")) not in options[word]:
                return None
            channel = int(value) - 1 if (program, word) == ("sph2pipe", "-c") else channel
    return (files[0], channel) if len(files) == 1 and not files[0].startswith("-") else None

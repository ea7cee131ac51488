"""What a file says about itself."""

import io
import struct
from dataclasses import dataclass
from typing import BinaryIO

import av
from av.container import InputContainer

from ..phrasing import encodable

# Other containers only estimate their duration from the bit rate.
STATES_ITS_DURATION = {"aiff", "flac", "matroska", "mov", "nistsphere"}
UNKNOWN_SIZE = 0x7FFF0000  # a WAV or AU file written to a pipe claims this many bytes or more


@dataclass(frozen=True)
class Header:
    """How a recording is stored. Nothing here follows its content, as a bit rate would."""

    container: str
    codec: str
    rate: int
    channels: int
    bit_depth: int | None
    encoder: str


def read_header(container: InputContainer) -> Header:
    stream = container.streams.audio[0]
    tags = {key.lower(): value for key, value in (container.metadata | stream.metadata).items()}
    return Header(
        container=_container_name(container),
        codec=stream.codec_context.codec.canonical_name,
        rate=stream.codec_context.sample_rate,
        channels=stream.codec_context.layout.nb_channels,
        bit_depth=_bit_depth(stream.codec_context),
        encoder=encodable(tags.get("encoder", "")),
    )


def promised_seconds(container: InputContainer) -> float:
    """The duration that the header states, or 0 if it states none."""
    stream = container.streams.audio[0]
    name = _container_name(container)
    # An MP3 starts late only if it has a LAME header, which also counts its frames.
    if name not in STATES_ITS_DURATION and not (name == "mp3" and stream.start_time):
        return 0
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0


def promised_bytes(file: BinaryIO) -> int:
    """The size that the file states, or 0. FFmpeg hides it when the file is cut short."""
    file.seek(0)
    start = file.read(28)
    match start[:4]:
        case b"RIFF" if (size := int.from_bytes(start[4:8], "little")) < UNKNOWN_SIZE:
            return size + 8
        case b".snd" if (size := int.from_bytes(start[8:12])) < UNKNOWN_SIZE:  # AU
            return size + int.from_bytes(start[4:8])
        case b"RF64":
            return int.from_bytes(start[20:28], "little", signed=True) + 8
        case b"riff" if (size := int.from_bytes(start[16:24], "little")) < 2**62:  # W64
            return size
        case b"caff":
            return _end_of_caf_data(file)
    return 0


def _end_of_caf_data(file: BinaryIO) -> int:
    end, size = 8, file.seek(0, io.SEEK_END)
    while end + 12 <= size:
        file.seek(end)
        name, length = struct.unpack(">4sq", file.read(12))
        if length < 0:  # written to a pipe
            break
        end += 12 + length
        if name == b"data":
            return end
    return 0


def _container_name(container: InputContainer) -> str:
    return container.format.name.split(",")[0]


def _bit_depth(context: av.AudioCodecContext) -> int | None:
    codec = context.codec.canonical_name
    if codec == "flac" and context.extradata:  # bits 103 to 107 of STREAMINFO
        return (int.from_bytes(context.extradata[12:14]) >> 4 & 0b11111) + 1
    if codec.startswith("pcm_"):
        return int("".join(filter(str.isdigit, codec)) or 8)
    return None

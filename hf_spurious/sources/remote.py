"""What the rest of the sources need to know of one whose files are not all here yet."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..results import HubOrigin

# Past either, a sample is checked unless the user asks for more rows.
LARGEST_DOWNLOAD = 4 * 10**9  # bytes
MOST_DOWNLOADS = 10_000  # separate recordings; the Hub allows a stranger 600 a minute


@dataclass(frozen=True)
class Remote:
    origin: HubOrigin
    folder: Path
    sizes: Mapping[str, int]  # of each file, under the path that it will have here
    download: Callable[[Iterable[str]], None]  # takes such paths, and ignores others
    # For a worker: downloads one file by its path in the repository, and gives where it lies there.
    download_there: Callable[[str], str]
    is_partly_listed: bool = False  # whether even the labels of some rows were left unread
    rows: int | None = None  # if so, how many there are in all, where that is known

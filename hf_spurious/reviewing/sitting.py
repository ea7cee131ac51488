"""One sitting at the page, from opening the data to the listener's last key."""

import logging
import os
import re
import sys
import webbrowser
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from ..errors import InputError
from ..measure.workers import measure
from ..opening import Opened, open_recordings
from ..phrasing import count, listing, quote
from ..regions import with_regions
from ..request import Location
from ..results import Result
from ..rows.corpus import choose_rows
from ..rows.recordings import Recordings
from ..saving import prepare_folder
from .board import Board
from .clips import Clips
from .file import FINE, NOISY, SPEECH
from .items import Item, Mark, Question
from .leaks import leak_items
from .matching import match
from .server import Server
from .store import Store

logger = logging.getLogger("hf_spurious")

LEAKS = Question(
    "Is anyone speaking?",
    (
        Mark(SPEECH, "s", "A voice, however faint. The check leaves it out."),
        Mark(NOISY, "d", "A cough, a breath or a laugh. The check leaves it out."),
        Mark(FINE, "f", "The room, with any hum or typing. That is the evidence."),
    ),
    "A recording marked speech or noisy is dropped. One marked fine is passed over.",
)
PULSE_SECONDS = 0.1  # on Windows, Ctrl-C cannot break an endless wait


@dataclass(frozen=True, repr=False)
class Reviewed(Result):
    path: Path
    total: int  # segments to hear
    done: int  # that have a mark, or whose recording has
    total_seconds: float
    done_seconds: float
    segments: dict[str, int]  # by mark
    recordings: dict[str, int]  # marked as a whole
    format: int = 1

    def __str__(self) -> str:
        marked = [f"{n:,} {mark}" for mark, n in self.segments.items() if n]
        marked += [f"{count(n, 'recording')} {mark}" for mark, n in self.recordings.items() if n]
        return (
            f"{self.done:,} of {count(self.total, 'segment')} done, {self.done_seconds / 60:,.1f} "
            f"of {self.total_seconds / 60:,.1f} minutes{': ' * bool(marked)}{listing(marked, 9)}. "
            f"Decisions are in {quote(self.path)}."
        )


OnReady = Callable[[str, Reviewed], None]


def review_leaks(
    source: Any,
    file: Location | None,
    port: int,
    open_browser: bool,
    on_ready: OnReady | None,
    options: Mapping[str, Any],
) -> Reviewed:
    store = Store(decisions_path(source, file), LEAKS.names)
    decisions = store.read()
    with Server(port) as server:
        opened = open_recordings(source, **options)
        rows, runtime = _rows_of_check(opened), opened.runtime
        decided, unmatched = match(rows, decisions, store.path)
        if unmatched:
            logger.warning(f"Kept as they are: {count(unmatched, 'decision')} about other rows.")
        measured = measure(rows.read(), len(rows.rows), opened.settings, runtime)
        if not (items := leak_items(rows, measured, decided, runtime)):
            raise InputError(
                "There is nothing to hear: no readable recording has both speech and a gap. "
                "`hf-spurious check` gives the reason for each."
            )
        del measured  # its frames fill temporary files
        return sit(server, LEAKS, rows, items, store, open_browser, on_ready)


def sit(
    server: Server,
    question: Question,
    rows: Recordings,
    items: Sequence[Item],
    store: Store,
    open_browser: bool,
    on_ready: OnReady | None,
) -> Reviewed:
    """Put any question about any items, until the listener finishes or interrupts."""
    store.create()
    server.board = board = Board(question, items, store)
    with closing(Clips(rows, items)) as server.clips:
        Thread(target=server.serve_forever, args=(PULSE_SECONDS,), daemon=True).start()
        try:
            with suppress(KeyboardInterrupt):
                (on_ready or _announce)(server.address, Reviewed(store.path, **board.progress()))
                if open_browser:  # some browsers do not return until they are closed
                    address = server.address_for_one_use()
                    Thread(target=webbrowser.open, args=(address,), daemon=True).start()
                while not server.is_finished.wait(PULSE_SECONDS):
                    pass
        finally:
            server.shutdown()
    return Reviewed(store.path, **board.progress())


def decisions_path(source: Any, file: Location | None, ending: str = "review.csv") -> Path:
    """Never inside the data, where it would be taken for a table of the recordings."""
    place = Path(source).expanduser().resolve() if isinstance(source, str | os.PathLike) else None
    if file is None:
        name = re.sub(r"[^\w-]+", "-", place.stem if place else "").strip("-")
        file = f"{name or 'dataset'}.{ending}"
    path = Path(file).expanduser()
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise InputError(f"Decisions are saved as CSV, so {quote(path)} must be a .csv file.")
    if place and path.resolve().is_relative_to(place):
        raise InputError(
            f"{quote(path)} would lie inside the data, and be taken for a table of recordings. "
            f"Choose another place, such as --review {quote(Path('~', path.name))}."
        )
    prepare_folder(path.parent)
    return path


def _rows_of_check(opened: Opened) -> Recordings:
    """`check` draws its sample by class and speaker. With no label there is none to follow."""
    rows = opened.recordings
    if rows.request.max_rows is None and rows.source.remote is None:
        return rows
    try:
        corpus = choose_rows(rows.source, rows.request)
    except InputError:
        return rows
    return with_regions(corpus, opened.settings, opened.runtime) if corpus.sample else rows


def _announce(address: str, state: Reviewed) -> None:
    print(f"{state}\nListen at {address}", file=sys.stderr, flush=True)

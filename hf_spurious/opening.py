"""How the commands other than `check` begin."""

import logging
from difflib import get_close_matches
from typing import Any, Generic, NamedTuple, TypeVar

from .detectors.kinds import prepared
from .errors import InputError
from .phrasing import count, listing, quote
from .regions import with_regions
from .request import READING, Location, Request
from .rows.corpus import Corpus, choose_rows
from .rows.recordings import Recordings, choose_recordings, sampled
from .runtime import Runtime
from .settings import Settings
from .sources import open_source

logger = logging.getLogger("hf_spurious")

Rows = TypeVar("Rows", bound=Recordings, covariant=True)


class Opened(NamedTuple, Generic[Rows]):
    recordings: Rows
    settings: Settings
    runtime: Runtime


def open_recordings(source: Any, *, samples: bool = True, **options: Any) -> Opened[Recordings]:
    """`options` are the arguments of `check` that say how to read the data, and single settings.

    `samples` applies `max_rows`, and logs what is read.
    With `downloads_later`, Parquet audio stays on the Hub until read.
    """
    request, settings, runtime = _ready(**options)
    recordings = every = choose_recordings(open_source(source, request, runtime), request)
    if samples and request.max_rows is not None:  # a copy must never lack rows unasked
        recordings = sampled(every)
    if samples:
        tell_what_is_read(recordings, len(recordings.rows) < len(every.rows))
    return Opened(with_regions(recordings, settings, runtime), settings, runtime)


def open_corpus(source: Any, **options: Any) -> Opened[Corpus]:
    """The same, with each row's class and speaker."""
    request, settings, runtime = _ready(**options)
    corpus = choose_rows(open_source(source, request, runtime), request, samples=False)
    return Opened(with_regions(corpus, settings, runtime), settings, runtime)


def tell_what_is_read(rows: Recordings, is_sample: bool) -> None:
    """As `Corpus.describe` does for rows with a label."""
    keys = dict.fromkeys(table.key for table in rows.joined.tables if table.key)
    read = f"{'a sample of ' * is_sample}{count(len(rows.rows), 'row')}: audio {quote(rows.audio)}"
    decisions = [f"Joined by {listing(keys)}."] * bool(keys) + [note.text for note in rows.notes]
    logger.info(" ".join([f"Reading {read}.", *decisions]))


def _ready(**options: Any) -> tuple[Request, Settings, Runtime]:
    request, settings, runtime = asked(**options)
    return request, prepared(settings, has_regions=request.regions is not None), runtime


def settings_of(base: Settings | Location | None, changes: dict[str, Any]) -> Settings:
    """Every unknown argument lands among the changes, a misspelt `label` too."""
    for name in sorted(changes.keys() - Settings.model_fields.keys() - READING):
        for meant in READING & set(get_close_matches(name, [*READING, *Settings.model_fields], 1)):
            raise InputError(f"There is no argument {quote(name)}. Did you mean {quote(meant)}?")
    return Settings.load(base, **changes)


def asked(
    *,
    settings: Settings | Location | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    cache: bool = True,
    progress: bool = True,
    downloads_later: bool = False,
    **options: Any,
) -> tuple[Request, Settings, Runtime]:
    """Sorts the arguments that every public function takes."""
    reading = {name: options.pop(name) for name in READING & options.keys()}
    chosen = settings_of(settings, options)
    request = Request.of(**reading, seed=chosen.seed, is_dry_run=downloads_later)
    return request, chosen, Runtime(jobs, device, progress, cache)

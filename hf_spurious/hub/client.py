"""Requests that wait out the Hub's passing troubles, and plain words for the lasting ones."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, TypeVar

import httpx2
from huggingface_hub import constants, errors, get_session
from huggingface_hub.utils import (  # type: ignore[attr-defined]
    build_hf_headers,
    hf_raise_for_status,
    parse_ratelimit_headers,
)

from .. import __version__
from ..errors import PublicError

logger = logging.getLogger("hf_spurious")
Result = TypeVar("Result")

TIMEOUT_SECONDS = 30
RETRIES, RETRIES_AT_FIRST_CONTACT = 6, 2
FIRST_PAUSE_SECONDS = 0.5  # doubles with each retry
MOST_WAITING_SECONDS = 660  # two of the Hub's five-minute windows
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
LOG_IN = "hf auth login"
GARBLED = "The token holds a character that no token has. Copy it again."


def is_garbled(token: str) -> bool:
    """The HTTP library would refuse it too, but would quote it."""
    return not (token.isascii() and token.isprintable()) or " " in token


def as_json(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise PublicError(
            "Something other than the Hub answered, such as a proxy or a network's log-in page. "
            "Check your connection, and HF_ENDPOINT if that is set."
        ) from None


def request(method: str, url: str, token: str | None, **options: Any) -> httpx2.Response:
    """One try. The token goes to the Hub alone, not to the servers that hold its files."""
    is_hub = url.startswith(f"{constants.ENDPOINT}/")
    headers = build_hf_headers(
        token=token if is_hub else False, library_name="hf-spurious", library_version=__version__
    )
    headers |= options.pop("headers", {})
    response = get_session().request(
        method, url, headers=headers, timeout=TIMEOUT_SECONDS, **options
    )
    hf_raise_for_status(response)
    return response


def patiently(call: Callable[[], Result], is_first_contact: bool = False) -> Result:
    """Call again after a rate limit, a server's error or a dropped connection."""
    waited = 0.0
    for retry in count():
        try:
            return call()
        except (httpx2.HTTPError, OSError, RuntimeError) as error:
            cause = _cause(error)
            is_unreachable = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
            retries = RETRIES_AT_FIRST_CONTACT if is_first_contact and is_unreachable else RETRIES
            pause = max(FIRST_PAUSE_SECONDS * 2**retry, _pause_asked_for(cause))
            waited += pause
            if not _may_pass(cause) or retry >= retries or waited > MOST_WAITING_SECONDS:
                raise
        if pause >= 5:
            trouble = "limits our rate" if _status(cause) == 429 else "did not answer"
            logger.info(f"The Hub {trouble}. Trying again in {pause:.0f} s.")
        time.sleep(pause)
    raise AssertionError("count() never ends")


@contextmanager
def explained(repo: str) -> Iterator[None]:
    """The Hub's errors become ours. Theirs hold URLs, and so the names of files."""
    try:
        yield
    except (httpx2.HTTPError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError) as error:
        raise PublicError(_explain(_cause(error), repo)) from error


def _explain(error: BaseException, repo: str) -> str:
    page, status = f"{constants.ENDPOINT}/datasets/{repo}", _status(error)
    copy = (
        "To work without a network, make a copy first and check that folder: "
        f"hf download {repo} --repo-type dataset --local-dir data"
    )
    if isinstance(error, errors.OfflineModeIsEnabled):
        return (
            f"{repo} is no local path, and HF_HUB_OFFLINE forbids asking the Hub. "
            f"Run: unset HF_HUB_OFFLINE. {copy}"
        )
    if isinstance(error, errors.GatedRepoError):
        return f"{repo} is gated. Accept its terms at {page}, then log in with: {LOG_IN}"
    if isinstance(error, errors.DisabledRepoError):
        return f"The Hub has disabled {repo}. See {page}"
    if isinstance(error, errors.RevisionNotFoundError):
        return (
            f"{repo} has no such revision. Leave out --revision, or list its branches and tags "
            f"with: git ls-remote {page}"
        )
    if isinstance(error, errors.RepositoryNotFoundError):
        return (
            f"There is no folder {repo}, and the Hub shows you no data set of that name. Check "
            f"the spelling. If it is private, set HF_TOKEN, or log in with: {LOG_IN}"
        )
    if status in (401, 403):
        return (
            f"The Hub refused your token for {repo}: it may have expired, or lack the permission. "
            f"Replace HF_TOKEN if that is set, or log in anew with: {LOG_IN} --force"
        )
    if status == 429:
        return (
            "The Hub's rate limit has not lifted. Try again later; files already downloaded are "
            f"kept. The limit is higher once you log in with: {LOG_IN}"
        )
    if status == 404:
        return f"The Hub lacks a file or a listing of {repo}. If HF_ENDPOINT is set, unset it."
    if status:
        return f"The Hub answered with error {status} for {repo}. Try again later."
    return (
        f"Cannot reach the Hub for {repo} ({type(error).__name__}). Check your network "
        f"connection and try again. {copy}"
    )


def _cause(error: BaseException) -> BaseException:
    """`hf_hub_download` reports most failures as a miss in its cache."""
    return error.__cause__ or error if isinstance(error, errors.LocalEntryNotFoundError) else error


def _status(error: BaseException) -> int | None:
    return error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None


def _may_pass(error: BaseException) -> bool:
    # When one thread loses its connection, huggingface_hub closes the client that all share.
    is_closed = isinstance(error, RuntimeError) and "client has been closed" in str(error)
    is_dropped = isinstance(error, httpx2.TransportError)
    return is_closed or is_dropped or _status(error) in PASSING_STATUSES


def _pause_asked_for(error: BaseException) -> float:
    if not isinstance(error, errors.HfHubHTTPError):
        return 0
    headers = error.response.headers
    if (limit := parse_ratelimit_headers(headers)) and not limit.remaining:
        return limit.reset_in_seconds + 1
    seconds = headers.get("Retry-After", "")
    return int(seconds) if seconds.isdigit() else 0

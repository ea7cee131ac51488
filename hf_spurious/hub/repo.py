"""One commit of a data set's repository: its files, whole or in part."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote, unquote

from huggingface_hub import constants, errors, get_token, hf_hub_download, hf_hub_url
from huggingface_hub.file_download import repo_folder_name
from tqdm import tqdm

from ..cache import Cache
from ..errors import InputError, PublicError
from ..runtime import Runtime
from .client import GARBLED, as_json, explained, is_garbled, patiently, request

Item = TypeVar("Item")
Result = TypeVar("Result")
CONNECTIONS = 8
REFUSALS = (401, 403, 410)


@dataclass(frozen=True)
class Repo:
    name: str
    commit: str
    token: str | None = field(repr=False)
    is_cached: bool = False  # whether parts of files are kept, as whole ones always are
    _locations: dict[str, str] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def at(
        cls, name: str, revision: str | None, token: str | None, is_cached: bool = False
    ) -> Self:
        """Every later request names the commit, so a push in mid-run changes nothing."""
        token = (token or "").strip() or None
        if is_garbled(token or get_token() or ""):
            raise PublicError(GARBLED)
        path = f"{name}/revision/{quote(revision, safe='')}" if revision else name
        url = f"{constants.ENDPOINT}/api/datasets/{path}"
        with explained(name):
            ask = partial(request, "GET", url, token, params={"expand": "sha"})
            info = as_json(patiently(ask, is_first_contact=True))
        return cls(info.get("id", name), info["sha"], token, is_cached)

    def branch(self, revision: str) -> Self | None:
        try:
            return self.at(self.name, revision, self.token, self.is_cached)
        except PublicError as error:
            missing = errors.RevisionNotFoundError | errors.EntryNotFoundError
            if isinstance(error.__cause__, missing):
                return None
            raise

    def __getstate__(self) -> dict[str, Any]:
        """A worker on another machine needs no list of the files."""
        return vars(replace(self, _locations={}))

    @property
    def folder(self) -> Path:
        """Where its files are once downloaded, in the cache that other libraries share."""
        name = repo_folder_name(repo_id=self.name, repo_type="dataset")
        return Path(constants.HF_HUB_CACHE, name, "snapshots", self.commit).absolute()

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Of every file. `list_repo_tree` would wait for ever on a stalled connection."""
        sizes: dict[str, int] = {}
        url = f"{constants.ENDPOINT}/api/datasets/{self.name}/tree/{self.commit}?recursive=true"
        while url:
            page = self._request("GET", url)
            sizes |= {e["path"]: e["size"] for e in as_json(page) if e["type"] == "file"}
            url = page.links.get("next", {}).get("url", "")
        return dict(sorted(sizes.items()))

    def read(self, path: str) -> bytes:
        return self._request("GET", self._url(path)).content

    def read_range(self, path: str, start: int, stop: int) -> bytes:
        cache = Cache.here() if self.is_cached else None
        key = f"{constants.ENDPOINT} {self.name} {self.commit} {start} {stop} {path}"
        if not (data := cache and cache.get("downloads", key)):
            data = self._fetch_range(path, start, stop)
            if cache and len(data) == stop - start:
                cache.put("downloads", key, data)
        return data

    def _fetch_range(self, path: str, start: int, stop: int) -> bytes:
        """From the server that holds the file, so that only the first counts toward the limit."""

        def ask() -> Any:
            if path not in self._locations:
                found = self._request("HEAD", self._url(path), follow_redirects=False)
                self._locations[path] = str(found.url.join(found.headers.get("Location", "")))
            span = {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
            return self._request("GET", self._locations[path], headers=span)

        was_located = path in self._locations
        try:
            response = ask()
        except PublicError as error:
            if not (was_located and _is_refusal(error.__cause__)):
                raise
            self._locations.pop(path, None)  # a signed address expires
            response = ask()
        return response.content if response.status_code == 206 else response.content[start:stop]

    def download(self, paths: Sequence[str], runtime: Runtime) -> None:
        missing = [path for path in paths if not (self.folder / path).exists()]
        size = sum(self.sizes[path] for path in missing)
        ended = threading.Event()

        def count(size: int) -> None:
            if ended.is_set():  # Ctrl-C reaches only the main thread
                raise CancelledError
            bar.update(size)

        with runtime.progress_bar("Downloading", size, "B") as bar:
            try:
                list(in_threads(partial(self.download_one, count=count), missing))
            finally:
                ended.set()

    def download_one(self, path: str, count: Callable[[Any], object] = int) -> str:
        """Gives where it lies. `count` is told of the bytes as they come."""

        class Counter(tqdm):
            """Shows nothing itself, as it would name the file."""

            def __init__(self, *_: Any, **__: Any) -> None:
                super().__init__(disable=True)

            def update(self, n: float | None = 1) -> None:
                count(n)

        options: dict[str, Any] = {
            "revision": self.commit,
            "token": self.token,
            "tqdm_class": Counter,
        }
        with explained(self.name):
            return patiently(
                lambda: hf_hub_download(self.name, path, repo_type="dataset", **options)
            )

    def _url(self, path: str) -> str:
        return hf_hub_url(self.name, path, repo_type="dataset", revision=self.commit)

    def _request(self, method: str, url: str, **options: Any) -> Any:
        with explained(self.name):
            return patiently(partial(request, method, url, self.token, **options))


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """In order. After a failure or Ctrl-C, what has not begun never does."""
    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def parse_name(source: str) -> tuple[str, str | None]:
    """The repository and revision in `org/name`, an `hf://` address, or that of its page."""
    name = r"(\w[\w.-]*/\w[\w.-]*)"
    hosts = rf"hf:/|https?://(?:huggingface\.co|hf\.co)|{re.escape(constants.ENDPOINT)}"
    match = re.fullmatch(
        rf"(?:(?:{hosts})/datasets/)?{name}(?:@([^?#]+))?/?", source, re.ASCII
    ) or re.fullmatch(rf"(?:{hosts})/datasets/{name}/tree/([^/?#]+)/?", source, re.ASCII)
    if not match:
        raise InputError(
            "That address is no data set on the Hub. Pass org/name, or download the data first."
        )
    return match[1], match[2] and unquote(match[2])


def _is_refusal(error: BaseException | None) -> bool:
    return isinstance(error, errors.HfHubHTTPError) and error.response.status_code in REFUSALS

"""From the name in a table to the file that it means."""

import os
import posixpath
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import xxhash

from ..audio.stored import StoredAudio
from ..errors import InputError
from ..phrasing import quote, quote_all
from .files import folded, has_audio_suffix, is_audio, posix_name, walk, without_extension


class Locator:
    """Finds the file that a table names. Tables from Windows or macOS may differ in case."""

    def __init__(self, root: Path | None = None, files: Sequence[Path] = ()) -> None:
        """`files` are the recordings below `root`, if those have been listed."""
        self._root, self._files = root, files
        self._listings: dict[str, tuple[str, dict[str, str]]] = {}

    def __call__(self, folder: Path, name: str) -> str:
        if "://" in name:
            return name
        return self._respelled(os.path.normpath(folder / name))

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def of_cell(self, folder: Path, audio: StoredAudio) -> StoredAudio:
        """A column of embedded audio may hold a path with no bytes."""
        return self(folder, audio) if isinstance(audio, str) else audio

    def moved(self, names: Collection[str], folder: Path) -> dict[str, str]:
        """Names are looked for below the folder if none exists, or if they lack an extension."""
        lost = self._lost(names, folder)
        if not lost:
            return {}
        root = self._root or folder
        if (moved := find_moved(lost, folder, self._audio_files(folder))) or root == folder:
            return moved
        moved = find_moved(lost, root, self._audio_files(root))
        if root.drive.casefold() != folder.drive.casefold():  # no relative path leads there
            return {name: (root / to).as_posix() for name, to in moved.items()}
        return {name: posix_name(os.path.relpath(root / to, folder)) for name, to in moved.items()}

    def for_workers(self) -> "Locator | None":
        """One that is light to send to another machine, if the files may be found there."""
        return Locator()

    def _lost(self, names: Collection[str], folder: Path) -> list[str]:
        if not any(self._is_there(folder, name) for name in names):
            return list(names)
        return [n for n in names if not (has_audio_suffix(n) or self._is_there(folder, n))]

    def _is_there(self, folder: Path, name: str) -> bool:
        return self.exists(self(folder, name))

    def _audio_files(self, folder: Path) -> Iterable[Path]:
        return self._files or filter(is_audio, walk(folder))

    def _respelled(self, path: str) -> str:
        above, name = os.path.split(path)
        if not name or os.path.lexists(path):
            return path
        if above not in self._listings:
            folder = self._respelled(above)
            is_listable = os.path.isdir(folder) and os.access(folder, os.R_OK)  # noqa: PTH112
            names = sorted(os.listdir(folder)) if is_listable else []  # noqa: PTH208
            self._listings[above] = folder, {folded(found): found for found in names}
        folder, spellings = self._listings[above]
        exact = os.path.join(folder, name)  # noqa: PTH118
        found = None if folder != above and os.path.lexists(exact) else spellings.get(folded(name))
        return exact.removesuffix(name) + found if found else exact


class RepositoryLocator(Locator):
    """Finds files that may not be downloaded yet. A stranger's table can name none of ours."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        super().__init__(root)
        self._absent, self._paths = root / ".absent", dict.fromkeys(paths)
        self._spellings = {folded(path): path for path in self._paths}

    def __call__(self, folder: Path, name: str) -> str:
        if name.startswith(("hf://", "https://", "http://")):
            return name
        exact = os.path.normpath(folder / name)
        found = exact if exact in self._paths else self._spellings.get(folded(exact))
        return found or str(self._absent / xxhash.xxh3_128_hexdigest(exact.encode()))

    def exists(self, path: str) -> bool:
        return path in self._paths

    def for_workers(self) -> Locator:
        return RepositoryLocator(self._absent.parent, ())

    def _audio_files(self, folder: Path) -> Iterable[Path]:
        return map(Path, filter(has_audio_suffix, self._paths))


class RootedLocator(Locator):
    """For `--audio-root`: paths start at that folder, and never leave it."""

    def of_cell(self, folder: Path, audio: StoredAudio) -> StoredAudio:
        if audio is not None and not isinstance(audio, str):
            raise InputError("The data set holds its own audio. Leave out --audio-root.")
        return None if audio is None else self(folder, _inside(audio, folder))

    def moved(self, names: Collection[str], folder: Path) -> dict[str, str]:
        moved = super().moved(names, folder)
        if names and not (moved or any(self._is_there(folder, name) for name in names)):
            raise InputError(
                f"None of the files that the table names, such as {quote(next(iter(names)))}, is "
                f"in {quote(folder)}. Check --audio-root."
            )
        return {name: _inside(name, folder) for name in names} | moved

    def for_workers(self) -> None:
        return None

    def _is_there(self, folder: Path, name: str) -> bool:
        return super()._is_there(folder, _inside(name, folder))


def _inside(name: str, folder: Path) -> str:
    path = os.path.normpath(name).removeprefix(f"{folder}{os.sep}")
    return "/".join(part for part in posix_name(path).split("/") if part not in ("", ".."))


def find_moved(names: Collection[str], folder: Path, files: Iterable[Path]) -> dict[str, str]:
    """Where the files below `folder` are, for a table with bare names or another disk's paths.

    A name fits a file if one path is the end of the other. It may lack the extension.
    """
    top = f"{folder.as_posix().rstrip('/')}/"
    paths = [path.removeprefix(top) for file in files if (path := file.as_posix()).startswith(top)]
    are_bare = not all(map(has_audio_suffix, names))
    whole: dict[str, list[str]] = {}
    ending_in: dict[str, list[str]] = {}
    for path in paths:
        for spelling in {path, without_extension(path) if are_bare else path}:
            endings = _endings(spelling)
            whole.setdefault(endings[0], []).append(path)
            for ending in endings[1:]:
                ending_in.setdefault(ending, []).append(path)

    moved = {}
    for name in names:
        endings = _endings(name)
        shorter = (whole[end] for end in endings if end in whole)
        fitting = whole.get(endings[0]) or ending_in.get(endings[0]) or next(shorter, [])
        if len(fitting) == 1:
            moved[name] = fitting[0]
        elif namesakes := fitting or ending_in.get(endings[-1]):
            raise InputError(
                f"The table names {quote(name)}, which is not in {quote(folder)}. That folder "
                f"has {quote_all(namesakes, 3)}. Give each path from that folder, or pass the "
                "folder where the paths start as --audio-root."
            )
    return moved


def _endings(path: str) -> list[str]:
    """`a/b.wav` and `b.wav`, for `A/b.wav`."""
    parts = folded(posixpath.normpath(path)).split("/")
    return ["/".join(parts[at:]) for at in range(len(parts))]

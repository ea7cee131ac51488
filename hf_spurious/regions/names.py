"""Which recording a name stands for, as people write names. A doubt is never settled by a guess."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..column_names import RECORDING, is_id_name
from ..rows.key_forms import PADDING
from ..rows.recordings import Recordings
from ..sources.files import extension, folded, posix_name, without_extension

# What a file of the recording `300` may be called: `300_AUDIO.wav`, `300_TRANSCRIPT.csv`.
ROLE = re.compile(
    r"(?<![-_ .])[-_ .]++(audio|transcript(ion)?|labels?|annotations?|regions|segments|speech|vad"
    r"|enhanced|denoised|deepfilternet\d?|mix-headset)$"
)
UNWRITABLE = re.compile(r'[ <>:"|?*]')  # in RTTM, or in a file's name on Windows


class Name(NamedTuple):
    folders: tuple[str, ...]
    stem: str
    extension: str

    @classmethod
    def of(cls, text: str) -> "Name":
        *folders, last = folded(posix_name(text)).split("/")
        folders = [folder for folder in folders if folder not in ("", ".", "..")]
        return cls(tuple(folders), without_extension(last), extension(last))


def _loose(stem: str) -> str:
    """A spreadsheet makes `7` of `007`."""
    return PADDING.sub("", UNWRITABLE.sub("_", ROLE.sub("", stem)))


SPELLINGS: tuple[Callable[[str], str], ...] = (str, _loose)


@dataclass(eq=False)
class Recording:
    """A file, or a row with its own audio."""

    text: str
    name: Name
    rows: list[int] = field(default_factory=list)  # of the source; none, if no table lists it


class Fit(NamedTuple):
    recordings: Sequence[Recording]  # one, unless the name is unknown or ambiguous
    # Lower is better: how loose the spelling is, and the name's folders that the source lacks.
    looseness: int = 0
    strange: frozenset[str] = frozenset()


class Catalogue:
    """All the source's recordings, whether or not the rows that were asked for hold them."""

    def __init__(self, rows: Recordings) -> None:
        source = self._source = rows.source

        names, paths = source.row_names(rows.audio), source.paths(rows.audio)
        found: dict[object, Recording] = {}
        self.of_row: list[Recording] = []
        for row, (text, path, split) in enumerate(zip(names, paths, source.splits, strict=True)):
            key = path or ((split, text) if rows.spans and text else row)
            if key not in found:
                name = Name.of(f"{split or ''}/{text or ''}" if not path else text or "")
                found[key] = Recording(text or f"row {row}", name)
            found[key].rows.append(row)
            self.of_row.append(found[key])
        listed = {each.name[:2] for each in found.values()}
        unlisted = (Recording(text, Name.of(text)) for text in rows.unlisted)
        self.all = [*found.values(), *(each for each in unlisted if each.name[:2] not in listed)]
        self._folders = {folder for each in self.all for folder in each.name.folders}
        self._above = set(Name.of(f"{source.root or ''}/").folders)
        self._index: dict[tuple[int, str, str | None], list[Recording]] = defaultdict(list)
        for each in self.all:
            for looseness, spell in enumerate(SPELLINGS if each.name.stem else ()):
                for folder in {None, *each.name.folders}:
                    self._index[looseness, spell(each.name.stem), folder].append(each)

    def find(self, name: Name, is_placed: bool = False) -> Fit:
        """A folder of the name that the source has too must be in the recording's path.

        A name `is_placed` if its having no folder means that the recording has none.
        """
        known = [folder for folder in name.folders if folder in self._folders]
        strange = frozenset(name.folders) - self._folders - self._above
        for looseness, spell in enumerate(SPELLINGS):
            stem = spell(name.stem)
            lists = [self._index.get((looseness, stem, folder), []) for folder in [None, *known]]
            if not lists[0]:
                continue
            needed = set(known) - self._above
            pool = min(lists, key=len) if needed == set(known) else lists[0]
            found = [each for each in pool if needed <= set(each.name.folders)]
            if len(found) > 1 and (known or is_placed):
                whole = [each for each in found if list(each.name.folders) == known]
                found = whole or found
            if len({each.name.folders for each in found}) == 1:
                found = [each for each in found if each.name.extension == name.extension] or found
            return Fit(found, looseness, strange)
        return Fit(self._by_id.get(name.stem, []), len(SPELLINGS), strange)

    @cached_property
    def _by_id(self) -> dict[str, list[Recording]]:
        """Kaldi and Lhotse name a recording by an id, and so do data sets with no file names."""
        source = self._source
        is_unnamed = not any(each.name.stem for each in self.all)
        columns = [
            name for name in source if name == RECORDING or (is_unnamed and is_id_name(name))
        ]
        found: dict[str, dict[Recording, None]] = defaultdict(dict)
        for column in columns:
            for value, recording in zip(source[column], self.of_row, strict=True):
                if value:
                    found[Name.of(value).stem][recording] = None
        return {value: list(recordings) for value, recordings in found.items()}

"""A data set's configs: which of its files belong together, and in which split."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import field
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

import yaml
from fsspec.utils import glob_translate
from pydantic.dataclasses import dataclass

from ..errors import PublicError
from ..phrasing import for_shell, quote, quote_all
from .files import has_audio_suffix
from .shard import SPLIT_NAME

FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(.*?)^---", re.DOTALL | re.MULTILINE)
CONFIGS_SHOWN = 20

# Each file's path from the top of the data set, and its split if the config gives one.
Files = dict[str, str | None]


@dataclass(frozen=True)
class Config:
    name: str
    patterns: Mapping[str | None, list[str]] = field(default_factory=lambda: {None: ["**"]})
    is_default: bool = False

    def files(self, paths: Collection[str]) -> Files:
        found: Files = {}
        for split, patterns in self.patterns.items():
            matches = _regex(patterns).match
            found = dict.fromkeys(filter(matches, paths), split) | found
        return dict(sorted((_tables_for(found, paths) | found).items()))


def _regex(patterns: Sequence[str]) -> re.Pattern[str]:
    try:
        globs = (glob_translate(posixpath.normpath(pattern)) for pattern in patterns)
        return re.compile("|".join(f"(?:{glob})" for glob in globs))
    except (ValueError, re.error) as error:
        raise PublicError(
            "A path in the data_files of the data set's README.md is no pattern. "
            "Write it like data/train-*.parquet, with any ** alone between slashes."
        ) from error


def _tables_for(files: Files, paths: Collection[str]) -> Files:
    """A config may name only the recordings, and leave out the `metadata.csv` beside them."""
    tables = {
        path.parent: str(path)
        for path in map(PurePosixPath, paths)
        if path.stem.lower() == "metadata"
    }
    splits: dict[str, set[str | None]] = {}
    strangers = set()
    for path in filter(has_audio_suffix, paths if tables else ()):
        for table in filter(None, map(tables.get, PurePosixPath(path).parents)):
            splits.setdefault(table, set()).add(files.get(path))
            strangers |= set() if path in files else {table}
    own = {table: found for table, found in splits.items() if table not in strangers}
    return {table: found.pop() if len(found) == 1 else None for table, found in own.items()}


def declared_configs(card: bytes) -> list[Config]:
    """Those under `configs:` in a README. Old cards list bare names there, which say nothing."""
    try:
        entries = _header(card).get("configs") or ()
        return [_declared(entry) for entry in entries if not isinstance(entry, str)]
    except (
        yaml.YAMLError,
        AttributeError,
        KeyError,
        TypeError,
        ValueError,
        RecursionError,
    ) as error:
        raise PublicError(
            "Cannot read the configs in the YAML at the top of the data set's README.md. Each "
            "needs a config_name, and data_files with a split and a path. Repair them."
        ) from error


def declared_classes(card: bytes, config: str) -> dict[str, dict[str, str]]:
    """For each ClassLabel column, the name of each number. Files need not hold them."""
    found = {}
    with suppress(AttributeError, KeyError, TypeError):  # the numbers will do
        header = _header(card)
        infos = header.get("dataset_info") or []
        entries = [*(infos if isinstance(infos, list) else [infos]), *(header.get("configs") or ())]
        for entry in (e for e in entries if e.get("config_name", config) == config):
            for feature in entry.get("features") or ():
                if isinstance(kind := feature.get("dtype"), dict) and "class_label" in kind:
                    names = kind["class_label"]["names"]
                    pairs = names.items() if isinstance(names, dict) else enumerate(names)
                    found[feature["name"]] = {str(number): str(name) for number, name in pairs}
    return found


@lru_cache(1)  # it is asked for once for each config, and may list a thousand
def _header(card: bytes) -> dict[str, Any]:
    """All as text: `DatasetCard` would read the config `no` as False."""
    match = FRONT_MATTER.match(card.decode("utf-8-sig", "replace"))
    header = yaml.load(match[1], yaml.BaseLoader) if match else None
    return header if isinstance(header, dict) else {}


def _declared(entry: dict[str, Any]) -> Config:
    files = entry.get("data_files") or "**"
    if isinstance(files, list) and isinstance(files[0], dict):
        files = {each["split"]: each["path"] for each in files}
    patterns = {
        split: [
            posixpath.join(entry.get("data_dir", ""), path)
            for path in ([paths] if isinstance(paths, str) else paths)
        ]
        for split, paths in (files if isinstance(files, dict) else {None: files}).items()
    }
    name = entry.get("config_name", "default")
    return Config(name, patterns, name == "default" or entry.get("default", "").lower() == "true")


def folder_configs(paths: Collection[str]) -> list[Config]:
    """Where no README declares any, each folder that is no split may be asked for as one."""
    folders = {posixpath.dirname(path) for path in paths}
    names = {folder.split("/")[0] for folder in folders} - {""}
    if len(names) == 1:  # such as `data/`
        names = {"/".join(folder.split("/")[:2]) for folder in folders} - {"", *names} or names
    configs = [
        Config(posixpath.basename(name), {None: [re.sub(r"([*?[])", r"[\1]", name) + "/**"]})
        for name in sorted(names)
        if "=" not in name and not SPLIT_NAME.fullmatch(posixpath.basename(name))
    ]
    is_taken = any(config.name == "default" for config in configs)
    return configs if is_taken else [*configs, Config("default")]  # as `datasets` calls the whole


def choose_configs(configs: Sequence[Config], asked: Sequence[str], source: str) -> list[Config]:
    """`source` stands in the command that an error offers."""
    names = [config.name for config in configs]
    by_name = {config.name.casefold(): config for config in configs} | dict(
        zip(names, configs, strict=True)
    )
    chosen = [by_name.get(name) or by_name.get(name.casefold()) for name in asked]
    if None in chosen:
        problem = f"There is no config {quote(asked[chosen.index(None)])}. The data set has"
    elif asked:
        return list({config.name: config for config in chosen if config}.values())
    elif len(usual := [config for config in configs if config.is_default] or configs) <= 1:
        return list(usual)
    else:
        problem = "The data set has several configs:"
    raise PublicError(
        f"{problem} {quote_all(names, CONFIGS_SHOWN)}. Choose one, or repeat --config to pool "
        f"several: hf-spurious check {source} --config {for_shell(names[0])}"
    )

"""The Hub's own copy of a data set as Parquet, for those that only their script could load."""

import posixpath
from collections.abc import Sequence

from ..errors import PublicError
from ..hub.repo import Repo
from ..request import Request
from .configs import Config

CONVERSION = "refs/convert/parquet"


def is_scripted(repo: Repo, paths: Sequence[str]) -> bool:
    """A script may also be a mere tool beside the data, so its name or its archives must tell."""
    scripts = [path for path in paths if path.endswith(".py") and "/" not in path]
    is_packed = any(path.lower().endswith((".tar.gz", ".tgz")) for path in paths)
    return f"{posixpath.basename(repo.name)}.py" in scripts or bool(scripts and is_packed)


def conversion_of(repo: Repo, request: Request) -> Repo | None:
    """It follows the main branch alone."""
    conversion = repo.branch(CONVERSION)
    if conversion is None or not any(path.endswith(".parquet") for path in conversion.sizes):
        return None
    if request.revision and Repo.at(repo.name, None, request.token).commit != repo.commit:
        raise PublicError(
            f"{repo.name} can be read only through the Hub's Parquet conversion, which exists for "
            f"the newest commit alone. Run: hf-spurious check {repo.name}"
        )
    return conversion


def converted_configs(paths: Sequence[str]) -> list[Config]:
    """A path is `config/split/0000.parquet`. The split may be `partial-train` or `train-part1`."""
    patterns: dict[str, dict[str | None, list[str]]] = {}
    for folder in sorted({posixpath.dirname(path) for path in paths}):
        name, _, split = folder.partition("/")
        split = split.removeprefix("partial-").split("-part")[0]
        patterns.setdefault(name, {}).setdefault(split or None, []).append(f"{folder}/*")
    return [Config(name, own, name == "default") for name, own in patterns.items()]

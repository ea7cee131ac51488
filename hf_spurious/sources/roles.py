"""What a table that we wrote says of itself, so that it is read as its source was."""

import posixpath
from collections.abc import Iterable, Sequence
from typing import Self

import pyarrow as pa
from pydantic import BaseModel, ValidationError

from ..errors import PublicError, from_newer_version

KEY, FORMAT = b"hf-spurious", 1  # in a Parquet file's schema
UNFINISHED = "hf-spurious-UNFINISHED"  # a file in a folder that is still being written
SOURCE_RECORDING = "source_recording"  # the column that says what a row was cut from


class Roles(BaseModel, frozen=True):
    """Each row of such a table is a whole file, and what its paths once said is in its columns."""

    format: int = FORMAT
    audio: str
    split: str | None = None
    config: str | None = None
    headings: dict[str, str] = {}  # how the table spells a column, where that differs
    categorical: list[str] = []
    keys: list[str] = []  # that side tables were joined by
    shared_keys: list[str] = []
    disputed: list[str] = []  # side tables disagreed on them
    added: list[str] = []  # by us, so they are the label only if the user says so

    @classmethod
    def of(cls, schema: pa.Schema) -> Self | None:
        """None for anyone else's table, and for one whose audio column was renamed since."""
        try:
            roles = cls.model_validate_json((schema.metadata or {}).get(KEY, b""))
        except ValidationError:
            return None
        if roles.format > FORMAT:
            raise from_newer_version("the data set's table", roles.format, FORMAT)
        return roles if roles.headings.get(roles.audio, roles.audio) in schema.names else None


def shared_roles(tables: Sequence[Roles | None]) -> Roles | None:
    """Only for the tables of one folder. Above several, the paths have something to say again."""
    parts = {(roles.config, roles.split) for roles in tables if roles}
    return tables[0] if tables and len(parts) == len(tables) else None


def refuse_if_unfinished(paths: Iterable[str]) -> None:
    if UNFINISHED in map(posixpath.basename, paths):
        raise PublicError(
            f"The data holds a file {UNFINISHED}: the command that was writing it has not "
            "finished, so rows are missing. Run that command again, and it will go on."
        )

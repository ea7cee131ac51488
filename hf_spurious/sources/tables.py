"""Tables of text, as people and spreadsheets save them."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import pyarrow as pa
from rich.filesize import decimal

from ..errors import InputError
from ..phrasing import quote
from .delimited import delimited_rows, each_line
from .files import GZIP_ERRORS, file_stamp, open_bytes, unreadable
from .limits import MAX_ROWS, MAX_TEXT_BYTES, refuse_if_too_large, refuse_if_too_many
from .shard import Shard, records_shard, refuse_if_repeated
from .totals import without_totals
from .typed import Typed

JSON_SUFFIXES = (".jsonl", ".json", ".jsonl.gz", ".json.gz")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Excel and Notepad write


def read_table(path: Path, needs_header: bool = True) -> Shard:
    """With no header, the columns are `column1`, `column2` and so on."""
    if not path.name.lower().endswith(JSON_SUFFIXES):
        return rows_shard(*delimited_rows(read_text(path), path, needs_header), path)
    records, names = [], set[str]()
    for record in json_records(path):
        records.append(_with_plain_names(record, path))
        names.update(record)
    shard = replace(table_shard(records, path), typed=lambda: Typed.of(json_records(path)))
    headings = {name.strip().lower(): name for name in sorted(names)}
    return replace(shard, headings=headings, stamp=file_stamp(path))


def rows_shard(header: Sequence[str], rows: Sequence[Sequence[str]], path: Path) -> Shard:
    """A column with no name is left out."""
    rows = without_totals(rows)
    if not rows or not any(header):
        raise no_rows(path)
    text = {
        name.lower(): pa.array([row[at] if at < len(row) else None for row in rows], pa.string())
        for at, name in enumerate(header)
        if name
    }
    return Shard(pa.table(text), path.parent, headings={name.lower(): name for name in header})


def table_shard(records: Sequence[Mapping[str, Any]], path: Path) -> Shard:
    if not records:
        raise no_rows(path)
    refuse_if_too_large(len(records), len(set().union(*records)), path)
    return records_shard(records, path.parent)


def no_rows(path: Path) -> InputError:
    return InputError(f"{quote(path)} has no rows. It needs a header, and a row a recording.")


def read_text(path: Path) -> str:
    try:
        with open_bytes(path) as file:
            file.seek(MAX_TEXT_BYTES)
            if file.read(1):
                raise InputError(
                    f"{quote(path)} holds more than the limit of {decimal(MAX_TEXT_BYTES)} of "
                    "text. Check that it is the right file, or keep a part of it."
                )
            file.seek(0)
            content = file.read()
    except GZIP_ERRORS as error:
        raise InputError(f"{quote(path)} is not a whole gzip file. Copy it again.") from error
    except OSError as error:
        raise unreadable(path, error) from error
    # The first that decodes. Left to judge by looks, it takes some UTF-8 for Windows-1252.
    match = charset_normalizer.from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if match is None or b"\0" in content[:2]:  # as in UTF-16 with no byte-order mark
        raise InputError(f"{quote(path)} is not text that we can read. Save it as CSV in UTF-8.")
    return str(match).replace("\ufeff", "")  # files that were joined keep a mark each


def filled_lines(text: str, path: Path) -> Iterator[tuple[int, str]]:
    """With their numbers, where each is a row. Too many are refused before any is parsed."""
    if max(map(text.count, "\r\n")) >= MAX_ROWS:
        filled = filter(str.strip, each_line(text))
        refuse_if_too_many(sum(1 for _ in islice(filled, MAX_ROWS + 1)), path)
    return ((number, line) for number, line in enumerate(each_line(text), 1) if line.strip())


def json_records(path: Path) -> Iterator[dict[str, Any]]:
    """One object on each line, or one list of them."""
    text = read_text(path)
    listed = _parsed(text) if re.match(r"\s*\[", text) else None
    if isinstance(listed, list) and all(isinstance(record, dict) for record in listed):
        refuse_if_too_many(len(listed), path)
        yield from listed
        return
    for number, line in filled_lines(text, path):
        if not isinstance(record := _parsed(line), dict):
            raise InputError(
                f"Line {number} of {quote(path)} is not a JSON object. Put one object on each line."
            )
        yield record


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _with_plain_names(record: dict[str, Any], path: Path) -> dict[str, Any]:
    plain = {
        name.strip().lower(): value.get("path", value) if isinstance(value, dict) else value
        for name, value in record.items()
    }
    if len(plain) < len(record):
        refuse_if_repeated([name.strip().lower() for name in record], path)
    return plain

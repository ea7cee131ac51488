"""The inputs of action.yml, which arrive as INPUT_* variables."""

import os
import shlex
from dataclasses import dataclass
from typing import Self

from ..errors import PublicError
from .accepting import AcceptLine, read_accept_lines

# Each is passed to `check` as the flag of its name.
FLAG_INPUTS = ("config", "split", "revision", "audio", "label", "group", "max-rows", "settings")
RESERVED_FLAGS = {
    "--out": "The Action chooses the folder: read its output report-folder.",
    "--token": "Use the input token.",
    "--scheduler": "The Action installs no Dask. Run hf-spurious check in a step of your own.",
}
YES, NO = ("true", "yes"), ("false", "no", "")


def given(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def token() -> str:
    return given("token") or os.environ.get("HF_TOKEN", "").strip()


@dataclass(frozen=True)
class Inputs:
    source: str
    flags: dict[str, str]
    args: list[str]
    fail_on: str
    accept: list[AcceptLine]
    update_card: bool
    card_file: str | None  # None leaves the place to the source
    cache_work: str

    @classmethod
    def read(cls) -> Self:
        if not given("source"):
            raise PublicError("The input source is empty. Name a data set on the Hub, or a folder.")
        card_file = _card_file()
        return cls(
            source=given("source"),
            flags={name: given(name) for name in FLAG_INPUTS if given(name)},
            args=_args(),
            fail_on=_choice("fail-on", "flagged", "inconclusive", "never"),
            accept=read_accept_lines(given("accept")),
            update_card=given("update-card").lower() not in NO,
            card_file=card_file,
            cache_work=_choice("cache-work", "public", "true", "false"),
        )

    @property
    def check_flags(self) -> list[str]:
        """With `=`, so that a value may start with a dash."""
        return [*(f"--{name}={value}" for name, value in self.flags.items()), *self.args]


def _choice(name: str, default: str, *others: str) -> str:
    value = given(name).lower() or default
    if value not in (default, *others):
        raise PublicError(f"The input {name} must be one of: {', '.join([default, *others])}.")
    return value


def _card_file() -> str | None:
    value = given("update-card")
    if value.lower() in (*YES, *NO):
        return None
    if not value.lower().endswith(".md"):
        raise PublicError("The input update-card must be true, false or the path of a .md file.")
    return value


def _args() -> list[str]:
    try:
        args = shlex.split(given("args").replace("\\\n", ""))
    except ValueError as error:
        raise PublicError(f"The input args cannot be split into flags. {error}.") from None
    for flag, cure in RESERVED_FLAGS.items():
        if any(arg.partition("=")[0] == flag for arg in args):
            raise PublicError(f"The input args cannot hold {flag}. {cure}")
    return args

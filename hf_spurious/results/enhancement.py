"""What the probes heard in each version of the audio. Light enough for any output to import."""

from typing import Literal

from pydantic import Field

from . import Record

COMMAND = "enhance"
VersionName = Literal["original", "resampled", "enhanced", "resampled_enhanced"]


class Hearing(Record):
    """One probe on one version. The figures are None if there was nothing to test."""

    auc: float | None = None
    ci: tuple[float, float] | None = None
    measurement: str | None = None
    differs: bool = False  # by the test that the original faces, before its guard


class Version(Record):
    """Differences are named by the `kind` of a finding."""

    name: VersionName
    probes: dict[str, Hearing]
    heard: list[str] = Field(default=[])  # the original's findings that can be heard in it
    unheard: list[str] = Field(default=[])  # and those that cannot
    new: list[str] = Field(default=[])  # differences that the original does not show
    failed_rows: int = 0  # that could not be processed


class SideBySide(Record):
    """The original, and then each processed version, on the original's rows and regions."""

    rate: int | None = None
    versions: list[Version]
    untested: list[str] = Field(default=[])  # findings that do not lie in the gaps

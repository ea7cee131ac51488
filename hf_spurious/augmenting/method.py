"""What a method plans for the rows. Plans travel to the workers, so they must pickle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from ..writing import NewAudio

Plan = TypeVar("Plan")


@dataclass(frozen=True)
class Planned(Generic[Plan]):
    """Rows are numbered as in the `Cast`."""

    plans: Mapping[int, Plan]
    links: Sequence[tuple[int, int]] = ()  # rows whose families must share a fold from now on
    left_out: Mapping[int, str] = field(default_factory=dict)  # why the method passed a row over
    facts: Mapping[str, Any] = field(default_factory=dict)  # published, so they name no one
    notes: Sequence[str] = ()  # for the user alone


class Repair(Protocol):
    """What `background` does to one row."""

    @property
    def donors(self) -> Sequence[str]:
        """The speakers whose rooms it is given."""

    def applied(self, own: NewAudio) -> NewAudio:
        """The row with those rooms, in the form and the band that all rows get. Always the same."""

    def fitted(self, made: NewAudio) -> NewAudio:
        """Synthetic speech that hangs on this row, in that form and band."""


class Maker(Protocol):
    """One synthetic row. It has the label, the speaker and the split of the row it hangs on."""

    @property
    def engine(self) -> str: ...

    @property
    def source(self) -> str | None:
        """The speaker whose words it has, if they are anyone's."""

    @property
    def donor(self) -> str:
        """The speaker whose voice it has."""

    @property
    def columns(self) -> Mapping[str, Any]:
        """Its cells that differ from that row's."""

    def made(self, own: NewAudio) -> NewAudio:
        """In the form of `own`, that row's audio. Any error but an `InputError` loses only it."""

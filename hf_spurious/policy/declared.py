"""The policy's [declared]."""

from typing import Annotated

from pydantic import Field

from ..settings import ValidatedSettings

Text = Annotated[str | None, Field(min_length=1, max_length=1000)]


class Declared(ValidatedSettings):
    """What the publisher states for the card, and we did not measure."""

    pad: Text = None
    cut_points: Text = None
    untrimmed: Text = None
    categories: Text = None
    share: Text = None
    hallucination: Text = None

    @property
    def stated(self) -> dict[str, str]:
        return self.model_dump(exclude_none=True)

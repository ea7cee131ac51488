"""Which engine converts voices. Light enough for `--help`."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from ...interviews.options import NameOrPath
from ...settings import ValidatedSettings

LONGEST_CONSENT = 1000  # characters


class VoiceOptions(ValidatedSettings):
    voice_engine: Literal["world", "openvoice"] = Field(
        default="world",
        description="world moves pitch and spectrum, with no weights. openvoice clones the voice.",
        title="NAME",
    )
    voice_model: NameOrPath | None = Field(
        default=None,
        description="OpenVoice v2's weights: a folder, or a name on the Hub.",
        title="MODEL",
    )
    consent: str | None = Field(
        default=None,
        description="Your statement that the speakers agreed to have their voices cloned. "
        "It goes in the card.",
        title="TEXT",
    )

    @field_validator("consent")
    @classmethod
    def _is_a_statement(cls, consent: str | None) -> str | None:
        if consent is not None and not 1 <= len(consent.strip()) <= LONGEST_CONSENT:
            raise ValueError(f"State it in 1 to {LONGEST_CONSENT:,} characters")
        return consent and consent.strip()

    @model_validator(mode="after")
    def _fits_the_engine(self) -> Self:
        if self.voice_engine == "openvoice":
            self.require_consent("OpenVoice")
        elif self.voice_model is not None:
            raise ValueError(
                "The engine world takes no weights. "
                "Leave out --voice-model, or add --voice-engine openvoice"
            )
        return self

    def require_consent(self, engine: str) -> None:
        """For the validator of any options whose engine clones real voices."""
        if self.consent is None:
            raise ValueError(
                f"{engine} clones real people's voices. If they agreed to that, say so in your "
                'own words with --consent "...". The statement goes in the card'
            )

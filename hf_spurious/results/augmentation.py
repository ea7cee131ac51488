"""What in a data set is synthetic. Light enough for any output to import."""

from collections.abc import Iterator

from pydantic import Field

from ..phrasing import count, listing
from . import Record

COMMAND = "augment"
METHOD_WORDS = {"voice": "voice conversion", "tts": "text-to-speech"}
# A table's cells may hold anything, so a card names only these.
ENGINE_WORDS = {"world": "WORLD", "openvoice": "OpenVoice v2", "piper": "Piper"}
ENGINE_WORDS |= {"pocket": "Pocket TTS", "pocket-tts": "Pocket TTS"}


class Synthetic(Record):
    method: str
    engines: list[str]
    rows: int


class Augmentation(Record):
    """The counts are of the lineage columns, which outlive the ledger."""

    rows: int
    synthetic: list[Synthetic] = Field(default=[])
    synthetic_held_out: int = 0  # rows that someone has since put in a test split
    repaired_rows: int = 0
    language_models: list[str] = Field(default=[])
    consent: list[str] = Field(default=[])  # the publisher's own words
    is_participant_only: bool = False

    def sentences(self) -> Iterator[tuple[str, str]]:
        """Each with its subject."""
        if self.synthetic:
            yield "synthetic", self._what_is_synthetic()
        if self.repaired_rows:
            text = (
                f"Room tone made from other speakers' recordings is mixed into "
                f"{count(self.repaired_rows, 'row')}, at one rate and bandwidth. That evens out "
                "the pauses, and not the echo or the microphone in the speech."
            )
            yield "room_tone", text
        if self.is_participant_only:
            yield "turns", "Only the participant's turns are kept."
        yield from (("consent", text) for text in self.consent)

    def _what_is_synthetic(self) -> str:
        kinds = [
            f"{each.rows:,} by {METHOD_WORDS[each.method]}"
            + f" ({listing(each.engines)})" * bool(each.engines)
            for each in self.synthetic
        ]
        made, tested = sum(each.rows for each in self.synthetic), self.synthetic_held_out
        text = f"{made:,} of {count(self.rows, 'row')} are synthetic: {listing(kinds)}."
        if any(each.method == "tts" for each in self.synthetic):
            models = listing(self.language_models) or "a language model"
            text += f" The words for text-to-speech are by {models}; no one said them."
        text += f" {tested:,} are in a held-out split." if tested else " All are for training."
        return f"{text} The column augment_method marks them; fold by augment_group."

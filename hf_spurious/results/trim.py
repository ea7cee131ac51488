"""What a trim did, as the ledger keeps it. It is published, so it holds only numbers."""

from pydantic import BaseModel

COMMAND = "trim"


class TrimFacts(BaseModel, frozen=True):
    """The facts of the ledger's step: `TrimFacts.model_validate(step.facts)`."""

    format: int = 1
    pad_ms: float
    pads_with_silence: bool  # whether a short edge was filled up with zeros
    search_ms: float  # a cut lands on the quietest sample within this
    fade_ms: float
    untrimmed_share_asked: float
    untrimmed_share: float  # of `clips`, as it came out
    is_share_by_class: bool  # it is always drawn split by split
    clips: int  # that were written
    clips_cut: int  # at one end or both
    clips_untrimmed: int  # drawn to keep their natural edges
    clips_short: int  # with less silence than the pad, at one end or both
    clips_padded: int
    clips_no_speech: int  # left as they were
    clips_held: int = 0  # in which a time stamp kept more than the pad
    clips_trimmed_before: int = 0  # by an earlier step, so not cut again
    seconds_before: float
    seconds_removed: float
    seconds_added: float = 0

    @property
    def pad_rule(self) -> str:
        short = "filled up with digital silence" if self.pads_with_silence else "left as it is"
        return (
            f"Outer silence is cut to {self.pad_ms:g} ms before and after the speech. "
            f"A shorter edge is {short}. Inner pauses are untouched."
        )

    @property
    def cut_rule(self) -> str:
        return (
            f"A cut lands on the sample nearest to zero within {self.search_ms:g} ms, "
            f"with a {self.fade_ms:g} ms fade inside the pad."
        )

"""What `trim` gives back."""

from pathlib import Path

from pydantic import BaseModel

from ..phrasing import count
from ..results import Result
from ..results.trim import TrimFacts


class TrimResult(Result, BaseModel, frozen=True):
    format: int = 1
    folder: Path
    page: Path | None
    record: TrimFacts
    rows: dict[str, int]  # kept, unreadable, ...: the writer's counts
    notes: list[str]

    def __str__(self) -> str:
        record = self.record
        short = "filled up with silence" if record.pads_with_silence else "not padded"
        counts = {
            f"drawn to keep natural edges ({record.untrimmed_share:.1%})": record.clips_untrimmed,
            f"with less silence than the pad, {short}": record.clips_short,
            "with no speech found, copied unchanged": record.clips_no_speech,
            "left longer, to keep what a time stamp points at": record.clips_held,
            "trimmed before, so not cut again": record.clips_trimmed_before,
            "unreadable, left out": self.rows.get("unreadable", 0),
        }
        lines = [
            f"Cut {record.clips_cut:,} of {count(record.clips, 'clip')} to a pad of "
            f"{record.pad_ms:g} ms, and removed {record.seconds_removed:,.1f} s of "
            f"{record.seconds_before:,.1f}.",
            *(f"{number:>7,} {text}" for text, number in counts.items() if number),
            *self.notes,
            f"Wrote {self.folder}",
        ]
        if self.page:
            lines.append(f"Listen to the riskiest cuts in {self.page}")
            lines.append("That page holds file names and removed audio: do not publish it.")
        return "\n".join(lines)

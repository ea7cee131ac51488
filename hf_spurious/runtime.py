"""How a run uses the machine. Nothing here changes a result, beyond a GPU's rounding."""

import sys
from dataclasses import dataclass
from typing import Any

from tqdm.auto import tqdm

from .errors import InputError
from .phrasing import quote


@dataclass(frozen=True)
class Runtime:
    jobs: int | None = None
    device: str = "cpu"
    progress: bool = True
    cache: bool = True
    scheduler: Any = None  # a Dask scheduler's address, or a client of one

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(f"jobs cannot be {self.jobs}. Give 1 or more, or -1 for every core.")
        if self.device != "cpu":
            _try_device(self.device)

    @property
    def workers(self) -> int:
        if self.jobs not in (None, -1):
            return self.jobs or 1
        from joblib import cpu_count  # slow to import, and one job does without

        return cpu_count()

    def progress_bar(self, step: str, total: int | None, unit: str) -> tqdm:
        """A bar on standard error that shows only once a step has turned out to be long."""
        is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        interval = 0.1 if is_watched else 10  # a log file keeps every redraw
        return tqdm(
            desc=step,
            total=total,
            unit=unit,
            unit_scale=unit == "B",
            leave=not is_watched,  # a log cannot erase it, so its line is ended
            delay=max(interval, 0.5),
            mininterval=interval,
            disable=not self.progress,
        )


def _try_device(name: str) -> None:
    import torch

    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0][:100]
        raise InputError(f"Cannot use the device {quote(name)} ({reason}). Use 'cpu'.") from error

"""A report as a section of a data set's card. docs/card.md is the manual.

report -> privacy.public -> entry (the facts) -> templates (the words) -> block -> splice
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..markdown import escape
from .privacy import public
from .section import render_section, update_readme, update_text

if TYPE_CHECKING:
    from .pull_request import open_pull_request
    from .upload_errors import UploadError

# Imported on first use: the Hub's client takes longer to load than a card takes to write.
_MODULE_OF = {"open_pull_request": "pull_request", "UploadError": "upload_errors"}
__all__ = [
    "UploadError",
    "escape",
    "open_pull_request",
    "public",
    "render_section",
    "update_readme",
    "update_text",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)

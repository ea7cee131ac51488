"""A report as a section of a data set's card. docs/card.md is the manual.

report -> privacy.public -> entry (the facts) -> templates (the words) -> block -> splice
"""

from ..markdown import escape
from .privacy import public
from .pull_request import open_pull_request
from .section import render_section, update_readme, update_text
from .upload_errors import UploadError

__all__ = [
    "UploadError",
    "escape",
    "open_pull_request",
    "public",
    "render_section",
    "update_readme",
    "update_text",
]

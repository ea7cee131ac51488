"""A report as a section of a data set's card. docs/card.md is the manual.

report -> privacy.public -> entry (the facts) -> templates (the words) -> block -> splice
"""

from .markdown import escape
from .privacy import public
from .section import render_section, update_readme, update_text

__all__ = ["escape", "public", "render_section", "update_readme", "update_text"]

"""The Jinja templates: ours, or the user's in their place, run in a sandbox."""

import os
import traceback
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from ..errors import InputError
from ..markdown import escape
from ..phrasing import listing, quote

NAMES = [f"{name}.md.jinja" for name in ("entry", "description", "policy", "section", "card")]
ENTRY, DESCRIPTION, _, SECTION, CARD = NAMES
Folder = str | os.PathLike[str]


def default_folder() -> Path:
    """A wheel carries the folder inside the package. A checkout has it at the top."""
    here = Path(__file__).parent
    packaged = here / "card_templates"
    return packaged if packaged.is_dir() else here.parents[1] / "card_templates"


class Templates:
    def __init__(self, folder: Folder | None) -> None:
        folders = [default_folder()] if folder is None else [_own(folder), default_folder()]
        self._environment = ImmutableSandboxedEnvironment(
            loader=jinja2.FileSystemLoader(folders, encoding="utf-8-sig"),
            undefined=jinja2.StrictUndefined,
            # `finalize` does the escaping; `autoescape` marks what a macro has escaped already.
            autoescape=True,
            finalize=lambda value: value if isinstance(value, Markup) else Markup(escape(value)),
            trim_blocks=True,
            lstrip_blocks=True,
        )

    def render(self, name: str, **values: Any) -> str:
        try:
            return self._environment.get_template(name).render(values).strip()
        except Exception as error:  # a template is a program, and can fail in any way
            cause = error.message if isinstance(error, jinja2.TemplateError) else error
            raise InputError(
                f"The template {_where(error) or name} failed: {str(cause).rstrip('.')}. "
                f"It may use {listing(values, len(values))}; docs/card.md describes them."
            ) from error


def _own(folder: Folder) -> Path:
    path = Path(folder).expanduser()
    if not any((path / name).is_file() for name in NAMES):
        raise InputError(
            f"Found none of {listing(NAMES, len(NAMES))} in {quote(path)}. Copy those that "
            f"you want to change from {default_folder()}."
        )
    return path


def _where(error: Exception) -> str | None:
    """Jinja puts a template's own lines in the traceback."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.endswith(".jinja")]
    return f"{Path(own[-1].filename).name}, line {own[-1].lineno}," if own else None

"""The section of a report: alone, in a card's text, or in a file."""

import codecs
import os
from pathlib import Path

from markupsafe import Markup

from ..errors import InputError, PublicError
from ..phrasing import quote
from ..report.model import Report
from ..results.statement import Description
from ..saving import update_file
from . import block
from .description import description_facts, description_phrases
from .entry import facts_of, with_entry
from .privacy import public
from .splice import END, START, TOP_LEVEL, Slot, is_whole
from .templates import CARD, DESCRIPTION, ENTRY, SECTION, Folder, Templates
from .wording import phrases

Subject = Report | Description


def render_section(report: Subject, templates: Folder | None = None) -> str:
    """The section for this report alone, with its markers."""
    return _section(_shown(report), Templates(templates), block.empty(), TOP_LEVEL)


def update_text(card: str | None, report: Subject, templates: Folder | None = None) -> str:
    """The card with this report's entry added or replaced. With no card, a whole one."""
    shown, loaded = _shown(report), Templates(templates)
    slot = Slot.of(card or loaded.render(CARD, report=shown.model_dump(mode="json")) + "\n")
    return slot.filled(_section(shown, loaded, slot.stored, slot.heading_level))


def update_bytes(card: bytes, report: Subject, templates: Folder | None = None) -> bytes:
    """Bytes that are no UTF-8 pass through as they are."""
    if card.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise PublicError("The card is in UTF-16, which the Hub cannot read. Save it as UTF-8.")
    text = update_text(card.decode(errors="surrogateescape"), report, templates)
    return text.encode(errors="surrogateescape")


def update_readme(
    path: str | os.PathLike[str], report: Subject, templates: Folder | None = None
) -> bool:
    """Update the file, or make it. Gives whether it changed; after an error, it has not."""
    file = Path(path).expanduser()
    try:
        return update_file(file, lambda old: update_bytes(old, report, templates))
    except OSError as error:
        raise InputError(
            f"Cannot update {quote(file)}: {error.strerror}. "
            "Name a file that you may write, in a folder that exists."
        ) from error


def _shown(subject: Subject) -> Subject:
    return public(subject) if isinstance(subject, Report) else subject


def _section(shown: Subject, templates: Templates, stored: block.Block, level: int) -> str:
    if isinstance(shown, Report):
        template, facts, words = ENTRY, facts_of(shown), phrases(shown)
    else:
        template, facts, words = DESCRIPTION, description_facts(shown), description_phrases(shown)
    # Plain data, since a template could call the methods of a `Report`.
    text = templates.render(
        template,
        report=shown.model_dump(mode="json"),
        words=words,
        command=Markup(facts["command"]),
    )
    entries = with_entry(stored["entries"], facts | {"markdown": text})
    body = templates.render(
        SECTION,
        heading=Markup("#" * level),
        entries=[entry | {"markdown": Markup(entry["markdown"])} for entry in entries],
    )
    section = f"{START}\n\n{body}\n\n{block.write(stored | {'entries': entries})}\n{END}\n"
    if not is_whole(section):
        raise PublicError(
            "The templates leave a code fence or a comment open, or write hf-spurious markers of "
            "their own. Close the one, or remove the others: the markers are added for you."
        )
    return section

"""`hf-spurious card`."""

from pathlib import Path
from typing import Annotated

import typer

from .console import Traceback, running, tell


def card(
    report_json: Annotated[
        Path, typer.Argument(metavar="REPORT_JSON", help="The report.json of a check.")
    ],
    readme: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Put the section in this card, or make one.")
    ] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Templates to use in place of ours.")
    ] = None,
    traceback: Traceback = False,
) -> None:
    """Print a report as a section for the data set's card, or put it there."""
    with running(traceback):
        from ..card import render_section, update_readme
        from ..report.model import Report

        report = Report.load(report_json)
        if readme:
            changed = update_readme(readme, report, templates)
            tell(f"Wrote {readme}" if changed else f"{readme} is up to date.")
        else:
            # As bytes, since a card is UTF-8 whatever the console's encoding.
            typer.echo(render_section(report, templates).encode(), nl=False)

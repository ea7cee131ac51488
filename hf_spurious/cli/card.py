"""`hf-spurious card`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError
from . import flags
from .command import takes
from .console import say, tell

MEASURING = {
    name: kind
    for name, kind in flags.READING.items()
    if name not in ("where", "path_pattern", "metadata", "metadata_key")
}


@takes(
    flags.DECLARED,
    MEASURING,
    flags.DETECTOR,
    flags.SEED,
    flags.RUNNING,
)
def card(
    source: Annotated[
        str,
        typer.Argument(
            metavar="REPORT|SOURCE",
            help="The report.json of a check. Or a data set, for its non-speech fields alone.",
        ),
    ],
    readme: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Put the section in this card, or make one.")
    ] = None,
    pr: Annotated[
        bool, typer.Option("--pr", help="Open a pull request on the Hub, or update ours.")
    ] = False,
    repo: Annotated[
        str | None, typer.Option(metavar="ORG/NAME", help="For --pr. By default the one checked.")
    ] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Templates to use in place of ours.")
    ] = None,
    **given: Any,
) -> None:
    """Print a report, or a data set's non-speech fields, for its card; or put them there."""
    if readme and pr:
        raise InputError("--readme edits a file, and --pr the card on the Hub. Pass only one.")
    if repo and not pr:
        raise InputError("--repo says where a pull request goes. Add --pr.")
    from ..card import render_section, update_readme
    from ..describing.subject import subject_of

    report = subject_of(source, **given)
    if readme:
        changed = update_readme(readme, report, templates)
        tell(f"Wrote {readme}" if changed else f"{readme} is up to date.")
    elif pr:
        from ..card import UploadError, open_pull_request

        try:
            url = open_pull_request(report, repo, templates=templates)
        except UploadError as error:
            raise InputError(error.with_command(source, templates)) from error
        if url:
            say(url)
        else:
            tell("The card on the Hub is up to date.")
    else:
        say(render_section(report, templates).encode())  # a card is UTF-8, whatever the console

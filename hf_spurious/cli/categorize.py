"""`hf-spurious categorize`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..augmenting.text_options import TextOptions
from ..phrasing import quote
from . import flags
from .command import NEW_FOLDER, takes, to_paste
from .console import announce, show, tell


def _sorting(kind: Any, metavar: str, help: str) -> Any:
    return flags.flag(kind, metavar, help, "Sorting")


SORTING: flags.Flags = {
    "target_share": _sorting(
        float, "X", "Non-speech clips to keep in training, over its speech hours: 0.05 is 5%."
    ),
    **flags.of_fields(TextOptions, "Sorting", "text"),
    "category": _sorting(str, "COL", "Your own column of categories. It needs no tagger."),
    "category_map": _sorting(list[str], "OLD=NEW,...", "Map its values to our categories."),
    "tagger": _sorting(
        str, "MODEL", "An AudioSet classifier, or YAMNet's .onnx file. By default MIT's AST."
    ),
    "overlap_model": _sorting(str, "MODEL", "By default pyannote's segmentation-3.0."),
    "review": _sorting(Path, "FILE", "The CSV of a listener's corrections."),
}


@takes(
    flags.POLICY,
    SORTING,
    flags.READING,
    {name: flags.LABELS[name] for name in ("label", "group")},
    flags.DETECTOR,
    flags.REGIONS,
    flags.SEED,
    flags.RUNNING,
    flags.DEVICE,
)
def categorize(
    source: flags.Source,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder. With none, only the table is printed."),
    ] = None,
    listen: Annotated[
        bool, typer.Option("--listen", help="Correct the categories on a page, least sure first.")
    ] = False,
    port: flags.Port = 0,
    open_browser: flags.OpenBrowser = True,
    json: flags.Json = False,
    **given: Any,
) -> None:
    """Sort non-speech clips and long gaps, and keep, tag or drop each as the policy says."""
    from ..categorizing import folder

    done = folder.categorize(
        source, out, listen=listen, port=port, open_browser=open_browser, on_ready=announce, **given
    )
    show(done, json)
    if done.folder:
        tell(f"Wrote {quote(done.folder)}.")
    elif done.review:
        corrected = given | {"review": done.review, "out": NEW_FOLDER}
        tell(f"To write the data set: {to_paste(categorize, source, corrected)}")
    elif not json:
        tell("Nothing was written. Add --listen to correct the categories, or --out DIR.")

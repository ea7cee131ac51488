"""`categorize`, from the source to the new folder."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..column_names import CATEGORY
from ..errors import InputError
from ..measure.workers import measure
from ..opening import Opened, open_recordings
from ..phrasing import count
from ..policy import Policy
from ..request import LabelMap, Location
from ..results.categories import COMMAND, CategoryFacts
from ..reviewing.file import read_decisions
from ..reviewing.matching import match
from ..reviewing.server import Server
from ..reviewing.sitting import OnReady, decisions_path, sit
from ..reviewing.store import Store
from ..rows.columns import find_column
from ..rows.text_column import choose_text
from ..sources.source import Column
from ..writing import Step, Written, check_out, write_folder
from ..writing.carrying import Carried
from .account import notes_on, record_of
from .cells import Cells, plans_of
from .corpus import Corpus, label_column, speaker_columns
from .corrections import QUESTION, corrected, page_items
from .cues import Models
from .finding import find_items
from .items import Item
from .names import categories_in, read_map
from .outcome import Categorized
from .placing import place


def categorize(
    source: Any,
    out: Location | None = None,
    *,
    policy: Policy | Location | None = None,
    target_share: float | None = None,
    text: str | None = None,
    category: str | None = None,
    category_map: LabelMap | None = None,
    tagger: Location | None = None,
    overlap_model: Location | None = None,
    review: Location | None = None,
    listen: bool = False,
    port: int = 0,
    open_browser: bool = True,
    on_ready: OnReady | None = None,
    **options: Any,
) -> Categorized:
    """Sort the non-speech clips and long gaps, and keep, tag or drop each as the policy says.

    Args:
        source: As for `check`. It needs no label.
        out: A new folder for the data set. With none, nothing is written.
        policy: A TOML file, or a `Policy`.
        target_share: Non-speech clips to keep in training, over its speech hours.
        text: The column of the transcripts, or "none". By default it is inferred.
        category: Your own column of categories. No tagger runs then, unless you name one.
        category_map: From values of that column to our categories.
        tagger: An AudioSet classifier for transformers, or YAMNet's .onnx file.
        overlap_model: A segmentation model of pyannote. By default its open ONNX export.
        review: The CSV file of a listener's corrections.
        listen: Whether to open the review page first. See `review` for the next three.
        **options: The arguments of `check` that say how to read the data and find the speech.

    Raises:
        InputError: The data, the settings or the folder cannot be used.
    """
    target = {} if target_share is None else {"target_share": target_share}
    chosen, mapped = Policy.load(policy, categorize=target), read_map(category_map)
    if mapped and category is None:
        raise InputError("--category-map renames the values of a column. Name it with --category.")
    store = _store(source, review, listen)
    with ExitStack() as stack:
        server = stack.enter_context(Server(port)) if listen else None
        opened = open_recordings(source, **options)
        rows, runtime = opened.recordings, opened.runtime
        if out is not None:
            check_out(opened, out)
        declared: Column = [None] * len(rows.rows)
        if category is not None:
            category = find_column(rows.columns, category, "--category")
            declared = categories_in(rows.columns[category], category, mapped)
        is_tagged = category is None or tagger is not None
        models = Models.of(tagger, overlap_model, runtime.device) if is_tagged else None
        corpus = _corpus(opened, text, category)
        items = find_items(opened, corpus, declared, models, chosen)
        if server and store and (shown := page_items(items, corpus)):
            sit(server, QUESTION, rows, shown, store, open_browser, on_ready)
    marks, unmatched = match(rows, store.read(), store.path) if store else ({}, 0)
    items = place(corrected(items, marks, corpus), corpus, chosen, opened.settings.seed)
    record = record_of(items, corpus, chosen, models)
    notes = list(notes_on(items, corpus, record))
    notes += [f"Ignored {count(unmatched, 'correction')} of other rows."] * bool(unmatched)
    corrections = store.path if store and store.path.exists() else None
    if out is None:
        return Categorized(record, items, notes, None, corrections)
    written = _write(opened, out, corpus, items, chosen, record)
    return Categorized(record, items, [*notes, *written.notes], written.folder, corrections)


def _store(source: Any, review: Location | None, listen: bool) -> Store | None:
    """Read now, so that a fault in the file shows before the work."""
    if listen:
        store = Store(decisions_path(source, review, "categories.csv"), QUESTION.names)
    elif review is not None:
        read_decisions(review, QUESTION.names)  # a store takes a missing file for an empty one
        store = Store(Path(review).expanduser(), QUESTION.names)
    else:
        return None
    store.read()
    return store


def _corpus(opened: Opened, text: str | None, category: str | None) -> Corpus:
    rows = opened.recordings
    columns = {name: cells for name, cells in rows.columns.items() if name != rows.audio}
    text, speakers = choose_text(columns, text, rows.source.nested), speaker_columns(rows)
    label = label_column(rows, [text, category, CATEGORY, *speakers])
    measured = measure(rows.read(), len(rows.rows), opened.settings, opened.runtime)
    return Corpus(rows, Carried(rows), text, speakers, label, measured)


def _write(
    opened: Opened,
    out: Location,
    corpus: Corpus,
    items: Sequence[Item],
    policy: Policy,
    record: CategoryFacts,
) -> Written:
    tables = {name: getattr(policy, name).model_dump() for name in ("decisions", "tags")}
    settings = policy.categorize.model_dump() | tables | {"seed": opened.settings.seed}
    settings["declared"] = policy.declared.stated
    cells = Cells.of(corpus)
    return write_folder(
        opened,
        out,
        Step(command=COMMAND, settings=settings, facts=record.model_dump()),
        cells,
        changes_audio=False,
        columns=[corpus.text] if corpus.text else [],
        plans=plans_of(items, corpus, policy),
        depends_on=cells,
    )

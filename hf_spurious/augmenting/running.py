"""An augmented copy of a data set, with the verdict on it and on its source."""

import logging
import os
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from ..interviews.results import Kept
from ..opening import open_corpus
from ..phrasing import count, encodable
from ..probes import choose_probes
from ..results.augmentation import COMMAND
from ..rows.corpus import Corpus
from ..sources.ledger import IN_WORDS, public, read_ledger
from ..stating.augmentation import augmentation_of
from ..writing import Step, Written, check_out, write_folder
from .cast import Cast
from .checking import check_copy, check_source
from .options import AugmentOptions
from .outcome import AugmentResult, LeftOut
from .planning import Plans, prepare
from .row import CELLS, augment_row
from .turns import PARTICIPANT, cut_once

logger = logging.getLogger("hf_spurious")

ROWS_AT_ONCE = 8  # synthesis is slow, and a worker's batch is lost to a kill
SPEC = (
    "SpecAugment writes no rows. Train with hf_spurious.SpecAugment(); `baseline` now tests it too."
)


def augment(
    source: Any, out: str | os.PathLike[str], method: str | Sequence[str], **options: Any
) -> AugmentResult:
    """Write a repaired or enlarged copy, and check it.

    Args:
        source: As for `check`. It is never changed.
        out: A new or empty folder. A run that was stopped goes on in it.
        method: "background", "voice", "tts" or "spec", or several of them.
        **options: The methods' own, which docs/augment.md lists, and the arguments of `check` that
            say how to read and check the data.

    Raises:
        InputError: The data or the settings cannot be used. The message says what to do.
    """
    own = {name: options.pop(name) for name in AugmentOptions.model_fields.keys() & options.keys()}
    own["method"] = method
    asked = AugmentOptions(**own)
    whole = open_corpus(source, **options)
    logger.info(whole.recordings.describe())
    check_out(whole, out)
    choose_probes(whole.settings)
    prepare(asked, whole.runtime)
    opened, kept = cut_once(whole, asked)
    cast = Cast.of(*opened)
    before = check_source(source, cast)

    plans = cache(partial(Plans.of, cast, asked))  # a finished job needs none
    settings = {"methods": asked.method, "seed": opened.settings.seed, "consent": asked.consent}
    step, labelling = Step(command=COMMAND, settings=settings), opened.recordings.labelling
    written = write_folder(
        opened,
        out,
        step,
        augment_row,
        changes_audio="background" in asked.method or kept is not None,
        plans=lambda: plans().rows(),
        summarise=lambda written: _facts(plans(), written, step, kept),
        depends_on=[asked, labelling.labels, labelling.groups],
        doing="Augmenting",
        most_rows=ROWS_AT_ONCE,
    )
    planning_notes = _notes(plans()) if plans.cache_info().currsize else ()
    return AugmentResult(
        folder=written.folder,
        methods=list(asked.method),
        rows=written.step.rows,
        facts=written.step.facts,
        left_out=list(_left_out(opened.recordings, written)),
        notes=[*planning_notes, *written.notes, *[SPEC] * ("spec" in asked.method)],
        before=before,
        after=check_copy(written.folder, cast),
    )


def _facts(plans: Plans, written: Written, step: Step, kept: Kept | None) -> dict[str, Any]:
    facts: dict[str, Any] = {name: dict(own.facts) for name, own in plans.methods.items()}
    facts[PARTICIPANT] = kept and kept.model_dump()
    rows = (row.facts[CELLS] for row in (*written.rows, *written.new_rows) if row.file)
    own = public(step.model_copy(update={"facts": facts}))
    said = augmentation_of(map(tuple, rows), [*read_ledger(plans.cast.corpus.source), own])
    sentences = said.sentences() if said else ()
    words = [f"Consent: {text}" if name == "consent" else text for name, text in sentences]
    return facts | {IN_WORDS: words}


def _left_out(corpus: Corpus, written: Written) -> Iterator[LeftOut]:
    speakers = corpus.labelling.groups
    for row in written.rows:
        for name, reason in row.failed:
            yield LeftOut(
                method=name.rstrip("0123456789"),
                row=encodable(corpus.names[row.number]),
                speaker=speakers[row.number] if speakers else None,
                reason=reason,
            )


def _notes(plans: Plans) -> Iterator[str]:
    if speakers := plans.held_out_speakers:
        yield (
            f"No labelled split was held out, so {count(speakers, 'speaker')} now make one. The "
            "language model read none of their words."
        )
    yield from (note for own in plans.methods.values() for note in own.notes)

"""`baseline`, in the order that it runs."""

import logging
from typing import Any, get_args

from .. import __version__
from ..augmenting.cast import Cast
from ..extras import need
from ..opening import open_corpus
from ..results import Note
from ..results.augmentation import COMMAND
from ..sources.ledger import Step, public, read_ledger
from .answer import answer
from .lines import Trained, train_lines, with_gains
from .listening import LONGEST_WINDOW, Listener, texts_of
from .non_speech import non_speech_auc
from .options import BaselineOptions
from .parts import Parts, deal_parts
from .pool import Pool, original_pool, pool_of
from .results import SPEC, Baseline, Classifier, HeldOut
from .windows import window_seconds

logger = logging.getLogger("hf_spurious")

# A folder that `augment` wrote needs none of these, so with `original` they are for that alone.
LAYOUT = {"audio", "path_pattern", "metadata", "metadata_key", "audio_root", "spans", "revision"}


def baseline(source: Any, *, original: Any = None, **options: Any) -> Baseline:
    """Train two classifiers with each augmentation and with none, and score real held-out speakers.

    Args:
        source: Any corpus that `check` takes, or a folder that `augment` wrote.
        original: The corpus before `background` repaired it, to be scored on the same folds.
        **options: The fields of `BaselineOptions`, such as `spec=True`; and the arguments of
            `check` that say how to read the data, find the speech and use the machine.

    Raises:
        InputError: The data or the options cannot be used. The message says what to do.
    """
    own = {name: options.pop(name) for name in BaselineOptions.model_fields.keys() & options.keys()}
    chosen = BaselineOptions(**own)
    need("transformers", "transformers", "baseline")
    for_source = {k: v for k, v in options.items() if original is None or k not in LAYOUT}
    corpus, settings, runtime = open_corpus(source, **for_source)
    logger.info(corpus.describe())
    before = None if original is None else open_corpus(original, **options | {"split": None})
    steps = [step for step in read_ledger(corpus.source) if step.command == COMMAND]
    spec = chosen.spec or any(SPEC in step.settings.get("methods", ()) for step in steps)
    names = [name for name in get_args(Classifier) if chosen.classifier in (name, "both")]
    listeners = [Listener.load(name, chosen, runtime.device) for name in names]

    notes: list[Note] = []
    pool = pool_of(Cast.of(corpus, settings, runtime), steps, notes)
    pools = [original_pool(Cast.of(*before), pool, notes), pool] if before else [pool]
    texts = [texts_of(each, chosen, notes) if "fused" in names else [] for each in pools]
    dealt = deal_parts(pool, chosen.folds, chosen.seeds, settings.seed)
    trained: list[Trained] = []
    windows = {}
    for listener in (each for each in listeners if not (each.text and None in texts)):
        seconds = windows[listener.name] = window_seconds(pool, LONGEST_WINDOW[listener.name])
        for each, said in zip(pools, texts, strict=True):
            has_spec = spec and each is pool
            banks = listener.banks(each, seconds, said or [], has_spec, chosen.fine_tune)
            trained += train_lines(listener.name, each, banks, dealt, chosen)
        if spec and not listener.speech.takes_mel:
            text = f"{listener.name.title()} has no spec line: its encoder takes no mel features."
            notes.append(Note(kind="no_spec", text=text))

    lines = with_gains(trained, {each.name: non_speech_auc(each, dealt) for each in pools})
    helped, words = answer(lines)
    if corpus.labelling.grouping == "cluster":
        text = "No speakers are named, so clusters of like voices stand for them, and one speaker "
        notes.append(Note(kind="no_speakers", text=f"{text}may be on both sides. Pass --group."))
    used = chosen.model_dump() | {"spec": spec, "seed": settings.seed}
    return Baseline(
        version=__version__,
        settings=public(Step(command="baseline", settings=used)).settings,
        held_out=_held_out(pool, dealt),
        window_seconds=windows,
        lines=lines,
        helped=helped,
        answer=words,
        notes=list(dict.fromkeys(notes)),
    )


def _held_out(pool: Pool, dealt: list[Parts]) -> HeldOut:
    return HeldOut(
        kind="split" if pool.is_split else "folds",
        folds=sum(parts.repeat == 0 for parts in dealt),
        rows=len(pool.scored),
        speakers=len(set(pool.speakers[pool.scored])),
        families=len(set(pool.families[pool.scored])),
    )

"""`baseline`, in the order that it runs."""

from pathlib import Path
from typing import Any, get_args

from .. import __version__
from ..augmenting.cast import Cast
from ..extras import need
from ..results import Note
from ..sources.ledger import HIDDEN
from .answer import answer
from .inputs import Inputs
from .lines import Trained, train_lines, with_gains
from .listening import LONGEST_WINDOW, Listener, texts_of
from .non_speech import non_speech_auc
from .options import MODELS, BaselineOptions, ClassifierOptions
from .parts import Parts, deal_parts
from .pool import Pool, original_pool, pool_of
from .results import Baseline, Classifier, HeldOut
from .windows import window_seconds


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
    inputs = Inputs.open(source, original, chosen, **options)
    corpus, settings, runtime = inputs.source
    spec = chosen.spec or inputs.asks_for_spec
    names = [name for name in get_args(Classifier) if chosen.classifier in (name, "both")]
    listeners = [Listener.load(name, chosen, runtime.device) for name in names]

    notes: list[Note] = []
    pool = pool_of(Cast.of(*inputs.source), notes)
    pools = [original_pool(Cast.of(*inputs.original), pool, notes)] if inputs.original else []
    pools.append(pool)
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
    return Baseline(
        version=__version__,
        settings=_shown(chosen) | {"spec": spec, "seed": settings.seed},
        held_out=_held_out(pool, dealt),
        window_seconds=windows,
        lines=lines,
        helped=helped,
        answer=words,
        notes=list(dict.fromkeys(notes)),
    )


def _shown(options: BaselineOptions) -> dict[str, Any]:
    """With no path, and no name of a participant."""
    shown = options.model_dump(include=set(ClassifierOptions.model_fields))
    folders = {name: HIDDEN for name in MODELS if Path(shown[name]).expanduser().exists()}
    return shown | folders | {"turns": options.turns is not None}


def _held_out(pool: Pool, dealt: list[Parts]) -> HeldOut:
    return HeldOut(
        kind="split" if pool.is_split else "folds",
        folds=sum(parts.repeat == 0 for parts in dealt),
        rows=len(pool.scored),
        speakers=len(set(pool.speakers[pool.scored])),
        families=len(set(pool.families[pool.scored])),
    )

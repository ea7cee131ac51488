"""From a source and a recogniser to the result."""

from collections import Counter
from typing import Any

from ..errors import InputError
from ..opening import Opened, open_recordings
from ..policy import Policy
from ..policy.hallucination import HallucinationPolicy
from ..request import Location
from ..results.categories import COMMAND as CATEGORIZE
from ..results.hallucination import Hallucination
from ..writing import read_ledger
from . import remarks, saving
from .choosing import sound_files
from .recognisers import GivenModel, load_recogniser
from .slicing import Slicer
from .trial import Trial


def hallucination(
    source: Any,
    model: GivenModel | None = None,
    *,
    sounds: Location | None = None,
    language: str | None = None,
    policy: Policy | Location | None = None,
    out: Location | None = None,
    record: bool | None = None,
    **options: Any,
) -> Hallucination:
    """Test whether a recogniser writes words where nobody speaks.

    Args:
        source: As for `check`. It needs no label.
        model: A transformers model's name or folder; a function from 16 kHz samples to text; or
            "package.module:function". With none, the slice is only built.
        sounds: A folder of audio with no speech. Its subfolders name the categories.
        language: For a multilingual Whisper. By default it guesses for each clip.
        policy: A policy or its file, for the allowed tags and the size of the slice. With none,
            the tags are those with which `categorize` wrote the source.
        out: A new folder, which gets the slice as a test split, and the result.
        record: Whether to add the figures to the ledger of `source`, for its card. By default
            they are added if it is a local folder that we wrote.
        **options: Fields of the policy's [hallucination], and the arguments of `check` that say
            how to read the data and find the speech.

    Raises:
        InputError: The data, the model or the settings cannot be used.
    """
    asked = {
        name: options.pop(name) for name in HallucinationPolicy.model_fields if name in options
    }
    is_policy_given, policy = policy is not None, Policy.load(policy, hallucination=asked)
    if model is None and (record or language):
        raise InputError("--record and --language are for a recogniser. Name one with --model.")
    if record:
        saving.refuse_unless_ours(source)
    files = {} if sounds is None else sound_files(sounds)
    opened = _open(source, options)
    if not is_policy_given:
        policy = _as_categorized(policy, opened)
    if out is not None:
        saving.refuse_bad_out(opened, out, sounds)
    recogniser = None if model is None else load_recogniser(model, language, opened.runtime.device)

    cut = Slicer(opened, policy).build(files)
    remarks.refuse_if_empty(cut)
    if out is not None:
        saving.save_slice(cut, out, opened, policy)
    seed, runtime = opened.settings.seed, opened.runtime
    outcome = Trial(recogniser, cut, policy, seed, runtime).run() if recogniser else None
    result = Hallucination(
        slice={name: Counter(clip.origin for clip in clips) for name, clips in cut.clips.items()},
        missing=remarks.missing(cut),
        figures=outcome.figures if outcome else None,
        examples=outcome.examples if outcome else [],
        left_out=cut.left_out,
        notes=list(remarks.notes(cut, outcome, policy)),
    )
    if out is not None:
        saving.save_result(result, out)
    if record is False or result.figures is None:
        return result
    told = saving.record_for_card(result.figures, source, out)
    return result.model_copy(update={"notes": [*result.notes, told]})


def _as_categorized(policy: Policy, opened: Opened) -> Policy:
    """A model that was trained on the source has learned its tags."""
    for step in read_ledger(opened.recordings.source):
        if step.command == CATEGORIZE:
            tables = {name: step.settings.get(name, {}) for name in ("decisions", "tags")}
            policy = Policy.load(policy, **tables)
    return policy


def _open(source: Any, options: dict[str, Any]) -> Opened:
    if unused := [name for name in ("regions", "regions_from", "review") if options.get(name)]:
        raise InputError(f"This test finds the speech itself. Leave out {unused[0]}.")
    return open_recordings(source, downloads_later=True, **options)

"""What the published splits share. A model is tested on what it has already heard."""

from collections import Counter
from collections.abc import Iterable

from ..phrasing import count
from ..results import Note
from ..study import Study


def notes(study: Study) -> list[Note]:
    corpus = study.corpus
    splits, labelling = corpus.columns.get("split"), corpus.labelling
    if not splits:
        return []
    found = []
    if labelling.groups and labelling.grouping != "recording":
        shared = _in_two_splits(labelling.groups, splits)
        if shared:
            text = (
                f"The splits share {count(shared, labelling.grouping)}, so a test score partly "
                f"measures memory. Split by {labelling.grouping}."
            )
            found.append(Note(kind="shared_speakers", text=text))
    paths = corpus.source.paths(corpus.audio)
    identities = [path for path, kept in zip(paths, corpus.in_split, strict=True) if kept]
    digest_of_path = {}
    for row, digest in zip(corpus.measured, study.measurements["digest"], strict=True):
        digest_of_path[identities[row]] = digest
        identities[row] = digest
    shared = _in_two_splits(
        [path and digest_of_path.get(path, path) for path in identities], splits
    )
    if shared:
        text = f"The splits share the audio of {count(shared, 'recording')}. Keep each in one."
        found.append(Note(kind="shared_audio", text=text))
    return found


def _in_two_splits(things: Iterable[str | None], splits: Iterable[str | None]) -> int:
    pairs = {(thing, split) for thing, split in zip(things, splits, strict=True) if thing and split}
    return sum(times > 1 for times in Counter(thing for thing, _ in pairs).values())

"""What the published splits share. A model is tested on what it has already heard."""

from collections import Counter

from ..lineage import FAMILY
from ..phrasing import count, quote
from ..results import Note
from ..sources.source import Column
from ..study import Study


def notes(study: Study) -> list[Note]:
    splits, labelling = study.corpus.columns.get("split"), study.corpus.labelling
    if not splits:
        return []
    found, unit = [], labelling.grouping
    if labelling.groups and (shared := _in_two_splits(labelling.groups, splits)):
        text = (
            f"The splits share {count(shared, unit)}, so a test score partly measures memory. "
            f"Split by {unit}."
        )
        found.append(Note(kind="shared_speakers", text=text))
    elif labelling.families and (shared := _in_two_splits(labelling.families, splits)):
        text = (
            f"The splits part {count(shared, 'group')} of speakers who lent each other a voice or "
            f"a room, so a test score partly measures memory. Split by {quote(FAMILY)}."
        )
        found.append(Note(kind="shared_lineage", text=text))
    if shared := max(_in_two_splits(_of_rows(study, c), splits) for c in ("digest", "recording")):
        text = f"The splits share the audio of {count(shared, 'recording')}. Keep each in one."
        found.append(Note(kind="shared_audio", text=text))
    return found


def _of_rows(study: Study, measurement: str) -> Column:
    """A file that is listed again was measured only the first time."""
    corpus = study.corpus
    is_of_file = corpus.spans is None or measurement == "recording"
    paths = corpus.paths if is_of_file else [None] * len(corpus.paths)
    of_row = dict(zip(corpus.measured, study.measurements[measurement], strict=True))
    of_path = {paths[row]: digest for row, digest in of_row.items() if paths[row]}
    return [of_row.get(row) or of_path.get(path) for row, path in enumerate(paths)]


def _in_two_splits(things: Column, splits: Column) -> int:
    pairs = {(thing, split) for thing, split in zip(things, splits, strict=True) if thing and split}
    return sum(times > 1 for times in Counter(thing for thing, _ in pairs).values())

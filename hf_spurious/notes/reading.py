"""Notes on how the rows were read and heard."""

from collections import Counter

from ..lineage import FAMILY
from ..phrasing import count, quote
from ..reasons import LOUD_NON_SPEECH, NO_SPEECH, SOUND_CURE
from ..results import Note
from ..study import Study

UNEVEN_SHARE, UNEVEN_ROWS = 0.2, 3


def uneven_detection(study: Study) -> list[Note]:
    """A detector that fails on one class leaves a biased sample of that class."""
    unused, rows = study.unused, study.sample.class_rows
    failed = unused.get(NO_SPEECH, Counter()) + unused.get(LOUD_NON_SPEECH, Counter())
    share = {name: failed[name] / total for name, total in sorted(rows.items())}
    worst, best = max(share, key=share.__getitem__), min(share, key=share.__getitem__)
    if share[worst] - share[best] < UNEVEN_SHARE or failed[worst] < UNEVEN_ROWS:
        return []
    text = (
        f"The detector found no clear speech in {share[worst]:.0%} of {quote(worst)} and "
        f"{share[best]:.0%} of {quote(best)}; such rows are no evidence. {SOUND_CURE}"
    )
    return [Note(kind="uneven_detection", text=text)]


def inferred_clusters(study: Study) -> list[Note]:
    if study.corpus.labelling.grouping != "cluster":
        return []
    text = (
        f"No speakers are named, so {study.sample.design.group_count} clusters of rows that sound "
        f"alike stand in. {study.corpus.how_to_name_speakers()}"
    )
    return [Note(kind="inferred_clusters", text=text)]


def shared_recordings(study: Study) -> list[Note]:
    """An interviewer who is in every recording would make one group of everyone."""
    labelling, groups = study.corpus.labelling, study.sample.design.group_count
    if not (labelling.groups and labelling.grouping == "speaker"):
        return []
    speakers = len({labelling.groups[row] for row in study.rows})
    fewer = f"share a fold, so {count(speakers, 'speaker')} make {count(groups, 'group')}."
    if labelling.families:
        text = f"Speakers who lent each other a voice or a room {fewer} Fold by {quote(FAMILY)}."
        return [Note(kind="lineage", text=text)] if groups < speakers else []
    text = (
        f"Speakers who share a recording {fewer} Leave out any who are in many recordings with "
        "--where."
    )
    is_shared = study.corpus.spans and groups < speakers
    return [Note(kind="shared_recordings", text=text)] if is_shared else []


def repeated_audio(study: Study) -> list[Note]:
    design = study.sample.design
    digests = study.sample.measurements["digest"]
    labels = Counter(digest for digest, _ in set(zip(digests, design.labels, strict=True)))
    clashes = sum(times > 1 for times in labels.values())
    text = f"The same audio stands under two labels, for {count(clashes, 'recording')}."
    return [Note(kind="conflicting_labels", text=text)] if clashes else []

"""How a check would read the data, without hearing any of it."""

from collections import Counter, defaultdict
from typing import Any

from rich.filesize import decimal

from .opening import asked
from .phrasing import count, listing, quote
from .reasons import in_words
from .regions.reference import Reference
from .report.wording import how_chosen
from .results import Filter, Grouping, HubOrigin, Record, Result, Sampling, SideTable
from .rows.corpus import Corpus, choose_rows
from .runtime import Runtime
from .sources import open_source

CLASSES_SHOWN = 30
ONLY_FOR_CHECK = {
    *("predictions", "compare", "enhance", "resample", "enhance_model"),
    *("policy", "listen", "scheduler", "device"),
}


class ClassSize(Record):
    rows: int
    groups: int | None  # None until clusters are inferred from the audio


class Preview(Result, Record):
    """Its fields mean what they do in a report's `data`."""

    format: int = 1
    audio: str
    label: str
    group: str | None
    grouping: Grouping
    rows: int
    classes: dict[str, ClassSize]
    unlabelled: int
    skipped: dict[str, int]
    unlisted_files: int
    hub: HubOrigin | None
    configs: list[str]
    metadata: list[SideTable]
    unmatched: int
    where: list[Filter]
    filtered: dict[str, int]
    sample: Sampling | None
    notes: list[str]

    def __str__(self) -> str:
        group = quote(self.group) if self.group else f"none, so grouped by {self.grouping}"
        lines = [f"Audio   {quote(self.audio)}", f"Label   {quote(self.label)}", f"Group   {group}"]
        largest = sorted(self.classes, key=lambda name: -self.classes[name].rows)[:CLASSES_SHOWN]
        width = max(len(quote(name)) for name in [*largest, "Class"])
        heading = f"{self.grouping.capitalize()}s" * (self.grouping != "cluster")
        lines += ["", f"{'Class':{width}} {'Rows':>9} {heading:>10}".rstrip()]
        for name in sorted(largest):
            size = self.classes[name]
            groups = "" if size.groups is None else f"{size.groups:,}"
            lines.append(f"{quote(name):{width}} {size.rows:9,} {groups:>10}".rstrip())
        if more := len(self.classes) - len(largest):
            lines.append(f"and {count(more, 'smaller class')}")
        left = [f"{count(n, 'row')} {in_words(why, None)}" for why, n in self.skipped.items()]
        left += [f"{count(self.unlabelled, 'row')} with no label"] * bool(self.unlabelled)
        left += [f"{count(self.unlisted_files, 'audio file')} that no row names"] * bool(
            self.unlisted_files
        )
        remarks = [*how_chosen(self), *[f"Unused: {'; '.join(left)}."] * bool(left), *self.notes]
        return "\n".join([*lines, *[""] * bool(remarks), *remarks])


def dry_run(source: Any, **options: Any) -> Preview:
    """The columns that `check` would choose, and the rows and groups of each class.

    It takes the arguments of `check`, and passes over those that bear only on the measuring.
    """
    request, _, runtime = asked(
        downloads_later=True, **{k: v for k, v in options.items() if k not in ONLY_FOR_CHECK}
    )
    corpus = choose_rows(open_source(source, request, runtime), request)
    return _preview(corpus, _of_regions(corpus, runtime))


def _of_regions(corpus: Corpus, runtime: Runtime) -> list[str]:
    """Raises what is at fault in them, as far as that shows with no audio downloaded."""
    request = corpus.request
    if request.regions_from is not None:
        return ["The other version, and any regions, are read only by the check itself."]
    if request.regions is None:
        return []
    reference = Reference.open(request.regions, corpus)
    if corpus.source.remote:
        reference.check_without_audio()
        return ["Only the check itself compares the regions with the audio."]
    found, labelling = reference.regions(corpus, runtime), corpus.labelling
    marked = Counter(labelling.labels[at] for at in corpus.measured if corpus.rows[at] in found)
    each = (
        f"{marked[name]:,} of {n:,} in {quote(name)}" for name, n in labelling.class_sizes.items()
    )
    return [f"Rows with regions: {listing(each, CLASSES_SHOWN)}."]


def _preview(corpus: Corpus, of_regions: list[str]) -> Preview:
    labelling, source = corpus.labelling, corpus.source
    groups: dict[str | None, set[str | None]] = defaultdict(set)
    for label, group in zip(labelling.labels, labelling.groups or (), strict=False):
        groups[label].add(group)
    reasons = [why for why, label in zip(corpus.skipped, labelling.labels, strict=True) if label]
    notes = [note.text for note in labelling.notes] + of_regions
    if size := corpus.download_bytes:
        notes.append(f"The check would download up to {decimal(size)} of audio.")
    if labelling.grouping == "cluster":
        notes.append(f"No speakers are named. {corpus.how_to_name_speakers()}")
    return Preview(
        audio=corpus.audio,
        label=labelling.label,
        group=labelling.group,
        grouping=labelling.grouping,
        rows=len(corpus.rows),
        classes={
            name: ClassSize(
                rows=rows, groups=len(groups[name] - {None}) if labelling.groups else None
            )
            for name, rows in labelling.class_sizes.items()
        },
        unlabelled=labelling.labels.count(None),
        skipped={why: reasons.count(why) for why in sorted(set(reasons) - {""})},
        unlisted_files=len(corpus.unlisted),
        hub=source.hub,
        configs=source.configs,
        metadata=corpus.side_tables,
        unmatched=corpus.unmatched,
        where=corpus.where,
        filtered=corpus.filtered,
        sample=corpus.sample,
        notes=notes,
    )

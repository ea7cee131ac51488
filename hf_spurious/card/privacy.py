"""What of a report the public may see."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from ..phrasing import QUOTED, quote
from ..report.model import Data, Report
from ..results import Acceptance, Finding, ProbeResult, Review
from .placeholders import may_have_dropped_ids, numbered_as, public_options, public_settings

# Their sentences quote only classes and columns. Any other kind may quote a speaker or a file.
PUBLIC_NOTES = {
    *("label_is_speaker", "median_split", "inferred_clusters", "uneven_detection", "untested"),
    *("may_be_the_talker", "trace", "columns", "conflicting_labels"),
    *("shared_speakers", "shared_audio", "shared_recordings", "shared_rows", "spans", "no_spans"),
    *("lineage", "shared_lineage"),
    *("timing", "dynamics", "reverberation", "leading_silence", "trailing_silence"),
}
# A field of `Data` that is named neither here nor in `_data` stays out of the public view.
PUBLIC_DATA = (
    "revision label_kind rows audio label group grouping groups unlabelled unreadable "
    "chunk_seconds hub unmatched spans threshold"
)
UNCHECKED = "others"


def public(report: Report) -> Report:
    """The report with no speaker, file name or local path: all that a card or a log may show.

    Classes that may be speakers are numbered, in the sentences too. Options that may be private
    become placeholders. The plots, the measurements and the user's own model are left out.
    """
    names = _Names(report)
    return Report(
        verdict=report.verdict,
        reasons=list(map(names.in_sentence, report.reasons)),
        next_steps=list(map(names.in_sentence, report.next_steps)),
        data=_data(report.data, names),
        probes={probe: _probe(result, names) for probe, result in report.probes.items()},
        findings=[_finding(finding, names) for finding in report.findings],
        accepted=[
            Acceptance(name=names.in_free_text(each.name), reason=names.in_free_text(each.reason))
            for each in report.accepted
        ],
        notes=[
            _changed(note, text=names.in_sentence(note.text))
            for note in report.notes
            if note.kind in PUBLIC_NOTES
        ],
        non_speech=report.non_speech,
        predictions=None,
        policy=report.policy,
        review=report.review and _review(report.review, names),
        shown_classes=list(map(names.of, report.shown_classes)),
        measurements=[],
        scores_by_class=[],
        spectra=None,
        settings=public_settings(report.settings),
        device=report.device,
        versions=report.versions,
    )


class _Names:
    """The public name of each class."""

    def __init__(self, report: Report) -> None:
        data = report.data
        self.word = numbered_as(report)
        self._public = {
            name: f"{self.word} {number}" if self.word else name
            for number, name in enumerate(data.classes, 1)
        }
        # Ids may have been dropped from a column whose other values are true classes.
        self._hides_unchecked = self.word or may_have_dropped_ids(data)
        self._quoted = {quote(column): quote(column) for column in (data.label, data.group)}
        self._quoted |= {quote(name): quote(shown) for name, shown in self._public.items()}

    def of(self, name: str) -> str:
        return self._public.get(name, UNCHECKED if name and self._hides_unchecked else name)

    def in_counts(self, rows: Mapping[str, int]) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for name, number in rows.items():
            counts[self.of(name)] += number
        return dict(counts)

    def in_sentence(self, text: str) -> str:
        """Ours quote what is the user's. That includes a file's header, which may hold a path."""

        def shown(found: re.Match[str]) -> str:
            is_path = "/" in found[0] or "\\\\" in found[0]
            return self._quoted.get(found[0], "(hidden)" if is_path else found[0])

        return re.sub(QUOTED, shown, text)

    def in_free_text(self, text: str) -> str:
        if not self.word or not self._public:
            return text
        names = "|".join(map(re.escape, sorted(self._public, key=len, reverse=True)))
        return re.sub(rf"(?<![^\W_])(?:{names})(?![^\W_])", lambda found: self.of(found[0]), text)


def _data(data: Data, names: _Names) -> Data:
    return Data(
        **{field: getattr(data, field) for field in PUBLIC_DATA.split()},
        **public_options(data, of_speakers=bool(names.word)),
        classes=names.in_counts(data.classes),
        classes_are_speakers=names.word == "speaker",
        unused={reason: names.in_counts(rows) for reason, rows in data.unused.items()},
        untested={names.of(name): why for name, why in data.untested.items()},
        filtered=names.in_counts(data.filtered),
        sample=data.sample and _changed(data.sample, classes=names.in_counts(data.sample.classes)),
        unreadable_rows=[],
        unlisted_files=[],
    )


def _review(review: Review, names: _Names) -> Review:
    return _changed(
        review,
        dropped_recordings=names.in_counts(review.dropped_recordings),
        uneven_classes=list(map(names.of, review.uneven_classes)),
    )


def _probe(result: ProbeResult, names: _Names) -> ProbeResult:
    return _changed(
        result,
        strongest_class=result.strongest_class and names.of(result.strongest_class),
        classes={names.of(name): figures for name, figures in result.classes.items()},
        remark=names.in_sentence(result.remark),
    )


def _finding(finding: Finding, names: _Names) -> Finding:
    return _changed(
        finding,
        classes=list(map(names.of, finding.classes)),
        text=names.in_sentence(finding.text),
        next_step=names.in_sentence(finding.next_step),
    )


def _changed(record: BaseModel, **changes: Any) -> Any:
    return record.model_copy(update=changes)

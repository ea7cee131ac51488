"""Sentences that the terminal and the page share."""

from pathlib import PurePath
from typing import TYPE_CHECKING

from ..detector_names import MANUAL, named_in
from ..phrasing import count, listing, quote, quote_all
from ..results import ProbeResult, Review
from .repairs import is_repaired

if TYPE_CHECKING:
    from ..preview import Preview
    from .model import Comparison, Data, Report

VERDICT_WORDS = {"flagged": "Flagged", "inconclusive": "Inconclusive", "no_evidence": "No evidence"}
HEADLINES = {
    "flagged": "{} can be predicted without hearing the speech.",
    "inconclusive": "This data cannot settle the question for {}.",
    "no_evidence": "Found no shortcut to {} outside the speech.",
}
PROBE_WORDS = {
    "cnn": "A small model on the non-speech",
    "conditions": "Noise, hum, bandwidth and the like",
    "format": "File format",
    "edges": "Leading and trailing silence",
    "synthetic": "Synthetic rows in each class",
}
FEATURE_WORDS = {"mfcc": "MFCC", "spectrogram": "spectrogram", "wav2vec2": "wav2vec 2.0"}
COMPARISON_KEY = (
    "The first line is the cnn probe. Those marked * can see the talker or the duration. "
    "No comparison changes the verdict."
)


def headline(report: "Report") -> str:
    is_folder = report.data.label == "folder"
    label = "the class folder" if is_folder else f"the column {quote(report.data.label)}"
    sentence = HEADLINES[report.verdict].format(label)
    return sentence[0].upper() + sentence[1:]


def subject(data: "Data") -> str:
    """Tells two reports apart at a glance."""
    name = data.hub.repo if data.hub else PurePath(data.source).name or data.source
    rows = f"{'a sample of ' * bool(data.sample)}{count(data.rows, 'row')}"
    return f"{', '.join([name, *data.configs])}: {rows} from {count(data.groups, data.grouping)}"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def figures(result: ProbeResult) -> str:
    if result.auc is None or result.ci is None or result.p_value is None:
        return result.remark
    low, high = result.ci
    p = p_value(result.p_value)
    best = [quote(result.strongest_class)] * (len(result.classes) > 2) + [result.measurement]
    parts = [f"AUC {result.auc:.2f} ({low:.2f}-{high:.2f})", f"p{'=' * p[0].isdigit()}{p}", *best]
    return ", ".join(filter(None, parts))


def comparison_table(lines: "list[Comparison]") -> list[list[str]]:
    """Its headings, then a row for each line."""
    has_many = any(len(line.class_aucs) > 2 for line in lines)
    table = [["Features", "Regions", "Modelling", "AUC", "p", "Rows", *["Best class"] * has_many]]
    for line in lines:
        auc, p = "too little data", ""
        if line.ci and line.p_value is not None:
            auc, p = f"{line.auc:.2f} ({line.ci[0]:.2f}-{line.ci[1]:.2f})", p_value(line.p_value)
        best = quote(line.strongest_class) if line.strongest_class else ""
        table.append([*comparison_name(line), auc, p, f"{line.rows:,}", *[best] * has_many])
    return table


def comparison_name(line: "Comparison") -> list[str]:
    regions = line.regions.replace("_", "-")
    return [FEATURE_WORDS[line.features], regions, line.modelling + "*" * line.sees_talker]


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s" if seconds >= 10 or not seconds else f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


def what_was_reviewed(review: Review) -> str:
    share = review.audited_seconds / (review.non_speech_seconds or 1)
    percent = "under 1%" if 0 < share < 0.01 else f"{int(100 * share + 1e-9)}%"
    whole = sum(review.dropped_recordings.values())
    whole_ones = count(whole, "whole recording")
    text = (
        f"A listener audited {duration(review.audited_seconds)} of the non-speech ({percent}), in "
        f"{count(review.recordings, 'recording')}, and dropped {duration(review.speech_seconds)} "
        f"as speech and {duration(review.noisy_seconds)} as noisy"
        f"{f', with {whole_ones}' * bool(whole)}."
    )
    others = f" The file also has {count(review.unmatched, 'decision')} on rows not checked here."
    return text + others * bool(review.unmatched)


def how_detected(report: "Report") -> str:
    """Nothing, for the default detector."""
    names = [name for name, _ in named_in(report.settings.get("detector"))]
    finders = listing("regions marked by hand" if name == MANUAL else name for name in names)
    again = ", with a second pass" * bool(report.settings.get("second_pass"))
    elsewhere = ", on another version of the audio" * bool(report.data.regions_from)
    is_usual = not (report.settings.get("detector") or again or elsewhere)
    return "" if is_usual else f"The speech was found by {finders}{again}{elsewhere}."


def how_processed(report: "Report") -> str:
    if report.policy and report.policy.is_enhanced:
        return (
            "This is an enhanced copy, which can hide a confound or make one: check the original."
        )
    return "This is a repaired copy, so the verdict is not the original's." * is_repaired(report)


def how_chosen(data: "Data | Preview") -> list[str]:
    """Where the rows came from, and which were left aside before the check."""
    sentences = []
    configs = f"{'config' + 's' * (len(data.configs) > 1)} {quote_all(data.configs)}"
    if hub := data.hub:
        part = f"{'a partial' if hub.partial else 'the'} Parquet conversion of "
        sentences.append(
            f"From {part * bool(hub.conversion_commit)}{hub.repo} at {hub.commit[:7]}"
            f"{f', {configs}' * bool(data.configs)}."
        )
    elif data.configs:
        sentences.append(f"From the {configs}.")
    sentences += _how_joined(data)
    if data.filtered:
        largest = sorted(data.filtered.items(), key=lambda each: -each[1])
        classes = [f"{quote(name) if name else 'no label'} {rows:,}" for name, rows in largest]
        rows = count(sum(data.filtered.values()), "row")
        sentences.append(f"Left out as asked: {rows} ({listing(classes, 3)}).")
    if sample := data.sample:
        whole = count(sample.rows, "row") if sample.rows else "a larger set"
        whole += f" ({sample.unlabelled:,} with no label)" * bool(sample.unlabelled)
        missed = sorted(sample.classes.keys() - data.classes.keys())
        without = f", with none of {quote_all(missed)}" * bool(missed)
        sentences.append(
            f"This is a sample, drawn from {whole}{without}; a larger --max-rows checks more."
        )
    return sentences


def _how_joined(data: "Data | Preview") -> list[str]:
    sentences = []
    for key in dict.fromkeys(table.key for table in data.metadata if table.key):
        tables = [table for table in data.metadata if table.key == key]
        names = quote_all(PurePath(table.name).name for table in tables)
        rows, unmatched = sum(t.rows for t in tables), sum(t.unmatched_rows for t in tables)
        joined, its = (
            (names, "its") if len(tables) == 1 else (f"{len(tables)} side tables", "their")
        )
        left = f"; {unmatched:,} of {its} {count(rows, 'row')} matched no recording"
        sentences.append(f"Joined {joined} by {key}{left * bool(unmatched)}.")
    unmatched_recordings = f"Found no row there for {count(data.unmatched, 'recording')}."
    return sentences + [unmatched_recordings] * bool(data.unmatched)


def what_was_read(data: "Data") -> str:
    column = f" in {quote(data.group)}" if data.group else ""
    split = f" of {quote(data.split)}" if data.split else ""
    chunks = f"; {data.chunk_seconds:g} s chunks" if data.chunk_seconds else ""
    rows = (
        f"{count(data.rows, 'row')}{split}; audio in {quote(data.audio)}; "
        f"{count(len(data.classes), 'class')} in {quote(data.label)}; "
        f"{count(data.groups, data.grouping)}{column}{chunks}."
    )
    return " ".join([rows, *how_chosen(data)])

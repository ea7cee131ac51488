"""What a release has stored still opens whole. docs/formats.md lists the formats.

A sample is never rewritten: a new version of a format gets a new one beside it.
"""

import json
import re
import shutil
from pathlib import Path

import datasets
import pyarrow.parquet as pq
import pytest
from corpora import check, read, speech, wav, write_folder
from folders import table, write
from pydantic import TypeAdapter

import hf_spurious as hs
from hf_spurious import lineage
from hf_spurious.augmenting.outcome import AugmentResult
from hf_spurious.baselining.results import Baseline
from hf_spurious.cache import Cache
from hf_spurious.categorizing.outcome import Categorized
from hf_spurious.enhancing.folder import Enhanced
from hf_spurious.interviews.results import Kept
from hf_spurious.measure.detection import Detection
from hf_spurious.preview import Preview
from hf_spurious.results import Result
from hf_spurious.results.categories import CategoryFacts
from hf_spurious.results.hallucination import Hallucination
from hf_spurious.results.statement import Description
from hf_spurious.reviewing.sitting import Reviewed
from hf_spurious.trimming.summary import TrimResult
from hf_spurious.vad.scores import DetectorScores
from hf_spurious.writing import Step, read_ledger

STORED = Path(__file__).parent / "stored"
RESULTS = {
    AugmentResult: "results/augment-1.json",
    Baseline: "baseline-1.json",
    Categorized: "results/categorize-1.json",
    Description: "results/describe-1.json",
    DetectorScores: "results/vad-1.json",
    Enhanced: "results/enhance-1.json",
    Hallucination: "hallucination-1.json",
    Preview: "results/dry-run-1.json",
    hs.Report: "report-1.json",
    Reviewed: "results/review-1.json",
    TrimResult: "results/trim-1.json",
}
FACTS = {CategoryFacts: "categorize-1.json", Kept: "turns-1.json"}


def stored(name):
    return json.loads((STORED / name).read_bytes())


def within(old, new):
    """`new`, less the keys that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: within(old[key], new[key]) for key in old.keys() & new.keys()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(within, old, new))
    return new


def opened(kind, values):
    """In JSON, two results spread a field over the top, and one has no timeline."""
    if kind is Enhanced:
        step = Step(**{name: values[name] for name in Step.model_fields})
        return Enhanced(Path(values["folder"]), [], [], step, values["notes"][:-1])
    more = {"record": values} if kind is Categorized else {"timeline": bytes}
    return TypeAdapter(kind).validate_python(more | values)


def test_each_result_and_each_sample_is_listed():
    assert set(Result.__subclasses__()) == set(RESULTS)
    page = (STORED.parents[1] / "docs" / "formats.md").read_text(encoding="utf-8")
    samples = {path.name for path in STORED.iterdir() if not path.name.startswith(".")}
    assert set(re.findall(r"`([\w-]+-\d(?:\.\w+)?|results)/?`", page)) == samples


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_has_a_version_and_loses_nothing(kind):
    old = stored(RESULTS[kind])
    new = json.loads(opened(kind, old).to_json())
    assert new["schema" if kind is hs.Report else "format"] == 1
    assert within(old, new) == old


@pytest.mark.parametrize("kind", FACTS)
def test_the_facts_of_a_step_lose_nothing(kind):
    old = stored(FACTS[kind])
    assert within(old, kind.model_validate(old).model_dump(mode="json")) == old


def test_a_folder_keeps_its_columns_its_lineage_and_its_ledger(tmp_path):
    folder = shutil.copytree(STORED / "folder-1", tmp_path / "old")
    old, sound = table(folder), speech()
    for number, name in enumerate(old["file_name"]):
        (folder / name).write_bytes(wav(sound[number:]))
    labelling = read(folder).labelling
    assert (labelling.labels, labelling.families) == (old["label"], old[lineage.FAMILY])
    card = hs.describe(folder, jobs=1, progress=False).to_card()
    assert all(words in card for words in ("8 of 16 rows are synthetic", "200 ms"))

    copy = write(folder, tmp_path / "new").folder
    assert table(copy) == old
    steps = [step.model_dump() for step in read_ledger(copy)]
    assert steps[:-1] == stored("folder-1/hf-spurious.json")["steps"]


def test_the_transforms_columns_keep_their_names_and_types():
    old = pq.read_table(STORED / "columns-1.parquet")
    features = datasets.Features(audio=datasets.Audio(), kind=datasets.Value("string"))
    for each in (hs.Trim(), hs.Categorize(category="kind"), hs.NonSpeechMask(), hs.FeatureChunks()):
        features = each.features(features)
    types = datasets.Features.from_arrow_schema(old.schema)
    assert {name: features[name] for name in types} == types

    (row,) = old.to_pylist()
    found = Detection.from_columns(row)
    assert found.detector_settings.speech_threshold == 0.2
    assert found.to_columns()["speech_detection"] == row["speech_detection"]
    assert found.to_columns()["speech_segments"].tolist() == row["speech_segments"]


def test_the_lists_keep_their_headings(rows, tmp_path):
    def headings(path):
        return path.read_text(encoding="utf-8-sig").splitlines()[0].split(",")

    source = write_folder(tmp_path / "source", rows[:16:2])
    check(source, probes="format").save(tmp_path)
    old = headings(STORED / "scores-1.csv")
    assert [name for name in headings(tmp_path / "scores.csv") if name in old] == old
    dropped = write(source, tmp_path / "out").folder / "dropped.csv"
    assert headings(dropped) == headings(STORED / "dropped-1.csv")


def test_an_entry_of_the_cache_is_found_and_can_be_cleared(tmp_path):
    cache = Cache(shutil.copytree(STORED / "cache-1", tmp_path / "cache"))
    assert cache.get("rows", "text 1 sample") == b"what was said"
    cache.clear()
    assert not any(path.is_file() for path in cache.folder.rglob("*"))

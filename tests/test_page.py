"""report.html in a real browser, and the other outputs of a report."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from corpora import check, dataset_of, make_rows, write_files

import hf_spurious as hs
from hf_spurious.measure.row import detect_row

HOSTILE = "=SUM(1)|<script>document.title='run'</script>\n$x^$ 健康"
STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not path:
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser, tmp_path):
    def show(html, width=900):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 700})
        page.trouble = []
        page.on("console", lambda message: page.trouble.append(message.text))
        page.on("request", lambda r: r.url.startswith("http") and page.trouble.append(r.url))
        page.goto((tmp_path / "page.html").as_uri())
        return page

    return show


@pytest.fixture(scope="module")
def hostile(rows):
    named = [replace(row, label=HOSTILE) if row.label == "case" else row for row in rows]
    return check(dataset_of([replace(named[0], name="<img src=x>.wav", stored=b""), *named]))


def test_the_verdict_comes_first_and_all_is_drawn_offline(clean, show):
    page = show(clean.to_html())
    assert page.inner_text("h1") == "Flagged"
    assert page.inner_text("header .faint").endswith(": 32 rows from 16 speakers")
    assert page.inner_text("code") == "hf-spurious augment --method background"
    assert page.locator("h2").all_inner_texts()[:2] == ["Why", "What to do"]
    assert "hum at 100 Hz" in page.locator("li").first.inner_text()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    assert "The telling band, 90 to 385 Hz" in page.inner_text("body")
    assert (page.locator("audio, script").count(), page.trouble) == (0, [])


def test_it_fits_a_phone_and_users_text_stays_text(hostile, show):
    page = show(hostile.to_html(), width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("script").count() == 0
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    assert "<img src=x>.wav" in page.text_content("body")
    assert page.trouble == []


def test_in_print_the_folded_parts_are_open(clean, show):
    page = show(clean.to_html())
    folded = "document.querySelector('details table').checkVisibility()"
    assert not page.evaluate(folded)
    page.emulate_media(media="print")
    assert page.evaluate(folded)


def test_listen_adds_excerpts_that_play(rows, show):
    report = check(dataset_of(rows).to_iterable_dataset(), listen=True, probes="conditions")
    page = show(report.to_html())
    page.wait_for_function(
        "() => [...document.querySelectorAll('audio')].every(a => a.duration > 0)"
    )
    seconds = page.evaluate("[...document.querySelectorAll('audio')].map(audio => audio.duration)")
    assert len(seconds) == 6
    assert all(0.5 < each <= 4 for each in seconds)


def test_excerpts_hold_no_speech_and_keep_the_difference_in_level(folder):
    excerpts = check(folder, listen=True, probes="conditions").excerpts
    assert {detect_row(each.wav, hs.Settings()).problem for each in excerpts} == {"no_speech"}
    levels = {name: [] for name in ("case", "control")}
    for each in excerpts:
        levels[each.label].append(np.frombuffer(each.wav[44:], np.int16).std())
    assert np.mean(levels["case"]) > 1.2 * np.mean(levels["control"])


def test_in_a_notebook(clean, show):
    frame = show(clean._repr_html_()).frame_locator("iframe")
    assert frame.locator("h1").inner_text() == "Flagged"


@pytest.mark.parametrize("length", [100, None], ids=["no-speech", "two-speakers"])
def test_a_report_with_nothing_tested_has_a_page(length):
    rows = [replace(row, samples=row.samples[:length]) for row in make_rows(speakers=2)]
    html = check(dataset_of(rows), listen=True).to_html()
    assert "<h1>Inconclusive</h1>" in html
    assert "not run" in html


def test_scores_as_a_table(clean, rows):
    table = clean.scores
    assert list(table) == ["name", "label", "group", "50 Hz hum", "cnn score for case", "unused"]
    assert table["name"].tolist() == [row.name for row in rows]
    scores = table.groupby("label")["cnn score for case"].mean()
    assert scores["case"] > 0.8 > 0.2 > scores["control"]


def test_scores_csv_runs_no_formula(hostile, tmp_path):
    with (hostile.save(tmp_path) / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["label"], first["unused"]) == (f"'{HOSTILE}", "unreadable")


def test_report_json_holds_no_speakers_or_audio_and_loads_whole(folder, tmp_path):
    report = check(folder, listen=True, probes="conditions")
    text = (report.save(tmp_path) / "report.json").read_text()
    assert "s00" not in text
    assert len(text) < 40_000
    assert (
        hs.Report.load(tmp_path / "report.json").to_dict() == json.loads(text) == report.to_dict()
    )


def test_a_stored_report_opens_whole():
    report = hs.Report.load(STORED / "report-1.json")
    stored = json.loads((STORED / "report-1.json").read_text())
    assert report.model_dump(mode="json", exclude_unset=True) == stored
    assert "hum at 100 Hz" in report.to_html()


@pytest.mark.parametrize("out", [".", "results"])
def test_output_among_the_data_does_not_change_the_next_check(out, rows, tmp_path):
    write_files(tmp_path, rows, lambda row: f"{row.label}/{row.name}")
    first = check(tmp_path, probes="format")
    first.save(tmp_path / out)
    assert check(tmp_path, probes="format") == first

"""The section goes to the right place, and every other byte of the card stays."""

import os
import re
from pathlib import Path

import pytest
from huggingface_hub import DatasetCard, DatasetCardData
from hypothesis import given
from hypothesis import strategies as st
from test_card import REPORT, changed, entries, seen

import hf_spurious as hs
from hf_spurious.card import update_readme, update_text
from hf_spurious.card.section import update_bytes
from hf_spurious.card.splice import END, START
from hf_spurious.errors import PublicError

SECTION = REPORT.to_card()
LIMITS = "## Bias, Risks, and Limitations"
YAML = f"---\n# Limitations\nlanguage: [no, en]  # kept\nv: 1.10\nx: |\n  {START}\n---\n"
DECOYS = [
    f"```\n{LIMITS}\n{START}\n```",
    f"~~~~ md\n```\n{END}\n~~~~",
    f"<!--\n{LIMITS}\n\n{START}",
    f"Text\n\n    {START}\n    {LIMITS}",
    f"> {LIMITS}",
    f"Write `{START}` there.",
]
PIECES = [
    *(text.encode() for text in DECOYS),
    *(LIMITS.encode(), b"Limitations\n---", b"# Title", b"### Deeper", b"###### Limitations"),
    *(b"- item\n  more", b"a | b\n-|-", b"<div>\nhtml\n</div>", b"[ref]: x", b"  ", b"***"),
    *(b"caf\xe9 \xff", b"nul\x00", "form\x0cfeed \u2028 \x85 é".encode()),
]


@st.composite
def cards(draw):
    start = draw(st.sampled_from([b"", YAML.encode(), b"\n" + YAML.encode()]))
    text = start + b"\n\n".join(draw(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8)))
    text += draw(st.sampled_from([b"", b"\n", b"\n\n"]))
    ends = draw(st.sampled_from([[b"\n"], [b"\r\n"], [b"\r"], [b"\n", b"\r\n"]]))
    text = re.sub(b"\n", lambda _: draw(st.sampled_from(ends)), text)
    return draw(st.sampled_from([b"", b"\xef\xbb\xbf"])) + text


def outside(card):
    """What stands before and after the real section."""
    start = re.search(rb"<!-- hf-spurious:start -->\s+#+ Non-speech", card).start()
    end = re.search(rb"\]\}\s+-->\s+<!-- hf-spurious:end -->", card).end()
    return card[:start], card[end:]


@given(cards())
def test_the_section_is_only_inserted_and_a_second_run_changes_nothing(card):
    updated = update_bytes(card, REPORT)
    before, after = outside(updated)
    kept = max(size for size in range(len(card) + 1) if before.startswith(card[:size]))
    assert after.endswith(card[kept:])
    assert not (before[kept:] + after.removesuffix(card[kept:])).strip(b"\r\n")
    assert update_bytes(updated, REPORT) == updated
    assert seen(updated.decode("utf-8-sig", "replace")).count("Non-speech check") == 1


@given(cards())
def test_another_entry_changes_nothing_outside_the_markers(card):
    first = update_bytes(card, REPORT)
    second = update_bytes(first, changed(split="test"))
    assert outside(second) == outside(first)
    assert len(entries(second.decode(errors="replace"))) == 2


def test_the_section_takes_the_cards_line_ends():
    updated = update_text(f"# Title\r\n\r\n{LIMITS}\r\n", REPORT)
    assert updated.count("\n") == updated.count("\r\n")


def test_in_the_hubs_template_it_follows_the_publishers_words_and_precedes_recommendations():
    card = str(DatasetCard.from_template(DatasetCardData(), bias_risks_limitations="Ours."))
    updated = update_text(card, REPORT)
    assert f"Ours.\n\n{START}\n\n### Non-speech check" in updated
    assert f"{END}\n\n### Recommendations" in updated


@pytest.mark.parametrize(
    ("heading", "level"),
    [
        ("## Considerations for Using the Data", 3),
        ("# BIAS, RISKS & LIMITATIONS #", 2),
        ("bias, risks, and limitations\n-----", 3),
        ("Considerations for using the data\n===", 2),
        ("### **Known limitations**", 4),
    ],
)
def test_the_limitations_heading_is_found(heading, level):
    decoys = "\n\n".join(DECOYS)
    updated = update_text(f"{YAML}{decoys}\n\n{heading}\nOurs.\n## Citation\n", REPORT)
    assert f"{heading}\nOurs.\n\n{START}\n\n{'#' * level} Non-speech check" in updated
    assert updated.endswith(f"{END}\n\n## Citation\n")


def test_with_no_such_heading_it_goes_last():
    card = YAML + "\n\n".join([*DECOYS, "## Citation", "No final line end"])
    assert update_text(card, REPORT) == f"{card}\n\n{SECTION}"


def test_empty_markers_say_where_it_goes():
    updated = update_text(f"Top\n\n{START}\n{END}\n\n{LIMITS}", REPORT)
    assert updated == f"Top\n\n{SECTION}\n{LIMITS}"


@pytest.mark.parametrize(
    ("card", "message"),
    [
        (SECTION.replace(END, ""), "broken: found start on line 1 and data on line"),
        (SECTION.replace(START, ""), "broken"),
        (SECTION * 2, "broken"),
        (f"{END}\n\n{START}\n", "found end on line 1 and start on line 3"),
        (SECTION.replace(END, f"{END} Our words."), "a damaged one"),
        (SECTION.replace(":start", ":strat"), "a damaged one on line 1"),
        (f"> {START}\n> {END}\n", "a damaged one"),
        (f"{START}\nOur words.\n{END}\n", "has lost its hf-spurious:data"),
        (SECTION.replace('"entries": [', '"entries": '), "damaged"),
        (SECTION.replace('"markdown":', '"other":'), "damaged"),
        ("```\nnever closed\n", "ends inside a code fence"),
        ("<!-- never closed\n", "ends inside"),
        ("# Title".encode("utf-16"), "UTF-16"),
    ],
    ids=range(13),
)
def test_a_broken_card_is_an_error_and_stays_as_it_is(card, message, tmp_path):
    data, path = card if isinstance(card, bytes) else card.encode(), tmp_path / "README.md"
    path.write_bytes(data)
    with pytest.raises(hs.InputError, match=message):
        update_readme(path, REPORT)
    assert path.read_bytes() == data


@pytest.mark.parametrize("card", [f"See {START} {END}\n", f"<div>\n{START}\n{END}\n</div>\n"])
def test_markers_that_share_a_block_are_broken_and_not_passed_over(card):
    with pytest.raises(PublicError, match="found a damaged one on line 1"):
        update_text(card, REPORT)


@pytest.mark.parametrize("card", [f"See `{START}`.\n", f"<pre>\n{START}\n</pre>\n"])
def test_a_marker_that_is_shown_as_code_is_none(card):
    assert update_text(card, REPORT) == f"{card}\n{REPORT.to_card()}"


def test_a_link_stays_a_link_and_the_file_keeps_its_mode(tmp_path):
    real, link = tmp_path / "card.md", tmp_path / "README.md"
    real.write_bytes(b"caf\xe9\r\n")
    real.chmod(0o640)
    link.symlink_to("card.md")
    assert update_readme(link, REPORT)
    written = real.stat()
    assert not update_readme(link, REPORT)
    assert link.is_symlink()
    assert (real.stat().st_ino, written.st_mode & 0o777) == (written.st_ino, 0o640)
    assert real.read_bytes().startswith(f"caf\xe9\r\n\r\n{START}".encode("latin-1"))


def test_a_failed_write_leaves_the_card_whole(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = Path(tmp_path, "README.md")
    path.write_text("# Title\n")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(hs.InputError, match="No space"):
        update_readme(path, REPORT)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "# Title\n")

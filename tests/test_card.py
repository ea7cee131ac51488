"""What the card says, what it hides, and that users' text stays text."""

import json
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from corpora import check, make_rows, outcome, write_folder
from huggingface_hub import DatasetCard
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import hf_spurious as hs
from hf_spurious.card import escape, public, render_section, update_text
from hf_spurious.card.splice import END, START, Slot
from hf_spurious.card.wording import phrases
from hf_spurious.cli import app
from hf_spurious.phrasing import inert, quote
from hf_spurious.report.model import UnreadableRow
from hf_spurious.results import Acceptance, Filter, HubOrigin, Note, Sampling, SideTable

STORED = Path(__file__).parent / "stored"
REPORT = hs.Report.load(STORED / "report-1.json")
HUB = HubOrigin(repo="org/name", commit="c0ffee" * 6 + "abcd")
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = [
    "a|b",
    "<script>alert(1)</script>",
    "--> `x` ``` ~~y~~",
    f"\n{END}\n```\n# title\r\n{START}",
    "[a](http://b.org) ![c](d) www.e.org f@g.org @someone #12 :smile:",
    r"$$x$$ \(y\) *z* _w_ &amp;",
    "{{ 7 * 7 }} {% raw %}",
    "::error::x ##[error] \x1b[2J \u2028 \u202e",
    'it\'s "both", ' + "long " * 30,
]


def changed(report=REPORT, **data):
    return report.model_copy(update={"data": report.data.model_copy(update=data)})


def renamed(old, new, report=REPORT):
    """As if the class or column had had that name."""
    text = report.to_json().replace(json.dumps(old), json.dumps(new))
    return hs.Report.model_validate_json(text.replace(quote(old), json.dumps(quote(new))[1:-1]))


def tokens(card):
    return [each for token in MARKDOWN.parse(card) for each in (token, *(token.children or ()))]


def seen(card):
    return "\n".join(t.content for t in tokens(card) if t.type == "text").replace("\u2060", "")


def entries(card):
    return Slot.of(card).stored["entries"]


def command(report):
    [fence] = [token.content for token in tokens(report.to_card()) if token.type == "fence"]
    return fence


def arguments(report):
    return shlex.split(command(report).replace("\\\n", ""))[2:]


def invoke(*given):
    return CliRunner().invoke(app, list(map(str, given)))


def test_the_section_gives_the_verdict_the_figures_and_the_limits():
    section = render_section(REPORT)
    for words in (
        *("Flagged.", "1.00 (0.91-1.00)", "a hum at 100 Hz", "4 dB louder", "40 speakers"),
        *("0.14 h", "78%", "1.25 s / 1.23 s", "not stated", "A negative result"),
        "A Toolkit for Detecting Spurious Correlations in Speech Datasets",
    ):
        assert words in seen(section)
    assert "arxiv" not in section.lower()
    assert len(section[: section.index("<details>")].split()) < 160
    [entry] = entries(section)
    assert (entry["verdict"], entry["probes"]["cnn"]["ci"]) == ("flagged", [0.912, 1.0])
    assert entry["non_speech"]["share_of_speech"] == 0.777


def test_a_sample_a_partial_conversion_and_accepted_findings_are_not_folded_away():
    hub = HUB.model_copy(update={"conversion_commit": "d" * 40, "partial": True})
    report = changed(hub=hub, sample=Sampling(max_rows=40, rows=9000, classes={"rare": 5}))
    accepted = [Acceptance(name="hum", reason="Site B has old wiring.")]
    above = seen(report.model_copy(update={"accepted": accepted}).to_card().split("<details>")[0])
    for words in (
        "a sample of 40 rows out of 9,000",
        "none of 'rare'",
        "partial",
        "(hum): Site B has old wiring.",
    ):
        assert words in above


def test_the_limits_of_a_negative_result_are_stated_once(tmp_path):
    report = check(write_folder(tmp_path, make_rows(speakers=16, takes=1)), probes="conditions")
    text = seen(update_text(report.to_card(), changed(report, split="test")))
    assert text.count("No evidence.") == text.count("could have escaped") == 2
    assert text.count("out of sight") == 1
    assert "not measured" in text


def test_a_report_with_no_speech_renders():
    unknown = dict.fromkeys(REPORT.non_speech.model_dump()) | {"speech_hours": 0}
    report = REPORT.model_copy(update={"non_speech": REPORT.non_speech.model_copy(update=unknown)})
    assert "none / none" in seen(report.to_card())


@given(st.text(st.sampled_from("ab1 .)-+=:#_*`~[]()<>!&;|\\$@/{}\n\t") | st.characters()))
@example("1. a")
@example("    - a")
@example("---")
def test_escaped_text_is_one_paragraph_of_plain_text(text):
    found = tokens(escape(text))
    assert {token.type for token in found} <= {
        "paragraph_open",
        "inline",
        "text",
        "paragraph_close",
    }
    if text.isprintable():
        assert seen(escape(text)).split() == text.split()


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_changes_nothing_but_text(text):
    def card_with(text):
        report = renamed("diagnosis", f"{text}!", renamed("patient", text))
        report = changed(
            report, split=text, configs=[text], where=[Filter(column=text, values=["a"])]
        )
        return update_text(
            None, report.model_copy(update={"accepted": [Acceptance(name=text, reason=text)]})
        )

    def structure(card):
        return [(t.type, t.content[:12] * t.type.startswith("html")) for t in tokens(card)]

    card = card_with(text)
    assert structure(card) == structure(card_with("plain"))
    assert " ".join(quote(text).split()) in seen(card)
    assert entries(card)[0]["key"]["split"] == text
    assert card.count(START) == card.count(END) == 1
    assert "##[" not in card
    assert not any(line.lstrip().startswith("::") for line in card.splitlines())
    shown = "".join(token.content for token in tokens(card) if token.type == "text")
    assert not any(link in shown for link in ("@someone", "://", "www.", "@g.org", "#12", ":smile"))
    assert "$" not in card.split("```sh")[0]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("text", HOSTILE)
def test_a_shell_reads_the_command_as_it_was_given(text):
    script = command(changed(label=text)).replace("hf-spurious check", r"printf '%s\0'", 1)
    printed = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    assert printed.decode().split("\0")[3:5] == ["--label", text]


@pytest.mark.parametrize("text", ["a-->b", "<!--a", "a````b", "##[a]", "a::b"])
def test_printable_text_needs_no_bash_and_is_not_changed_in_a_step_s_summary(text):
    report = changed(label=text)
    assert arguments(report)[3:5] == ["--label", text]
    assert text not in command(report)
    assert inert(command(report)) == command(report)


def test_the_command_pins_the_commit_and_holds_every_option():
    report = changed(
        hub=HUB,
        configs=["en", "de"],
        split="train",
        path_pattern=r"(?P<speaker>\d+)_(?P<label>[A-Z]{3})\.wav",
        label_kind="continuous",
        where=[
            Filter(column="mic", values=["a,b", "c"]),
            Filter(column="x", values=["y"], keeps=False),
        ],
        label_map={"mci, early": "patient", "xxx": None},
        threshold=0.0,
        metadata=[SideTable(name="/home/me/labels.csv", key="id", rows=3, unmatched_rows=0)],
        metadata_key="{id}",
        audio_root="/home/me/clips",
        sample=Sampling(max_rows=500, rows=None, classes={}),
    )
    settings = hs.Settings(min_gap=0.3, probes="cnn,edges").model_dump(mode="json")
    assert arguments(report.model_copy(update={"settings": settings})) == [
        *("org/name", "--revision", HUB.commit, "--config", "en", "--config", "de"),
        *("--split", "train", "--audio", "file_name", "--label", "diagnosis", "--group", "speaker"),
        *("--path-pattern", report.data.path_pattern, "--label-kind", "continuous"),
        *("--metadata", "METADATA_1", "--metadata-key", "{id}", "--audio-root", "AUDIO_ROOT"),
        *("--where", 'mic="a,b",c', "--where", "x!=y", "--label-map", '"mci, early=patient",xxx='),
        *("--threshold", "0.0", "--max-rows", "500", "--min-gap", "0.3", "--probes", "cnn,edges"),
    ]


@pytest.mark.parametrize("options", [{}, {"group": "none"}, {"label": "speaker"}])
def test_the_command_repeats_the_run(folder, options):
    report = check(folder, probes="conditions,format", seed=3, guard_after=0.3, **options)
    source, *flags = arguments(report)
    again = hs.Report.model_validate_json(
        invoke("check", folder, *flags, "--jobs", 1, "--json").stdout
    )
    assert source == "DATA"
    assert outcome(again) == outcome(report)
    assert again.to_card() == report.to_card()


def test_real_speakers_as_classes_are_numbered_in_every_sentence(tmp_path):
    rows = [
        replace(row, label=name, speaker=name)
        for row in make_rows(speakers=16, takes=1, hum={"case"})
        for name in [{"case": "O'Secret", "control": "Secret/2"}[row.label]]
    ]
    report = check(write_folder(tmp_path, rows), probes="conditions")
    assert "Secret" in report.findings[0].text
    assert "Secret" not in public(report).to_json() + report.to_card()
    assert "Recordings of 'speaker 1' carry a hum" in seen(report.to_card())


@pytest.mark.parametrize("name", ["SECRET", 'SECRET\'s "x"\n', "SECRET " * 20])
@pytest.mark.parametrize(
    ("data", "notes"),
    [
        ({"classes_are_speakers": True}, []),
        ({"label": "Speaker ID"}, []),
        ({}, [Note(kind="label_is_speaker", text="The label is the speaker.")]),
    ],
)
def test_classes_that_are_speakers_are_numbered(name, data, notes):
    report = changed(
        renamed("patient", name),
        unused={"no_speech": {name: 1}},
        untested={name: "only 2 speakers"},
        filtered={"SECRET 2": 3},
        sample=Sampling(max_rows=None, rows=None, classes={name: 4, "SECRET 3": 1}),
        **data,
    )
    accepted = [Acceptance(name=f"hum:{name}", reason=f"{name} sat near a fridge")]
    report = report.model_copy(update={"notes": notes, "accepted": accepted})
    assert "SECRET" not in public(report).to_json() + report.to_card()
    assert "Recordings of 'speaker 2' carry a hum" in seen(report.to_card())


@pytest.mark.parametrize(
    ("others", "word"),
    [([f"SECRET{number}" for number in range(2)], "speaker"), ("ABCDEFGHIJK", "class")],
)
def test_two_speakers_folders_are_known_by_those_that_were_left_out(others, word):
    kept = ["SECRET8", "SECRET9"]
    report = changed(
        renamed("patient", kept[1], renamed("control", kept[0])),
        label="folder",
        grouping="cluster",
        where=[Filter(column="folder", values=kept)],
        filtered=dict.fromkeys(others, 1),
    )
    shown = public(report)
    assert list(shown.data.classes) == [f"{word} 1", f"{word} 2"]
    assert shown.data.filtered == {"others": len(others)}
    assert "SECRET" not in shown.to_json() + report.to_card()
    assert public(shown) == shown


@pytest.mark.parametrize(
    ("label", "grouping", "number", "first"),
    [
        ("folder", "cluster", 13, "class 1"),
        ("who", "cluster", 13, "class 1"),
        ("folder", "cluster", 12, "a"),
        ("folder", "speaker", 13, "a"),
        ("keyword", "cluster", 13, "a"),
    ],
)
def test_many_classes_that_may_be_people_are_numbered(label, grouping, number, first):
    classes = dict.fromkeys("abcdefghijklm"[:number], 2)
    shown = public(changed(label=label, grouping=grouping, classes=classes))
    assert next(iter(shown.data.classes)) == first


def test_a_yes_or_no_column_named_patient_keeps_its_classes():
    report = changed(label="patient", classes={"no": 20, "yes": 20})
    assert public(report).data.classes == {"no": 20, "yes": 20}


@pytest.mark.parametrize(
    "data",
    [
        {"source": "/home/SECRET", "audio_root": "SECRET", "unlisted_files": ["SECRET.wav"]},
        {"unreadable_rows": [UnreadableRow(name="SECRET.wav", label="patient", reason="SECRET")]},
        {"path_pattern": r"SECRET/(?P<speaker>\d+)"},
        {"path_pattern": r"(?P<speaker>SECRET|x)"},
        {"metadata_key": "SECRET/{id}"},
        {"metadata": [SideTable(name="SECRET.csv", key="SECRET_{id}", rows=1, unmatched_rows=0)]},
        {"where": [Filter(column="who", values=["SECRET"], is_private=True)]},
        {"where": [Filter(column="speaker", values=["SECRET"], keeps=False)]},
        {"where": [Filter(column="source", values=["SECRET.wav"])]},
        {"label": "speaker", "label_map": {"SECRET": "patient", "b": "control"}},
        {"label": "folder", "label_map": {"SECRET01": None}, "filtered": {"SECRET01": 2}},
        {"label_map": {f"SECRET{letter}": "patient" for letter in "abcdefghi"}},
        {
            "where": [Filter(column="diagnosis", values=["SECRET"], is_private=True)],
            "filtered": {"SECRET": 2},
        },
        {"group": "config", "configs": ["SECRET"]},
    ],
)
def test_nothing_private_is_public(data):
    report = changed(**data)
    assert "SECRET" not in public(report).to_json() + update_text(None, report)
    assert public(public(report)) == public(report)


def test_only_known_notes_and_no_path_from_a_header_are_shown():
    notes = [Note(kind=kind, text=f"Of {kind}.") for kind in ("merged_spellings", "new", "timing")]
    reasons = ["Files differ: encoder '/home/SECRET/bin' (90%) and codec 'mp3'."]
    shown = public(REPORT.model_copy(update={"notes": notes, "reasons": reasons}))
    assert [note.kind for note in shown.notes] == ["timing"]
    assert shown.reasons == ["Files differ: encoder (hidden) (90%) and codec 'mp3'."]


def test_a_later_report_replaces_only_its_own_entry():
    reports = [
        REPORT,
        changed(configs=["en", "de"]),
        changed(split="test"),
        changed(label="sex"),
        changed(threshold=10.0),
        changed(label_map={"mci": "patient"}),
        changed(where=[Filter(column="mic", values=["a"])]),
        changed(where=[Filter(column="mic", values=["a"], keeps=False)]),
        *(changed(where=[Filter(column="speaker", values=[name])]) for name in ("s1", "s2")),
    ]
    card = None
    for report in reports:
        card = update_text(card, report)
    before = entries(card)
    after = entries(update_text(card, changed(configs=["de", "en"], rows=77, hub=HUB)))
    assert len(before) == len(after) == seen(card).count("Flagged.") == len(reports)
    assert [number for number, entry in enumerate(after) if entry != before[number]] == [1]
    assert after[1]["data"]["rows"] == 77


def test_the_stored_card_opens_and_its_entries_survive():
    card = (STORED / "card-1.md").read_text(encoding="utf-8")
    updated = update_text(card, changed(label="sex"))
    assert entries(updated)[:-1] == entries(card)
    assert all(entry["markdown"] in updated for entry in entries(card))
    assert len(entries(update_text(card, REPORT))) == len(entries(card)) == 2


def test_unknown_keys_and_the_text_of_a_users_template_survive(tmp_path):
    (tmp_path / "entry.md.jinja").write_text("<b>Ours</b>: {{ report.data.label }}")
    card = update_text(None, changed(label="a|b"), templates=tmp_path)
    card = card.replace('{"format": 1,', '{"format": 1, "top": 1,').replace(
        '{"key"', '{"own":2,"key"'
    )
    updated = update_text(card, REPORT)
    assert "\n<b>Ours</b>: a&#124;b\n" in updated
    assert Slot.of(updated).stored["top"] == 1
    assert entries(updated)[0] == entries(card)[0]
    assert entries(updated)[0]["own"] == 2


def test_a_newer_block_is_an_error():
    with pytest.raises(hs.InputError, match=r"format 2.*Upgrade"):
        update_text(REPORT.to_card().replace('"format": 1', '"format": 2'), REPORT)


@pytest.mark.parametrize("hub", [None, HUB])
def test_a_whole_card_parses_and_invents_no_licence(hub):
    card = DatasetCard(update_text(None, changed(hub=hub)))
    assert card.data.to_dict() == {"tags": ["audio"]}
    assert f"# Dataset Card{' for org/name' * bool(hub)}\n" in card.text
    assert f"## Bias, Risks, and Limitations\n\n{START}\n\n### Non-speech check" in card.text


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("a\n{{ verdikt }}", r"entry.md.jinja, line 2, failed: 'verdikt' is undefined.*words"),
        ("a\n\n{% if %}", "entry.md.jinja, line 3"),
        ("{{ report.__class__.__mro__ }}", "unsafe"),
        ("{{ report.save('x') }}", "no attribute 'save'"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("```\nopen", "code fence"),
        (END, "markers"),
    ],
)
def test_a_faulty_template_is_named(template, message, tmp_path):
    (tmp_path / "entry.md.jinja").write_text(template)
    with pytest.raises(hs.InputError, match=message):
        REPORT.to_card(tmp_path)


def test_the_command_prints_what_save_writes(tmp_path):
    REPORT.save(tmp_path)
    printed = invoke("card", tmp_path / "report.json")
    assert printed.stdout == (tmp_path / "card.md").read_text() == hs.card.render_section(REPORT)


def test_the_command_makes_a_card_and_then_leaves_it(tmp_path):
    given = "card", STORED / "report-1.json", "--readme", tmp_path / "README.md"
    assert "Wrote" in invoke(*given).stderr
    assert "up to date" in invoke(*given).stderr
    assert (tmp_path / "README.md").read_text() == update_text(None, REPORT)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--readme", "README.md", "--pr"], "only one"),
        (["--repo", "org/name"], "Add --pr"),
        (["--pr"], "Add --repo"),
        (["--pr", "--repo", "/home/me/data"], "ORG/NAME"),
        (["--templates", "."], "Found none of entry.md.jinja"),
        (["--readme", "."], "Cannot update"),
        (["--readme", "no/folder/README.md"], "a folder that exists"),
    ],
)
def test_wrong_flags_are_explained(flags, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = invoke("card", STORED / "report-1.json", *flags)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_mistyped_report_is_said_to_be_missing(tmp_path):
    result = invoke("card", tmp_path / "report.json")
    assert (result.exit_code, "No such file" in result.stderr) == (2, True)


def test_a_card_waits_for_no_heavy_library():
    script = "import sys, hf_spurious.card; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert not {b"numpy", b"pyarrow", b"huggingface_hub"} & set(loaded.split())


def test_the_manual_runs_and_names_every_key(tmp_path, monkeypatch):
    manual = (STORED.parents[1] / "docs" / "card.md").read_text(encoding="utf-8")
    examples = {token.info: token.content for token in tokens(manual) if token.type == "fence"}
    monkeypatch.chdir(tmp_path)
    Path("results").mkdir()
    shutil.copy(STORED / "report-1.json", "results/report.json")
    exec(examples["python"], {})
    [entry] = entries(Path("README.md").read_text())
    keys = [*entry, *entry["key"], *entry["data"], *phrases(REPORT)]
    assert [key for key in keys if f"`{key}`" not in manual] == []
    Path("entry.md.jinja").write_text(examples["jinja"])
    assert "**Flagged** for diagnosis, on 40 rows" in REPORT.to_card(tmp_path)

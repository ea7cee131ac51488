"""The Action on folders: the steps of action.yml, run as GitHub's runner runs them."""

import shutil
from dataclasses import replace

import pytest
from action_runner import ACTION, ROOT, Job
from corpora import dataset_of, make_rows, write_folder

import hf_spurious as hs

QUICK = "--probes conditions --jobs 1"
TOKEN = "hf_notARealToken"
HOSTILE = "a|b <script>\n::error::x ##[error]y %0A::warning::z"


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


def corpus(job, rows):
    """Every name in it is private, and says so."""
    named = [replace(r, name=f"private_{r.name}", speaker=f"private-{r.speaker}") for r in rows]
    return write_folder(job.workspace / "private data", named).name


def assert_nothing_private(result, job):
    for secret in ("private_", "private-", "private data", TOKEN, str(job.temp.parent), str(ROOT)):
        assert secret not in result.published


def stand_in(job, module, code):
    """An action whose check imports this in place of one of its libraries."""
    action = job.temp.parent / "action"
    shutil.copytree(ROOT / "hf_spurious", action / "hf_spurious")
    shutil.copytree(ROOT / "card_templates", action / "card_templates")
    (action / f"{module}.py").write_text(code)
    job.env["GITHUB_ACTION_PATH"] = str(action)


def test_a_confound_stops_the_release_until_it_is_accepted(job, rows):
    source = corpus(job, [*rows, replace(rows[0], name="bad.wav", stored=b"no audio")])
    before = sorted(job.workspace.rglob("*"))
    stopped = job.use_action(source=source, token=TOKEN, args="--seeds 2 --jobs 2")

    report = hs.Report.load(stopped.outputs["report"])
    assert (stopped.status, stopped.outputs["verdict"]) == (1, "flagged")
    assert float(stopped.outputs["auc"]) == pytest.approx(report.probes["cnn"].auc, abs=0.001)
    assert len(stopped.annotations("error")) == len(report.findings)
    assert "carry a hum" in stopped.summary
    assert "private-s00" in (stopped.folder / "scores.csv").read_text()
    assert sorted(job.workspace.rglob("*")) == before
    assert_nothing_private(stopped, job)

    offered = [each.text.splitlines()[-1] for each in stopped.annotations("error")]
    assert offered[0] == "hum in case: REASON"
    assert all(line in stopped.summary for line in offered)
    lines = [line.replace("REASON", "see: the paper") for line in offered if "non_" not in line]
    passed = job.use_action(
        source=source,
        args="--seeds 2 --jobs 1 --listen",
        accept="\n".join([*lines, "bandwidth: long mended"]),
        update_card=True,
    )

    assert (passed.status, passed.outputs["verdict"]) == (0, "flagged")
    assert not passed.annotations("error")
    assert "'bandwidth') matches no finding" in passed.annotations("warning")[0].text
    assert hs.Report.load(passed.outputs["report"]).accepted[0].name == "hum in case"
    assert "<audio" in (passed.folder / "report.html").read_text()
    cards = [job.workspace / source / "README.md", passed.folder / "card.md"]
    for text in (passed.summary, *(card.read_text() for card in cards)):
        assert "see: the paper" in text
        assert "long mended" not in text
    assert stopped.folder != passed.folder


def test_a_corpus_with_no_confound_is_released(job):
    (job.workspace / "check.toml").write_text('probes = "conditions"')
    (job.workspace / "numpy.py").write_text("raise SystemExit('the workspace was imported')")
    source = corpus(job, make_rows(16))
    result = job.use_action(
        source=source, settings="check.toml", label="label", group="speaker", args="--jobs 1"
    )
    assert (result.status, result.outputs["verdict"]) == (0, "no_evidence")
    assert result.outputs["auc"] == ""  # the settings leave the CNN out
    assert result.commands == []
    assert "nothing was found" in result.summary


@pytest.mark.parametrize(
    ("fail_on", "status", "level"), [("", 0, "warning"), ("inconclusive", 1, "error")]
)
def test_an_inconclusive_check(job, rows, fail_on, status, level):
    result = job.use_action(source=corpus(job, rows[:8]), args=QUICK, fail_on=fail_on)
    assert (result.status, result.outputs["verdict"]) == (status, "inconclusive")
    assert "Too little to go on" in result.annotations(level)[0].text


def test_label_names_stay_text_and_can_be_accepted(job, rows):
    source = corpus(job, [replace(r, label=HOSTILE) if r.label == "case" else r for r in rows])
    warned = job.use_action(source=source, args=QUICK, fail_on="never")

    assert warned.status == 0
    assert warned.commands == [line for line in warned.log.splitlines() if "::" in line]
    assert len(warned.commands) == len(warned.annotations("warning")) > 0
    assert "##[" not in warned.published
    assert "%250A" in warned.log
    assert "<script>" not in warned.summary.split("```")[2]

    lines = [each.text.splitlines()[-1] for each in warned.annotations("warning")]
    accept = "\n".join(lines).replace("REASON", "known")
    assert job.use_action(source=source, args=QUICK, accept=accept).status == 0


def test_classes_that_are_speakers_are_numbered(job):
    rows = make_rows(48, classes=[f"private-{n}" for n in range(4)], hum={"private-1"})
    source = write_folder(job.workspace / "data", rows)
    lines = [f"{r.name},{r.label},take{at}" for at, r in enumerate(rows)]
    (source / "metadata.csv").write_text("\n".join(["file_name,speaker,session", *lines]))
    result = job.use_action(
        source="data", label="speaker", group="session", args=QUICK, accept="hum in speaker 2: own"
    )
    assert "Accepted as hum in speaker 2" in result.annotations("notice")[0].text
    assert_nothing_private(result, job)


@pytest.mark.parametrize(
    ("inputs", "says"),
    [
        ({"source": " "}, "source is empty"),
        ({"fail_on": "sometimes"}, "flagged, inconclusive, never"),
        ({"cache_work": "all"}, "public, true, false"),
        ({"update_card": "maybe"}, "true, false or the path"),
        ({"accept": "hum: known\ntone"}, "Line 2 of the input accept"),
        ({"accept": "hum:  "}, "the reason"),
        ({"accept": "hum in case: REASON"}, "the reason"),
        ({"args": "--where 'a=b"}, "No closing quotation"),
        ({"args": "--out=here"}, "report-folder"),
        ({"args": f"--token {TOKEN}"}, "Use the input token"),
        ({"args": "--scheduler=tcp://private_host:8786"}, "installs no Dask"),
    ],
)
def test_a_bad_input_fails_before_the_install(job, inputs, says):
    result = job.use_action(**{"source": "data"} | inputs)
    assert (result.status, result.outputs["verdict"]) == (2, "error")
    assert says in result.annotations("error")[0].text
    assert list(result.steps) == ["python", "plan"]
    assert_nothing_private(result, job)


@pytest.mark.parametrize(
    ("inputs", "says"),
    [
        ({"label": "diagnosis"}, "no column 'diagnosis'"),
        ({"args": "--seeds many"}, "Invalid value for '--seeds'"),
        ({"args": "--help"}, "wrote no report"),
        ({"settings": "private_settings.toml"}, "Cannot read the settings file [hidden]"),
        ({"source": "./$(touch private_x); `touch private_y`"}, "no file or folder [hidden]"),
    ],
)
def test_an_error_fails_whatever_fail_on_says(job, rows, inputs, says):
    result = job.use_action(**{"source": corpus(job, rows[:4]), "fail_on": "never"} | inputs)
    assert (result.status, result.outputs["verdict"], result.outputs["report"]) == (2, "error", "")
    assert says in result.annotations("error")[0].text
    assert [each.name for each in job.workspace.iterdir()] == ["private data"]
    assert_nothing_private(result, job)


@pytest.mark.parametrize("config", ["", "nothing"])
def test_an_error_that_offers_a_folder_as_a_config_does_not_name_it(job, rows, config):
    for name in ("private_ann", "private_bob"):
        dataset_of(rows[:2]).to_parquet(job.workspace / "data" / name / "rows.parquet")
    result = job.use_action(source="data", config=config)
    assert "--config [hidden]" in result.annotations("error")[0].text
    assert "private_" not in result.published


def test_a_workflow_with_no_checkout_is_told_so_before_the_install(job):
    result = job.use_action(source="data")
    assert "Add actions/checkout" in result.annotations("error")[0].text
    assert (result.status, "install" in result.steps) == (2, False)


def test_the_full_text_of_an_error_is_kept_out_of_the_log(job, rows):
    source = corpus(job, [replace(row, stored=b"no audio") for row in rows])
    result = job.use_action(source=source, args=QUICK)
    assert "No row's audio can be read" in result.annotations("error")[0].text
    assert "private_s00_0.wav" in (result.folder / "check.log").read_text()
    assert_nothing_private(result, job)


@pytest.mark.parametrize(
    ("failure", "says"),
    [
        ("raise KeyError('private_s00_0.wav')", "An unexpected KeyError"),
        ("os.kill(os.getpid(), 9)", "The memory ran out"),
        ("os._exit(1)", "crashed with status 1"),
    ],
)
def test_a_noisy_library_that_crashes_lets_nothing_out(job, rows, failure, says):
    noise = "import os\nos.write(1, b'private_1')\nos.write(2, os.environ['HF_TOKEN'].encode())\n"
    stand_in(job, "onnxruntime", noise + failure)
    result = job.use_action(source=corpus(job, rows), token=TOKEN, args=QUICK, fail_on="never")
    assert (result.status, result.outputs["verdict"]) == (2, "error")
    assert says in result.annotations("error")[0].text
    assert "private_1" in (result.folder / "check.log").read_text()
    assert_nothing_private(result, job)


def test_a_card_that_cannot_be_written_loses_nothing(job, rows):
    result = job.use_action(
        source=corpus(job, rows), args=QUICK, fail_on="never", update_card="private_no/CARD.md"
    )
    assert (result.status, result.outputs["verdict"]) == (2, "flagged")
    assert "hf-spurious card report.json --readme" in result.annotations("error")[0].text
    assert hs.Report.load(result.outputs["report"]).verdict == "flagged"
    assert "carry a hum" in result.summary
    assert_nothing_private(result, job)


def test_no_script_holds_an_expression():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def test_each_input_reaches_its_step_and_the_manual():
    steps = {step.get("id"): step for step in ACTION["runs"]["steps"]}
    manual = (ROOT / "docs/action.md").read_text(encoding="utf-8")
    for name in ACTION["inputs"]:
        env = steps["install" if name == "torch-index" else "check"]["env"]
        assert env[f"INPUT_{name.upper().replace('-', '_')}"] == f"${{{{ inputs.{name} }}}}"
    assert [n for n in [*ACTION["inputs"], *ACTION["outputs"]] if f"`{n}`" not in manual] == []

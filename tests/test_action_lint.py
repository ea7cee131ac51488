"""actionlint on our workflow, on those that users copy, and on the Action's own steps."""

import re
import shutil
import subprocess
import textwrap

import pytest
import yaml
from action_runner import ACTION, ROOT

pytestmark = pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")

RELEASE = (ROOT / "examples/release.yml").read_text(encoding="utf-8")


@pytest.fixture
def lint(tmp_path):
    """As a local action, ours has its inputs and outputs checked too."""
    (tmp_path / ".git").mkdir()
    (tmp_path / ".github/workflows").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)

    def complaints(workflow):
        local = workflow.replace("OWNER/hf-spurious@main", "./")
        (tmp_path / ".github/workflows/it.yml").write_text(local, encoding="utf-8")
        done = subprocess.run(
            ["actionlint", "-oneline"], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        return done.stdout + done.stderr

    return complaints


def test_the_release_workflow(lint):
    assert lint(RELEASE) == ""
    assert lint(re.sub(r"^ {10}# ", " " * 10, RELEASE, flags=re.MULTILINE)) == ""


def test_our_own_workflow(lint):
    assert lint((ROOT / ".github/workflows/ci.yml").read_text(encoding="utf-8")) == ""


def test_a_wrong_input_or_output_would_be_caught(lint):
    wrong = lint(RELEASE.replace("fail-on:", "fail_on:").replace("report-folder", "folder"))
    assert '"fail_on" is not defined' in wrong
    assert '"folder" is not defined' in wrong


def test_the_manual_s_step(lint):
    manual = (ROOT / "docs/action.md").read_text(encoding="utf-8")
    step = textwrap.indent(re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)[0], " " * 6)
    assert lint(f"on: push\njobs:\n  it:\n    runs-on: ubuntu-latest\n    steps:\n{step}") == ""


def test_the_action_s_own_steps(lint):
    """actionlint reads only workflows, so the steps become the job of one."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: about["value"] for name, about in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"it": job}}
    assert lint(yaml.safe_dump(workflow, width=1000)) == ""

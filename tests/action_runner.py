"""Plays GitHub's runner: reads action.yml, and runs its steps with the GITHUB_* files set."""

import os
import re
import shutil
import subprocess
import sys
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import yaml

ROOT = Path(__file__).parents[1]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}")


class Annotation(NamedTuple):
    level: str
    title: str
    text: str


@dataclass
class Result:
    status: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)
    steps: dict = field(default_factory=dict)  # the outputs of each that ran, by its id

    @property
    def commands(self):
        """The lines that the runner would obey."""
        lines = re.split(r"\r\n|\r|\n", self.log)
        return [line for line in lines if line.lstrip().startswith("::") or "##[" in line]

    def annotations(self, level):
        found = (re.fullmatch(r"::(\w+) title=(.*?)::(.*)", line) for line in self.commands)
        return [Annotation(*map(unquote, each.groups())) for each in found if each[1] == level]

    @property
    def folder(self):
        return Path(self.outputs["report-folder"])

    @property
    def published(self):
        return self.log + self.summary


class Job:
    """One job of a repository whose cache is the folder `cache`."""

    def __init__(self, folder, cache=None, env=None, installs=False, action=ROOT):
        self.workspace, self.temp = folder / "workspace", folder / "temp"
        self.cache, self.installs = cache or folder / "cache", installs
        for each in (self.workspace, self.temp, self.cache):
            each.mkdir(parents=True, exist_ok=True)
        self.context = {
            "runner.temp": str(self.temp),
            "github.run_id": uuid.uuid4().hex,
            "github.run_attempt": "1",
        }
        own = {
            "GITHUB_ACTION_PATH": str(action),
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_TEMP": str(self.temp),
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
        }
        self.env = os.environ | {"HF_TOKEN": ""} | own | (env or {})

    def use_action(self, **inputs):
        inputs = {name.replace("_", "-"): str(value) for name, value in inputs.items()}
        assert inputs.keys() <= ACTION["inputs"].keys()
        context, result = dict(self.context), Result()
        for name, about in ACTION["inputs"].items():
            context[f"inputs.{name}"] = inputs.get(name, about.get("default", ""))
        for step in ACTION["runs"]["steps"]:
            if _holds(step.get("if", ""), context, has_failed=bool(result.status)):
                run = self._run if "run" in step else self._use
                outputs = result.steps[step.get("id")] = run(step, context, result)
                context |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in outputs.items()}
        result.outputs = {k: _fill(v["value"], context) for k, v in ACTION["outputs"].items()}
        return result

    @property
    def cached(self):
        """The names of the files in the repository's cache."""
        return sorted(file.name for file in self.cache.rglob("*") if file.is_file())

    def _run(self, step, context, result):
        if step["id"] == "install" and not self.installs:
            return {}
        files = {name: self.temp / uuid.uuid4().hex for name in ("OUTPUT", "STEP_SUMMARY", "sh")}
        for name, file in files.items():
            file.write_text(step["run"] if name == "sh" else "")
        env = self.env | {name: _fill(value, context) for name, value in step["env"].items()}
        env |= {f"GITHUB_{name}": str(files[name]) for name in ("OUTPUT", "STEP_SUMMARY")}
        done = subprocess.run(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", files["sh"]],
            cwd=self.workspace,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        result.status = result.status or done.returncode
        result.log += done.stdout.decode()
        result.summary += files["STEP_SUMMARY"].read_text(encoding="utf-8")
        return read_outputs(files["OUTPUT"])

    def _use(self, step, context, result):
        name = step["uses"].partition("@")[0]
        if name == "actions/setup-python":
            return {"python-path": sys.executable}
        given = {key: _fill(value, context) for key, value in step["with"].items()}
        path, entry = Path(given["path"]), self.cache / given["key"]
        if name == "actions/cache/save":
            if path.exists() and not entry.exists():
                shutil.copytree(path, entry, symlinks=True)
            return {}
        assert name == "actions/cache/restore"
        like = self.cache.glob(f"{given.get('restore-keys', given['key'])}*")
        if found := max(like, key=lambda each: each.stat().st_ctime, default=None):
            shutil.rmtree(path, ignore_errors=True)
            shutil.copytree(found, path, symlinks=True)
        return {"cache-hit": str(found == entry).lower()}


def read_outputs(file):
    form = r"^([\w-]+)(?:=(.*)|<<(.+)\n((?s:.*?))\n\3)$"
    found = re.findall(form, file.read_text(encoding="utf-8"), re.MULTILINE)
    return {name: line or lines for name, line, _, lines in found}


def _value(expression, context):
    """Of names and 'texts' joined by ||."""
    terms = [term.strip() for term in expression.split("||")]
    assert all(re.fullmatch(r"'.*'|steps\.[\w.-]+", t) or t in context for t in terms), expression
    values = (term.strip("'") if term[0] == "'" else context.get(term) for term in terms)
    return next(filter(None, values), "")


def _fill(text, context):
    return EXPRESSION.sub(lambda found: _value(found[1], context), text)


def _holds(condition, context, has_failed):
    if has_failed and not condition.startswith("always() && "):
        return False
    if not condition:
        return True
    left, operator, right = condition.removeprefix("always() && ").split()
    is_equal = _value(left, context).lower() == _value(right, context).lower()
    return {"==": is_equal, "!=": not is_equal}[operator]

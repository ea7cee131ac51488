"""What `hf-spurious card` is about: a saved report, or a data set."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from ..policy import Policy
from ..report.model import Report
from ..results.statement import Description, Statement


def subject_of(source: str, policy: Path | None = None, **options: Any) -> Report | Description:
    path = Path(source).expanduser()
    if (path / "report.json").is_file() and not options and _has_only_results(path):
        path /= "report.json"
    elif path.suffix.lower() in (".html", ".md"):
        raise InputError("That is a page. Pass the report.json of a check, or a data set.")
    elif _is_data(path):
        from .description import describe

        return describe(source, policy=policy, **options)
    if options:
        flag = next(iter(options)).replace("_", "-")
        raise InputError(f"A report is measured already. Leave out --{flag}, or pass it to check.")
    report = Report.load(path)
    if declared := Policy.load(policy).declared.stated:
        old = report.policy or Statement()
        new = old.model_copy(update={"declared": old.declared | declared})
        return report.model_copy(update={"policy": new})
    return report


def _has_only_results(folder: Path) -> bool:
    return all(
        file.stem in ("report", "scores", "card") or file.name[0] == "."
        for file in folder.iterdir()
    )


def _is_data(path: Path) -> bool:
    """A report may have any name, or come through a pipe."""
    if path.suffix.lower() == ".json":
        return path.is_file() and _is_manifest(path)
    if path.is_dir() or not path.exists():
        return True
    from ..sources.folders import DATA_SUFFIXES  # slow to import, and report.json does without

    return path.name.lower().endswith(DATA_SUFFIXES)


def _is_manifest(path: Path) -> bool:
    """NeMo's end in .json too. They have a row a line, where a report has a key a line."""
    with path.open("rb") as file:
        line = file.readline(100_000)
    return b"audio_filepath" in line and b'"verdict"' not in line

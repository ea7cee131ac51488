"""The folder's README. Its configs tell the stock loader our splits, which it would guess."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import yaml

from ..audio.wav import wav_bytes
from ..markdown import escape
from ..saving import write_atomically
from ..sources.configs import FRONT_MATTER
from ..sources.ledger import IN_WORDS, LEDGER, Step
from .layout import NO_SPLIT, Layout, Part
from .names import Names, word
from .place import STAND_IN
from .tables import TABLE

README = "README.md"
# The stock loader reads a split as audio only if most of the files that it lists end like this.
KNOWN_AS_AUDIO = re.compile(r"(?i)\.(wav|flac|mp3|ogg|opus|aiff|au|caf|w64|rf64|webm|wma|3gp)")
KNOWN_AS_OTHER = re.compile(r"\.(csv|tsv|txt|jsonl?|xml|tar|zip|mp4|mkv|mov|avi|png|jpe?g|pdf)")
STALE_KEYS = ("configs", "dataset_info", "size_categories", "train-eval-index")
START, END = "<!-- hf-spurious-output:start -->", "<!-- hf-spurious-output:end -->"
BLANK = "\n\n"
OUR_SECTIONS = re.compile(
    r"^<!--\s*(hf-spurious(?:-output)?):start\s*-->.*?(^<!--\s*\1:end\s*-->\s*|\Z)",
    re.DOTALL | re.MULTILINE,
)


def write_readme(
    folder: Path,
    layout: Layout,
    files: Mapping[Part, Iterable[str]],
    old: bytes | None,
    steps: Sequence[Step],
) -> None:
    """`old` is the source's. Its text and licence are kept; its verdict and configs are not."""
    configs: dict[str, list[dict[str, Any]]] = {}
    for part, name in _split_names(list(layout.folders)).items():
        own = layout.folders[part]
        patterns = [f"{own}**/*{suffix}" for suffix in _suffixes(files[part])]
        if not patterns:
            (folder / STAND_IN).write_bytes(wav_bytes(np.zeros(1)))
        paths = [own + TABLE, *(patterns or [STAND_IN])]
        configs.setdefault(word(part.config or "default"), []).append(
            {"split": name, "path": paths}
        )
    listed = [{"config_name": name, "data_files": own} for name, own in configs.items()]
    ours = yaml.safe_dump({"configs": listed}, sort_keys=False, allow_unicode=True)
    header, body = _kept((old or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n"))
    write_atomically(folder / README, f"---\n{header}{ours}---\n\n{_section(steps)}\n{body}")


def _suffixes(files: Iterable[str]) -> list[str]:
    """To list. The loader also counts the `.json` in `a.json.wav`, and goes by the majority."""
    known = [f for f in map(PurePosixPath, files) if KNOWN_AS_AUDIO.fullmatch(f.suffix)]
    votes = Counter(suffix.lower() for file in known for suffix in file.suffixes)
    most = max((votes[file.suffix.lower()] for file in known), default=0)
    is_outvoted = any(KNOWN_AS_OTHER.fullmatch(end) and votes[end] >= most for end in votes)
    return [] if is_outvoted else sorted({file.suffix for file in known})


def _split_names(parts: Sequence[Part]) -> dict[Part, str]:
    """The stock loader takes only letters, digits and dots, and keeps `all` for itself."""
    unnamed = NO_SPLIT if any(part.split for part in parts) else "train"
    names = [re.sub(r"[^\w.]|(?<!\w)\.|\.(?!\w)", "_", part.split or unnamed) for part in parts]
    names = [name + "_" * (name.lower() == "all") for name in names]
    wanted = [(f"{word(p.config or '')}/{name}", "") for p, name in zip(parts, names, strict=True)]
    dealt = (posixpath.basename(name).replace("-", "_") for name in Names().deal(wanted))
    return dict(zip(parts, dealt, strict=True))


def _kept(card: str) -> tuple[str, str]:
    """As text, since YAML that is read and written again comes back changed."""
    match = FRONT_MATTER.match(card)
    body = OUR_SECTIONS.sub("", card[match.end() :] if match else card).strip("\n")
    entries = re.split(r"^(?=[^\s#-])", match[1] if match else "", flags=re.MULTILINE)
    header = "".join(e for e in entries if e.partition(":")[0].strip("\"' ") not in STALE_KEYS)
    try:
        is_sound = isinstance(yaml.safe_load(header + "configs: []"), dict)
    except yaml.YAMLError:
        is_sound = False
    return header * is_sound, body and body + "\n"


def _section(steps: Sequence[Step]) -> str:
    commands = ", then ".join(f"`{word(step.command)}`" for step in steps if step.rows)
    part = " It holds only part of its source." * any(step.is_part for step in steps)
    latest = next((step.facts[IN_WORDS] for step in steps[::-1] if IN_WORDS in step.facts), ())
    said = "".join(f"\n- {escape(text)}" for text in latest)  # they cover the earlier steps too
    return (
        f"{START}\nThis copy was written by hf-spurious: {commands}.{part} `{LEDGER}` has the "
        f"settings. Any text below was written for the source.\n{said and said + BLANK}{END}\n"
    )

"""The machine-readable block: JSON in a comment, from which a section's entries are read again."""

import json
import re
from typing import Any

from ..errors import PublicError

FORMAT = 1
OPENING, CLOSING = "<!-- hf-spurious:data", "-->"
START_AGAIN = "Restore it, or delete the section with its two markers, and try again."
# Inside JSON's strings, these could end the comment or command a CI runner.
_UNSAFE = re.compile(r"[<>]|(?<=#)#")

Block = dict[str, Any]


def empty() -> Block:
    return {"format": FORMAT, "entries": []}


def write(block: Block) -> str:
    """An entry a line, so that a diff shows which one changed."""
    head = json.dumps({key: value for key, value in block.items() if key != "entries"})
    entries = ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in block["entries"])
    text = f'{head[:-1]}, "entries": [\n{entries}\n]}}'
    safe = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return f"{OPENING}\n{safe}\n{CLOSING}"


def read(comment: str) -> Block:
    try:
        block = json.loads(comment.strip().removeprefix(OPENING).removesuffix(CLOSING))
    except (ValueError, RecursionError):
        block = None
    version = block.get("format") if isinstance(block, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise PublicError(
            f"A newer hf-spurious wrote the card's section (format {version}; this one reads "
            f"{FORMAT}). Upgrade hf-spurious, and try again."
        )
    if version != FORMAT or not _are_entries(block.get("entries")):
        raise PublicError(f"The card's hf-spurious:data comment is damaged. {START_AGAIN}")
    return block


def _are_entries(entries: Any) -> bool:
    return isinstance(entries, list) and all(
        isinstance(entry, dict) and "key" in entry and isinstance(entry.get("markdown"), str)
        for entry in entries
    )

"""What a publisher decides about non-speech. docs/policy.md describes the file."""

import os
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from ..errors import InputError
from ..phrasing import quote
from ..settings import read_toml
from .categories import CategorizePolicy, Decisions, Tags
from .declared import Declared
from .hallucination import HallucinationPolicy
from .trim import TrimPolicy

FORMAT = 1


@dataclass(frozen=True)
class Policy:
    """Each field is a table of the file.

    >>> Policy.load(None, trim={"pad_ms": 300}).trim.pad_ms
    300.0
    """

    trim: TrimPolicy = field(default_factory=TrimPolicy)
    categorize: CategorizePolicy = field(default_factory=CategorizePolicy)
    decisions: Decisions = field(default_factory=Decisions)
    tags: Tags = field(default_factory=Tags)
    hallucination: HallucinationPolicy = field(default_factory=HallucinationPolicy)
    declared: Declared = field(default_factory=Declared)

    @classmethod
    def load(cls, base: "Policy | str | os.PathLike[str] | None" = None, **tables: Any) -> Self:
        """From a TOML file or another policy, with the values in `tables` on top."""
        if isinstance(base, Policy):
            return cls(**vars(base))._changed(tables)
        values = {} if base is None else read_toml(Path(base), "policy file", "trim.pad_ms = 200")
        if (version := values.pop("format", FORMAT)) != FORMAT:
            raise InputError(
                f"The policy file has format {quote(version)}, and this version reads {FORMAT}. "
                "Upgrade hf-spurious."
            )
        return cls()._changed(values)._changed(tables)

    @property
    def allowed_tags(self) -> list[str]:
        """Those that a transcript may hold, so that a recogniser may write them too."""
        tagged = [name for name, decision in self.decisions if decision == "tag"]
        return list(dict.fromkeys(getattr(self.tags, name) for name in tagged))

    def _changed(self, tables: dict[str, Any]) -> Self:
        names, changed = [each.name for each in fields(self)], {}
        for name, values in tables.items():
            if name not in names or not isinstance(values, dict):
                homes = [each for each in names if name in type(getattr(self, each)).model_fields]
                if homes:
                    cure = f"Put it under {' or '.join(f'[{each}]' for each in homes)}"
                    raise InputError(f"The policy has {quote(name)} outside any table. {cure}.")
                known = ", ".join(f"[{each}]" for each in names)
                raise InputError(f"A policy has no table {quote(name)}. Use one of: {known}.")
            old = getattr(self, name)
            try:
                changed[name] = type(old)(**old.model_dump(exclude_unset=True) | values)
            except InputError as error:
                raise InputError(f"In the policy's [{name}]: {error}") from None
        return replace(self, **changed)

"""The part of the index that a call means, and may see."""

import os
from pathlib import Path

from msgspec import Struct

from ..runtime import Access, Runtime

PUBLIC, PRIVATE, OWN = 0, 1, 2
"""Who may see a page: any client; a model on this machine too; or only the owner."""

_SEES = {Access.REMOTE: PUBLIC, Access.AGENT: PRIVATE, Access.OWNER: OWN}
Condition = tuple[str, list[object]]


def is_web(address: str) -> bool:
    return address.startswith(("http://", "https://"))


def _stem(prefix: str) -> tuple[str, str]:
    """`prefix` without its last separator, and the characters that can follow it in an address below."""
    return (prefix.rstrip("/"), "/?") if is_web(prefix) else (prefix.rstrip(os.sep), os.sep)


def is_under(address: str, prefix: str) -> bool:
    """`/docs` holds `/docs/a` but not `/docs-old`."""
    stem, separators = _stem(prefix)
    return address.startswith(stem) and address[len(stem) : len(stem) + 1] in separators


def under(prefix: str, column: str = "address") -> Condition:
    """`is_under` in SQL."""
    stem, separators = _stem(prefix)
    ranges = [stem + end for mark in separators for end in (mark, chr(ord(mark) + 1))]
    return f"({column} = ?{f' OR ({column} >= ? AND {column} < ?)' * len(separators)})", [stem, *ranges]


class Scope(Struct, frozen=True):
    prefix: str | None
    """A folder, a file or the start of a site's addresses. None is everything."""
    rules: str
    audience: int

    @classmethod
    def of(cls, rt: Runtime, prefix: str | Path | None) -> "Scope":
        return cls(None if prefix is None else str(prefix), rt.guard.fingerprint, _SEES[rt.access])

    @property
    def condition(self) -> Condition:
        """For the table `pages`. Local files have no rules."""
        place, values = under(self.prefix) if self.prefix else ("1", [])
        return f"{place} AND rules IN (?, '') AND audience <= ?", [*values, self.rules, self.audience]

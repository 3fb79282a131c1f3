"""The frame of every reply: our own lines, outside text kept apart from them, and the budget's unit.

A line of ours starts with `MARK`. Outside text never does: `quote` puts a backslash before it.
"""

import json
import re
from collections.abc import Callable, Mapping

from msgspec import Struct

from ..model.document import Image

MARK = "⟫"
TOKEN_BYTES = 4

NextCall = Callable[[str, Mapping[str, object]], str]
"""Spells a follow-up call as the face in use takes it, from an action ("fetch") and its arguments."""

_LINE_BREAKS = "\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_BLANKS = " \t\xa0\u2000-\u200f\u202a-\u202f\u205f-\u206f\u3000\ufeff"
_FORGED = re.compile(f"(?<![^{_LINE_BREAKS}])([{_BLANKS}]*){MARK}")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


class Reply(Struct, frozen=True):
    """What a face shows: one text block, and any images."""

    text: str
    images: list[Image] = []
    failed: bool = False
    """Nothing that was asked for could be had."""
    details: dict[str, object] = {}
    """Diagnostics for a person, such as each provider's time. They are not meant for the model."""


def size(text: str) -> int:
    """The UTF-8 bytes that `text` takes of a budget."""
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def clip(text: str, limit: int) -> str:
    """The longest start of `text` within `limit` bytes, with no character split."""
    limit = max(limit, 0)
    return text[:limit].encode(errors="replace")[:limit].decode(errors="ignore")


def one_line(text: str, limit: int | None = None) -> str:
    """Outside text made fit to stand inside a line of ours, in at most `limit` bytes."""
    text = _CONTROLS.sub(" ", text).strip()
    return text if limit is None or size(text) <= limit else clip(text, limit - size("…")) + "…"


def notice(*parts: str | None) -> str:
    """A line of ours, from the parts that are not empty."""
    return f"{MARK} " + " · ".join(one_line(part) for part in parts if part)


def quote(text: str) -> str:
    """Outside text, exact but for a backslash before a line that would pass for one of ours."""
    return _FORGED.sub(rf"\1\\{MARK}", text) if MARK in text else text


def spell_call(name: str, arguments: Mapping[str, object]) -> str:
    """A call of a tool or function, as in `web_fetch(url="https://example.org", offset=900)`."""
    written = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
    return f"{name}({', '.join(written)})"


def ago(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f} {unit} ago"
    return f"{max(seconds, 0):.0f} s ago"

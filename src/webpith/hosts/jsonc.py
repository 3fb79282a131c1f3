"""Changing one member of a JSON file that may have comments and trailing commas, and no other byte."""

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*(?s:.*?)\*/|\A\ufeff")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_LINE_END = re.compile(r"[ \t,]*\r?\n")
_GAP = re.compile(r"[\s,:]*")


class _Member(Struct, frozen=True):
    start: int
    value: int
    end: int


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Matches outside strings become spaces, so that every position stays the same."""
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\r\n]", " ", match[0]), text)


def _plain(text: str) -> str:
    return _blank(_TRAILING_COMMA, _blank(_COMMENT, text))


def has_comments(text: str) -> bool:
    return _blank(_COMMENT, text) != text


def parse(text: str) -> Any:
    plain = _plain(text)
    return json.loads(plain) if plain.strip() else {}


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    assert gap
    return gap.end()


def _members(plain: str, opening: int) -> tuple[dict[str, _Member], int]:
    """Those of the object that opens at `opening`, and where it closes."""
    decode, members, end = json.JSONDecoder().raw_decode, {}, opening + 1
    while plain[start := _after_gap(plain, end)] != "}":
        name, end = decode(plain, start)
        value = _after_gap(plain, end)
        end = decode(plain, value)[1]
        members[name] = _Member(start, value, end)
    return members, start


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def put(text: str, keys: Sequence[str], value: Any) -> str:
    """`text` with `value` at `keys`; None takes the member out."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _plain(text).strip():
        text += (newline if text.strip("\ufeff") and not text.endswith("\n") else "") + "{}" + newline
    plain = _plain(text)
    indented = re.search(r'^([ \t]+)"', plain, re.MULTILINE)
    unit = indented[1] if indented else "  "

    def written(value: Any, indent: str) -> str:
        return json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", newline + indent)

    opening = plain.index("{")
    for depth, key in enumerate(keys):
        members, closing = _members(plain, opening)
        if key not in members:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            outer = _indent_at(text, opening)
            added = f"{newline}{outer}{unit}{json.dumps(key)}: {written(value, outer + unit)}"
            at = len(text[:closing].rstrip())
            added += "" if "\n" in text[at:closing] else newline + outer
            last = max((member.end for member in members.values()), default=at)
            comma = "," if members and "," not in _blank(_COMMENT, text)[last:closing] else ""
            return text[:last] + comma + text[last:at] + added + text[at:]
        member = members[key]
        opening = member.value
    if value is None:
        return _without(text, member, closing)
    return text[: member.value] + written(value, _indent_at(text, member.start)) + text[member.end :]


def _without(text: str, member: _Member, closing: int) -> str:
    bare = _blank(_COMMENT, text)
    following = _after_gap(bare, member.end)
    comma = bare.find(",", member.end, following)
    if comma < 0 and bare[: member.start].rstrip().endswith(","):
        comma = bare.rfind(",", 0, member.start)
    start, end = len(text[: member.start].rstrip()), member.end
    if bare[start - 1] != text[start - 1] and not _LINE_END.match(text, end):
        start = member.start  # What follows must not join a line comment.
    elif text[start - 1] == "{" and not text[end:closing].strip():
        end = closing
    if comma >= end:
        return text[:start] + text[end:comma] + text[comma + 1 :]
    if comma >= 0:
        return text[:comma] + text[comma + 1 : start] + text[end:]
    return text[:start] + text[end:]

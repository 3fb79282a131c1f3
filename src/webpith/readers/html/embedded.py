"""Recovers the text of a page that ships it as data for its scripts and shows next to nothing itself."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any

from turbohtml import Element

from .metadata import Metadata

NOTE = "The page builds itself with JavaScript. This text comes from the data embedded in it."
NEARLY_EMPTY = 600
"""Characters of prose. A page that shows more is read as it stands."""

_ASSIGNMENT = re.compile(r"(?:__[A-Za-z_]+__|[a-z]Context|_DATA|_STATE)[\"'\]]{0,2}\s*=\s*(?=\{)")
_FLIGHT = re.compile(r"__next_f\.push\((?=\[1,)")
_FLIGHT_ROW = re.compile(rb"[0-9a-f]+:(?:T([0-9a-f]+),)?")
_TEXT_KEY = re.compile(
    r"body|content|text|html|markdown|cooked|article|description|answer|children|^value$", re.I
)
_NOT_CONTENT = re.compile(
    r"i18n|locale|translat|messages|config|cookie|consent|footer|^nav|menu|seo|^meta|related|error", re.I
)
_MARKUP = re.compile(r"</(?:p|h[1-6]|li|pre|div)>|<br ?/?>")
_CODE = re.compile(r"function\s*\(|=>|[;{]\s*[\w-]+:|_jsx")
_SHORTEST = 100


def recover(found: list[Element], metadata: Metadata, shown: int) -> str | None:
    """HTML for the text in the page's data, if that is clearly more than the `shown` characters of prose."""
    for source in (metadata.records, _payloads(found)):
        texts = list(
            dict.fromkeys(text for data in source for text in _texts(data, source is metadata.records))
        )
        if sum(map(len, texts)) >= _SHORTEST + 3 * shown:
            title = "" if any("<h1" in text or text[:2] == "# " for text in texts) else metadata.title
            return (f"<h1>{escape(title)}</h1>" if title else "") + "".join(map(_as_html, texts))
    return None


def _payloads(found: list[Element]) -> Iterator[Any]:
    flight: list[str] = []
    for element in found:
        if preloaded := element.attr("data-preloaded") or element.attr("data-page"):
            yield _json(preloaded)
        elif element.tag == "script":
            source, kind = element.text, element.attr("type") or ""
            if kind == "application/json":
                yield _json(source.lstrip())
            elif push := _FLIGHT.search(source, 0, 200):
                flight += [part for part in _json(source, push.end()) or () if isinstance(part, str)]
            elif assigned := _ASSIGNMENT.search(source, 0, 2000):
                yield _json(source, assigned.end())
    yield from _flight_rows("".join(flight).encode(errors="replace"))


def _json(source: str, start: int = 0) -> Any:
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False).raw_decode(source, start)[0]
    return None


def _flight_rows(stream: bytes) -> Iterator[Any]:
    """React Server Components send rows of `id:JSON`, and long texts as `id:T<length in hex>,text`."""
    position = 0
    while row := _FLIGHT_ROW.match(stream, position):
        if row[1]:
            position = row.end() + int(row[1][:12], 16)
            yield {"text": stream[row.end() : position].decode(errors="replace")}
        else:
            position = stream.find(b"\n", row.end()) + 1 or len(stream)
            yield _json(stream[row.end() : position].decode(errors="replace"))


def _texts(data: Any, linked_data: bool) -> Iterator[str]:
    """The prose in `data`, in order. Only values under a key that promises text count."""
    stack: list[tuple[str, Any]] = [("", data)]
    while stack:
        key, value = stack.pop()
        if isinstance(value, dict):
            if linked_data and value.get("@type") in ("Organization", "WebSite", "WebPage", "Person"):
                continue  # These describe the site, and are on its every page.
            stack += [item for item in reversed(value.items()) if not _NOT_CONTENT.search(item[0])]
        elif isinstance(value, list):
            stack += [(key, item) for item in reversed(value)]
        elif isinstance(value, str) and len(value) >= 20:
            if value.startswith(('{"', '[{"')):
                stack.append((key, _json(value)))
            elif _TEXT_KEY.search(key) and _is_prose(value):
                yield value


def _is_prose(text: str) -> bool:
    if _MARKUP.search(text) or "```" in text:
        return True
    sample = text[:2000]
    spaced = sample.count(" ") * 12 > len(sample) or not sample.isascii()
    return spaced and len(_CODE.findall(sample)) < 3 and (len(text) > 80 or text.rstrip()[-1:] in ".!?。")


def _as_html(text: str) -> str:
    if _MARKUP.search(text) and "```" not in text:
        return f"<div>{text}</div>"
    # Plain text and Markdown: fences, headings and paragraphs are all that needs translating.
    parts = []
    for index, piece in enumerate(re.split(r"(?m)^```", text)):
        if index % 2:
            language, _, code = piece.partition("\n")
            parts.append(f'<pre data-lang="{escape(language.strip())}">\n{escape(code)}</pre>')
            continue
        for paragraph in re.split(r"\n\s*\n|\n(?=#{1,6} )", piece.strip()):
            if heading := re.match(r"(#{1,6}) (.*)", paragraph):
                parts.append("<h{0}>{1}</h{0}>".format(len(heading[1]), escape(heading[2])))
                paragraph = paragraph[heading.end() :].strip()
            parts.append("<p>{}</p>".format(escape(paragraph).replace("\n", "<br>")))
    return "".join(parts)

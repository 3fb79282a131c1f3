"""Reading vendors' replies. One of the wrong shape is an error, never an empty result."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from ..errors import Kind, WebpithError
from ..model.search import Hit
from ..net.messages import Response

T = TypeVar("T")
Paths = str | tuple[str, ...]


def malformed(problem: str) -> WebpithError:
    return WebpithError(
        f"Unexpected reply: {problem}. The service may have changed, or its base URL is wrong.",
        Kind.INVALID_RESPONSE,
    )


def decode(reply: Response | str, shape: type[T]) -> T:
    """The JSON of a reply as `shape`: a Struct, `dict` or any other type that msgspec knows."""
    data = reply if isinstance(reply, str) else reply.text
    try:
        return msgspec.json.decode(data.removeprefix("\ufeff"), type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise malformed(str(error)) from None
    except (msgspec.DecodeError, RecursionError):
        raise malformed("HTML in place of JSON" if data.lstrip()[:1] == "<" else "not JSON") from None


def loose_json(text: str) -> Any:
    """The JSON in `text`, or None."""
    try:
        return decode(text, object)
    except WebpithError:
        return None


def dig(value: Any, path: str) -> Any:
    """The value at a dotted path such as `data.0.url`, or None."""
    for step in path.split("."):
        if isinstance(value, list) and step.isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def rows(body: Any, path: str, *, proof: Paths = ()) -> list[Any]:
    """The list at `path`. It may be absent only if a `proof` field shows that this is a real reply."""
    found = dig(body, path)
    if isinstance(found, list):
        return found
    if found is None and any(dig(body, field) is not None for field in _several(proof)):
        return []
    raise malformed(f"no list at `{path}`")


def text_at(row: Any, paths: Paths) -> str | None:
    """The first text at one of `paths`. A list of texts is joined."""
    for path in _several(paths):
        value = dig(row, path)
        if isinstance(value, list):
            value = " … ".join(item for item in value if isinstance(item, str) and item.strip())
        if isinstance(value, str) and value.strip():
            return value
    return None


def hits(
    found: list[Any],
    *,
    url: Paths = "url",
    title: Paths = "title",
    snippet: Paths = "snippet",
    text: Paths = (),
    summary: Paths = (),
    published: Paths = (),
    author: Paths = (),
) -> list[Hit]:
    """Rows as hits; the arguments name the vendor's fields. One broken row costs the others nothing."""
    made = [
        Hit(
            url=text_at(row, url) or "",
            title=text_at(row, title) or "",
            snippet=text_at(row, snippet) or "",
            text=text_at(row, text),
            summary=text_at(row, summary),
            published=text_at(row, published) or _stamp(row, published),
            author=text_at(row, author),
        )
        for row in found
    ]
    if made and not any(hit.url for hit in made):
        raise malformed("no result has an address")
    return made


def number_at(body: Any, path: str) -> float | None:
    value = dig(body, path)
    return float(value) if isinstance(value, int | float) and abs(value) < 1e300 else None


def events(reply: Response) -> Iterator[Any]:
    """The JSON of each server-sent event in a whole reply. Plain JSON counts as one event."""
    text = reply.text
    if not re.search(r"^data:", text, re.MULTILINE):
        yield decode(reply, dict)
        return
    for block in re.split(r"\r?\n\r?\n", text):
        data = "\n".join(re.findall(r"^data: ?(.*)", block, re.MULTILINE)).strip()
        if data and data != "[DONE]":
            yield decode(data, dict)


def without_blanks(**fields: Any) -> dict[str, Any]:
    """The fields of a request that have a value. False and 0 are values."""
    return {name: value for name, value in fields.items() if value not in (None, "", (), [], {})}


def _stamp(row: Any, paths: Paths) -> str | None:
    return next((str(value) for path in _several(paths) if isinstance(value := dig(row, path), int)), None)


def _several(paths: Paths) -> tuple[str, ...]:
    return (paths,) if isinstance(paths, str) else paths

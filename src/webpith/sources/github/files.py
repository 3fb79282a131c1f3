"""One file of a repository: its exact text, or some of its lines."""

import re
from urllib.parse import quote, urlsplit

from msgspec.structs import replace

from ...calls import stage
from ...errors import Kind, WebpithError
from ...model.document import Document
from ...readers.sniff import SNIFF_BYTES, Form, sniff
from ..convert import binary_document, convert, size_limit
from .hub import Hub
from .writer import Writer

_LINES = re.compile(r"L([0-9]{1,9})(?:C\d+)?(?:[-–:]L?([0-9]{1,9})(?:C\d+)?)?", re.IGNORECASE)
_PROSE = re.compile(r"\.(md|markdown|mdx|rst|txt|adoc)$|(^|/)README$", re.IGNORECASE)
_LFS = "version https://git-lfs.github.com/spec/"


def write_file(out: Writer, path: str, text: str) -> None:
    if _PROSE.search(path):
        out.text(text)
    else:
        out.code(text, suffix[1] if (suffix := re.search(r"\.([a-z0-9]{1,10})$", path)) else "")


def _form(head: bytes, path: str) -> tuple[Form, str]:
    form, media_type = sniff(head[:SNIFF_BYTES], name=path)
    # In a repository HTML is source code.
    return "text" if form == "html" else "binary" if form == "video" else form, media_type


async def download(hub: Hub, name: str, place: str) -> tuple[bytes, int | None]:
    """The file at REF/PATH and its size, with no clone and no API call. Of a binary file, the start."""
    stage("downloading from GitHub")
    request = hub.request(f"{hub.raw}/{name}/{quote(place)}")
    async with hub.rt.http.open(request, trusted=hub.trusts(hub.raw)) as stream:
        more = await stream.read_at_least(SNIFF_BYTES)
        if not stream.head.ok:
            raise hub.refusal(replace(stream.head, body=bytes(stream.received)))
        form, _ = _form(bytes(stream.received), place)
        if form == "binary" and more:
            length = stream.head.headers.get("content-length", "")
            known = length.isdecimal() and "content-encoding" not in stream.head.headers
            return bytes(stream.received), int(length[:19]) if known else None
        body = (await stream.read(size_limit(hub.rt, form))).body
        return body, len(body)


async def file_document(hub: Hub, name: str, place: str, body: bytes, size: int | None) -> Document:
    url = f"https://github.com/{name}/blob/{quote(place)}"
    form, media_type = _form(body, place)
    if form == "binary":
        document = binary_document(url, media_type, size)
    elif len(body) > (limit := size_limit(hub.rt, form)):
        raise WebpithError(f"The file is over the size limit of {limit / 2**20:.3g} MB.", Kind.TOO_LARGE)
    else:
        document = (await convert(hub.rt, body, form, url)).document
    if not body:
        document.notes.append("The file is empty.")
    elif document.markdown.startswith(_LFS):
        media = f"https://media.githubusercontent.com/media/{name}/{quote(place)}"
        document.notes.append(f"This is only a Git LFS pointer. The file itself is at {media}")
    document.title = document.title or place.rpartition("/")[2]
    document.served_by = "GitHub"
    return document


def select_lines(document: Document, url: str) -> Document:
    """Only the lines that `#L10-L20` names, if the address ends so."""
    fragment = urlsplit(url).fragment
    if document.kind not in ("text", "markdown") or not (match := _LINES.fullmatch(fragment)):
        return document
    first, last = sorted((max(int(match[1]), 1), max(int(match[2] or match[1]), 1)))
    lines = re.findall(r"[^\n]*\n|[^\n]+", document.markdown)
    if first > len(lines):
        raise WebpithError(
            f"There is no line {first}: the file has {len(lines)}. It may have changed since the link was "
            f"made; fetch it without #{fragment}.",
            Kind.NOT_FOUND,
        )
    last = min(last, len(lines))
    which = f"Lines {first}-{last}" if last > first else f"Line {first}"
    return replace(
        document,
        markdown="".join(lines[first - 1 : last]),
        url=f"{document.url}#{fragment}",
        kind="text",
        headings=[],
        anchors={},
        notes=[*document.notes, f"{which} of {len(lines)}; without the #, the address gives all."],
    )

"""A document as the rows that the index stores for it. Workers run this."""

import re
import zlib
from collections.abc import Iterator
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from ..model.document import Document
from ..passages.sections import mark_at
from ..passages.split import Passage, split
from ..passages.terms import terms
from .schema import RUN_BITS

# In characters. A run ends at the next paragraph once it has the first length, at the next sentence or row
# with the second, and inside a code block with the third.
_ENOUGH, _LONG, _LONGEST = 700, 1500, 4000
_LINK = re.compile(r"\[([^\[\]\n]*)\]\([^\s)]*\)")
_NOT_WORD = re.compile(r"[\W_]+")
_MOSTLY_LINKS = 0.6
_ENDING = re.compile(r"(?:[/\\]index)?(?:\.\w{1,8})*[/\\]?$")

Row = tuple[str, str, str, str, bytes]


class Run(Struct, frozen=True, array_like=True):
    """A stretch of a page with what is needed to rank and cite it without the rest."""

    start: int
    text: str
    path: tuple[str, ...]
    mark: str | None
    entry: str | None
    anchor: str | None
    header: tuple[int, str] | None
    """The header of the table that it starts in, with its offset."""
    fence: str | None
    """The opening line of the code block that it starts in."""
    cut: bool
    """It ends inside a code block."""
    links: bool
    """It is a list of links or a bare heading, which names subjects but explains none."""


def stored_run(data: bytes) -> Run:
    return msgspec.msgpack.decode(zlib.decompress(data), type=Run)


def rows_of(document: Document) -> list[Row]:
    text, anchors = document.markdown, {offset: name for name, offset in document.anchors.items()}
    anchors |= {heading.offset: heading.anchor for heading in document.headings if heading.anchor}
    name = re.split(r"[/\\]", _ENDING.sub("", unquote(document.url)[-200:]))[-1]
    title = " ".join(dict.fromkeys(terms(f"{(document.title or '')[:200]} {name}")))
    rows: list[Row] = []
    for group in _groups(split(document)):
        first, last = group[0], group[-1]
        body = text[first.start : last.end]
        inside = (
            first.kind == "code" and first.start > first.block and text[first.block : first.start].strip()
        )
        run = Run(
            first.start,
            body,
            tuple(step[:200] for step in first.path),
            mark_at(document, first.start),
            first.entry.name if first.entry else None,
            (first.entry and anchors.get(first.entry.start)) or anchors.get(first.part),
            _header(text, first),
            text[first.block : first.block + 80].partition("\n")[0] if inside else None,
            bool(last.kind == "code" and last.whole and text[last.end : last.whole[1]][:200].strip()),
            last.kind == "heading" or _is_links(body),
        )
        names = (*run.path, run.entry or "", (run.mark or "") if document.kind == "github" else "")
        # The innermost name says most about a run; those further up count as the page's title does.
        *above, own = [step for step in names if step] or [""]
        outer = " ".join(dict.fromkeys([*title.split(), *terms(" ".join(above))]))
        words = " ".join(terms(body))
        columns = ("", "", "", words) if run.links else (outer, " ".join(terms(own)), words, "")
        rows.append((*columns, zlib.compress(msgspec.msgpack.encode(run), 1)))
    return rows[: 1 << RUN_BITS]


def _groups(passages: list[Passage]) -> Iterator[list[Passage]]:
    group: list[Passage] = []
    for passage in passages:
        if group and _starts_anew(group, passage):
            yield group
            group = []
        if group and group[-1].kind == "heading" and passage.kind != "heading":
            group = []  # The heading is in the path, and stands alone only above an empty section.
        group.append(passage)
    if group:
        yield group


def _starts_anew(group: list[Passage], passage: Passage) -> bool:
    last = group[-1]
    if passage.part != last.part:
        return True
    if last.kind == "heading":
        return False
    length = last.end - group[0].start
    if passage.entry != last.entry:
        return True
    if passage.block != last.block:
        # An example stays with the words that lead to it.
        return length >= (_LONG if passage.kind == "code" else _ENOUGH)
    if passage.whole and passage.whole == last.whole:
        return last.end - max(passage.whole[0], group[0].start) >= _LONGEST
    return length >= _LONG


def _header(text: str, first: Passage) -> tuple[int, str] | None:
    span = first.header
    if span and span[1] <= first.start and span[1] - span[0] < _LONG:
        return span[0], text[span[0] : span[1]]
    return None


def _is_links(text: str) -> bool:
    labels = _LINK.findall(text) if "](" in text else []
    if len(labels) < 3:
        return False
    linked, rest = (len(_NOT_WORD.sub("", part)) for part in ("".join(labels), _LINK.sub("", text)))
    return linked > _MOSTLY_LINKS * (linked + rest)

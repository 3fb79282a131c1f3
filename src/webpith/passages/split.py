"""A document as passages: its sentences, table rows and pieces of code, each an exact range of its text."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from ..model.document import Document
from .sections import sections

PassageKind = Literal["prose", "code", "row", "heading"]

_SHORTEST = 30  # Characters. Less is seldom a sentence, and joins the next.
_LONGEST = 480  # Bytes. More is cut at the best break within.
_FENCE = re.compile(r"^[ \t>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`\n]*$)|~{3,}).*$", re.MULTILINE)
_PARAGRAPH = re.compile(r"^[ \t]*\S.*(?:\n[ \t]*\S.*)*", re.MULTILINE)
_RULER = re.compile(r"^[ \t>]*(?=[-:| \t]*\|)[:| \t]*-[-:| \t]*\r?$", re.MULTILINE)
_LINE = re.compile(r".*\S.*")
_SENTENCE_END = re.compile(
    r"""[.!?](?<!\b[A-Z]\.)(?<!\bal\.)(?<!\b[ei]\.[ge]\.)(?<!\bFig\.)(?<!\b[DMS][rt]\.)(?<!\bvs\.)"""
    r"""["'”’»)*_]*(?:\[\d+\])*(?=\s+[^\sa-zа-я])"""
    r"|[。！？।؟۔።។။][”’」』）]*"
    r"|\n(?=[ \t>]*(?:[-*+]|\d+[.)]) )"
)
_BREAKS = ("\n", "; ", "；", ": ", ", ", "，", "، ", " ", ",")


class Passage(Struct, frozen=True, gc=False):
    start: int
    end: int
    kind: PassageKind
    block: int
    """Where its paragraph, code block or table starts."""
    part: int
    """Where the heading or mark that it stands under starts."""
    path: tuple[str, ...]
    """The headings above it, outermost first."""
    whole: tuple[int, int] | None = None
    """The code block or table row that it is a piece of."""
    header: tuple[int, int] | None = None
    """The header of its table."""


def split(document: Document) -> list[Passage]:
    """The passages in page order. Between them there is only white space."""
    text = document.markdown
    paths = {section.start: section.path for section in sections(document)} if document.headings else {}
    starts = sorted({0, *(at for at in (*paths, *(m.offset for m in document.marks)) if 0 < at < len(text))})
    passages: list[Passage] = []
    path: tuple[str, ...] = ()
    for part, stop in zip(starts, [*starts[1:], len(text)], strict=True):
        start = part
        if part in paths:
            path = paths[part]
            start = end if (end := text.find("\n", part, stop)) >= 0 else stop
            passages += (Passage(a, b, "heading", part, part, path) for a, b in _pieces(text, part, start))
        for a, b, is_code in _blocks(text, start, stop, fenced=document.kind != "text"):
            if is_code:
                passages += (Passage(c, d, "code", a, part, path, (a, b)) for c, d in _pieces(text, a, b))
                continue
            table = b
            if text.find("|", a, b) >= 0 and (ruler := _RULER.search(text, a, b)) and ruler.start() > a:
                table = max(text.rfind("\n", a, ruler.start() - 1) + 1, a)
            passages += (Passage(c, d, "prose", a, part, path) for c, d in _sentences(text, a, table))
            if table < b and ruler:
                header = (table, ruler.end())
                for row in (header, *(line.span() for line in _LINE.finditer(text, ruler.end(), b))):
                    pieces = _pieces(text, *row)
                    passages += (Passage(c, d, "row", table, part, path, row, header) for c, d in pieces)
    return passages


def runs(document: Document, length: int = 1000) -> list[Passage]:
    """Passages joined under their heading to about `length` characters, for a full-text index."""
    joined: list[Passage] = []
    for passage in split(document):
        last = joined[-1] if joined else None
        if last and last.part == passage.part:
            reach = length * 3 // 2 if passage.start != passage.block else length
            if passage.end - last.start <= reach:
                joined[-1] = Passage(last.start, passage.end, "prose", last.block, last.part, last.path)
                continue
        joined.append(passage)
    return joined


def _blocks(text: str, start: int, stop: int, *, fenced: bool) -> Iterator[tuple[int, int, bool]]:
    """Paragraphs and fenced code blocks. A fence that is never closed runs to `stop`."""
    opening: re.Match[str] | None = None
    for fence in _FENCE.finditer(text, start, stop) if fenced else ():
        if opening is None:
            yield from ((*found.span(), False) for found in _PARAGRAPH.finditer(text, start, fence.start()))
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[0].strip(" \t\r>" + fence[1][0]):
            yield opening.start(), fence.end(), True
            opening, start = None, fence.end()
    if opening:
        yield opening.start(), opening.start() + len(text[opening.start() : stop].rstrip()), True
        return
    if first := _LINE.match(text, start, stop) if start and text[start - 1] != "\n" else None:
        yield *first.span(), False  # A mark may stand in the middle of a line.
        start = first.end()
    yield from ((*found.span(), False) for found in _PARAGRAPH.finditer(text, start, stop))


def _sentences(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    for found in _SENTENCE_END.finditer(text, start + _SHORTEST // 3, stop):
        if found.end() - start >= _SHORTEST or found[0][0] not in ".!?":
            yield from _pieces(text, start, found.end())
            start = found.end()
    yield from _pieces(text, start, stop)


def _pieces(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """`text[start:stop]` in pieces of about equal size, trimmed but for the indentation of a line."""
    sample = text[start : min(stop, start + _LONGEST)]
    longest = _LONGEST if sample.isascii() else _LONGEST * len(sample) // len(sample.encode(errors="replace"))
    while start < stop:
        end = stop
        if stop - start > longest:
            even = (stop - start) // ((stop - start) // longest + 1)
            low, high = start + even // 2, start + min(even * 4 // 3, longest)
            breaks = ((text.rfind(mark, low, high), len(mark)) for mark in _BREAKS)
            end = next((at + length for at, length in breaks if at >= 0), high)
        piece = text[start:end].rstrip()
        if piece:
            lead = len(piece) - len(piece.lstrip())
            line = piece.rfind("\n", 0, lead) + 1
            yield start + (line if line or not start or text[start - 1] == "\n" else lead), start + len(piece)
        start = end

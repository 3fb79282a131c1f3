"""A document as passages: its sentences, table rows and pieces of code, each an exact range of its text."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from ..model.document import Document
from .definitions import definitions, with_comment
from .sections import sections

PassageKind = Literal["prose", "code", "row", "header", "heading", "term"]
Span = tuple[int, int]

_SHORTEST = 30  # Characters. Less is seldom a sentence, and joins the next.
_LONGEST = 480  # Bytes. More is cut at the best break within.
_FENCE = re.compile(r"^[ \t>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`\n]*$)|~{3,}).*$", re.MULTILINE)
_PARAGRAPH = re.compile(r"^[ \t]*\S.*(?:\n[ \t]*\S.*)*", re.MULTILINE)
_RULER = re.compile(r"^[ \t>]*+(?=[-: \t]*+\|)[:| \t]*+-[-:| \t]*+\r?$", re.MULTILINE)
_TERM = re.compile(
    r"[ \t]*(`|\*\*)(?!(?:Note|Warning|Tip|Caution|Important|See also)\b|(?:History|Examples?)\*)"
    r"(.{1,600})(?<![:.!])\1\s*"
)
_LINE = re.compile(r".*\S.*")
_SENTENCE_END = re.compile(
    r"""[.!?](?<!\b[A-Z]\.)(?<!\bal\.)(?<!\b[ei]\.[ge]\.)(?<!\bFig\.)(?<!\b[DMS][rt]\.)(?<!\bvs\.)"""
    r"""["'”’»)*_]*(?:\[\d+\])*(?=\s+[^\sa-zа-я])"""
    r"|[。！？।؟۔።។။][”’」』）]*"
    r"|\n(?=[ \t>]*(?:[-*+]|\d+[.)]) )"
)
_BREAKS = ("\n", "; ", "；", ": ", ", ", "，", "، ", " ", ",")


class Entry(Struct, frozen=True):
    """A function, option or other term of a manual, which works as a heading for its description."""

    start: int
    name: str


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
    entry: Entry | None = None
    whole: Span | None = None
    """The code block or table row that it is a piece of."""
    header: Span | None = None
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
        entry: Entry | None = None
        after_term = False
        for block, end, is_code in _blocks(text, start, stop, fenced=document.kind != "text"):
            term = None if is_code or document.kind == "text" else _TERM.fullmatch(text, block, end)
            if term and not after_term:  # Several terms in a row share one description.
                entry = Entry(block, term[2].partition("(")[0].strip("`* ") or term[2])
            after_term = bool(term)
            for a, b, kind, whole, header in _block_pieces(document, block, end, is_code):
                passages.append(
                    Passage(a, b, "term" if term else kind, block, part, path, entry, whole, header)
                )
    return passages


def _block_pieces(
    document: Document, start: int, stop: int, is_code: bool
) -> Iterator[tuple[int, int, PassageKind, Span | None, Span | None]]:
    text = document.markdown
    if is_code:
        for span in _by_definition(text, start, stop) if document.kind == "github" else [(start, stop)]:
            yield from ((a, b, "code", (start, stop), None) for a, b in _pieces(text, *span))
        return
    ruler = _RULER.search(text, start, stop) if text.find("|", start, stop) >= 0 else None
    table = (
        max(text.rfind("\n", start, ruler.start() - 1) + 1, start)
        if ruler and ruler.start() > start
        else stop
    )
    yield from ((a, b, "prose", None, None) for a, b in _sentences(text, start, table))
    if ruler and table < stop:
        top = (table, ruler.end())
        header = top if text[table : ruler.start()].strip("|> \t\r\n") else None
        rows = [line.span() for line in _LINE.finditer(text, ruler.end(), stop)]
        yield from ((a, b, "header" if rows else "row", top, header) for a, b in _pieces(text, *top))
        for row in rows:
            yield from ((a, b, "row", row, header) for a, b in _pieces(text, *row))


def _by_definition(text: str, start: int, stop: int) -> Iterator[Span]:
    for definition in definitions(text, start, stop):
        if not (definition.is_value and definition.indent):
            at = with_comment(text, definition.start, start)
            if at - start > _SHORTEST * 2:
                yield start, at
                start = at
    yield start, stop


def _blocks(text: str, start: int, stop: int, *, fenced: bool) -> Iterator[tuple[int, int, bool]]:
    """Paragraphs and fenced code blocks. A fence that is never closed runs to `stop`."""
    opening: re.Match[str] | None = None
    for fence in _FENCE.finditer(text, start, stop) if fenced else ():
        if opening is None:
            yield from _paragraphs(text, start, fence.start())
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[0].strip(" \t\r>" + fence[1][0]):
            yield opening.start(), fence.end(), True
            opening, start = None, fence.end()
    if opening:
        yield opening.start(), opening.start() + len(text[opening.start() : stop].rstrip()), True
    else:
        yield from _paragraphs(text, start, stop)


def _paragraphs(text: str, start: int, stop: int) -> Iterator[tuple[int, int, bool]]:
    # A mark may stand in the middle of a line, where `^` does not match.
    if start and text[start - 1] != "\n" and (first := _LINE.match(text, start, stop)):
        yield *first.span(), False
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

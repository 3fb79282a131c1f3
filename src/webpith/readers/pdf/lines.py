"""A page's runs of glyphs as spans, and spans as rows. Lengths are in points; `y` grows upward."""

import re
from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct

from .direction import RIGHT_TO_LEFT, as_read, right_to_left
from .glyphs import MONO_SPACE, SPACE, Run

# In ems.
_WORD_GAP = 0.14
_CELL_GAP = 0.8

MARKER = re.compile(
    r"[•◦▪▫■□●○‣⁃∙·➢►▶▸✓\uf0a7\uf0b7\uf0d8]|[-–*](?= |$)|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)](?= |$)"
)
LEADER = re.compile(r"(?: ?[.·]){4,} ?")
_NUMBER = re.compile(r"\[\w{1,8}\]|[A-Z\d]\d?(?:\.\d+){0,4}\.?")
UNSPACED = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
_SCRIPT = re.compile(r"[-−+]?[^\W_]+(?:[.,–]\d+)*")
_PLAINLY_RAISED = re.compile(r"st|nd|rd|th|TM|\W*")


class Span(Struct, gc=False):
    """Text on one baseline with no wide gap in it: a line of a column, or of a table's cell."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool
    mono: bool
    """All of it is in a fixed-pitch font."""
    starts_mono: bool
    apart: bool = False
    """It begins a cell, however near it stands to the one before."""


class Row(Struct, gc=False):
    """The spans that share a baseline, from left to right."""

    spans: list[Span]
    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool
    mono: bool


def rows_from(runs: Iterable[Run]) -> list[Row]:
    rows = rows_of(_spans(runs))
    for row in rows:
        if not row.text.isascii() and RIGHT_TO_LEFT.search(row.text):
            for span in row.spans:
                span.text = as_read(span.text)
            row.text = _text(row.spans)
    return rows


def _spans(runs: Iterable[Run]) -> list[Span]:
    spans: list[Span] = []
    last: Span | None = None
    base = sign = script = ""  # Of the exponent or index that `last` ends in.
    for run in runs:
        text, size, mono = run.text, run.size, run.font.mono
        if not text.isascii():
            mono = mono and not UNSPACED.search(text)  # Such fonts have one pitch for prose too.
        em = max(size, last.size) if last else size
        gap, rise = ((run.left - last.right) / em, (run.y - last.y) / em) if last else (9, 9)
        if not (last and abs(rise) < 0.6 and -0.7 < gap < _CELL_GAP and run.left > last.left) or run.apart:
            last = Span(text, run.left, run.right, run.y, size, run.font.bold, mono, mono, run.apart)
            spans.append(last)
            sign = ""
            continue
        spaced = run.spaced or gap > (
            0.6 if UNSPACED.match(text) else MONO_SPACE if mono and last.mono else SPACE
        )
        # A letter that is tucked into the one before belongs to a logo, or is an accent.
        moved = "^" if rise > 0.15 and size <= last.size else "_" if rise < -0.1 and size < em * 0.95 else ""
        if moved and (moved == sign or gap > -0.2 or sign):
            if moved != sign:
                base, sign, script = last.text + " " * (gap > SPACE), moved, ""
            script += text
            last.text = base + _marked(sign, script)
        else:
            footnote = rise < -0.15 and size > last.size
            if not moved and (footnote or len(text) > len(last.text)):
                last.size, last.y = size, run.y
            last.text += " " + text if spaced or (footnote and text[0].isupper()) else text
            sign = ""
        last.right = max(run.right, last.right)
        last.bold = last.bold and (run.font.bold or mono or not text[0].isalpha() or bool(moved))
        last.mono = last.mono and (mono or (len(text) == 1 and text in "{}<>|\\_"))
    return spans


def _marked(sign: str, script: str) -> str:
    if _PLAINLY_RAISED.fullmatch(script):
        return script
    return sign + script if _SCRIPT.fullmatch(script) or script[0] in "([" else f"{sign}({script})"


def _text(cells: list[Span]) -> str:
    texts = [cell.text for cell in cells]
    return " ".join(reversed(texts) if right_to_left("".join(texts)) else texts)


def rows_of(spans: list[Span]) -> list[Row]:
    """From the top down."""
    groups: list[list[Span]] = []
    y = size = 0.0
    for span in sorted(spans, key=attrgetter("y"), reverse=True):
        if groups and y - span.y < max(size, span.size) * 0.55 and y - span.y < min(size, span.size) * 0.8:
            groups[-1].append(span)
            if span.size > size:
                y, size = span.y, span.size
        else:
            groups.append([span])
            y, size = span.y, span.size
    return [_row(group) for group in groups]


def _row(spans: list[Span]) -> Row:
    if len(spans) == 1:
        only = spans[0]
        return Row(spans, only.text.strip(), only.left, only.right, only.y, only.size, only.bold, only.mono)
    spans.sort(key=attrgetter("left"))
    main = max(spans, key=lambda span: len(span.text))
    if main.mono and spans[0].text.isdigit() and not spans[0].mono and spans[0].size < main.size * 0.9:
        return _row(spans[1:])  # The line numbers of a listing.
    cells = [spans[0]]
    for span in spans[1:]:
        last = cells[-1]
        gap = (span.left - last.right) / main.size
        # A bullet, a footnote's number or a heading's stands apart from its text, but is no cell of a table.
        labels = (
            len(spans) == 2 and gap < 3 and (MARKER.fullmatch(last.text.strip()) or _is_label(last, span))
        )
        if (gap >= _CELL_GAP or span.apart) and not labels:
            cells.append(span)
            continue
        if span.text == last.text and span.left - last.left < main.size * 0.1:
            continue  # Printed twice, to look bold.
        text = last.text + " " * (gap > _WORD_GAP or gap < -1) + span.text
        bold, mono = last.bold and span.bold, last.mono and span.mono
        right = max(last.right, span.right)
        cells[-1] = Span(text, last.left, right, main.y, main.size, bold, mono, last.starts_mono, last.apart)
    bold, mono = all(cell.bold for cell in cells), all(cell.mono for cell in cells)
    if cells[1:] and cells[0].mono and cells[-1].text.startswith(("#", "//", "/*")):
        mono = True  # The comment of a line of code may be set like prose.
    return Row(cells, _text(cells), cells[0].left, cells[-1].right, main.y, main.size, bold, mono)


def _is_label(span: Span, following: Span) -> bool:
    text = span.text.strip()
    return bool(_NUMBER.fullmatch(text)) and (span.bold or text[0] == "[" or span.size < following.size * 0.9)

"""A page's runs of glyphs as spans, and spans as rows. Lengths are in points; `y` grows upward."""

import re
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from pdf_inspector import TextItem

# In ems.
_WORD_GAP = 0.11
_CELL_GAP = 0.8

MARKER = re.compile(
    r"[•◦▪▫■□●○‣⁃∙·➢►✓\uf0a7\uf0b7\uf0d8]|[-–*](?= |$)|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)](?= |$)"
)
LEADER = re.compile(r"(?: ?[.·]){4,} ?")
_NUMBER = re.compile(r"\[\w{1,8}\]|[A-Z\d]\d?(?:\.\d+){0,4}\.?")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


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


def right_to_left(text: str) -> bool:
    return not text.isascii() and len(_RIGHT_TO_LEFT.findall(text)) * 2 > len(text)


def pitches_of(items: Iterable["TextItem"]) -> dict[str, float]:
    """The width of a letter, in ems, in each fixed-pitch font."""
    seen = Counter(
        (item.font, round(item.width / len(item.text) / item.font_size, 2))
        for item in items
        if item.fixed_pitch and item.font_size and item.text
    )
    return dict(pair for pair, _ in reversed(seen.most_common()))


def spans_of(items: Iterable["TextItem"], pitches: dict[str, float]) -> list[Span]:
    spans: list[Span] = []
    last: Span | None = None
    for item in items:
        text, left, size, shift = item.text, item.x, item.font_size or 1, item.baseline_shift
        right, y, starts_mono = left + item.width, item.y - shift, bool(item.fixed_pitch)
        # An item has the font of its first word. One that goes on as prose is too narrow for that font.
        mono = starts_mono and item.width > len(text) * size * pitches.get(item.font, 0) * 0.97
        bold = item.is_bold or "BX" in item.font[7:]  # TeX's bold fonts say so only by their names.
        em = max(size, last.size) if last else size
        if last and abs(y - last.y) < em * 0.5 and -em * 0.7 < (gap := left - last.right) < em * _CELL_GAP:
            if shift and gap < em * _WORD_GAP and text.isalnum():
                text = ("^" if shift > 0 else "_") + text
            elif gap > em * _WORD_GAP and not (last.text.endswith(" ") or text.startswith(" ")):
                pitch = item.width / len(text)
                text = " " * (max(round(gap / pitch), 1) if mono and last.mono and pitch else 1) + text
            if len(text) > len(last.text) and not shift:
                last.size, last.y = size, y
            last.text += text
            last.right = max(right, last.right)
            last.bold = last.bold and (bold or mono or len(text) < 3)
            last.mono = last.mono and mono
        elif not (
            last and text == last.text and abs(left - last.left) + abs(y - last.y) < 1.5
        ):  # Overprinted.
            spans.append(last := Span(text, left, right, y, size, bold, mono, starts_mono))
    return spans


def plain_rows(text: str) -> list[Row]:
    """Rows for lines whose places are not known."""
    lines = enumerate(filter(None, map(str.strip, text.splitlines())))
    return rows_of([Span(line, 0, len(line) * 5, -12 * at, 10, False, False, False) for at, line in lines])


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
    backward = right_to_left(main.text)
    cells = [spans[0]]
    for span in spans[1:]:
        last = cells[-1]
        gap = (span.left - last.right) / main.size
        # A bullet, a footnote's number or a heading's stands apart from its text, but is no cell of a table.
        labels = (
            len(spans) == 2 and gap < 3 and (MARKER.fullmatch(last.text.strip()) or _is_label(last, span))
        )
        if gap >= _CELL_GAP and not labels:
            cells.append(span)
            continue
        parts = (span.text, last.text) if backward else (last.text, span.text)
        text = " ".join(map(str.strip, parts)) if gap > _WORD_GAP or gap < -1 else "".join(parts)
        bold, mono = last.bold and span.bold, last.mono and span.mono
        right = max(last.right, span.right)
        cells[-1] = Span(text, last.left, right, main.y, main.size, bold, mono, last.starts_mono)
    text = " ".join(cell.text.strip() for cell in (reversed(cells) if backward else cells))
    bold, mono = all(cell.bold for cell in cells), all(cell.mono for cell in cells)
    if cells[1:] and cells[0].mono and cells[-1].text.startswith(("#", "//", "/*")):
        mono = True  # The comment of a line of code may be set like prose.
    return Row(cells, text, cells[0].left, cells[-1].right, main.y, main.size, bold, mono)


def _is_label(span: Span, following: Span) -> bool:
    text = span.text.strip()
    return bool(_NUMBER.fullmatch(text)) and (span.bold or text[0] == "[" or span.size < following.size * 0.9)

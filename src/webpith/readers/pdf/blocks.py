"""The rows of a page as headings, paragraphs, list items, code and tables."""

import re
from collections import Counter
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from .lines import LEADER, MARKER, UNSPACED, Row
from .tables import table_at

_BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·➢►▶▸\uf0a7\uf0b7\uf0d8] ?")
_WORD = re.compile(r"[^\W\d_]{2}")
_LAST_WORD = re.compile(r"([^\W\d_]+)[-\u2010]$")
_FIRST_WORD = re.compile(r"[^\W\d_]+")
_CLOSING = tuple(".!?:。！？：")


class Block(Struct):
    kind: Literal["heading", "prose", "code", "table"]
    text: str
    size: float = 0


class Style:
    """What is ordinary in this file: its type size, the distance of its lines and its words."""

    def __init__(self, pages: list[list[Row]]) -> None:
        sizes: Counter[float] = Counter()
        bold = mono = 0
        for row in (row for rows in pages for row in rows):
            sizes[round(row.size, 1)] += len(row.text) if not row.mono else len(row.text) // 8
            bold += row.bold * len(row.text)
            mono += row.mono * len(row.text)
        self.size = max(sizes, key=sizes.__getitem__, default=10.0)
        steps = Counter(
            round((above.y - below.y) / below.size, 1)
            for rows in pages
            for above, below in pairwise(rows)
            if len(above.text) > 30 and 1 <= (above.y - below.y) / below.size <= 2.6
        )
        self.leading = max(steps, key=steps.__getitem__, default=1.2)
        text = "\n".join(row.text for rows in pages for row in rows)
        self.bold_stands_out = bold < len(text) * 0.5
        self.mono_is_code = mono < len(text) * 0.9
        whole = re.sub(r"-\n\S+", "-", text).lower()
        self._words = {word.strip(".,;:()") for word in set(whole.split())}

    def joined(self, text: str, more: str) -> str:
        """Two lines as one. A hyphen at the break goes, unless the file's other words speak for it."""
        if text.endswith("\xad"):
            return text[:-1] + more
        if text.endswith(("-", "\u2010")) and (head := _LAST_WORD.search(text[-40:])):
            if not (tail := _FIRST_WORD.match(more)) or (more[0].isupper() and not head[1].isupper()):
                return text + more
            a, b, words = head[1].lower(), tail[0].lower(), self._words
            compound = f"{a}-{b}" in words or (min(len(a), len(b)) > 3 and a in words and b in words)
            return (text if compound and a + b not in words else text[:-1]) + more
        if text[-1] in "/_." and text[-2:-1].strip():
            word = text[-200:].rpartition(" ")[2]
            if text[-1] == "_" or ("://" in word and (text[-1] == "/" or more[0].islower())):
                return text + more
        return text + more if UNSPACED.match(text[-1]) and UNSPACED.match(more) else f"{text} {more}"


def blocks_of(regions: list[list[Row]], style: Style) -> list[Block]:
    blocks: list[Block] = []
    for rows in regions:
        found = _Region(rows, style).blocks()
        last = blocks[-1] if blocks else None
        if last and found and _goes_on(last, found[0]):
            last.text = style.joined(last.text, found.pop(0).text)
        blocks += found
    return blocks


def _goes_on(block: Block, following: Block) -> bool:
    alike = block.kind == following.kind == "prose" and abs(block.size - following.size) < 0.5
    return alike and not block.text.endswith(_CLOSING) and following.text[0].islower()


class _Region:
    def __init__(self, rows: list[Row], style: Style) -> None:
        self.rows, self.style = rows, style
        self.left = min((row.left for row in rows), default=0)
        reach = sorted(row.right for row in rows)[len(rows) * 9 // 10] if rows else 0
        self.right = max(reach, self.left + style.size * 18)

    def blocks(self) -> list[Block]:
        blocks = []
        index = 0
        while index < len(self.rows):
            block, index = (
                self._heading(index) or self._code(index) or self._table(index) or self._prose(index)
            )
            blocks.append(block)
        return blocks

    def _step(self, index: int) -> float:
        """The distance from the row above, in ordinary lines."""
        if not 0 < index < len(self.rows):
            return 99
        above, row = self.rows[index - 1], self.rows[index]
        return (above.y - row.y) / (max(row.size, above.size) * self.style.leading)

    def _heading(self, index: int) -> tuple[Block, int] | None:
        rows, style, row = self.rows, self.style, self.rows[index]
        large = row.size > style.size * 1.14
        if not large and not (row.bold and style.bold_stands_out and row.size > style.size * 0.88):
            return None
        end, text = index + 1, row.text
        while end < len(rows) and self._step(end) < 1.2 and end - index < 5:
            if (
                abs(rows[end].size - row.size) > 0.3
                or rows[end].bold != row.bold
                or rows[end].text[0].isdigit()
            ):
                break
            end, text = end + 1, style.joined(text, rows[end].text)
        if len(row.spans) > (2 if large else 1) or LEADER.search(text) or not _WORD.search(text):
            return None
        if large and len(text) < 200 and end - index < 5:
            return Block("heading", text, row.size), end
        if (
            len(text) > 100
            or row.mono
            or text.endswith((",", ";"))
            or text[0].islower()
            or _BULLET.match(text)
        ):
            return None
        runs_on = end < len(rows) and self._step(end) < 1.1 and rows[end].text[0].islower()
        return None if runs_on or self._step(index) < 1.15 else (Block("heading", text, row.size), end)

    def _code(self, index: int) -> tuple[Block, int] | None:
        rows, first = self.rows, self.rows[index]
        if not (first.mono and self.style.mono_is_code):
            return None
        if not first.spans[1:] and self._table(index):
            return None
        indented = first.left > self.left + first.size
        end = index + 1
        while end < len(rows) and self._step(end) < 3.3:
            row = rows[end]
            # A line of code may end in a comment that is set like prose.
            commented = row.spans[0].starts_mono and row.left > first.left - 1 and self._step(end) < 1.15
            if not (row.mono or (commented and row.right < self.right - row.size * (0.5 if indented else 4))):
                break
            end += 1
        typed = [span for row in rows[index:end] for span in row.spans if span.mono]
        widest = max(typed, key=lambda span: len(span.text))
        pitch = max((widest.right - widest.left) / len(widest.text), first.size * 0.3)
        left = min(row.left for row in rows[index:end])
        lines = []
        for at in range(index, end):
            line = ""
            for span in rows[at].spans:
                column = min(round((span.left - left) / pitch), 200)
                line = (f"{line} " if line else "").ljust(column) + span.text.rstrip()
            lines += ["", line] if at > index and self._step(at) > 1.6 else [line]
        return Block("code", "\n".join(lines)), end

    def _table(self, index: int) -> tuple[Block, int] | None:
        found = table_at(self.rows, index, self.style.joined)
        return found and (Block("table", found[0]), found[1])

    def _prose(self, index: int) -> tuple[Block, int]:
        rows, first = self.rows, self.rows[index]
        lines = [first.text]
        end = index + 1
        while end < len(rows):
            above, row = rows[end - 1], rows[end]
            room = (self.right - above.right) / row.size - len(row.text.partition(" ")[0]) * 0.6
            closed = above.text.endswith(_CLOSING)
            # An abstract or a note may be set wider than the body; a full line that is not closed goes on.
            if self._step(end) > (1.17 if closed or room > 1 or above.spans[1:] else 1.45):
                break
            if abs(row.size - above.size) > row.size * 0.12 and (room > 1 or closed or row.size > above.size):
                break
            listing = room > 1 or closed or any(below.mono for below in rows[end + 1 : end + 2])
            if (row.mono and self.style.mono_is_code and listing) or self._table(end):
                break
            if _BULLET.match(row.text) or (
                MARKER.match(row.text) and (closed or room > 1 or row.left < above.left - 2)
            ):
                break
            if closed and row.left > above.left + row.size * 0.7 and (end > index + 1 or room > 0):
                break
            parted = above.spans[1:] and above.spans[-1].left - above.spans[-2].right > above.size * 2
            if (
                parted
                or LEADER.search(above.text)
                or (room > 3 and not row.text[0].islower() and (closed or room > 8))
            ):
                lines.append(row.text)
            else:
                lines[-1] = self.style.joined(lines[-1], row.text)
            end += 1
        text = LEADER.sub(" … ", "\n".join(lines))
        bullet = _BULLET.match(text)
        return Block("prose", f"- {text[bullet.end() :]}" if bullet else text, first.size), end

"""Tables, known by the gaps that run down through their rows."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise

from .direction import right_to_left
from .lines import LEADER, Row

Column = tuple[float, float]
Join = Callable[[str, str], str]

_MOST_COLUMNS = 60
_WORDS = re.compile(r"[^\W\d_]{3} [^\W\d_]{3}|[\u3040-\u9fff]{3}")


def _widened(columns: list[Column], row: Row) -> list[Column] | None:
    """The columns with this row's cells in them; None if a cell would join two."""
    merged: list[Column] = []
    for left, right in sorted([*columns, *((span.left, span.right) for span in row.spans)]):
        if merged and left < merged[-1][1] + row.size * 0.12:
            merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
        else:
            merged.append((left, right))
    starts = [left for left, _ in merged]
    apart = len({bisect_right(starts, left) for left, _ in columns}) == len(columns)
    if row.spans[1:] and bisect_right(starts, row.left) == bisect_right(starts, row.spans[-1].left):
        return None
    return merged if apart and len(merged) <= _MOST_COLUMNS else None


def _beside(rows: list[Row], index: int) -> bool:
    """Whether a row has several cells, or is one that stands half a line from another at its side."""
    row = rows[index]
    if row.spans[1:]:
        return True
    for other in rows[max(index - 1, 0) : index + 2]:
        if abs(other.y - row.y) < row.size * 0.9 and (other.left > row.right or row.left > other.right):
            return bool(_WORDS.search(f"{row.text} {other.text}"))  # So do the parts of a formula.
    return False


def table_at(rows: list[Row], start: int, join: Join) -> tuple[str, int] | None:
    """The table that begins with this row as Markdown, and the index of the row after it."""
    if not _beside(rows, start):
        return None
    columns: list[Column] = []
    kept, end, full = columns, start, 0
    for index in range(start, len(rows)):
        row, several = rows[index], _beside(rows, index)
        step = (rows[index - 1].y - row.y) / row.size if index > start else 0
        wider = _widened(columns, row)
        if wider is None or step > (3.6 if several else 2.2) or index - end > 8 or LEADER.search(row.text):
            break
        if columns and len(wider) == len(columns) + len(row.spans) and full > 2:
            break  # None of its cells stands in a column.
        if not several and (len(wider) > len(columns) or (row.bold and step > 1.6)):
            break
        columns = wider
        full += several
        if several or (row.left > columns[0][1] and end == index and step < 1.6):
            kept, end = columns, index + 1
    if len(kept) < 2 or full < (3 if len(kept) == 2 and not rows[start].bold else 2):
        return None
    if (
        full < 4
        and not rows[start].bold
        and max(b[0] - a[1] for a, b in pairwise(kept)) < rows[start].size * 1.1
    ):
        return None  # The stretched spaces of a few justified lines can fall under each other.
    grid = _grid(rows[start:end], kept, join)
    filled = sum(bool(cell.strip("()=+ ")) for cells in grid for cell in cells)  # A formula is no table.
    if len(grid) < 2 or filled < len(grid) * len(kept) * 0.55:
        return None
    if right_to_left(" ".join(grid[0])):
        grid = [cells[::-1] for cells in grid]
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |" for cells in grid]
    return "\n".join([lines[0], "|" + " --- |" * len(kept), *lines[1:]]), end


def _grid(rows: list[Row], columns: list[Column], join: Join) -> list[list[str]]:
    starts = [left for left, _ in columns]
    steps = [0.0, *(above.y - below.y for above, below in pairwise(rows))]
    widest = sorted(steps)[len(steps) * 3 // 4]
    line = min((step for step in steps if step > rows[0].size * 0.9), default=0)
    grid: list[list[str]] = []
    for row, step in zip(rows, steps, strict=True):
        cells = [""] * len(columns)
        for span in row.spans:
            index = max(bisect_right(starts, span.left) - 1, 0)
            cells[index] = f"{cells[index]} {span.text.strip()}".strip()
        # The lines of one cell stand closer than rows do; where all stand alike, the first cell tells.
        close = step < row.size * 1.45
        wrapped = not cells[0] and (not row.spans[1:] or row.text[0].islower())
        # A first cell that is centred in its row comes only after the first lines of the others.
        wrapped = (wrapped and step < line * 1.12) or (
            bool(grid[1:]) and not grid[-1][0] and step < line * 1.05 < widest
        )
        if grid and close and (step < row.size * 0.9 or wrapped or (step < widest * 0.85 and not all(cells))):
            grid[-1] = [join(a, b) if a and b else a or b for a, b in zip(grid[-1], cells, strict=True)]
        else:
            grid.append(cells)
    return grid

"""Tables: those that only lay out a page become plain boxes; those with data become rectangular."""

from turbohtml import Element, Text

_SECTIONS = ("thead", "tbody", "tfoot")
_FRAME_PARTS = "table, h1, h2, h3, form, article, blockquote"
_GROWTH = 8
"""Repeating merged cells and filling short rows may make a table this many times larger, and no more."""


def rows_of(table: Element) -> list[list[Element]]:
    groups = [child for child in table if isinstance(child, Element) and child.tag in _SECTIONS]
    groups.sort(key=lambda group: _SECTIONS.index(group.tag))
    rows = (row for group in groups for row in group if isinstance(row, Element))
    return [[cell for cell in row if isinstance(cell, Element)] for row in rows]


def sort_tables(body: Element) -> None:
    for table in list(body.iter_elements("table")):
        rows = [row for row in rows_of(table) if row]
        headed = bool(rows) and len(rows[0]) > 1 and all(cell.tag == "th" for cell in rows[0])
        if _holds_data(table, rows, headed):
            continue
        if headed and all(len(row) == len(rows[0]) for row in rows) and len(rows) > 1:
            _label_cells(rows)
        for row in rows:
            for cell in row:
                cell.tag = "div"
        for part in table:
            if isinstance(part, Element):
                for line in part:
                    if isinstance(line, Element) and line.tag == "tr":
                        line.tag = "div"
                part.tag = "div"
        table.tag = "div"


def _holds_data(table: Element, rows: list[list[Element]], headed: bool) -> bool:
    if not rows or max(map(len, rows)) < 2 or table.attr("role") == "presentation":
        return False
    # One row of short cells is still a record.
    if len(rows) < 2 and not headed and (len(table.text) > 200 or table.select_one("p, div, pre, .math")):
        return False
    # A cell of a Markdown table is one line, which would destroy a block of code.
    if any("\n" in block.text for block in table.iter_elements("pre")):
        return False
    if headed:
        return not table.find("table")
    if table.select_one(_FRAME_PARTS):
        return False
    return all(len(cell.text) < 1500 for row in rows for cell in row)


def _label_cells(rows: list[list[Element]]) -> None:
    """A table that has to be unrolled keeps its meaning if each value stands under its column's name."""
    labels = [" ".join(cell.text.split())[:60] for cell in rows[0]]
    for row in rows[1:]:
        for label, cell in zip(labels, row, strict=True):
            if label and len(cell):
                cell.insert(0, Element("b", None, [Text(f"{label}:")]))
                cell.insert(1, Text(" "))
    for cell in rows[0]:
        cell.clear()


def write_table(table: Element, texts: dict[Element, str]) -> str:
    """The Markdown table for `table`, given the Markdown of each of its cells."""
    rows = rows_of(table)
    grid = _grid(rows, texts)
    if grid is None:
        return "\n\n".join(" | ".join(texts.get(cell, "") for cell in row) for row in rows if row)
    used = [column for column in zip(*grid, strict=True) if any(column)]
    lines = [line for line in zip(*used, strict=True) if any(line)]
    if not lines:
        return ""
    first = next(row for row in rows if row)
    labels = all(row[0].tag == "th" for row in rows if row) and all(cell.tag == "td" for cell in first[1:])
    if (labels and not table.find("thead")) or len(lines) == 1:
        lines.insert(0, ("",) * len(used))  # Names down the side: the first row is data like the others.
    lines.insert(1, ("---",) * len(used))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _span(cell: Element, name: str, most: int) -> int:
    value = (cell.attr(name) or "1").strip()[:9]
    number = int(value) if value.isdecimal() else 1
    return most if number == 0 and name == "rowspan" else max(1, min(number, most))


def _grid(rows: list[list[Element]], texts: dict[Element, str]) -> list[list[str]] | None:
    """Each row's values with merged cells repeated, or None if that would outgrow the source."""
    room = 20_000 + _GROWTH * sum(len(texts.get(cell, "")) + 3 for row in rows for cell in row)
    grid: list[dict[int, str]] = [{} for _ in rows]
    starts: set[int] = set()
    for index, row in enumerate(rows):
        line, column = grid[index], 0
        for cell in row:
            while column in line:
                column += 1
            starts.add(column)
            text = texts.get(cell, "")
            if cell.attr("colspan") is None and cell.attr("rowspan") is None:
                line[column] = text
                continue
            across, down = _span(cell, "colspan", 1000), _span(cell, "rowspan", len(rows) - index)
            room -= across * down * (1 if across > 50 else len(text) + 3)
            if room < 0:
                return None
            for below in grid[index : index + down]:
                below.update(dict.fromkeys(range(column, column + across), text))
    # A column in which no cell starts exists only because a span was written too wide.
    columns = sorted(starts)
    if len(columns) * len(rows) > room:
        return None
    filled = [[line.get(column, "") for column in columns] for line in grid]
    return filled if sum(len(text) for line in filled for text in line) < 4 * room + 20_000 else None

"""Splits a page into blocks of text, the units that are kept or dropped, and the boxes that hold them.

A paragraph, heading, code block, table or plain list is one block, so it is kept or dropped whole. The
parser's C code reads those; only the frame around them is walked here.
"""

from collections.abc import Iterator

from msgspec import Struct
from turbohtml import Element, Node, Text

HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = frozenset({"ul", "ol", "dl"})
_WHOLE = frozenset({"p", "pre", "table", *HEADINGS})
_BOXES = (
    "address article aside blockquote body button center dd details dialog div dt fieldset figcaption figure "
    "footer form header hgroup hr legend li main menu nav noscript section summary"
)
BLOCK_TAGS = frozenset(_BOXES.split()).union(_WHOLE, _LISTS)
_MAYBE_WHOLE = _LISTS | {"nav", "footer"}
_BOLD = ("b", "strong")
# What makes a list the frame of cards or posts, which are judged part by part.
_CARDS = (
    "h1, h2, h3, h4, article, form, li > div:first-child :is(div, p), li > a > div, "
    "dd > div > div > div > div"
)


class Box(Struct, gc=False):
    """An element of the page's frame. It holds the blocks from `start` up to `end`."""

    node: Element
    tag: str
    names: str
    """The element's class, id and role."""
    parent: int
    start: int
    end: int = 0


class Block(Struct, gc=False):
    text: str
    box: int
    kind: str
    """The tag of an element that is one block, or "" for loose text in a box."""
    linked: int
    """Characters inside links."""
    links: int
    bold: int
    items: int
    code: int
    """Pieces of inline code."""
    heading: int
    """The level of a heading, else 0."""
    listings: int
    """Code blocks, this one included."""
    loose: list[Text]


class Layout(Struct):
    boxes: list[Box]
    """In document order, the body first."""
    blocks: list[Block]
    size: int
    """Characters in all blocks."""


def segment(body: Element) -> Layout:
    boxes = [Box(body, "body", _names(body), 0, 0)]
    blocks: list[Block] = []
    loose: list[Text] = []
    words: list[str] = []
    linked = links = bold = 0
    # The innermost box, the innermost block-level box, and whether a link or bold element is open.
    here, owner, in_link, in_bold = 0, 0, False, False
    children: Iterator[Node] = iter(body)
    stack: list[tuple[Iterator[Node], int, int, bool, bool]] = []

    def flush() -> None:
        nonlocal loose, linked, links, bold
        blocks.append(Block(" ".join(words), owner, "", linked, links, bold, 0, 0, 0, 0, loose))
        words.clear()
        loose, linked, links, bold = [], 0, 0, 0

    while True:
        for node in children:
            if type(node) is Text:
                if text := node.data.strip():
                    text = " ".join(text.split())
                    words.append(text)
                    loose.append(node)
                    if in_link:
                        linked += len(text) + 1
                        links += 1
                    if in_bold:
                        bold += len(text)
            elif type(node) is Element:
                tag = node.tag
                if tag == "br":
                    continue
                is_block = tag in BLOCK_TAGS
                if is_block and words:
                    flush()
                box = Box(node, tag, _names(node), here, len(blocks))
                boxes.append(box)
                if not len(node):
                    box.end = box.start
                    continue
                if tag in _WHOLE or (tag in _MAYBE_WHOLE and _is_whole(node, tag)):
                    if block := _whole(node, tag, len(boxes) - 1, in_link):
                        blocks.append(block)
                    box.end = len(blocks)
                    continue
                stack.append((children, here, owner, in_link, in_bold))
                children, here = iter(node), len(boxes) - 1
                if is_block:
                    owner = here
                elif tag == "a":
                    in_link = True
                elif tag in _BOLD:
                    in_bold = True
                break
        else:
            if words and here == owner:
                flush()
            boxes[here].end = len(blocks)
            if not stack:
                return Layout(boxes, blocks, sum(len(block.text) for block in blocks))
            children, here, owner, in_link, in_bold = stack.pop()


def _names(node: Element) -> str:
    names = node.attr("class") or ""
    if len(node.attrs) > (1 if names else 0):
        for attribute in ("id", "role", "itemprop"):
            if value := node.attr(attribute):
                names = f"{names} {value}"
    return names


def _is_whole(node: Element, tag: str) -> bool:
    if tag in _LISTS:
        return not node.select_one(_CARDS)
    # A site's menus hold a third of its elements. One that was left unclosed also holds the page.
    if next(node.iter_elements(("h1", "main", "article", "pre")), None):
        return False
    linked = sum([len("".join(link.stripped_strings)) for link in node.iter_elements("a")])
    return linked * 2 > sum(map(len, node.stripped_strings))


def _whole(node: Element, tag: str, box: int, in_link: bool) -> Block | None:
    text = " ".join((node.text if tag == "p" or tag == "pre" else " ".join(node.strings)).split())
    if not text:
        return None
    linked = links = bold = items = code = 0
    listings = int(tag == "pre")
    for part in node.iter_elements(("a", "b", "strong", "li", "tr", "dt", "code", "pre")):
        name = part.tag
        if name == "a":
            linked += len(part.text.strip()) + 1
            links += 1
        elif name in _BOLD:
            bold += len(part.text)
        elif name == "code":
            code += 1
        elif name == "pre":
            listings += 1
        else:
            items += 1
    linked = len(text) if in_link else linked
    return Block(
        text, box, tag, linked, links + in_link, bold, items, code, HEADINGS.get(tag, 0), listings, []
    )

"""Renders a tidied tree as Markdown. The library does the work; this corrects what it gets wrong."""

import re
from collections.abc import Callable
from functools import partial

from turbohtml import Element, Markdown, Text

from ...model.document import Heading
from . import inline
from .addresses import joined
from .blocks import HEADINGS
from .breaks import BLANKS, BREAK
from .outline import read_marks, set_marks
from .tables import write_table

WARNINGS = ("warning", "caution", "danger", "important", "note", "tip")
_HEADING = f":is({', '.join(HEADINGS)})"
_PIECE = ":is(span, a, label, time)"
_INLINE_CODE = ("code", "kbd", "samp", "tt")
_EMPHASIS = tuple(inline.EMPHASIS)
_DEEPEST = 7
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")
# Text is not escaped: a model reads `a_b[0]` better than `a\_b\[0\]`, and quotes it exactly.
_ESCAPING = Markdown.Escaping(mode="none", asterisks=False, underscores=False)


def render(body: Element, base: str, url: str) -> tuple[str, list[Heading], dict[str, int]]:
    _drop_permalinks(body)
    _lift_blocks(body)
    _flatten_depths(body)
    _label_parts(body)
    _head_answers(body)
    _part_words(body)
    _join_emphasis(body)
    _settle_images(body)
    if base:
        _resolve_links(body, base)
    places = set_marks(body)
    cells: dict[Element, str] = {}
    converters: dict[str, Callable[[Element, str], str]] = {
        "a": partial(inline.link, here=url.partition("#")[0]),
        "br": lambda element, text: BREAK,
        "img": inline.image,
        "sup": inline.script,
        "sub": inline.script,
        "table": partial(_table, cells),
        **dict.fromkeys(("td", "th", "caption"), partial(_cell, cells)),
        **dict.fromkeys(_EMPHASIS, inline.emphasis),
        **dict.fromkeys(_INLINE_CODE, inline.code),
    }
    return read_marks(body.to_markdown(Markdown(escaping=_ESCAPING, converters=converters)), places)


def _resolve_links(body: Element, base: str) -> None:
    try:
        body.resolve_links(base)
    except ValueError:  # One malformed address, such as "http://[host]/", stops the library's fast way.
        body.rewrite_links(partial(joined, base))


def _drop_permalinks(body: Element) -> None:
    for link in body.select(f"{_HEADING} a, dt a.headerlink, a.headerlink, .mw-editsection"):
        text = link.text.strip()
        if link.tag != "a" or not any(map(str.isalnum, text)):
            link.clear()  # It may still be the heading's anchor.


def _lift_blocks(body: Element) -> None:
    """Markdown has no link or emphasis around blocks. A card's link moves to its heading or first text."""
    inline_tags = ", ".join(("a", *_EMPHASIS, *_INLINE_CODE, "sup", "sub"))
    for block in body.select(f":is({inline_tags}) :is(div, p, pre, ul, ol, table, {_HEADING})"):
        while wrapper := block.closest(inline_tags):
            href = wrapper.attr("href")
            wrapper.tag = "div"
            if href:
                title = wrapper.select_one(_HEADING) or wrapper
                first = next((n for n in title.descendants if isinstance(n, Text) and n.data.strip()), None)
                if (
                    first is not None
                    and isinstance(first.parent, Element)
                    and not first.parent.closest("pre")
                ):
                    first.wrap(Element("a", {"href": href}))
    body.strip_tags(
        f":is({_HEADING}, b, strong, dt) :is(b, strong), :is(i, em, dt) :is(i, em), sup sup sup, sub sub sub"
    )


def _flatten_depths(body: Element) -> None:
    """The library writes raw HTML below some depth of lists and quotes, which reply threads reach."""
    depths: dict[Element | None, int] = {}
    for element in list(body.iter_elements(("ul", "ol", "menu", "blockquote"))):
        parent = element.parent
        outer = parent.closest("ul, ol, menu, blockquote") if isinstance(parent, Element) else None
        depths[element] = depths.get(outer, 0) + 1
        if depths[element] > _DEEPEST:
            element.tag = "div"
            for item in element:
                if isinstance(item, Element) and item.tag == "li":
                    item.tag = "div"


def _settle_images(body: Element) -> None:
    """Gives a lazy image its real address, and drops the copy of an image that is there for other screens."""
    previous = None
    for picture in list(body.iter_elements("img")):
        alt = picture.attr("alt")
        if alt and alt == previous and not picture.closest("p, figure"):
            picture.extract()
        elif lazy := next(filter(None, map(picture.attr, _LAZY_SOURCES)), None):
            picture.attrs["src"] = lazy
        previous = alt


def _part_words(body: Element) -> None:
    """Outside running text, touching elements are set apart by style, and their words must not fuse."""
    for element in body.select(f"{_PIECE} + {_PIECE}"):
        before = element.previous_sibling
        if isinstance(before, Element) and not element.closest(f"p, code, dt, {_HEADING}"):
            left, right = before.text, element.text
            if len(left) > 1 and len(right) > 1 and (right[0].isalnum() or right[0] in "$€£("):
                element.insert_before(Text(" "))


def _join_emphasis(body: Element) -> None:
    """Editors split one bold word into several elements, which would read `**R****ead**`."""
    for element in body.select(":is(b, strong) + :is(b, strong), :is(i, em) + :is(i, em)"):
        if isinstance(before := element.previous_sibling, Element) and any(map(str.isalnum, element.text)):
            for child in list(element):
                before.append(child)
            element.extract()


def _label_parts(body: Element) -> None:
    """Shows in the text what the page shows by style alone: terms, summaries and warnings."""
    for term in list(body.iter_elements(("dt", "summary"))):
        if not term.select_one(f"div, p, pre, code, {_HEADING}"):
            term.wrap_children(Element("code" if term.has_class("sig") else "b"))
    for box in body.select(f":is(aside, div, p, section, blockquote):is(.{', .'.join(WARNINGS)})"):
        kind = next(kind for kind in WARNINGS if box.has_class(kind))
        text = box.text.strip()
        titled = box.select_one(f"[class*=title], [class*=heading], b, strong, {_HEADING}")
        if text and not titled and kind not in text[:40].lower():
            first = box.select_one(":scope > p:first-child") or box
            first.insert(0, Text(" "))
            first.insert(0, Element("b", None, [Text(f"{kind.title()}:")]))


def _head_answers(body: Element) -> None:
    """Where one answer to a question ends and the next begins, if the page marks them for search engines."""
    for answer in body.select("[itemprop~=acceptedAnswer], [itemprop~=suggestedAnswer]"):
        accepted = "accepted" in (answer.attr("itemprop") or "")
        if answer.closest("[itemtype$=QAPage]") and answer.text.strip():
            answer.insert(0, Element("h3", None, [Text("Accepted answer" if accepted else "Answer")]))


def _cell(cells: dict[Element, str], cell: Element, text: str) -> str:
    if "\n" in text:
        if cell.find("pre"):
            text = re.sub(r"(?m)^ *(`{3,}).*\n *(.*)\n *\1$", r"`\2`", text)
        text = " ".join(line.strip() for line in text.splitlines() if line.strip())
    text = " ".join(filter(None, (piece.strip(BLANKS) for piece in text.split(BREAK))))
    cells[cell] = text.replace("|", r"\|")
    return ""


def _table(cells: dict[Element, str], table: Element, _: str) -> str:
    caption = table.find("caption")
    return "\n\n".join(filter(None, (cells.get(caption) if caption else "", write_table(table, cells))))

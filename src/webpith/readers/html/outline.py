"""Finds where headings and anchors land in the Markdown.

Before rendering, a numbered mark goes into the first text of each such element; afterwards the marks are
read and taken out. They are Unicode noncharacters, which the standard reserves for such internal use.
"""

import re

from msgspec import Struct
from turbohtml import Element, Node, Text

from ...model.document import Heading
from ..text import slug
from .blocks import HEADINGS
from .breaks import set_breaks

_OPEN, _CLOSE, _LITERAL = "\ufdd0", "\ufdd1", "\ufdd2"
_CODE = "\ufdd3"  # Opens each line of code, so that no clean-up of the Markdown can touch it.
_MARK = re.compile(f"{_OPEN}(\\d*){_CLOSE}")
_RESERVED = re.compile("[\ufdd0-\ufdd4]")
# What is left of elements that rendered as nothing: bare bullets and blank runs.
_HOLLOW_LINE = re.compile(r"\n *(?:[-*]|\d+\.|#{1,6})(?: +|(?<=#))(?=\n)")
_BLANK_RUN = re.compile(r"\n\n[ \xa0\n]*\n")
# Page text that Markdown would take for a heading or a fence, were it to open a line.
_STRUCTURE = re.compile(r"\s*(?:#{1,6}(?:\s|$)|```|~~~|(?:=+|--+)\s*$)")
_LITERAL_AT_START = re.compile(f"^([ >]*(?:(?:[-*]|\\d+\\.) )?(?:{_OPEN}\\d+{_CLOSE})?){_LITERAL}", re.M)
_HEADING_LINE = re.compile(r"[ >]*(?:(?:[-*]|\d+\.) +)*#{1,6} ")


class Place(Struct, gc=False):
    names: list[str]
    heading: Element | None
    in_code: bool


def unmarked(text: str) -> str:
    return _MARK.sub("", text).replace(_LITERAL, "") if _OPEN in text or _LITERAL in text else text


def set_marks(body: Element) -> list[Place]:
    if _RESERVED.search(body.text):
        for node in body.descendants:
            if isinstance(node, Text):
                node.data = _RESERVED.sub("", node.data)
    places: list[Place] = []
    names: list[str] = []
    heading: Element | None = None
    in_code = False
    named = set(body.select("[id], a[name]"))
    for node in body.descendants:
        if type(node) is Element:
            tag = node.tag
            if node in named:
                names += filter(None, (node.attr("id"), node.attr("name") if tag == "a" else None))
            if tag in HEADINGS:
                heading = node if node.text.strip() else None
            elif tag == "pre":
                in_code = True  # A cleaned block has exactly one text.
        elif type(node) is Text and (text := node.data.lstrip()):
            if in_code:
                node.data = text = _CODE + node.data.replace("\n", "\n" + _CODE)
            literal = not in_code and text[0] in "#`~=-" and _STRUCTURE.match(text)
            if names or heading or literal:
                mark = _LITERAL if literal else ""
                if names or heading:
                    mark = f"{_OPEN}{len(places)}{_CLOSE}{mark}"
                    places.append(Place(names, heading, in_code))
                    names, heading = [], None
                node.data = node.data[: -len(text)] + mark + text
            in_code = False
    return places


def read_marks(marked: str, places: list[Place]) -> tuple[str, list[Heading], dict[str, int]]:
    """The text without its marks, its headings, and the offset of the line of each anchor."""
    marked = _HOLLOW_LINE.sub("", f"\n{set_breaks(marked)}\n")
    marked = _BLANK_RUN.sub("\n\n", marked).strip()
    marked = marked.removeprefix("---\n\n").removesuffix("\n\n---").replace(_CODE, "")
    if _LITERAL in marked:
        marked = _LITERAL_AT_START.sub(r"\1\\", marked).replace(_LITERAL, "")
    pieces = _MARK.split(marked)
    markdown = "".join(pieces[::2])
    headings: list[Heading] = []
    anchors: dict[str, int] = {}
    position = line = 0
    for before, number in zip(pieces[::2], pieces[1::2], strict=False):
        if "\n" in before:
            line = position + before.rfind("\n") + 1
        position += len(before)
        if not number or len(number) > 9 or int(number) >= len(places):
            continue  # Not one of ours: it came from an attribute.
        place = places[int(number)]
        start = markdown.rfind("\n", 0, max(line - 1, 0)) + 1 if place.in_code else line
        for name in place.names:
            anchors.setdefault(name, start)
        is_new = not headings or headings[-1].offset != line
        if place.heading and is_new and _HEADING_LINE.match(markdown, line):
            text = " ".join(unmarked("".join(map(_spoken, place.heading.descendants))).split())
            headings.append(Heading(HEADINGS[place.heading.tag], text, line, _anchor(place, text)))
    return markdown, headings, anchors


def _spoken(node: Node) -> str:
    return node.data if type(node) is Text else " " if type(node) is Element and node.tag == "br" else ""


def _anchor(place: Place, text: str) -> str | None:
    """Of the names that lead to a heading, the one made from its words, else its own or the nearest."""
    if (natural := slug(text)) in place.names:
        return natural
    own = place.heading.attr("id") if place.heading else None
    return own or (place.names[-1] if place.names else None)

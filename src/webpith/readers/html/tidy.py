"""Leaves in the tree what a visitor can see, in the plain forms that the later steps expect."""

from itertools import islice

from turbohtml import Document as Tree
from turbohtml import Element, Text

from .code import clean_code
from .hidden import drop_hidden
from .maths import write_maths
from .panels import label_panels
from .streamed import place_streamed
from .tables import sort_tables

_NO_TEXT = (
    "script, style, template, svg, iframe, object, embed, canvas, video, audio, select, textarea, datalist, "
    "input:not([type=password]), link, meta, title, source, map, noembed, noframes, rp"
)


def tidy(tree: Tree, body: Element) -> None:
    place_streamed(body)
    write_maths(body)
    styles = [style.text for style in tree.iter_elements("style")]
    _name_icons(body)
    body.remove(_NO_TEXT)
    panels = label_panels(body)
    drop_hidden(body, styles, panels)
    clean_code(body)
    _drop_controls(body)
    sort_tables(body)


def _name_icons(body: Element) -> None:
    """In a table, an icon is often the cell's whole value."""
    for cell in list(body.iter_elements("td")):
        if len(list(islice(cell.descendants, 16))) == 16:
            continue
        for icon in list(cell.iter_elements(("svg", "img", "i", "span"))):
            label = icon.attr("aria-label") or icon.attr("alt") or icon.attr("title")
            drawn = icon.text.strip()
            if icon.tag == "svg":
                label = label or drawn
            elif any(map(str.isalnum, drawn)):
                continue
            if label and cell.text.strip() == drawn:
                icon.replace_with(Element("span", None, [Text(label)]))
                break


def _drop_controls(body: Element) -> None:
    for element in list(body.iter_elements(("button", "noscript"))):
        text = element.text
        if element.tag == "noscript":
            if not text.strip():  # A lazy image's twin, or a tracker.
                element.extract()
        elif text.lstrip()[:5].lower() in ("copy", "copy ", "copie"):
            element.extract()
        elif element.closest("h1, h2, h3, h4, h5, h6, dt, th, summary, p, td"):
            element.tag = "span"
        elif len(text.split()) < 3 and element.attr("aria-expanded") is None:
            element.extract()

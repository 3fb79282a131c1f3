"""Drops text that a visitor cannot see, but not text that is only folded away or waiting to be shown."""

import re
from itertools import islice

from turbohtml import Element

from .styles import Hiding, hiding, hiding_rules

_FOR_SCREEN_READERS = {"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "show-for-sr"}
_SWITCHED_OFF = {"hidden", "d-none"}
_CANDIDATES = "[hidden], [style], ." + ", .".join(sorted(_FOR_SCREEN_READERS | _SWITCHED_OFF))
_FOLDED = re.compile(
    r"\btab(?!le)|pane|accordion|collaps|answer|faq|toggle|spoiler|expand|more|slide|descr|details"
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_MOST_WEIGHED = 50  # Hidden parts that are measured against the page. Each costs a pass over its text.


def drop_hidden(body: Element, sheets: list[str], panels: set[Element]) -> None:
    hidden: dict[Element, Hiding] = {}
    known: dict[str, Hiding | None] = {"": None}
    for element in body.select(_CANDIDATES):
        style = element.attr("style") or ""
        if style not in known:
            known[style] = hiding(style)
        if how := known[style] or _by_markup(element):
            hidden[element] = how
    for how, selectors in hiding_rules(sheets).items():
        for element in body.select(", ".join(selectors)):
            # Another of its classes may show it again.
            if how is Hiding.UNSEEN or " " not in (element.attr("class") or ""):
                hidden.setdefault(element, how)
    doubtful: list[Element] = []
    for element, how in hidden.items():
        if how is Hiding.UNSEEN:
            # A zero font size on a wrapper is a layout trick; its children set their own.
            if "font-size" in (element.attr("style") or "") and element.select_one("div, p, li, [style]"):
                continue
        elif element in panels or _is_folded(element) or (how is Hiding.FADED and _fades_in(element)):
            continue
        elif len(doubtful) < _MOST_WEIGHED and _is_structured(element):
            doubtful.append(element)
            continue
        element.extract()
    if doubtful:
        _keep_only_the_page(body, doubtful)


def _by_markup(element: Element) -> Hiding | None:
    if element.attr("hidden") not in (None, "until-found"):
        return Hiding.FOLDED
    names = element.attr("class") or ""
    classes = names.split()
    if not _FOR_SCREEN_READERS.isdisjoint(classes):
        # In a table such a label often stands for an icon that is the cell's value.
        return None if element.closest("td") and len(element.text) <= 30 else Hiding.UNSEEN
    return None if _SWITCHED_OFF.isdisjoint(classes) or _SHOWN_WHEN_WIDE.search(names) else Hiding.FOLDED


def _fades_in(element: Element) -> bool:
    """Animation scripts find their elements by class or data attribute."""
    return len(element.attrs) > 1 or element.find() is not None


def _is_folded(element: Element) -> bool:
    parent = element.parent
    around = parent.attr("class") if isinstance(parent, Element) else ""
    if _FOLDED.search(f"{element.attr('class', '')} {element.attr('id', '')} {around}"[:400].lower()):
        return True
    for node in islice(element.previous_siblings, 2):
        if isinstance(node, Element) and node.tag != "p" and node.text.rstrip().endswith(("?", "？")):
            return True
    return element.tag == "pre" or element.find("pre") is not None


def _is_structured(element: Element) -> bool:
    return len(list(islice(element.iter_elements(("p", "li", "h1", "h2", "h3", "article")), 3))) == 3


def _keep_only_the_page(body: Element, doubtful: list[Element]) -> None:
    """A page that hides itself until its scripts have run is still the page."""
    total, title = _unlinked(body), body.find("h1")
    for element in doubtful:
        size = _unlinked(element)
        if size < 200 or not (size * 2 > total or (title is not None and element in title.ancestors)):
            element.extract()


def _unlinked(element: Element) -> int:
    linked = sum(len(link.text.strip()) for link in element.iter_elements("a"))
    return sum(map(len, element.stripped_strings)) - linked

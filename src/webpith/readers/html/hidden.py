"""Drops text that a visitor cannot see, but not text that is only folded away or waiting to be shown."""

import re

from turbohtml import Element

# Opacity is absent on purpose: pages fade their real content in from zero.
_INVISIBLE = (
    r"(?:left|top|right|text-indent)\s*:\s*-(?:\d{4}|[5-9]\d\d|\d{3}r?em|100v[wh])"
    r"|clip\s*:\s*rect\(\s*[01](?:px)?[ ,]"
    r"|font-size\s*:\s*[01](?:px|pt)?\s*(?:[;!}]|$)"
)
_OUT_OF_SIGHT = re.compile(_INVISIBLE, re.I)
_NOT_SHOWN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_AT_BLOCK = re.compile(r"@(?:media|supports|container)[^{}]*\{(?:[^{}]*\{[^{}]*\})*[^{}]*\}")
_SIMPLE = re.compile(r"(?:[a-z]+)?[.#][A-Za-z_][\w-]*")
_LONGEST_STYLE = 4000  # Longer sheets are themes, whose rules other rules and scripts undo.
_MOST_RULES = 40
_FOR_SCREEN_READERS = ("sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "show-for-sr")
_FOLDED = re.compile(
    r"(?<![a-z])tab(?!le)|pane|accordion|collaps|answer|faq|toggle|spoiler|expand|more|slide|descr|details",
    re.I,
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_CANDIDATES = ", ".join(
    ["[hidden]", "[style]", ".hidden", ".d-none", *(f".{name}" for name in _FOR_SCREEN_READERS)]
)


def drop_hidden(body: Element, styles: list[str], panels: set[Element]) -> None:
    unseen: dict[Element, bool] = {}  # The value says whether a click might show the element.
    for element in body.select(_CANDIDATES):
        style = element.attr("style")
        names = element.attr("class") or ""
        if style and _OUT_OF_SIGHT.search(style):
            # A zero font size on a wrapper is a layout trick; its children set their own.
            if "font-size" not in style or not element.select_one("div, p, li, [style*=font-size]"):
                unseen[element] = False
        elif (style and _NOT_SHOWN.search(style)) or element.attr("hidden") not in (None, "until-found"):
            unseen[element] = True
        elif names and (classes := names.split()):
            if not set(classes).isdisjoint(_FOR_SCREEN_READERS):
                if not element.closest("td") or len(element.text) > 30:
                    unseen[element] = False
            elif ("hidden" in classes or "d-none" in classes) and not _SHOWN_WHEN_WIDE.search(names):
                unseen[element] = True
    for selector, may_show in _hiding_rules(styles):
        for element in body.select(selector):
            # Another of its classes may show it again.
            if not may_show or " " not in (element.attr("class") or ""):
                unseen.setdefault(element, may_show)
    total = 0
    for element, may_show in unseen.items():
        if may_show:
            if element in panels or _is_folded(element):
                continue
            # A page that hides itself until its scripts have run is still the page.
            if len(element.text) > 200 and _is_structured(element):
                total = total or sum(map(len, body.stripped_strings))
                title = element.find("h1")
                is_most = sum(map(len, element.stripped_strings)) * 2 > total
                if is_most or (title is not None and title == body.find("h1")):
                    continue
        element.extract()


def _is_structured(element: Element) -> bool:
    return len(element.find_all(["p", "li", "h1", "h2", "h3", "article"], limit=3)) == 3


def _is_folded(element: Element) -> bool:
    parent = element.parent
    around = parent.attr("class") if isinstance(parent, Element) else ""
    if _FOLDED.search(f"{element.attr('class', '')} {element.attr('id', '')} {around}"):
        return True
    before = (node for _, node in zip(range(2), element.previous_siblings, strict=False))
    if any(isinstance(node, Element) and _is_question(node) for node in before):
        return True
    return element.tag == "pre" or element.find("pre") is not None


def _is_question(element: Element) -> bool:
    return element.tag != "p" and element.text.rstrip().endswith(("?", "？"))


def _hiding_rules(styles: list[str]) -> list[tuple[str, bool]]:
    """Selectors of one class or id that the page's own short style sheets hide on every screen."""
    sheet = "".join([style for style in styles if len(style) <= _LONGEST_STYLE][:_MOST_RULES])
    if not any(word in sheet for word in ("none", "hidden", ":-", ": -", "font-size", "clip")):
        return []
    found: dict[bool, list[str]] = {False: [], True: []}
    for rule in _AT_BLOCK.sub("", sheet).split("}"):
        selectors, _, declarations = rule.rpartition("{")
        if len(selectors) < 200 and (
            (may_show := bool(_NOT_SHOWN.search(declarations))) or _OUT_OF_SIGHT.search(declarations)
        ):
            names = map(str.strip, selectors.rpartition("*/")[2].split(","))
            # A name that another rule mentions too is probably shown again by that rule.
            found[may_show] += [name for name in names if _SIMPLE.fullmatch(name) and sheet.count(name) == 1]
    return [(", ".join(names[:_MOST_RULES]), may_show) for may_show, names in found.items() if names]

"""Reads as much CSS as it takes to tell that an element cannot be seen."""

import re
from enum import Enum


class Hiding(Enum):
    FOLDED = "not shown now, but a click or a script may show it"
    FADED = "transparent, as content is before it fades in"
    UNSEEN = "placed or drawn so that nobody sees it"


_OUT_OF_SIGHT = re.compile(
    r";(?:(?:margin-)?(?:left|top|right):-(?:\d{4}|999|\d{3}r?em|100v[wh])|text-indent:-\d{3}|clip:rect\([01]\D"
    r"|font-size:[01](?:px|pt)?[;!]|color:([^;]+)(?=;)(?=.*;background(?:-color)?:\1;))"
)
_NO_HEIGHT = re.compile(r";(?:max-)?height:0(?:px)?[;!]")
_HINTS = ("none", "hidden", ":-", ": -", "size:0", "size: 0", "clip")
_AT_BLOCK = re.compile(r"@(?:media|supports|container)[^{}@]*\{(?:[^{}@]*\{[^{}]*\})*[^{}@]*\}")
_SIMPLE = re.compile(r"(?:[a-z]+)?[.#][A-Za-z_][\w-]*")
_LONGEST_SHEET = 4000  # Longer sheets are themes, whose rules other rules and scripts undo.
_MOST_SHEETS = 6
_MOST_RULES = 40


def hiding(declarations: str) -> Hiding | None:
    style = f";{''.join(declarations[:600].lower().split())};"
    if _OUT_OF_SIGHT.search(style):
        return Hiding.UNSEEN
    if ";display:none" in style or ";visibility:hidden" in style:
        return Hiding.FOLDED
    if ";overflow:hidden" in style and "padding" not in style and _NO_HEIGHT.search(style):
        return Hiding.FOLDED
    return Hiding.FADED if ";opacity:0;" in style and "trans" not in style else None


def hiding_rules(sheets: list[str]) -> dict[Hiding, list[str]]:
    """Selectors of one class or id that the page's own short style sheets hide on every screen."""
    sheet = "".join([sheet for sheet in sheets if len(sheet) <= _LONGEST_SHEET][-_MOST_SHEETS:])
    found: dict[Hiding, list[str]] = {}
    for rule in _AT_BLOCK.sub("", sheet).split("}"):
        selectors, _, declarations = rule.rpartition("{")
        # A name that another rule mentions too is probably shown again by that rule.
        names = filter(_SIMPLE.fullmatch, map(str.strip, selectors.rpartition("*/")[2].split(",")))
        if any(map(declarations.__contains__, _HINTS)) and (how := hiding(declarations)):
            for name in names:
                if len(found.get(how, ())) < _MOST_RULES and sheet.count(name) == 1:
                    found.setdefault(how, []).append(name)
    return found

"""Links, images, emphasis, inline code and exponents, where the library's own rendering does not suit.

Each function takes an element and the Markdown of its children.
"""

import re

from turbohtml import Element, Node, Text

from .breaks import BLANKS, BREAK
from .outline import unmarked

EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "del": "~~", "strike": "~~"}
_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "<": "%3C", ">": "%3E", "\n": "", "\t": ""})
_UNSAFE = re.compile(r"[ ()<>\n\t]")
_NO_ADDRESS = ("javascript:", "data:", "blob:", "about:", "vbscript:")
_LONGEST_ADDRESS = 2000
_BACKTICKS = re.compile("`+")
_SIMPLE_SCRIPT = re.compile(r"[-−+]?(?:\d+|\w)")
_NOT_AN_EXPONENT = re.compile(r"st|nd|rd|th|er|re|ème|TM|[®™©℠*†‡$€£]+|\[.*", re.S)
_ICON = re.compile(r"^[Ii]con\b|\b[Ii]con$")
_FILE_NAME = re.compile(r"\S+\.(?:png|jpe?g|gif|svg|webp)", re.I)
_PERMALINK = frozenset({"", "¶", "#", "§", "🔗", "↩", "↩︎", "↑", "^", "link", "permalink"})


def _address(value: str | None) -> str:
    value = (value or "").strip()
    if len(value) > _LONGEST_ADDRESS or value[:12].lower().startswith(_NO_ADDRESS):
        return ""
    return value.translate(_ESCAPES) if _UNSAFE.search(value) else value


def _label(text: str) -> str:
    """Text that cannot close the brackets it stands in."""
    if "]" in text and (text.count("[") != text.count("]") or text.find("]") < text.find("[")):
        return text.replace("[", r"\[").replace("]", r"\]")
    return text


def link(element: Element, text: str, here: str) -> str:
    href = _address(element.attr("href"))
    shown = unmarked(text).strip(BLANKS)
    page, mark, _ = href.partition("#")
    if mark and page in ("", here):
        # A link within the page would repeat the page's address, which tells the reader nothing.
        return text.replace(shown, "") if shown.strip("\u200b").lower() in _PERMALINK else text
    if not href or not shown or shown == href or "\n" in text:
        return text
    if shown.startswith("![") and shown.endswith(")") and shown.count("](") == 1:
        return text
    core = text.strip(BLANKS)
    return text.replace(core, f"[{_label(core).replace(BREAK, ' ')}]({href})", 1)


def image(element: Element, _: str) -> str:
    described = element.attr("alt")
    alt = " ".join((described or "").split())
    names = element.attr("class") or ""
    if alt and ("math" in names or "latex" in names):
        return f"${alt.strip('$')}$"
    width = element.attr("width") or ""
    if "emoji" in names or "smilie" in names:
        return alt
    if "avatar" in names or _ICON.search(alt) or (width.isdecimal() and len(width) < 3 and int(width) <= 48):
        return ""
    if described is not None and not alt and not element.closest("figure"):
        return ""  # An empty alt is how a page says that an image is decoration.
    source = _address(element.attr("src"))
    alt = "" if _FILE_NAME.fullmatch(alt) else alt
    return f"![{_label(alt)}]({source})" if alt or source else ""


def emphasis(element: Element, text: str) -> str:
    mark = EMPHASIS[element.tag]
    core = text.strip(BLANKS)
    if "\n" in core or BREAK * 2 in core.replace(" ", "") or mark[0] in (core[:1], core[-1:]):
        return text
    return text.replace(core, f"{mark}{core}{mark}", 1) if any(map(str.isalnum, unmarked(core))) else text


def code(element: Element, text: str) -> str:
    if "[" in text or "*" in text or "`" in text or "|" in text:  # Markup means nothing inside code.
        text = " ".join("".join(map(_plain, element.descendants)).split())
    return BREAK.join([_code_span(line.strip(" ")) for line in text.split(BREAK)])


def _plain(node: Node) -> str:
    if isinstance(node, Element):
        return {"sup": "^", "sub": "_", "br": BREAK}.get(node.tag, "")
    return node.data if isinstance(node, Text) else ""


def _code_span(text: str) -> str:
    if not unmarked(text):
        return text
    if "`" not in text:
        return f"`{text}`"
    fence = "`" * (max(map(len, _BACKTICKS.findall(text))) + 1)
    return f"{fence} {text} {fence}"


def script(element: Element, text: str) -> str:
    """`10<sup>6</sup>` as 10^6 and `H<sub>2</sub>` as H_2; a footnote's number in brackets."""
    shown = unmarked(text)
    if not shown or _NOT_AN_EXPONENT.fullmatch(shown) or len(shown) > 40:
        return text
    if element.find("a") or element.closest("a[href*='#']"):
        return f"[{text}]"
    mark = "^" if element.tag == "sup" else "_"
    return f"{mark}{text}" if _SIMPLE_SCRIPT.fullmatch(shown) else f"{mark}({text})"

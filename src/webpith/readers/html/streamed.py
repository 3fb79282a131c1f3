"""Puts content that a server sent out of place where the browser would show it."""

import re

from turbohtml import Comment, Element

# React streams a late part as <div hidden id="S:1">, for the <template id="B:1"> (or "P:1") sent earlier.
_SLOT = re.compile(r"(.*)[BP]:([0-9a-f]+)")
_DEEPEST_SHADOW = 8


def place_streamed(body: Element, depth: int = 0) -> None:
    templates = list(body.iter_elements("template"))
    if not templates:
        return
    parts = {part.attr("id"): part for part in body.select("[hidden][id*='S:'], table[hidden] > [id*='S:']")}
    for template in templates:
        if template.parent is None:  # It stood in a fallback that is gone.
            continue
        slot = _SLOT.fullmatch((template.attr("id") or "")[:80])
        if template.attr("shadowrootmode") and depth < _DEEPEST_SHADOW and body in template.ancestors:
            shadow = Element("div")
            shadow.set_inner_html(template.inner_html)
            template.replace_with(shadow)
            place_streamed(shadow, depth + 1)
        elif slot and (part := parts.pop(f"{slot[1]}S:{slot[2]}", None)) and part not in template.ancestors:
            _drop_fallback(template)
            template.replace_with(*list(part))
    for part in parts.values():
        part.attrs.pop("hidden", None)


def _drop_fallback(template: Element) -> None:
    """Removes the "Loading…" between the slot and the comment that closes it."""
    opener = template.previous_sibling
    if not isinstance(opener, Comment) or opener.data != "$?":
        return
    depth = 1
    while (node := template.next_sibling) is not None:
        if isinstance(node, Comment):
            depth += -1 if node.data == "/$" else node.data.startswith("$")
            if not depth:
                return
        node.extract()

"""The addresses that a page points to: its links, its next page, its Markdown twin, its redirect."""

import re
from urllib.parse import urljoin

from turbohtml import Document as Tree

REDIRECT_TEXT = 400
"""A page with more characters than this is content, even if it refreshes to another address."""

_WEB = ("http://", "https://")
_PAGE_NUMBER = re.compile(
    r"(?:[?&/_-](?:page|paged|pg|p|start|offset|seite)[=/_-]?|/)\d{1,6}(?=$|[/&.])", re.I
)
_FILLER = re.compile(r"\.html?|[/?&]")


def joined(base: str, href: str) -> str | None:
    try:
        return urljoin(base, href.strip())
    except ValueError:
        return None


def absolute(base: str, href: str | None) -> str | None:
    """`href` as an http(s) address without a fragment, or None if it is anything else."""
    if href is None:
        return None
    address = (joined(base, href) or "").partition("#")[0]
    return address if address.lower().startswith(_WEB) else None


def all_links(tree: Tree, base: str) -> list[str]:
    found = tree.iter_elements(("a", "area", "frame"))
    hrefs = dict.fromkeys(link.attr("href") or link.attr("src") for link in found)
    return list(dict.fromkeys(filter(None, (absolute(base, href) for href in hrefs))))


def markdown_alternate(tree: Tree, base: str) -> str | None:
    for link in tree.iter_elements("link"):
        if (link.attr("type") or "").lower().startswith("text/markdown") and link.matches(
            "[rel~=alternate i]"
        ):
            address = absolute(base, link.attr("href"))
            # Sites announce their index for models in the same way, on every page.
            if address and not address.endswith(("/llms.txt", "/llms-full.txt")):
                return address
    return None


def refresh_target(tree: Tree, base: str, url: str) -> str | None:
    try:
        refresh = tree.meta_refresh(base)
    except ValueError:  # Its address is malformed.
        return None
    target = absolute(base, refresh[1]) if refresh else None
    return None if target == url.partition("#")[0] else target


def next_page(tree: Tree, base: str, url: str) -> str | None:
    """The next page of this same thread or article. Manuals and blogs also call the next *item* next."""
    here = url.partition("#")[0]
    candidates = tree.select("link[rel~=next], a[rel~=next], a[class*=next], li[class*=next] > a")
    for link in candidates[:8]:
        address = absolute(base, link.attr("href"))
        if not address or address == here:
            continue
        for number in list(_PAGE_NUMBER.finditer(address))[-2:]:
            rest = _FILLER.sub("", address[: number.start()] + address[number.end() :])
            # A bare number counts only when added to this address: /posts/8 does not continue /posts/7.
            first = here if number[0][1:].isdigit() else _without(number[0], here)
            if rest == _FILLER.sub("", first):
                return address
    return None


def _without(number: str, address: str) -> str:
    return re.sub(rf"[?&/_-]{re.escape(number[1:].rstrip('0123456789'))}\d+", "", address)

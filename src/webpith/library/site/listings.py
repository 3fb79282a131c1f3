"""The addresses in a sitemap, an `llms.txt` or a page. Workers run this."""

import re
import zlib
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urljoin

from ...readers.entities import unescape
from ...readers.sniff import Form
from .addresses import on_site, page_address

LARGEST_SITEMAP = 50 << 20  # The protocol's own limit.
_LOCATION = re.compile(r"<(?:(?!image:|video:)\w+:)?loc>\s*(?:<!\[CDATA\[)?\s*([^<\s]+?)\s*(?:\]\]>)?\s*</")
_MARKDOWN_LINK = re.compile(r"\]\(<?([^\s()<>]+)|(https?://[^\s()<>\"'`\]]*[\w/])")

_page_address = lru_cache(1 << 14)(page_address)  # Every page of a site repeats its menu.


def sitemap_addresses(body: bytes, prefix: str) -> tuple[list[str], list[str]]:
    """The pages under `prefix`, and the site's further sitemaps."""
    if body.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, LARGEST_SITEMAP)
    text = body.decode("utf-8-sig", errors="replace")
    urls = list(map(unescape, _LOCATION.findall(text)))
    if "sitemapindex" in text[:2000]:
        return [], list(filter(None, (on_site(url, prefix) for url in urls)))
    urls = urls if "<" in text else text.split()
    return list(filter(None, (page_address(url, prefix) for url in urls))), []


def linked_pages(body: bytes, form: Form, url: str, charset: str | None, prefix: str) -> list[str]:
    urls = []
    if form == "html":
        from ...readers.html import links

        urls = links(body, url, charset)
    elif form == "markdown":
        for relative, whole in _MARKDOWN_LINK.findall(body.decode(errors="replace")):
            with suppress(ValueError):
                urls.append(whole or urljoin(url, relative))
    return list(dict.fromkeys(filter(None, (_page_address(each, prefix) for each in urls))))

"""Services that fetch a page for us. The address goes in a JSON body, so that it arrives unaltered."""

import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from ..errors import Kind, WebpithError
from ..model.search import Hit
from ..net.messages import Request
from . import exa, firecrawl, jina
from .exa.contents import contents
from .replies import decode, dig, malformed, text_at
from .spec import Endpoint, Exchange, Signal

_JINA_FAILURE = re.compile(r"Target URL returned error \d+|CAPTCHA")


class PageReader(Struct, frozen=True):
    endpoint: Endpoint
    read: Callable[[str, bool], Exchange[Hit]]
    """Takes the address, and whether the whole page is wanted. The page is the hit's `text`."""
    works_without_key: bool = True


def _page(url: str, data: object, text: str, title: str) -> Hit:
    if not isinstance(data, dict):
        raise malformed("no object at `data`")
    return Hit(url=url, title=text_at(data, title) or "", text=text_at(data, text))


def _jina(url: str, full: bool) -> Exchange[Hit]:
    headers = {"X-Retain-Images": "none", **({"X-Respond-With": "markdown"} if full else {})}
    data = dig(decode((yield Request("POST", "/", headers, json={"url": url})), dict), "data")
    # The target's refusal comes as a page, with only a warning to show for it.
    if _JINA_FAILURE.search(warning := text_at(data, "warning") or ""):
        raise WebpithError(f"The site refused it too ({warning[:120]}).", Kind.BLOCKED)
    return _page(url, data, "content", "title")


def _firecrawl(url: str, full: bool) -> Exchange[Hit]:
    asked = {"url": url, "formats": ["markdown"], "onlyMainContent": not full}
    data = dig(decode((yield Request("POST", "/v2/scrape", json=asked)), dict), "data")
    if (status := dig(data, "metadata.statusCode") or 200) >= 400:
        raise WebpithError(f"The site refused it too (HTTP {status}).", Kind.BLOCKED)
    return _page(url, data, "markdown", "metadata.title")


def _exa(url: str, full: bool) -> Exchange[Hit]:
    found = yield from contents([url])
    if error := found.statuses[0].error():
        raise error
    return found.results[0]


_JINA = replace(
    jina.PROVIDER.endpoint,
    base_url="https://r.jina.ai",
    overrides=(("jinaReaderBaseUrl", "JINA_READER_BASE_URL"),),
    signals={"InsufficientBalanceError": Signal.CREDIT},
)
READERS = {
    "firecrawl": PageReader(firecrawl.PROVIDER.endpoint, _firecrawl),
    "jina": PageReader(_JINA, _jina),
    "exa": PageReader(exa.ENDPOINT, _exa, works_without_key=False),
}
"""In the order in which they are tried when the user names none."""

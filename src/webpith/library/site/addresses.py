"""Which addresses belong to a site, and the one form in which each is visited."""

import re
from collections import Counter
from urllib.parse import urlsplit

import httpx2

from ..scope import is_under

_PAGE = re.compile(
    r"/(?:[^/]*\.(?:x?html?|shtml|php|aspx?|jsp|mdx?)|llms(?:-full)?\.txt|sitemap[^/]*\.xml(?:\.gz)?)$", re.I
)
_NOT_TEXT = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|css|m?js|map|json|xml|rss|atom|woff2?|[ot]tf|eot|zip|[gx]z|"
    r"tgz|bz2|zst|7z|rar|tar|whl|jar|exe|msi|dmg|pkg|deb|rpm|apk|iso|bin|wasm|mp[34]|mov|webm|avi|wav|ogg|epub|"
    r"docx?|xlsx?|pptx?|inv|ipynb|csv)$",
    re.I,
)
# What generators publish beside the pages: their sources, assets, and all of them again in one file.
_COPIES = re.compile(r"/(?:_sources|_static|_images|cdn-cgi)/|/llms-(?:full|small|ctx[\w-]*)\.txt$")
# Parameters that say where a visitor came from, or how to show the same text.
_NOISE = re.compile(
    r"(?:utm_\w+|[a-z]{1,2}clid|ref_src|highlight|sort|orderby|replytocom|print|printable)(?:=|$)|"
    r"(?:sid|\w*sess\w*)=[\w-]{16}|C=[NMSD]\b|O=[AD]$",
    re.I,
)
_LONGEST = 1000


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def plain(url: str) -> str | None:
    """`url` as the HTTP client will spell it, without fragment, login or needless parameters."""
    try:
        parsed = httpx2.URL(url)
    except (httpx2.InvalidURL, ValueError):
        return None
    if parsed.scheme not in ("http", "https") or not parsed.raw_host:
        return None
    path, _, query = parsed.raw_path.decode().partition("?")
    path = re.sub(";jsessionid=[^/]*", "", path, flags=re.I)
    query = "&".join(pair for pair in query.split("&") if pair and not _NOISE.match(pair))
    return f"{parsed.scheme}://{parsed.netloc.decode()}{path}{'?' * bool(query)}{query}"


def prefix_of(url: str) -> str:
    """What a search within `url` covers: all below it, or all beside it if it names a page's file."""
    origin = origin_of(url)
    return origin + _PAGE.sub("/", url.removeprefix(origin).partition("?")[0])


def on_site(url: str, prefix: str) -> str | None:
    """`url` in plain form, if it is on the host of `prefix`. Sites mix http, https and www in their links."""
    home = origin_of(prefix)
    host = home.partition("://")[2].removeprefix("www.")
    address = plain(url) if not host.isascii() or not url.isascii() or host in url.lower() else None
    if not address or len(address) > _LONGEST:
        return None
    origin = origin_of(address)
    return home + address[len(origin) :] if origin.partition("://")[2].removeprefix("www.") == host else None


def page_address(url: str, prefix: str) -> str | None:
    """`url` in plain form, if it may be a page under `prefix`."""
    address = on_site(url, prefix)
    if not address or not is_under(address, prefix):
        return None
    path = address.partition("?")[0]
    below = path[len(prefix.rstrip("/")) :]
    # A relative link that a server answers at any depth makes /a/a/a/… without end.
    looping = max(Counter(below.split("/")[1:]).values(), default=0) > 2
    return None if looping or _NOT_TEXT.search(below) or _COPIES.search(below) else address

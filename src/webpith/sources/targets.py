"""Addresses and paths as people and models write them."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from ..errors import Kind, WebpithError
from ..net.messages import with_slashes

MAX_LENGTH = 8192

_WRAPPED = re.compile(r"""\[[^\]]*\]\((\S+)\)|<(.+)>|"(.+)"|'(.+)'|`(.+)`|“(.+)”""")
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]+):(?!\d+(?:[/?#]|$))")
_HOST = re.compile(r"(localhost|\[[0-9a-fA-F:]+\]|(?:[\w-]+\.)+[\w-]+)(:\d+)?(?=[/?#]|$)")
# A name with one of these endings and no folder is a file that is missing, not a site.
_FILE_ENDINGS = re.compile(
    r"\.(md|txt|html?|pdf|json|py|rs|js|ts|sh|ya?ml|toml|csv|mp4|mov|mkv|webm|png|jpe?g|zip)$", re.I
)


def parse_target(text: str, *, look_at_disk: bool = True) -> str | Path:
    """An http(s) URL, or a local path. A bare `example.org/page` is a URL unless such a file exists."""
    text = text.strip().strip("\u200b\ufeff")
    if match := _WRAPPED.fullmatch(text):
        text = match[match.lastindex or 1].strip()
    if not text or len(text) > MAX_LENGTH or re.search("[\0-\x1f\ud800-\udc7f]", text):
        raise WebpithError(f"Give one address or path, on one line and of at most {MAX_LENGTH} characters.")
    if look_at_disk and "://" not in text and os.path.lexists(os.path.expanduser(text)):
        return Path(os.path.expanduser(text)).absolute()
    scheme = match[1].lower() if (match := _SCHEME.match(text)) else None
    try:
        if scheme in ("http", "https"):
            url = f"{scheme}://{with_slashes(text[len(scheme) + 1 :]).lstrip('/')}"
            if not urlsplit(url).hostname:
                raise ValueError("it has no host")
            return url
        if scheme == "file":
            from urllib.request import url2pathname

            if "%00" in text:
                raise ValueError("no file's name holds %00")
            return Path(url2pathname(urlsplit(text).path)).absolute()
    except ValueError as error:
        raise WebpithError(f"{text[:200]!r} is not a valid address: {error}.") from None
    if scheme:
        raise WebpithError(f"Only http, https and local files can be read, not {scheme}:.", Kind.UNSUPPORTED)
    if text.startswith("//") and _HOST.match(text, 2):  # A link as it stands in a page's source.
        text = text[2:]
    host = _HOST.match(text)
    if host and not _FILE_ENDINGS.search(text if host.end() == len(text) else ""):
        plain = host[2] not in (None, ":443") or host[1] == "localhost" or not host[1][-1].isalpha()
        return f"{'http' if plain else 'https'}://{with_slashes(text)}"
    return Path(os.path.expanduser(text)).absolute()

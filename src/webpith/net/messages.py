"""Requests and replies as plain values, so that providers can build and read them without doing I/O."""

import re
import time
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

_MEDIA_TYPE = re.compile(r"(?:^|,) *([a-z0-9-]{1,30}/[a-z0-9_.+-]{1,127})")


class Request(Struct, frozen=True):
    method: str
    url: str
    headers: Mapping[str, str] = {}
    """Sent to this URL's origin alone: a redirect to another origin drops all but `Accept`."""
    params: Mapping[str, Any] = {}
    json: Any = None
    form: Mapping[str, str] | None = None
    content: bytes | None = None

    def __repr__(self) -> str:
        return f"Request({self.method})"  # The rest may hold a key.


class Response(Struct, frozen=True):
    status: int
    headers: Mapping[str, str]
    """Names are in lower case."""
    url: str
    """The final address, after redirects."""
    body: bytes = b""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    @property
    def media_type(self) -> str:
        """Of several, the last, as in browsers. Empty if there is none that is well formed."""
        found = _MEDIA_TYPE.findall(self.headers.get("content-type", "").lower())
        return found[-1] if found else ""

    @property
    def charset(self) -> str | None:
        label = self.headers.get("content-type", "").lower().partition("charset=")[2]
        return label.replace(",", ";").partition(";")[0].strip("\"' ") or None

    @property
    def retry_after(self) -> float | None:
        """The wait that `Retry-After` asks for, given as seconds or as a date."""
        text = self.headers.get("retry-after", "").strip()
        if text.isascii() and text.replace(".", "", 1).isdigit():
            return min(float(text), 366 * 86400)
        moment = http_date(text)
        return None if moment is None else max(moment - time.time(), 0)


def with_slashes(url: str) -> str:
    """Browsers read a backslash before the query as a slash. Read otherwise, it could name another host."""
    return re.sub(r"^[^?#]*", lambda start: start[0].replace("\\", "/"), url)


def http_date(text: str) -> float | None:
    if not text:
        return None
    from email.utils import mktime_tz, parsedate_tz

    try:
        parts = parsedate_tz(text)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None

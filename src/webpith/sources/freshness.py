"""How long a reply may be served again without asking, and how to ask cheaply afterwards."""

import re
import time

from ..net.messages import Response, http_date

DEFAULT_SECONDS = 15 * 60
LONGEST_SECONDS = 24 * 3600


def fresh_for(response: Response) -> float:
    control = response.headers.get("cache-control", "").lower()
    if "no-store" in control or "no-cache" in control:
        return 0
    if lifetime := re.search(r'(?<![\w-])max-age="?(-?[0-9]{1,12})', control):
        age = response.headers.get("age", "")
        seconds = int(lifetime[1]) - (float(age) if age.isdecimal() else 0)
    elif "expires" in response.headers:
        now = http_date(response.headers.get("date", "")) or time.time()
        seconds = (http_date(response.headers["expires"]) or 0) - now
    else:
        seconds = DEFAULT_SECONDS
    return min(max(seconds, 0), LONGEST_SECONDS)


def renewed_for(response: Response) -> float | None:
    """As `fresh_for`, of a 304. None if it says nothing, and so leaves the stored reply's word standing."""
    return fresh_for(response) if response.headers.keys() & {"cache-control", "expires"} else None


def validators(response: Response) -> dict[str, str]:
    """The request headers that ask whether this reply still holds."""
    pairs = (("etag", "If-None-Match"), ("last-modified", "If-Modified-Since"))
    return {ask: response.headers[told] for told, ask in pairs if response.headers.get(told)}

"""Which YouTube addresses are videos, and what they ask for."""

import re
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct

from ...net.guard import under
from ...readers.video.times import seconds_of

_ID = r"([\w-]{11})(?![\w-])"
_IN_PATH = re.compile(rf"/(?:shorts|live|embed|v|e|watch)/{_ID}", re.A)
_NOT_IDS = ("videoseries", "live_stream")


class Address(Struct, frozen=True):
    id: str
    start: float | None = None
    language: str | None = None
    """Of the captions, from YouTube's own parameter `cc_lang_pref`."""

    @property
    def url(self) -> str:
        return f"https://www.youtube.com/watch?v={self.id}"


def video_address(url: str) -> Address | None:
    # A shell's escapes and a page's entities survive many a paste.
    parts = urlsplit(url.replace("\\", "").replace("&amp;", "&"))
    host = parts.hostname or ""
    after_id = parts.path.partition("&")[2]
    params = dict(parse_qsl("&".join((parts.fragment, after_id, parts.query.replace("?", "&")))))
    if under(host, "youtu.be"):
        found = re.match(f"/{_ID}", parts.path, re.A)
    elif not under(host, "youtube.com") and not under(host, "youtube-nocookie.com"):
        return None
    elif parts.path.rstrip("/") in ("/watch", "/watch_popup"):
        found = re.match(_ID, params.get("v", ""), re.A)
    else:
        found = _IN_PATH.match(parts.path)
    if not found or found[1] in _NOT_IDS:
        return None
    start = seconds_of(params.get("t") or params.get("start") or "")
    language = re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{2,8})*", params.get("cc_lang_pref", "").lower())
    return Address(found[1], start, language[0] if language else None)

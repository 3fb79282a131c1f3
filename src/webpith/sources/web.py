"""An ordinary web address: from the store while fresh, else downloaded and read."""

import asyncio
import re
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urldefrag, urlsplit

from msgspec import Struct
from msgspec.structs import replace

from ..calls import Flights, deadline, stage, time_left
from ..errors import Kind, WebpithError
from ..model.document import Document
from ..model.fetch import FetchOptions
from ..net.failures import status_error
from ..net.messages import Request, Response
from ..readers import dispatch
from ..readers.sniff import SNIFF_BYTES, Form, sniff
from ..runtime import Runtime
from ..store.pages import PageKey, StoredPage
from . import freshness
from .convert import binary_document, convert, scrub, size_limit, variant_of
from .stored import serves

if TYPE_CHECKING:
    from ..net.http import Stream

_ACCEPT_HTML = "text/html,application/xhtml+xml,*/*;q=0.8"
_ACCEPT_MARKDOWN = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8"
_LONGEST_WAIT = 3  # A `Retry-After` above this is reported, not slept through.
_ERROR_BODY_BYTES = 1 << 18
_MAX_REFRESHES = 3


class Download(Struct, frozen=True):
    response: Response
    form: Form
    media_type: str
    cut: bool = False
    """The body broke off before its end."""


class _Downloads(Flights[Document]):
    pass


async def fetch(rt: Runtime, url: str, options: FetchOptions) -> Document:
    key = PageKey(_address(url), variant_of(options), rt.guard.fingerprint)
    stored = None if options.fresh else await rt.pages.get(key)
    if stored and serves(stored, options):
        return stored.document
    return await rt.shared(_Downloads).join((key, options.fresh), lambda: _renew(rt, key, stored))


def _address(url: str) -> str:
    """Without its anchor; but in a script-built app `#/route` or `#!route` names a page of its own."""
    address, fragment = urldefrag(url)
    return url if fragment.startswith(("/", "!")) else address


async def _renew(rt: Runtime, key: PageKey, stored: StoredPage | None) -> Document:
    if not stored and key.variant != "raw":
        rt.workers.light.warm(dispatch.warm_up)
    try:
        accept = _ACCEPT_MARKDOWN if key.variant == "readable" else _ACCEPT_HTML
        got = await download(rt, key.address, {"Accept": accept, **(stored.validators if stored else {})})
        if stored and got.response.status == 304:
            if got.response.url == key.address or got.response.url == stored.document.url:
                await rt.pages.confirm(key, freshness.renewed_for(got.response))
                return replace(stored.document, age=0.0)
            return await _renew(rt, key, None)  # The address now leads to another page.
        document = await _read(rt, got, key.variant)
    except WebpithError as error:
        if error.kind not in (Kind.BLOCKED, Kind.NEEDS_SCRIPT) or key.variant == "raw":
            raise
        from .rescue import rescue

        document = scrub(await rescue(rt, key.address, key.variant, error))
        await rt.pages.put(key, document, freshness.DEFAULT_SECONDS)
        return document
    return await keep(rt, key, got.response, document)


async def keep(rt: Runtime, key: PageKey, response: Response, document: Document) -> Document:
    """Make what was read from `response` fit to be shown, and store it."""
    document.served_by = document.served_by or "http"
    scrub(document)
    if response.ok:
        await rt.pages.put(key, document, freshness.fresh_for(response), freshness.validators(response))
    return document


async def download(rt: Runtime, url: str, headers: dict[str, str] | None = None) -> Download:
    """GET `url`, whatever the status. Of a binary file, or an error page, only the start is received."""
    headers = {"Accept": _ACCEPT_HTML, **(headers or {})}
    got = await get_once(rt, url, headers)
    status, wait = got.response.status, got.response.retry_after
    if status in (400, 404, 406, 415, 500) and headers["Accept"] == _ACCEPT_MARKDOWN:
        # Sites that negotiate badly answer so for a page that has no Markdown form.
        if status == 406 or "accept" in got.response.headers.get("vary", "").lower().replace("accept-", ""):
            return await download(rt, url, headers | {"Accept": _ACCEPT_HTML})
    elif status in (429, 503) and wait is not None and wait <= min(_LONGEST_WAIT, time_left() / 2):
        stage(f"waiting {wait:.0f} s, as the site asks")
        await asyncio.sleep(wait)
        return await get_once(rt, url, headers)
    return got


async def get_once(rt: Runtime, url: str, headers: dict[str, str], *, redirects: bool = True) -> Download:
    """As `download`, but with no second try."""
    host = urlsplit(url).hostname
    stage(f"waiting for {host}")
    async with rt.http.open(
        Request("GET", url, {"Accept": _ACCEPT_HTML, **headers}), redirects=redirects
    ) as stream:
        stage(f"downloading from {host}")
        try:
            await stream.read_at_least(SNIFF_BYTES if stream.head.ok else _ERROR_BODY_BYTES)
            so_far = _so_far(stream)
            if so_far.form in ("binary", "video") or not stream.head.ok:
                return so_far
            response = await stream.read(size_limit(rt, so_far.form))
            return replace(so_far, response=response, cut=_is_part(response))
        except WebpithError as error:
            so_far = _so_far(stream)
            broke = error.kind in (Kind.NETWORK, Kind.INVALID_RESPONSE)
            if not (broke and stream.received) or so_far.form in ("pdf", "image"):
                raise
            return replace(so_far, cut=True)


def _is_part(response: Response) -> bool:
    """We ask for no range, but a cache on the way may serve one that it kept for another client."""
    whole = re.fullmatch(r"bytes 0-(\d{1,15})/(\d{1,15})", response.headers.get("content-range", ""))
    return response.status == 206 and not (whole and int(whole[1]) + 1 == int(whole[2]))


def _so_far(stream: "Stream") -> Download:
    response = replace(stream.head, body=bytes(stream.received))
    path = urlsplit(response.url).path
    return Download(
        response, *sniff(response.body[:SNIFF_BYTES], response.media_type, path, response.charset)
    )


async def _read(rt: Runtime, got: Download, variant: str, refreshes: int = 0) -> Document:
    response = got.response
    if not response.ok and (variant != "raw" or not response.body):
        raise await refusal(rt, got)
    if got.form == "binary" and got.media_type == "text/html":
        raise WebpithError("The page's bytes are garbled, not text. Try another source.", Kind.UNREADABLE)
    if got.form in ("binary", "video"):
        length = response.headers.get("content-length", "")
        known = length.isdecimal() and len(length) < 20 and "content-encoding" not in response.headers
        return binary_document(response.url, got.media_type, int(length) if known else None)
    if not response.body.strip() and variant != "raw":
        raise WebpithError(f"HTTP {response.status} with an empty body. Try another source.", Kind.UNREADABLE)
    try:
        reading = await convert(
            rt, response.body, got.form, response.url, charset=response.charset, variant=variant
        )
    except WebpithError:
        if got.cut:
            raise WebpithError(
                "The connection broke before any text came. A retry may help.", Kind.NETWORK
            ) from None
        raise
    document = reading.document
    if reading.refresh_url:
        if refreshes == _MAX_REFRESHES:
            raise WebpithError(
                "The page only redirects, in a loop. Try another source.", Kind.INVALID_RESPONSE
            )
        return await _read(rt, await download(rt, reading.refresh_url), variant, refreshes + 1)
    if (
        reading.markdown_url
        and variant == "readable"
        and (own := await _own_markdown(rt, reading.markdown_url))
    ):
        facts = {name: getattr(document, name) for name in ("title", "author", "published", "language")}
        return replace(own, url=document.url, **{name: fact for name, fact in facts.items() if fact})
    if not response.ok:
        document.notes.append(f"HTTP {response.status}: this is the body of an error reply.")
    if got.cut:
        document.partial = True
        document.notes.append(
            f"Partial: the connection broke after {len(response.body):,} bytes. Fetch it again."
        )
    return document


async def _own_markdown(rt: Runtime, url: str) -> Document | None:
    with suppress(WebpithError):
        async with deadline(min(5, time_left() / 2)):
            got = await get_once(rt, url, {"Accept": "text/markdown,text/plain;q=0.9"})
            response = got.response
            if response.ok and got.form in ("markdown", "text") and not got.cut and response.body.strip():
                return (await convert(rt, response.body, "markdown", url, charset=response.charset)).document
    return None


async def refusal(rt: Runtime, got: Download) -> WebpithError:
    response = got.response
    if got.form == "html" and response.status in (401, 403, 429, 503):
        wall = await rt.workers.light.run(dispatch.name_wall, response.body, response.url, response.charset)
        if wall and wall.kind in (Kind.BLOCKED, Kind.AUTH):
            status = response.status
            return WebpithError(
                f"HTTP {status}. {wall}", wall.kind, status=status, retry_after=response.retry_after
            )
    return status_error(response)

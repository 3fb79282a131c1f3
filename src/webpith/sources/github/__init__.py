"""GitHub through git and its API: repositories, files, issues, pull requests, commits, releases and gists."""

import os
from contextlib import suppress
from urllib.parse import urlsplit

from msgspec.structs import replace

from ...errors import Kind, WebpithError
from ...model.document import Document
from ...model.fetch import FetchOptions
from ...runtime import Access, Runtime
from ...store.pages import PageKey
from .. import web
from ..convert import scrub
from ..freshness import DEFAULT_SECONDS
from ..stored import serves
from . import records, repository, threads
from .files import select_lines
from .hub import SITE, Hub, gh_token, own_token
from .links import Link, parse_link

PUBLIC, PRIVATE = "github", "github-private"
"""The variants in the page store. A private page may have been read with a token, or name a local path."""

_STALE = "Read without the token, which GitHub refused. Renew GH_TOKEN."


async def fetch(rt: Runtime, url: str, options: FetchOptions) -> Document | None:
    """None for an address that is an ordinary page. Mode raw gives a file verbatim, and else the web page."""
    hub = Hub(rt)
    link, raw = parse_link(url), options.mode == "raw"
    if link is None or (raw and link.kind != "blob"):
        return await web.fetch(rt, hub.moved(url), options) if hub.site != SITE else None
    variant = PUBLIC if rt.access is Access.REMOTE else PRIVATE
    query = (options.query or "").strip() if link.kind == "tree" else ""

    def key(*more: object) -> PageKey:
        return PageKey(repr((hub.site, link, *more)), variant, rt.guard.fingerprint)

    # The call that reads on from a passage gives no query, so that text is also kept under its revision.
    asked = key(query, options.force_clone, rt.config.settings.github_clone.enabled)
    for known in () if options.fresh else (key(options.rev), asked) if options.rev else (asked,):
        stored = await rt.pages.get(known)
        if stored and serves(stored, options):
            gone = not all(map(os.path.isdir, stored.validators.values()))
            if options.rev or not gone:
                return select_lines(stored.document, url)
    try:
        document = await _read_signed_in(hub, link, replace(options, query=query))
    except WebpithError as error:
        if error.kind is Kind.QUOTA and link.kind in ("issue", "commit", "release", "gist"):
            with suppress(WebpithError):
                page = await web.fetch(rt, hub.moved(url), options)
                note = f"This is the web page, which may leave comments and changes out. {error}"
                return replace(page, notes=[*page.notes, note])
        raise
    document.url = document.url or urlsplit(url)._replace(query="", fragment="").geturl()
    scrub(document)
    for known in (asked, key(document.revision)) if query else (asked,):
        await rt.pages.put(known, document, DEFAULT_SECONDS, {"clone": hub.clone} if hub.clone else {})
    return select_lines(document, url)


async def _read_signed_in(hub: Hub, link: Link, options: FetchOptions) -> Document:
    """`gh` is asked last, since it may have to unlock a keychain."""
    hub.token = await own_token(hub.rt)
    try:
        return await _read(hub, link, options)
    except WebpithError as error:
        if hub.token and error.status == 401:  # A stale token closes even public repositories.
            hub.token = None
            with suppress(WebpithError):
                document = await _read(hub, link, options)
                return replace(document, notes=[*document.notes, _STALE])
        elif not hub.token and error.provider == "github" and error.status in (401, 403, 404, 429):
            hub.token = await gh_token(hub)
            if hub.token:
                return await _read(hub, link, options)
        raise


async def _read(hub: Hub, link: Link, options: FetchOptions) -> Document:
    if link.kind in ("tree", "blob"):
        return await repository.read(hub, link, options)
    readers = {
        "issue": threads.read_issue,
        "commit": records.read_commit,
        "release": records.read_releases,
        "gist": records.read_gist,
    }
    return await readers[link.kind](hub, link)

"""Working through a site's frontier: download, read, store, index, and note the links."""

import asyncio
import math
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Literal
from urllib.parse import urljoin

from ...calls import reporting, stage
from ...errors import Kind, WebpithError
from ...model.document import Document
from ...net.failures import status_error
from ...net.messages import Request, Response
from ...runtime import Runtime
from ...sources import web
from ...sources.convert import convert
from ...store.pages import PageKey
from ..filling import reason_of, side_by_side
from ..index import Entry, Index, facts_of, known_as, remove, rows_for
from ..scope import PUBLIC
from .addresses import on_site, page_address
from .frontier import Frontier, Role, State, is_page
from .listings import LARGEST_SITEMAP, linked_pages, sitemap_addresses
from .manners import Manners
from .sites import Site

_PAGE_SECONDS = 20
_FAILURES_IN_A_ROW = 8
_PASSING = (Kind.NETWORK, Kind.TIMEOUT, Kind.TRANSIENT, Kind.QUOTA)


class Halt(WebpithError):
    """The site cannot be crawled any further for now."""


def moved_to(response: Response) -> str | None:
    if response.status in (301, 302, 303, 307, 308) and "location" in response.headers:
        with suppress(ValueError):
            return urljoin(response.url, response.headers["location"])
    return None


class Crawl:
    def __init__(self, rt: Runtime, site: Site, frontier: Frontier, manners: Manners) -> None:
        self._rt, self._site, self._frontier, self._manners = rt, site, frontier, manners
        self._index = Index(rt, site.prefix)
        self._busy = self._failures = 0
        self._moved = asyncio.Event()
        self._halt: Halt | None = None
        self.in_hand: dict[str, web.Download] = {}
        """Replies that were received before the crawl began."""

    async def run(self) -> None:
        await side_by_side(self._work)
        if self._halt:
            raise self._halt

    async def _work(self) -> None:
        frontier = self._frontier
        while not self._halt and ((row := frontier.take()) or self._busy):
            if not row:
                self._moved.clear()
                await self._moved.wait()
                continue
            stage(
                f"indexing {self._site.prefix}: {frontier.settled:,} of {frontier.found:,} pages found so far"
            )
            self._busy += 1
            try:
                with reporting(None):
                    await self._visit(*row[:3])
            finally:
                self._busy -= 1
                self._moved.set()

    async def _visit(self, address: str, role: Role, state: State) -> None:
        if not self._manners.allows(address):
            return await self._settle(address, "forbidden", drop=True)
        if address not in self.in_hand and not await self._manners.take_turn():
            wait = self._manners.wait
            self._halt = Halt(f"The site asks us to wait {math.ceil(wait)} s", Kind.QUOTA, retry_after=wait)
            return None
        try:
            entry = await (self._page(address, role) if is_page(role) else self._listing(address, role))
        except WebpithError as error:
            if error.kind is Kind.STORAGE:
                raise
            return await self._failed(address, state, error)
        self._failures = 0
        self._manners.speed_up()
        await self._settle(address, "done", entry=entry or None, drop=entry is None and is_page(role))

    async def _failed(self, address: str, state: State, error: WebpithError) -> None:
        throttled = error.status == 429 or (error.status == 503 and error.kind is Kind.TRANSIENT)
        if not throttled and error.kind not in _PASSING:
            self._failures = 0
            return await self._settle(address, "failed", reason_of(error), drop=True)
        if throttled:
            self._manners.slow_down(error.retry_after)
        self._failures += 1
        await self._settle(address, "again" if state == "waiting" else "later", reason_of(error))
        if self._failures >= _FAILURES_IN_A_ROW:
            self._halt = Halt(
                f"The site keeps failing ({reason_of(error)})", error.kind, retry_after=error.retry_after
            )

    async def _settle(
        self,
        address: str,
        state: State,
        problem: str | None = None,
        *,
        entry: Entry | None = None,
        drop: bool = False,
    ) -> None:
        """One transaction holds a page, its links and its state, so that a kill loses none of them alone."""
        self._frontier.mark(address, state, problem)
        save, site, not_before = self._frontier.saver(), self._site, self._manners.not_before

        def write(db: sqlite3.Connection) -> None:
            if entry:
                self._index.put(db, entry)
            elif drop:
                remove(db, ("address = ? AND rules = ?", [address, site.rules]))
            save(db)
            db.execute("UPDATE sites SET not_before = ? WHERE id = ?", (not_before, site.id))

        await self._index.database.write(write)

    async def _listing(self, address: str, role: Role) -> None:
        prefix = self._site.prefix
        async with _patience():
            response = await self._rt.http.send(
                Request("GET", address), redirects=False, limit=LARGEST_SITEMAP
            )
        run = self._rt.workers.light.run
        if target := moved_to(response):
            self._frontier.add(filter(None, [on_site(target, prefix)]), role)
        elif not response.ok:
            raise status_error(response)
        elif role == "sitemap":
            pages, sitemaps = await run(sitemap_addresses, response.body, prefix)
            self._frontier.add(pages, "listed")
            # Where a site has more sitemaps than are read, those under the prefix matter most.
            self._frontier.add(sorted(sitemaps, key=lambda url: not url.startswith(prefix)), "sitemap")
        elif not response.body.lstrip().startswith(
            b"<!"
        ):  # Some sites answer any address with their start page.
            self._frontier.add(
                await run(linked_pages, response.body, "markdown", address, None, prefix), "listed"
            )

    async def _page(self, address: str, role: Role) -> Entry | Literal[False] | None:
        """The page's new entry; False if the index has this text already; None if it has none to index."""
        rt, prefix = self._rt, self._site.prefix
        key = PageKey(address, rules=self._site.rules)
        indexed = await self._index.database.read(lambda db: known_as(db, address, key.rules))
        known = indexed.version if indexed and indexed.audience == PUBLIC else None
        # A reply without a body has no links, so it is asked for only where an earlier crawl noted them.
        stored = await rt.pages.get(key) if known and role == "known" else None
        stored = stored if stored and stored.document.revision == known else None
        async with _patience():
            got = self.in_hand.pop(address, None)
            got = got or await web.get_once(rt, address, stored.validators if stored else {}, redirects=False)
            # A redirect to what is the same address to us sets a cookie, or adds www.
            if on_site(moved_to(got.response) or "", prefix) == address:
                got = await web.get_once(rt, address, {})
        response = got.response
        if stored and response.status == 304:
            return False
        if target := moved_to(response):
            self._frontier.add(filter(None, [page_address(target, prefix)]), "link")
            return None
        if not response.ok:
            raise await web.refusal(rt, got)
        if got.cut:
            raise WebpithError("The connection broke.", Kind.NETWORK)
        if got.form in ("binary", "video", "image") or on_site(response.url, prefix) != address:
            return None
        # Links come first: a page with no text of its own, such as a frameset, still leads to others.
        if got.form in ("html", "markdown"):
            job = (response.body, got.form, response.url, response.charset, prefix)
            self._frontier.add(await rt.workers.light.run(linked_pages, *job), "link")
        reading = await convert(rt, response.body, got.form, address, charset=response.charset)
        if reading.refresh_url:
            self._frontier.add(filter(None, [page_address(reading.refresh_url, prefix)]), "link")
            return None
        document = await web.keep(rt, key, response, reading.document)
        return document.revision != known and await self._entry(address, document)

    async def _entry(self, address: str, document: Document) -> Entry:
        return Entry(
            address=address,
            rules=self._site.rules,
            audience=PUBLIC,
            version=document.revision,
            facts=facts_of(document),
            rows=await rows_for(self._rt, document),
        )


@asynccontextmanager
async def _patience() -> AsyncIterator[None]:
    """Not a nested `deadline`, which would blame the page when the whole call's time is up."""
    try:
        async with asyncio.timeout(_PAGE_SECONDS):
            yield
    except TimeoutError:
        raise WebpithError(f"No reply in {_PAGE_SECONDS} s.", Kind.TIMEOUT) from None

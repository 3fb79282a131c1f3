"""Bringing the index up to date with a site: start its crawl, go on with it, or find that none is needed."""

import sqlite3
from urllib.parse import urlsplit

from ...calls import deadline, stage
from ...errors import Kind, WebpithError
from ...runtime import Runtime
from ...sources import web
from ..filling import in_time, reason_of, turn
from ..index import Full
from ..schema import SCHEMA
from ..scope import Scope, is_under
from . import sites
from .addresses import on_site, origin_of, page_address, plain, prefix_of
from .crawl import Crawl, Halt, moved_to
from .frontier import Frontier
from .manners import Manners, forbidden, read_robots

_MOST_REDIRECTS = 6
_SECONDS_TO_START = 20
_GO_ON = "ask again to go on"


async def fill_from_site(rt: Runtime, url: str) -> tuple[Scope, list[str], float | None]:
    """The site's part of the index, notes on what that lacks, and its age if nothing was downloaded."""
    if "@" in urlsplit(url).netloc:
        raise WebpithError("A site behind a login is not crawled. Fetch its pages, then use provider local.")
    if not (asked := plain(url.rstrip("*"))):
        raise WebpithError(f"{url[:200]!r} is not a valid http or https address.")
    rt.guard.check_name(urlsplit(asked).hostname or "")
    filling = _Filling(rt, asked)
    try:
        if not await filling.is_current() and not await in_time(filling.run()):
            filling.stop(WebpithError(f"Cut short by the deadline; {_GO_ON}", Kind.TIMEOUT))
    except (Halt, Full) as error:
        filling.stop(
            error if isinstance(error, Full) else WebpithError(f"{error}; {_GO_ON} later", error.kind)
        )
    except WebpithError as error:
        if not filling.site or error.kind in (Kind.STORAGE, Kind.GUARDED):
            raise
        filling.notes, filling.age = [f"not refreshed: {reason_of(error)}"], filling.site.age
    scope = Scope.of(rt, filling.prefix)
    where, values = scope.condition
    database = rt.database(SCHEMA)
    if await database.read(lambda db: db.execute(f"SELECT 1 FROM pages WHERE {where}", values).fetchone()):
        return scope, filling.notes, filling.age
    if filling.stopped:
        raise WebpithError(
            f"No page of {filling.prefix} is indexed yet. {filling.stopped}.", filling.stopped.kind
        )
    # With nothing to show for it, a crawl must not stand in the way of the next.
    await database.write(lambda db: db.execute("DELETE FROM sites WHERE asked = ?", (asked,)).rowcount)
    raise filling.failure or WebpithError(
        f"No page of {filling.prefix} could be read{''.join(f'; {note}' for note in filling.notes)}. "
        "Check the address, or fetch one of its pages to see why.",
        Kind.UNREADABLE,
    )


class _Filling:
    def __init__(self, rt: Runtime, asked: str) -> None:
        self._rt, self._asked, self._rules = rt, asked, rt.guard.fingerprint
        self._database = rt.database(SCHEMA)
        self._frontier: Frontier | None = None
        self.site: sites.Site | None = None
        self.prefix = prefix_of(asked)
        self.notes: list[str] = []
        self.age: float | None = None
        self.stopped: WebpithError | None = None
        self.failure: WebpithError | None = None
        """Why the first page could not be had."""

    async def is_current(self) -> bool:
        def look(db: sqlite3.Connection) -> sites.Site | None:
            self.site = sites.find(db, self._asked, self._rules)
            self.prefix = self.site.prefix if self.site else self.prefix
            if self.site and sites.is_current(db, self.site):
                return self.site
            return sites.covering(db, self._asked, self.prefix, self._rules)

        if current := await self._database.read(look):
            self.notes, self.age = current.remarks, current.age
        return bool(current)

    def stop(self, why: WebpithError) -> None:
        self.stopped, frontier = why, self._frontier
        far = (
            f"{frontier.settled:,} of the {frontier.found:,} pages found so far were visited. "
            if frontier
            else ""
        )
        self.notes = [f"incomplete: {far}{why}", *(sites.notes_on(frontier, self.prefix) if frontier else [])]

    async def run(self) -> None:
        async with turn(self._rt, origin_of(self._asked)):
            if await self.is_current():  # Another call has done the work meanwhile.
                return
            site = self.site
            if not site or site.age > sites.REFRESH_SECONDS:
                site, crawl = await self._begin()
            else:
                crawl = await self._resume(site)
            await crawl.run()
            assert self._frontier
            self.notes = sites.notes_on(self._frontier, self.prefix)
            await self._database.write(lambda db: sites.finish(db, site, self.notes))

    async def _resume(self, site: sites.Site) -> Crawl:
        def load(db: sqlite3.Connection) -> Frontier:
            if site.finished_at:
                sites.reopen(db, site)
            return Frontier.load(db, site.id)

        self._frontier = await self._database.write(load)
        return Crawl(self._rt, site, self._frontier, Manners(site.robots, site.not_before))

    async def _begin(self) -> tuple[sites.Site, Crawl]:
        async with deadline(_SECONDS_TO_START):
            start, manners, got = await self._find_start()
        self.prefix = prefix = self.prefix if is_under(start, self.prefix) else prefix_of(start)
        folders = dict.fromkeys([f"{prefix.rstrip('/')}/", f"{origin_of(prefix)}/"])
        declared = list(filter(None, (on_site(url, prefix) for url in manners.sitemaps)))

        def begin(db: sqlite3.Connection) -> tuple[sites.Site, Frontier]:
            site = sites.begin(db, self._asked, self._rules, prefix, manners.robots)
            frontier = Frontier.load(db, site.id)
            frontier.add([f"{folder}llms.txt" for folder in folders], "llms")
            frontier.add([start] if start.endswith((".xml", ".xml.gz")) else [], "sitemap")
            frontier.add([*(f"{folder}sitemap.xml" for folder in folders), *declared], "sitemap")
            frontier.add(filter(None, [page_address(start, prefix) or page_address(prefix, prefix)]), "start")
            frontier.saver()(db)
            return site, frontier

        site, self._frontier = await self._database.write(begin)
        crawl = Crawl(self._rt, site, self._frontier, manners)
        crawl.in_hand[start] = got
        return site, crawl

    async def _find_start(self) -> tuple[str, Manners, web.Download]:
        """Where the address leads, with each site on the way asked for its rules first."""
        url, manners, visited = self._asked, {}, set()
        for _ in range(_MOST_REDIRECTS):
            if (origin := origin_of(url)) not in manners:
                manners[origin] = Manners(await read_robots(self._rt, origin))
            if not manners[origin].allows(url):
                raise forbidden(url)
            stage(f"opening {url}")
            await manners[origin].take_turn()
            got = await web.get_once(self._rt, url, {}, redirects=url in visited)
            visited.add(url)
            if not (target := plain(moved_to(got.response) or "")):
                # A folder may have no page of its own, and still have pages in the sitemap.
                self.failure = None if got.response.ok else await web.refusal(self._rt, got)
                return url, manners[origin], got
            url = target
        raise WebpithError(f"{self._asked} redirects in a loop. Try another address.", Kind.INVALID_RESPONSE)

"""What a site allows, and how fast: its robots.txt, and its replies when we are too quick."""

import asyncio
import time

from protego import Protego

from ...calls import stage
from ...errors import Kind, WebpithError
from ...net.failures import status_error
from ...net.messages import Request
from ...runtime import Runtime
from ..filling import seconds_to_fill

AGENT = "webpith"
_ROBOTS_BYTES = 512 << 10  # RFC 9309 asks that at least 500 KiB be read.
_FIRST_GAP, _LONGEST_PAUSE = 0.25, 3600


async def read_robots(rt: Runtime, origin: str) -> str:
    """As RFC 9309 has it: a missing file allows everything, and one that fails allows nothing."""
    stage(f"reading {origin}/robots.txt")
    async with rt.http.open(Request("GET", f"{origin}/robots.txt")) as stream:
        head = stream.head
        if head.status == 429 or head.status >= 500:
            error = status_error(head)
            raise WebpithError(
                f"{origin} is not crawled while its robots.txt cannot be read: {error}",
                error.kind,
                status=head.status,
                retry_after=error.retry_after,
            )
        if not head.ok:
            return ""
        await stream.read_at_least(_ROBOTS_BYTES)
        return stream.received[:_ROBOTS_BYTES].decode("utf-8-sig", errors="replace")


def forbidden(url: str) -> WebpithError:
    return WebpithError(
        f"The site's robots.txt forbids crawling {url}. Fetch single pages, or search the web.",
        Kind.BLOCKED,
    )


class Manners:
    def __init__(self, robots: str, not_before: float = 0) -> None:
        self.robots = robots
        self._rules = Protego.parse(robots)
        self.sitemaps = list(self._rules.sitemaps)
        delay = self._rules.crawl_delay(AGENT) or 0
        self._least_gap = self._gap = min(delay, _LONGEST_PAUSE) if delay > 0 else 0
        self.not_before = not_before
        """When the next request may start, by the wall clock, since the next call must heed it too."""

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, AGENT)

    @property
    def wait(self) -> float:
        return max(self.not_before - time.time(), 0)

    async def take_turn(self) -> bool:
        """False, without waiting, if the turn would come too late for this call."""
        while wait := self.wait:
            if wait > seconds_to_fill():
                return False
            await asyncio.sleep(wait)
        self.not_before = time.time() + self._gap
        return True

    def slow_down(self, retry_after: float | None) -> None:
        self._gap = min(max(self._gap * 2, _FIRST_GAP), _LONGEST_PAUSE)
        pause = min(max(retry_after or 0, self._gap), _LONGEST_PAUSE)
        self.not_before = max(self.not_before, time.time() + pause)

    def speed_up(self) -> None:
        self._gap = max(self._gap * 0.9, self._least_gap)

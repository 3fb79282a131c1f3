"""The addresses that a crawl knows, and how far each has got. It is stored, so that any process can go on."""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal

MAX_PAGES = 10_000
MAX_SITEMAPS = 100
MAX_VARIANTS = 50
"""Addresses that differ only in their query, as a calendar's do. Those that the site lists do not count."""

Role = Literal["start", "llms", "sitemap", "listed", "link", "known"]
"""How an address was found. A `known` page was read by an earlier crawl, which noted its links."""
State = Literal["waiting", "again", "done", "failed", "later", "forbidden", "over"]
"""`again` failed once, `later` twice, for a reason that may pass. `over` stands for all past a limit."""

_ORDER = {"start": 0, "llms": 1, "sitemap": 2, "listed": 3, "link": 4, "known": 4}
Row = tuple[str, Role, State, str | None]


class Frontier:
    def __init__(self, site: int, rows: Iterable[Row]) -> None:
        self._site = site
        self.rows: dict[str, Row] = {}
        self._counts: Counter[str] = Counter()
        self._queue: list[tuple[int, int, str]] = []
        self._unsaved: dict[str, Row] = {}
        self.found = self.settled = 0
        """Pages known, and those of them that need no further request."""
        for row in rows:
            self._enter(row)

    @classmethod
    def load(cls, db: sqlite3.Connection, site: int) -> "Frontier":
        select = "SELECT address, role, state, problem FROM frontier WHERE site = ? ORDER BY rowid"
        return cls(site, db.execute(select, (site,)))

    def add(self, addresses: Iterable[str], role: Role) -> None:
        for address in addresses:
            if address in self.rows:
                continue
            full = [(name, most) for name, most in _limits(address, role) if self._counts[name] >= most]
            row: Row = (address, role, "waiting", None)
            if full:
                name, most = full[0]
                row = (f"over {name}", "link", "over", f"only the first {most:,} {name} were taken")
            if row[0] not in self.rows:
                self._enter(row)
                self._unsaved[row[0]] = row

    def _enter(self, row: Row) -> None:
        address, role, state, _ = self.rows[row[0]] = row
        if state != "over":
            self._counts.update(name for name, _ in _limits(address, role))
            self.found += is_page(role)
            self._place(address, role, state)

    def _place(self, address: str, role: Role, state: State) -> None:
        if state in ("waiting", "again"):
            last = state == "again" or (role == "link" and "?" in address)
            heapq.heappush(self._queue, (len(_ORDER) if last else _ORDER[role], len(self.rows), address))
        else:
            self.settled += is_page(role)

    def take(self) -> Row | None:
        return self.rows[heapq.heappop(self._queue)[2]] if self._queue else None

    def mark(self, address: str, state: State, problem: str | None = None) -> None:
        role = self.rows[address][1]
        self.rows[address] = self._unsaved[address] = (address, role, state, problem)
        self._place(address, role, state)

    def saver(self) -> Callable[[sqlite3.Connection], None]:
        """What stores the changes so far, for the transaction that stores their page."""
        rows, self._unsaved = [(self._site, *row) for row in self._unsaved.values()], {}

        def save(db: sqlite3.Connection) -> None:
            # A site that was forgotten meanwhile gets no rows.
            db.executemany(
                "INSERT INTO frontier SELECT id, ?2, ?3, ?4, ?5 FROM sites WHERE id = ?1 "
                "ON CONFLICT (site, address) DO UPDATE SET state = ?4, problem = ?5",
                rows,
            )

        return save


def is_page(role: Role) -> bool:
    return role not in ("llms", "sitemap")


def _limits(address: str, role: Role) -> list[tuple[str, int]]:
    if not is_page(role):
        return [("sitemaps", MAX_SITEMAPS)]
    path, query, _ = address.partition("?")
    return [("pages", MAX_PAGES), *[(f"variants of {path}", MAX_VARIANTS)] * bool(query and role != "listed")]

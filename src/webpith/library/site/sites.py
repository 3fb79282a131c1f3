"""The record of each site that was asked for: what it covers, and when its crawl began and ended."""

import sqlite3
import time
from itertools import starmap

import msgspec
from msgspec import Struct

from ..filling import counted, unread_note
from ..index import known_as
from ..scope import is_under
from .addresses import origin_of
from .frontier import Frontier, is_page

REFRESH_SECONDS = 24 * 3600
RETRY_SECONDS = 600
"""After this long, pages that failed for a passing reason are tried again."""


class Site(Struct, frozen=True):
    id: int
    asked: str
    rules: str
    prefix: str
    """Where `asked` led, after redirects."""
    robots: str
    started_at: float
    finished_at: float | None
    not_before: float
    notes: bytes | None

    @property
    def age(self) -> float:
        return abs(time.time() - (self.finished_at or self.started_at))

    @property
    def remarks(self) -> list[str]:
        return msgspec.json.decode(self.notes or b"[]", type=list[str])


def find(db: sqlite3.Connection, asked: str, rules: str) -> Site | None:
    row = db.execute("SELECT * FROM sites WHERE asked = ? AND rules = ?", (asked, rules)).fetchone()
    return Site(*row) if row else None


def is_current(db: sqlite3.Connection, site: Site) -> bool:
    if not site.finished_at or site.age > REFRESH_SECONDS:
        return False
    failed = "SELECT 1 FROM frontier WHERE site = ? AND state = 'later'"
    return site.age < RETRY_SECONDS or not db.execute(failed, (site.id,)).fetchone()


def covering(db: sqlite3.Connection, asked: str, prefix: str, rules: str) -> Site | None:
    """A site whose whole crawl reached `asked`, and so all that a crawl from there would."""
    forms = [asked + end for end in ("", "/", "index.html", "/index.html")]
    if not (start := next((form for form in forms if known_as(db, form, rules)), None)):
        return None
    rows = db.execute(
        "SELECT sites.* FROM sites JOIN frontier ON site = id WHERE rules = ? AND address = ? "
        "AND NOT EXISTS (SELECT 1 FROM frontier WHERE site = id AND state = 'over')",
        (rules, start),
    )
    wider = (site for site in starmap(Site, rows.fetchall()) if is_under(prefix, site.prefix))
    return next((site for site in wider if is_current(db, site)), None)


def begin(db: sqlite3.Connection, asked: str, rules: str, prefix: str, robots: str) -> Site:
    """Start a crawl. The pages of an earlier one are asked for again, so that changes and deletions show."""
    earlier = find(db, asked, rules)
    rows = Frontier.load(db, earlier.id).rows.values() if earlier and earlier.prefix == prefix else ()
    db.execute("DELETE FROM sites WHERE asked = ? AND rules = ?", (asked, rules))
    row = db.execute(
        "INSERT INTO sites (asked, rules, prefix, robots, started_at) VALUES (?, ?, ?, ?, ?) RETURNING *",
        (asked, rules, prefix, robots, time.time()),
    ).fetchone()
    db.executemany(
        "INSERT INTO frontier VALUES (?, ?, ?, ?, ?)",
        [
            (row[0], address, role, state, why)
            if state == "over"
            else (row[0], address, "known" if state == "done" else role, "waiting", None)
            for address, role, state, why in rows
            if is_page(role) and not (role == "known" and state == "failed")
        ],
    )
    return Site(*row)


def reopen(db: sqlite3.Connection, site: Site) -> None:
    """Give the pages that failed for a passing reason another try."""
    db.execute("UPDATE frontier SET state = 'again' WHERE site = ? AND state = 'later'", (site.id,))


def notes_on(frontier: Frontier, prefix: str) -> list[str]:
    """What the index lacks of the site."""
    origin = origin_of(prefix)
    rows = [row for row in frontier.rows.values() if is_page(row[1]) or row[2] == "later"]
    failed = [
        (at.removeprefix(origin), why or "") for at, _, state, why in rows if state in ("failed", "later")
    ]
    forbidden = sum(state == "forbidden" for _, _, state, _ in rows)
    return [
        *[f"incomplete: {why}" for _, _, state, why in rows if state == "over"][:3],
        *unread_note(sorted(failed, key=lambda pair: "404" in pair[1]), "page"),
        *[f"{counted(forbidden, 'page')} left out as robots.txt asks"] * bool(forbidden),
    ]


def finish(db: sqlite3.Connection, site: Site, notes: list[str]) -> None:
    update = "UPDATE sites SET finished_at = ?, notes = ? WHERE id = ?"
    db.execute(update, (time.time(), msgspec.json.encode(notes), site.id))

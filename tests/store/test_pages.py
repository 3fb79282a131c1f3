import os
import sqlite3
import stat
import subprocess
import sys

import pytest

from tests.support.server import Reply
from webpith import Client, Document, Kind, WebpithError
from webpith.net.messages import Response
from webpith.sources.freshness import fresh_for
from webpith.store.database import Database, Schema
from webpith.store.pages import PageKey

pytestmark = pytest.mark.anyio

WRITER = """
import asyncio, sys
from webpith import Document
from webpith.runtime import Runtime
from webpith.store.pages import PageKey

async def main():
    rt = Runtime()
    for number in range(int(sys.argv[2])):
        name = f"{sys.argv[1]}/{number}"
        await rt.pages.put(PageKey(name), Document(markdown=name * 2000, url=name), 600)
        print(number, flush=True)
    await rt.aclose()
asyncio.run(main())
"""


def writer(name, count):
    return subprocess.Popen([sys.executable, "-c", WRITER, name, str(count)], stdout=subprocess.PIPE)


def plain(body, **headers):
    return Reply(body, type="text/plain", headers={k.replace("_", "-"): v for k, v in headers.items()})


async def test_a_fresh_page_costs_no_download_and_shows_its_age(site):
    url = site.add("/", plain("one"))
    async with Client() as web:
        assert (await web.fetch(url)).age is None
    site["/"] = plain("two")
    async with Client() as web:
        assert (await web.fetch(url)).markdown == "one"
        assert " ago" in await web.read(url)
        assert len(site.seen) == 1
        assert (await web.fetch(url, fresh=True)).markdown == "two"


async def test_a_stale_page_is_revalidated(site):
    def versioned(tag, body):
        page = plain(body, ETag=tag, Cache_Control="no-cache")
        return lambda seen: (
            Reply(status=304, headers=page.headers) if seen.headers["If-None-Match"] == tag else page
        )

    url = site.add("/", versioned('"1"', "one"))
    async with Client() as web:
        await web.fetch(url)
        assert (await web.fetch(url)).markdown == "one"
        site["/"] = versioned('"2"', "two")
        assert (await web.fetch(url)).markdown == "two"
    assert [seen.headers["If-None-Match"] for seen in site.seen] == [None, '"1"', '"1"']


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, 900),
        ({"cache-control": "public, s-maxage=9, max-age=60", "age": "20"}, 40),
        ({"cache-control": "max-age=31536000"}, 86400),
        ({"cache-control": "no-cache, max-age=60"}, 0),
        ({"expires": "0"}, 0),
        ({"date": "Sat, 02 Jan 2027 10:00:00 GMT", "expires": "Sat, 02 Jan 2027 10:05:00 GMT"}, 300),
    ],
)
def test_freshness_follows_the_sites_headers(headers, seconds):
    assert fresh_for(Response(200, headers, "")) == seconds


async def test_the_store_is_private_and_capped_and_drops_the_oldest(runtime, home):
    rt = runtime({"cacheSizeMB": 1})
    for number in range(1000):
        await rt.pages.put(PageKey(str(number)), Document(markdown="x" * 5000), 600)
    assert await rt.pages.get(PageKey("999")) and not await rt.pages.get(PageKey("0"))
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.iterdir()} == {0o600}
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    await rt.aclose()
    assert sum(path.stat().st_size for path in home.iterdir()) <= 2**20


async def test_eight_processes_share_one_store_and_lose_nothing(runtime):
    writers = [writer(f"w{index}", 25) for index in range(8)]
    assert [len(process.communicate()[0].split()) for process in writers] == [25] * 8
    pages = runtime().pages
    for name in (f"w{index}/{number}" for index in range(8) for number in range(25)):
        assert (await pages.get(PageKey(name))).document.markdown == name * 2000


async def test_a_kill_in_mid_write_leaves_every_finished_page_whole(runtime, home):
    with writer("killed", 100_000) as process:
        for _ in range(30):
            process.stdout.readline()
        process.kill()
    assert (await runtime().pages.get(PageKey("killed/29"))).document.markdown == "killed/29" * 2000
    assert sqlite3.connect(home / "pages.db").execute("PRAGMA integrity_check").fetchone() == ("ok",)


@pytest.mark.parametrize("start", [0, 4096])
async def test_a_damaged_cache_is_replaced(site, home, start):
    url = site.add("/", plain("text"))
    async with Client() as web:
        await web.fetch(url)
    with open(home / "pages.db", "r+b") as file:
        file.seek(start)
        file.write(b"damage" * 10_000)
    async with Client() as web:
        assert [(await web.fetch(url)).markdown for _ in range(2)] == ["text"] * 2
    assert len(site.seen) == 2


async def test_a_cache_that_cannot_be_written_never_fails_a_fetch(site, home):
    home.write_text("A file where the folder should be.")
    async with Client() as web:
        assert (await web.fetch(site.add("/", plain("text")))).markdown == "text"


FIRST = ("CREATE TABLE notes (text TEXT)",)
SECOND = ("ALTER TABLE notes ADD COLUMN kind TEXT DEFAULT 'old'",)


async def on(migrations, statement):
    database = Database(os.environ, Schema("notes", migrations, disposable=False))
    try:
        return await database.write(lambda connection: connection.execute(statement).fetchall())
    finally:
        await database.aclose()


async def test_migrations_keep_the_data_and_a_newer_file_is_left_alone():
    await on((FIRST,), "INSERT INTO notes VALUES ('kept')")
    assert await on((FIRST, SECOND), "SELECT * FROM notes") == [("kept", "old")]
    with pytest.raises(WebpithError, match="newer webpith"):
        await on((FIRST,), "DELETE FROM notes")
    assert await on((FIRST, SECOND), "SELECT text FROM notes") == [("kept",)]


async def test_damaged_records_are_reported_and_never_deleted(home):
    home.mkdir()
    (home / "notes.db").write_bytes(b"damage" * 1000)
    with pytest.raises(WebpithError, match="left as it is") as caught:
        await on((FIRST,), "SELECT 1")
    assert caught.value.kind is Kind.STORAGE
    assert (home / "notes.db").read_bytes() == b"damage" * 1000

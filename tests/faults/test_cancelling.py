"""Calls that are cancelled at any moment, or come in bursts, leave nothing behind and hold up no other."""

import asyncio
import gc
import itertools
import sqlite3
import time

import psutil
import pytest

from tests.support.server import Reply, redirect
from webpith import Client, Kind

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("error")]

TEXT = "The night ferry leaves the north pier at eleven and takes bicycles."
PAGE = f"<title>Ferries</title><h1>Ferries</h1><p>{TEXT}"


def sockets_to(server):
    return [c for c in psutil.Process().net_connections() if c.raddr and c.raddr.port == server.port]


async def cancel_at_every_step(call):
    """Cancel `call(n)` after each of its waits in turn, until one run ends by itself. Gives its result."""
    for steps in itertools.count():
        task = asyncio.ensure_future(call(steps))
        for _ in range(steps):
            await asyncio.sleep(0)
            time.sleep(0.0002 * (1 + steps // 80) ** 2)  # Threads and workers get their turn.
        if task.done():
            return task.result()
        task.cancel()
        await asyncio.wait([task], timeout=20)
        assert task.cancelled(), f"a cancellation after {steps} steps was lost"


@pytest.fixture
async def nothing_left(caplog):
    """Call it once the client is closed."""
    children = set(psutil.Process().children())

    def check(server):
        assert not sockets_to(server)
        assert set(psutil.Process().children()) <= children
        assert [task for task in asyncio.all_tasks() if "TestRunner" not in repr(task.get_coro())] == []
        gc.collect()
        assert [record.getMessage() for record in caplog.records if record.levelname == "ERROR"] == []

    return check


async def test_a_fetch(site, nothing_left):
    site["*"] = redirect("/page", Connection="close")
    site["/page"] = Reply(TEXT, type="text/plain")
    async with Client() as web:
        document = await cancel_at_every_step(lambda n: web.fetch(f"{site.url}/{n}"))
        assert document.markdown == TEXT
    nothing_left(site)


async def test_a_conversion(site, nothing_left):
    site["*"] = PAGE
    async with Client() as web:
        for seconds in (0.002, 0.01, 0.03, 0.1, 0.2):
            await asyncio.wait([task := asyncio.ensure_future(web.fetch(site.url))], timeout=seconds)
            task.cancel()
            await asyncio.wait([task])
        assert TEXT in (await web.fetch(site.url)).markdown
    nothing_left(site)


@pytest.mark.parametrize("provider", ["auto", "all"])
async def test_a_search(stand_in, nothing_left, provider):
    stand_in("serper", "html")
    server = stand_in("searxng")
    async with Client() as web:
        assert await cancel_at_every_step(lambda n: web.search(f"ferries {n}", provider=provider))
    nothing_left(server)


async def test_a_research_start_loses_no_run(exa, nothing_left, home):
    async with Client() as web:
        await cancel_at_every_step(lambda n: web.research.start(f"ferries {n}", background=True))
        listed = await web.research.list(limit=100)
    nothing_left(exa)
    recorded = sqlite3.connect(home / "runs.db")
    assert {run.id for run in listed.runs} == {id for (id,) in recorded.execute("SELECT id FROM runs")}
    recorded.close()


async def test_stalled_fetches_hold_up_no_other(site):
    site["*"], site["/small"] = site.hang, PAGE
    async with Client() as web:
        stalled = [asyncio.ensure_future(web.fetch(f"{site.url}/{n}")) for n in range(300)]
        async with asyncio.timeout(30):
            while len(site.seen) < 300:
                await asyncio.sleep(0.02)
        assert TEXT in (await web.fetch(f"{site.url}/small")).markdown
        assert not any(task.done() for task in stalled)
        for task in stalled:
            task.cancel()
        await asyncio.wait(stalled)
        assert len(sockets_to(site)) <= 1


async def test_a_burst_gives_each_address_its_own_page(site):
    site["*"] = lambda seen: site.hang() if seen.path == "/7" else f"{PAGE} It is number {seen.path}."
    async with Client({"timeoutSeconds": 6}) as web:
        outcomes = await web.fetch([f"{site.url}/{n}" for n in range(100)])
    assert outcomes[7].error.kind is Kind.TIMEOUT
    assert all(f"number /{n}." in outcomes[n].unwrap().markdown for n in range(100) if n != 7)

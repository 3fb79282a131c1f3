"""A store that is damaged, full, read-only or locked: calls stay right, and nothing of value is lost."""

import json
import os
import random
import resource
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support import needs
from tests.support.faces import COMMAND, cli
from tests.support.server import Reply
from webpith import Client, Kind, Toolbox, WebpithError
from webpith.store import database

pytestmark = pytest.mark.anyio

TEXT = "".join(f"Ferry {n} leaves the north pier at {n % 24} o'clock.\n\n" for n in range(2000))
KEY = "brave-key-0123456789"


@pytest.fixture
def url(site, hits):
    url = site.add("/ferries", Reply(TEXT, type="text/plain"))
    hits["ferries"] = [(url, "Ferries", "When they leave")]
    return url


async def use_every_cache(web, url):
    assert (await web.fetch(url)).markdown == TEXT
    assert [hit.title for hit in await web.search("ferries")] == ["Ferries"]
    reply = await Toolbox(web, "pi-web-access").call("fetch_content", {"url": url})
    assert "Ferry 0 leaves" in reply.text


async def search_the_index(web, url):
    assert [hit.url for hit in await web.search("north pier", provider="local")] == [url]


def overwrite(path, how):
    size = path.stat().st_size
    noise = random.Random(size).randbytes
    with path.open("r+b") as file:
        if how == "cut":
            file.truncate(size // 2)
            return
        at, data = {
            "all": (0, noise(size)),
            "schema": (3000, noise(1000)),
            "tables": (4096, bytes(16384)),
            "middle": (size // 2 + 100, noise(300)),
            "letters": (size * 3 // 4 + 100, b"x" * 300),
        }[how]
        file.seek(at)
        file.write(data)


@pytest.mark.parametrize("how", ["all", "schema", "tables", "middle", "letters", "cut"])
async def test_damaged_caches_never_change_a_result(url, home, how):
    async with Client() as web:
        await use_every_cache(web, url)
        await search_the_index(web, url)
    files = list(home.glob("*.db"))
    assert len(files) == 4
    for path in files:
        overwrite(path, how)
    async with Client() as web:
        await use_every_cache(web, url)
        try:
            await search_the_index(web, url)
        except WebpithError as error:  # Damage that only the search met took the stored pages with it.
            assert error.kind is Kind.NOT_FOUND
            await use_every_cache(web, url)
            await search_the_index(web, url)


@pytest.mark.parametrize("files", ["*.db", "*-wal", "*-shm", "deleted"])
async def test_damage_under_a_running_client_changes_no_result(url, home, files):
    async with Client() as web:
        await use_every_cache(web, url)
        for path in home.glob("*" if files == "deleted" else files):
            path.unlink() if files == "deleted" else overwrite(path, "all")
        await use_every_cache(web, url)
    async with Client() as web:
        await use_every_cache(web, url)


async def test_a_damaged_record_of_a_run_is_reported_and_kept(exa, home):
    async with Client() as web:
        run = await web.research.start("ferries", background=True)
    damaged = (home / "runs.db").read_bytes().replace(b'"query"', b"\xff\xfe\xfd\xfc!!!")
    (home / "runs.db").write_bytes(damaged)
    async with Client() as web:
        assert (await web.research.get(run.id)).id == run.id
        with pytest.raises(WebpithError, match="damaged") as raised:
            await anext(web.research.watch())
    assert raised.value.kind is Kind.STORAGE
    assert (home / "runs.db").read_bytes() == damaged


async def test_a_locked_cache_is_waited_for_once(url, site, home, monkeypatch):
    site["*"] = Reply("A page.", type="text/plain")
    monkeypatch.setattr(database, "_BUSY_SECONDS", 600)
    async with Client({"timeoutSeconds": 20}) as web:
        await use_every_cache(web, url)
        with (
            closing(sqlite3.connect(home / "pages.db")) as pages,
            closing(sqlite3.connect(home / "searches.db")) as searches,
        ):
            pages.execute("BEGIN EXCLUSIVE")
            searches.execute("BEGIN EXCLUSIVE")
            outcomes = await web.fetch([f"{site.url}/{n}" for n in range(100)])
            assert {outcome.unwrap().markdown for outcome in outcomes} == {"A page."}
            assert await web.search("ferries", fresh=True)
            assert (await web.fetch(url)).age is not None
        await web.fetch(f"{site.url}/later")
        assert (await web.fetch(f"{site.url}/later")).age is not None


def check_a_home_that_takes_nothing(run, url, home):
    fetched, found, changed = (
        run("fetch", url),
        run("search", "ferries"),
        run("config", "set", "proxy", "p:1"),
    )
    assert fetched.returncode == 0 and "Ferry 1999 leaves" in fetched.stdout, fetched.stderr
    assert found.returncode == 0 and "When they leave" in found.stdout, found.stderr
    assert changed.returncode == 1 and "Nothing was changed" in changed.stderr
    started = run("research", "start", "ferries", "--background")
    assert started.returncode == 0 and "agent_run_0001" in started.stdout and "not recorded" in started.stdout
    assert json.loads((home / "config.json").read_text()) == {"braveApiKey": KEY}
    assert not [path for path in home.glob(".config.json.*") if path.suffix != ".lock"]


def test_a_full_disk_fails_no_call_and_loses_no_key(url, home, write_config, exa):
    write_config(braveApiKey=KEY)

    def run(*args):
        return subprocess.run(
            [*COMMAND, *args],
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
            capture_output=True,
            text=True,
            timeout=100,
        )

    check_a_home_that_takes_nothing(run, url, home)


@pytest.mark.system
def test_a_read_only_folder_fails_no_call_and_loses_no_key(url, home, write_config, exa):
    write_config(braveApiKey=KEY)
    assert cli("search", "ferries").returncode == 0
    # Root writes anywhere, until it gives up that power.
    humbled = [] if os.geteuid() else [needs(program="setpriv"), "--bounding-set=-dac_override"]

    def run(*args):
        return subprocess.run([*humbled, *COMMAND, *args], capture_output=True, text=True, timeout=100)

    for path in (*home.iterdir(), home):
        path.chmod(0o500)
    try:
        check_a_home_that_takes_nothing(run, url, home)
    finally:
        home.chmod(0o700)

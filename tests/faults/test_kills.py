"""A kill in mid-call: of webpith, which takes its children with it, or of a child, which fails one call."""

import asyncio
import os
import subprocess
import threading
from contextlib import suppress

import psutil
import pytest

from tests.support import needs
from tests.support.faces import COMMAND
from tests.support.processes import alive, wait_until
from webpith import Client, WebpithError

pytestmark = pytest.mark.anyio

TEXT = "The night ferry leaves the north pier at eleven and takes bicycles."
SHELL = "<title>App</title><div id=app></div><script>%s</script>"
SHOW = f"app.innerHTML = '<h1>Ferries</h1><p>{TEXT}</p>'"
STALL = "fetch('/stall'); setTimeout(() => { for (;;); }, 100)"


def stalled(server, path):
    """Set once `path` is asked for. It is never answered."""
    asked = threading.Event()
    server[path] = lambda seen: asked.set() or server.hang()
    return asked


def kill_in_mid_call(args, under_way):
    with subprocess.Popen([*COMMAND, *args], stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(under_way)
            children = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()
    try:
        assert children
        wait_until(lambda: not any(alive(child.pid) for child in children), 20)
    finally:
        kill(children)


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


async def kill_children(name, call, asked):
    """The error of a call whose children of this name are killed."""
    task = asyncio.ensure_future(call)
    assert await asyncio.to_thread(asked.wait, 30)
    kill([child for child in psutil.Process().children(recursive=True) if name in child.name()])
    return await task


@pytest.fixture
def chromium(tmp_path_factory, monkeypatch):
    needs(program="chromium", module="playwright")
    monkeypatch.setenv("TMPDIR", str(folder := tmp_path_factory.mktemp("b")))
    monkeypatch.setenv("WEBPITH_BROWSER_SANDBOX", "0")
    return folder


def test_a_key_command_dies_with_webpith(write_config, stand_in, monkeypatch, tmp_path):
    stand_in("brave")
    write_config(braveApiKey=f"!touch {tmp_path}/asked; sleep 60; true")
    kill_in_mid_call(["search", "ferries"], (tmp_path / "asked").exists)


async def test_git_dies_with_webpith_and_the_next_call_works(github):
    github.add("acme/tools", {"README.md": TEXT})
    asked = stalled(github, "/acme/tools.git/git-upload-pack")
    kill_in_mid_call(["fetch", "https://github.com/acme/tools"], asked.is_set)
    del github.routes["/acme/tools.git/git-upload-pack"]
    async with Client() as web:
        assert TEXT in (await web.fetch("https://github.com/acme/tools")).markdown


async def test_a_killed_git_gives_the_repository_another_way(github):
    github.add("acme/tools", {"README.md": TEXT})
    asked = stalled(github, "/acme/tools.git/git-upload-pack")
    async with Client() as web:
        assert (
            TEXT in (await kill_children("git", web.fetch("https://github.com/acme/tools"), asked)).markdown
        )


async def test_killed_workers_are_replaced(site):
    site["*"] = f"<h1>Ferries</h1><p>{TEXT}"
    before = set(psutil.Process().children())
    async with Client() as web:
        await web.fetch(f"{site.url}/1")
        kill(set(psutil.Process().children()) - before)
        assert TEXT in (await web.fetch(f"{site.url}/2")).markdown


@pytest.mark.system
def test_the_browser_dies_with_webpith(site, chromium):
    asked = stalled(site, "/stall")
    kill_in_mid_call(["fetch", site.add("/", SHELL % STALL)], asked.is_set)
    assert not [name for name in os.listdir(chromium) if "profile" in name]


@pytest.mark.system
@pytest.mark.parametrize("name", ["chrom", "node"])
async def test_a_killed_browser_fails_one_call(site, chromium, name):
    asked = stalled(site, "/stall")
    async with Client() as web:
        with pytest.raises(WebpithError) as raised:
            await kill_children(name, web.fetch(site.add("/", SHELL % STALL)), asked)
        assert "Timed out" not in str(raised.value)
        assert TEXT in (await web.fetch(site.add("/good", SHELL % SHOW))).markdown

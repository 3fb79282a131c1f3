import asyncio
import json
import os
import re
import subprocess

import psutil
import pytest

from tests.support.faces import COMMAND, call, cli, mcp_client
from tests.support.processes import alive, wait_until
from tests.support.server import Reply
from webpith import Client, Toolbox

pytestmark = pytest.mark.anyio
both_eras = pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])

PAGE = "<title>Guide</title><h1>Guide</h1><p>Żółć 你好 🙂: the client retries three times.</p>"


@both_eras
async def test_search_and_fetch(hits, site, mode):
    url = site.add("/guide", PAGE)
    hits["retries"] = [(url, "Guide", "It retries.")]
    async with mcp_client(mode=mode, env={"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}) as client:
        assert url in await call(client, "web_search", query="retries", count="5", domains=[""])
        result = await client.call_tool("web_fetch", {"urls": url})
        failed = await client.call_tool("web_fetch", {"url": site.url + "/missing"})
    assert [block.type for block in result.content] == ["text"] and result.structured_content is None
    assert "Żółć 你好 🙂" in result.content[0].text
    assert failed.is_error and "404" in failed.content[0].text


async def test_the_tool_list_is_small_and_every_vendor_can_take_it():
    async with mcp_client() as client:
        tools = (await client.list_tools()).model_dump(by_alias=True, exclude_none=True)["tools"]
    assert [tool["name"] for tool in tools] == ["web_search", "web_fetch", "web_answer", "web_code"]
    assert len(json.dumps(tools)) <= 3200
    for schema in (property for tool in tools for property in tool["inputSchema"]["properties"].values()):
        assert schema.keys() <= {"type", "items", "enum", "description"}
        assert ("items" in schema) == (schema["type"] == "array")


async def test_a_follow_up_needs_only_the_first_text_block_and_any_process(site):
    url = site.add("/", Reply("".join(f"第{number}行\n" for number in range(9000)), type="text/plain"))
    async with mcp_client() as client:
        first = await call(client, "web_fetch", url=url)
    assert len(first.encode()) <= 20_000
    written = re.findall(r'(\w+)=("[^"]*"|\d+)', first.rpartition("web_fetch(")[2])
    async with mcp_client() as client:
        second = await call(client, "web_fetch", **{name: json.loads(value) for name, value in written})
    last_shown, first_next = re.findall(r"第(\d+)行", first)[-1], re.findall(r"第(\d+)行", second)[0]
    assert int(first_next) == int(last_shown) + 1 and len(site.seen) == 1


async def test_a_rejected_call_reaches_no_provider(hits, serve):
    server = serve()
    async with Client({"searxngBaseUrl": server.url}) as web:
        for arguments in ({"query": "a", "count": "many"}, {"query": "a", "provider": "nobody"}, "{broken"):
            assert (await Toolbox(web).call("web_search", arguments)).failed
    assert not server.seen


@both_eras
async def test_a_slow_call_reports_progress_and_can_be_cancelled(site, mode):
    told = asyncio.Queue()

    async def progress(done, total, message):
        told.put_nowait(message)

    async with mcp_client(mode=mode) as client:
        slow = client.call_tool("web_fetch", {"url": site.add("/", site.drip)}, progress_callback=progress)
        slow = asyncio.create_task(slow)
        while await told.get() != "downloading from 127.0.0.1":
            pass
        slow.cancel()
        await asyncio.to_thread(wait_until, lambda: site.connections[0].fileno() < 0)
        assert "three times" in await call(client, "web_fetch", url=site.add("/next", PAGE))


async def test_no_call_waits_for_another(site):
    site["/large"] = (
        "<h1>Large</h1>" + "<p>A paragraph with <a href=/x>a link</a> in it, and words.</p>" * 65_000
    )
    site["/deep"] = "<div>" * 5000 + "At the bottom."
    async with mcp_client() as client:
        urls = [
            *(site.add(f"/drip{n}", site.drip) for n in range(3)),
            site.url + "/large",
            site.url + "/deep",
        ]
        calls = [asyncio.create_task(call(client, "web_fetch", url=url)) for url in urls]
        await asyncio.to_thread(wait_until, lambda: len(site.seen) == 5)
        assert "three times" in await call(client, "web_fetch", url=site.add("/small", PAGE))
        assert "A paragraph" in await calls[3] and "At the bottom." in await calls[4]
        assert all(dripping.cancel() for dripping in calls[:3])


async def test_a_change_of_switches_is_announced_and_enforced():
    announced = asyncio.Event()

    async def on_message(message):
        if getattr(message, "method", "") == "notifications/tools/list_changed":
            announced.set()

    async with mcp_client(mode="legacy", message_handler=on_message) as client:
        await client.list_tools()
        await asyncio.to_thread(cli, "config", "disable", "web_code")
        await announced.wait()
        assert "web_code" not in [tool.name for tool in (await client.list_tools()).tools]
        refused = await client.call_tool("web_code", {"query": "a"})
    assert refused.is_error and "webpith config enable web_code" in refused.content[0].text


async def test_broken_settings_are_told_to_the_model(home):
    home.mkdir()
    (home / "config.json").write_text("{,}")
    async with mcp_client() as client:
        assert (await client.list_tools()).tools
        result = await client.call_tool("web_search", {"query": "a"})
    assert result.is_error and "config.json: line 1" in result.content[0].text


NOISY_LIBRARY = """
import os, webpith.sources.targets as targets, webpith.sources as sources
def noisy(*args, **options):
    print("a warning"), os.write(1, b"from C")
    return targets.parse_target(*args, **options)
sources.parse_target = noisy
from webpith.cli import main
main()
"""


@pytest.mark.parametrize("end", ["close", "terminate", "kill"])
def test_stray_output_misses_the_wire_and_no_worker_outlives_the_server(site, end):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command, env = [COMMAND[0], "-c", NOISY_LIBRARY, "mcp"], os.environ | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(command, env=env, text=True, **pipes) as server:

        def ask(method, **params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}),
                file=server.stdin,
            )
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"]

        ask(
            "initialize",
            protocolVersion="2025-06-18",
            capabilities={},
            clientInfo={"name": "t", "version": "1"},
        )
        assert not ask("tools/call", name="web_fetch", arguments={"url": site.add("/", PAGE)})["isError"]
        workers = psutil.Process(server.pid).children()
        (server.stdin.close if end == "close" else getattr(server, end))()
        assert workers and server.stdout.read() == "" and "from C" in server.stderr.read()
    wait_until(lambda: not any(alive(worker.pid) for worker in workers))

import asyncio
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.standins.exa import Exa
from tests.support.faces import call, cli
from tests.support.processes import wait_until
from tests.support.server import Reply
from tests.team.serving import LEGACY, MODERN, fetching, post, request, team_server, text_of


def plain(text):
    return Reply(text, type="text/plain")


def refuses_connections(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


@pytest.mark.anyio
async def test_the_sdk_client_fetches_in_both_eras_with_progress(site):
    from mcp import Client

    with team_server(WEBPITH_ALLOW=site.host) as team:
        for mode in ("auto", "legacy"):
            told = threading.Event()

            async def progress(*report, told=told):
                told.set()

            url = site.add(f"/{mode}", lambda seen, told=told: plain(f"Told: {told.wait(20)}"))
            async with Client(team.url, mode=mode) as client:
                result = await client.call_tool("web_fetch", {"url": url}, progress_callback=progress)
                assert result.content[0].text.endswith("Told: True")
                assert "Quick" in await call(client, "web_fetch", url=site.add("/quick", plain("Quick")))


@pytest.mark.anyio
async def test_200_clients_at_once_each_get_their_own_page(site):
    site["*"] = lambda seen: plain(f"This is page {seen.path}.")
    with team_server(WEBPITH_ALLOW=site.host) as team:
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        async with httpx2.AsyncClient(limits=limits, timeout=100) as client:
            sendings = [fetching(f"{site.url}/{n}", (MODERN, LEGACY)[n % 2]) for n in range(200)]
            responses = await asyncio.gather(*(client.post(team.url, **sending) for sending in sendings))
    assert [text_of(each).splitlines()[-1] for each in responses] == [
        f"This is page /{n}." for n in range(200)
    ]


def test_past_the_limit_requests_are_refused_until_a_client_leaves(site):
    with team_server("--max-requests", "1", WEBPITH_ALLOW=site.host) as team:
        listening = request("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
        with httpx2.stream("POST", team.url, **listening, timeout=30) as stream:
            for era in (MODERN, LEGACY):
                sending = fetching(site.add(f"/{era}", site.hang), era)
                body = json.dumps(sending["json"])
                head = sending["headers"] | {"Host": "localhost", "Content-Type": "application/json"}
                lines = "".join(f"{k}: {v}\r\n" for k, v in (head | {"Content-Length": len(body)}).items())
                with socket.create_connection(("127.0.0.1", team.port)) as client:
                    client.sendall(f"POST /mcp HTTP/1.1\r\n{lines}\r\n{body}".encode())
                    wait_until(lambda era=era: any(seen.path == f"/{era}" for seen in site.seen))
                    busy = post(team.url, request("tools/list"))
                    assert (busy.status_code, busy.headers["Retry-After"]) == (429, "1")
                wait_until(lambda: post(team.url, request("tools/list")).status_code == 200, 10)
            (team.home / "config.json").write_text('{"tools": {"web_code": {"enabled": false}}}')
            assert any("tools/list_changed" in line for line in stream.iter_lines())


def test_a_stop_lets_running_calls_finish(site):
    release = threading.Event()
    site["*"] = lambda seen: release.wait(30) and plain(f"Late {seen.path}")
    listening = request("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    with team_server(WEBPITH_ALLOW=site.host) as team, ThreadPoolExecutor() as pool:
        with httpx2.stream("POST", team.url, **listening, timeout=30) as stream:
            eras = (MODERN, LEGACY)
            calls = [pool.submit(post, team.url, fetching(f"{site.url}/{era}", era)) for era in eras]
            wait_until(lambda: len(site.seen) == 2)
            team.process.terminate()
            assert '"result"' in stream.read().decode()
        wait_until(lambda: refuses_connections(team.port))
        threading.Timer(1, release.set).start()  # Event streams look for a stop twice a second.
        assert [text_of(each.result()).splitlines()[-1] for each in calls] == [f"Late /{era}" for era in eras]
        assert team.process.wait(20) == 0
        assert len(team.log.splitlines()) == 1


def test_a_second_signal_stops_at_once(site):
    with team_server(WEBPITH_ALLOW=site.host) as team, ThreadPoolExecutor() as pool:
        pool.submit(post, team.url, fetching(site.add("/", site.hang)))
        wait_until(lambda: site.seen)
        team.process.terminate()
        wait_until(lambda: refuses_connections(team.port))
        team.process.terminate()
        assert team.process.wait(15) == 0
        assert "Traceback" not in team.log, team.log


def test_a_port_in_use_is_named(site):
    done = cli("mcp", "--http", site.host)
    assert done.returncode == 1 and f"Cannot listen on {site.host}" in done.stderr


def test_a_review_is_never_opened_for_a_remote_client():
    exa = Exa()
    call = {"name": "web_search", "arguments": {"query": "tides", "workflow": "summary-review"}}
    try:
        with team_server(**exa.env, WEBPITH_PROVIDERS="exa") as team:
            text = text_of(post(team.url, request("tools/call", call)))
    finally:
        exa.close()
    assert "no review page" in text and "tides" in text

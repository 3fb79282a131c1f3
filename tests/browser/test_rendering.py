import asyncio
import os
import socket
import threading
import time

import pytest

from tests.support import needs
from tests.support.faces import call, cli, mcp_client
from tests.support.server import Reply
from webpith import Client, Kind, WebpithError

pytestmark = pytest.mark.anyio
VUE = "/usr/share/javascript/vue/vue.min.js"
TEXT = "The night ferry leaves the north pier at eleven and takes bicycles."
SHOW = f"app.innerHTML = '<h1>Ferries</h1><p>{TEXT}</p>';"


def shell(script):
    return f"<title>App</title><div id=app></div><script>{script}</script>"


def browsers():
    return {line.split()[0] for line in os.popen("ps -A -ww -o pid,args") if marker() in line}


def marker():
    return os.environ["TMPDIR"]


@pytest.fixture
def chromium(tmp_path_factory, monkeypatch):
    """The browser's profile lands in a folder of this test, by which its processes are known."""
    needs(program="chromium", module="playwright")
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("b")))
    monkeypatch.setenv("WEBPITH_BROWSER_SANDBOX", "0")


async def failure(url, settings=None):
    async with Client(settings) as web:
        with pytest.raises(WebpithError) as caught:
            await web.fetch(url)
    return caught.value


@pytest.mark.parametrize(
    ("settings", "said"),
    [({"enabled": False}, "browser.enabled"), ({"path": "/no/such"}, "browser.path|\\[browser\\]")],
)
async def test_without_a_browser_the_error_says_what_to_do(site, settings, said):
    async with Client({"browser": settings}) as web:
        with pytest.raises(WebpithError, match=f"needs JavaScript.*({said})") as caught:
            await web.fetch(site.add("/", shell(SHOW)))
    assert caught.value.kind is Kind.NEEDS_SCRIPT


async def test_a_missing_extra_is_named(site, monkeypatch):
    monkeypatch.setattr("webpith.sources.browser.find_spec", lambda name: None)
    assert "[browser]" in str(await failure(site.add("/", shell(SHOW))))


@pytest.mark.system
def test_a_vue_app_that_loads_its_data_late(chromium, site):
    site["/vue.js"] = Reply(needs(path=VUE).read_bytes(), type="text/javascript")
    site["/data"] = lambda seen: (
        time.sleep(1) or [{"pier": "North", "time": "23:00"}, {"pier": "Żółć", "time": "6:15"}]
    )
    app = """new Vue({el: '#app', data: {rows: []},
        async created() { this.rows = await (await fetch('/data')).json() },
        template: `<main><h1>Ferries</h1><p>All crossings take bicycles.</p><table><tr><th>Pier</th>
        <th>Time</th></tr><tr v-for="row in rows"><td>{{row.pier}}</td><td>{{row.time}}</td></tr>
        </table></main>`})"""
    shown = cli("fetch", site.add("/", "<script src=/vue.js></script>" + shell(app)), "--tokens", 500).stdout
    assert "via browser" in shown and "| North | 23:00 |" in shown and "| Żółć | 6:15 |" in shown
    assert not browsers() and not os.listdir(marker())


@pytest.mark.system
async def test_pages_share_no_state_and_shadow_roots_and_timers_are_followed(chromium, site):
    remember = "app.append(' Visits: ' + (localStorage.n = (+localStorage.n || 0) + 1) + document.cookie);"
    shadow = (
        f"app.attachShadow({{mode: 'open'}}).innerHTML = '<p>{TEXT}</p><slot></slot>'; app.append('Slotted.')"
    )
    site["*"] = shell(SHOW + remember + "document.cookie = 'seen=1'")
    site["/shadow"] = shell(f"setTimeout(() => {{ {shadow} }}, 900)")
    async with Client() as web:
        for path in ("/a", "/b"):
            assert (await web.fetch(site.url + path)).markdown.endswith("Visits: 1")
        assert (await web.fetch(f"{site.url}/shadow")).markdown == f"{TEXT}\n\nSlotted."


@pytest.mark.system
async def test_no_request_of_a_page_passes_the_guard(chromium, site, serve):
    other = serve()
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        stun = f"127.0.0.1:{udp.getsockname()[1]}"
        script = f"""{SHOW} fetch('{other.url}/a'); fetch('http://localhost:{other.port}/b'); fetch('/hop');
            new WebSocket('ws://{other.host}/'); navigator.sendBeacon('{other.url}/c');
            app.append(Object.assign(document.createElement('iframe'), {{src: '{other.url}/d'}}));
            new Worker(URL.createObjectURL(new Blob(["fetch('{other.url}/e')"])));
            window.open('{other.url}/f');
            const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{stun}'}},
                {{urls: 'turn:{other.host}?transport=tcp', username: 'a', credential: 'b'}}]}});
            peer.createDataChannel('x'); peer.setLocalDescription();
            new WebTransport('https://{stun}/');"""
        site["/hop"] = Reply(status=302, headers={"Location": other.url})
        site["/away"] = shell(f"setTimeout(() => location.assign('{other.url}/'), 50)")
        async with Client() as web:
            document = await web.fetch(site.add("/", shell(script)))
            with pytest.raises(WebpithError, match="not a public address"):
                await web.fetch(f"{site.url}/away")
        assert TEXT in document.markdown and "may be missing" in document.notes[-1]
        assert not other.connections
        udp.setblocking(False)
        with pytest.raises(BlockingIOError):
            udp.recv(1)


@pytest.mark.system
async def test_the_browser_uses_the_proxy_and_sends_nothing_of_its_own(chromium, serve, monkeypatch):
    proxy = serve()
    proxy["*"] = shell(
        SHOW + "app.innerHTML += '<form><input name=email><input name=city><input name=zip></form>'"
    )
    monkeypatch.setenv("ALL_PROXY", proxy.url)
    async with Client() as web:
        assert TEXT in (await web.fetch("http://app.test/")).markdown
    assert len(proxy.seen) == len(proxy.connections)
    assert all(seen.target.startswith("http://app.test/") for seen in proxy.seen)


@pytest.mark.system
async def test_over_mcp_and_nothing_outlives_the_server(chromium, site):
    async with mcp_client() as client:
        assert TEXT in await call(client, "web_fetch", url=site.add("/", shell(SHOW)))
    for _ in range(100):
        if not browsers():
            break
        await asyncio.sleep(0.1)
    assert not browsers()


@pytest.mark.system
async def test_a_page_that_stays_empty_is_an_error(chromium, site, monkeypatch):
    monkeypatch.setattr("webpith.sources.browser.visit._PATIENCE", 1)
    error = await failure(site.add("/", shell("throw new Error()")))
    assert error.kind is Kind.NEEDS_SCRIPT and "stayed empty" in str(error)


@pytest.mark.system
async def test_cancelling_ends_a_browser_that_is_stuck(chromium, site):
    stuck = threading.Event()
    site["/stuck"] = lambda seen: stuck.set() or ""
    script = "const r = new XMLHttpRequest(); r.open('GET', '/stuck', false); r.send(); while (true);"
    async with Client() as web:
        fetching = asyncio.ensure_future(web.fetch(site.add("/", shell(script))))
        assert await asyncio.to_thread(stuck.wait, 60) and browsers()
        fetching.cancel()
        await asyncio.wait([fetching])
        assert not browsers()


@pytest.mark.system
async def test_each_route_of_an_app_is_a_page_of_its_own(site, chromium):
    url = site.add("/", shell(f"app.innerHTML = `<h1>Route ${{location.hash}}</h1><p>{TEXT}</p>`"))
    async with Client() as web:
        for route in ("#/fares", "#/times"):
            text = await web.read(url + route)
            assert f"Route {route}" in text.replace("\\", "") and "no anchor" not in text

import asyncio
from base64 import b64encode

import pytest

from tests.support.server import Reply, closed_port
from webpith import Client, Kind, WebpithError
from webpith.config.load import Config
from webpith.net.proxies import Proxies

pytestmark = pytest.mark.anyio


@pytest.fixture
def proxy(serve):
    server = serve()
    server["*"] = Reply("through the proxy", type="text/plain")
    return server


async def test_the_proxy_resolves_the_name_and_a_blank_setting_does_not_switch_it_off(proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://me:p%40ss-word@{proxy.host}")
    async with Client({"proxy": ""}) as web:
        assert (await web.fetch("http://unresolvable.test/a?b=1")).markdown == "through the proxy"
    assert proxy.seen[0].target == "http://unresolvable.test/a?b=1"
    assert proxy.seen[0].headers["Proxy-Authorization"] == "Basic " + b64encode(b"me:p@ss-word").decode()


async def test_https_and_searches_go_through_the_proxy(monkeypatch):
    asked = []

    async def refuse(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).split(b" HTTP")[0])
        writer.write(b"HTTP/1.1 407 Login\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1") as server:
        monkeypatch.setenv("HTTPS_PROXY", f"127.0.0.1:{server.sockets[0].getsockname()[1]}")
        async with Client({"searxngBaseUrl": "https://search.test"}) as web:
            with pytest.raises(WebpithError, match=r"proxy would not connect to page\.test: 407"):
                await web.fetch("https://page.test/")
            with pytest.raises(WebpithError, match="407"):
                await web.search("anything", provider="searxng")
    assert asked[:2] == [b"CONNECT page.test:443", b"CONNECT search.test:443"]


async def test_socks_means_socks5_and_odd_exemptions_only_warn(monkeypatch, caplog):
    asked = []

    async def socks(reader, writer):
        await reader.readexactly(3)
        writer.write(b"\x05\x00")
        length = (await reader.readexactly(5))[4]
        asked.append((await reader.readexactly(length + 2))[:-2])
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nsocks")
        writer.close()

    async with await asyncio.start_server(socks, "127.0.0.1") as server:
        monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        monkeypatch.setenv("NO_PROXY", "localhost,[::1],fd00::/8,<local>")
        async with Client() as web:
            assert (await web.fetch("http://page.test/")).markdown == "socks"
    assert asked == [b"page.test"]
    assert [record.getMessage() for record in caplog.records] == [
        "NO_PROXY entry '<local>' is not a host or range; ignored."
    ]


@pytest.mark.parametrize(
    ("host", "port", "direct"),
    [
        ("corp.test", 80, True),
        ("wiki.corp.test", 80, True),
        ("notcorp.test", 80, False),
        ("10.2.3.4", 80, True),
        ("fd00::5", 80, True),
        ("db.test", 5432, True),
        ("db.test", 80, False),
        ("localhost", 80, True),
    ],
)
def test_no_proxy(monkeypatch, host, port, direct):
    monkeypatch.setenv("http_proxy", "proxy.test:3128")
    monkeypatch.setenv("no_proxy", ".corp.test, 10.0.0.0/8,fd00::/8,db.test:5432")
    assert (Proxies(Config()).choose("http", host, port) is None) is direct


@pytest.mark.parametrize("host", ["10.0.0.5", "167772165", "internal.test"])
async def test_a_proxy_is_no_way_around_the_guard(proxy, dns, host):
    dns({"internal.test": "10.0.0.5"})
    async with Client({"proxy": proxy.url}) as web:
        with pytest.raises(WebpithError) as caught:
            await web.fetch(f"http://{host}/")
    assert caught.value.kind is Kind.GUARDED
    assert not proxy.connections


@pytest.mark.parametrize(
    "address",
    ["ftp://me:s3cret@proxy.test", f"http://me:s3cret@127.0.0.1:{closed_port()}"],
    ids=["scheme", "down"],
)
async def test_a_bad_proxy_is_named_without_its_password(address):
    async with Client({"proxy": address}) as web:
        with pytest.raises(WebpithError, match="proxy") as caught:
            await web.fetch("http://page.test/")
    assert "s3cret" not in str(caught.value)

import asyncio
import ssl
from base64 import b64encode
from contextlib import asynccontextmanager

import httpx2
import pytest
import trustme

from tests.support.server import closed_port
from webpith.errors import Kind
from webpith.net.gate import open_gate

pytestmark = pytest.mark.anyio
AUTHORITY = trustme.CA()


@pytest.fixture
def secure(serve):
    AUTHORITY.issue_cert("page.test", "127.0.0.1").configure_cert(
        tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    )
    server = serve(tls=tls)
    server["/"] = "secure"
    return server


@asynccontextmanager
async def child(rt, trusted=()):
    AUTHORITY.configure_trust(tls := ssl.create_default_context())
    async with open_gate(rt.http, trusted) as gate, httpx2.AsyncClient(proxy=gate.url, verify=tls) as client:
        yield client, gate


async def splice(reader, writer, port):
    async def pump(source, sink):
        while data := await source.read(65536):
            sink.write(data)
        sink.close()

    far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
    await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer), return_exceptions=True)


async def test_allowed_and_trusted_hosts_pass_and_others_get_no_connection(runtime, site, secure, serve):
    other = serve()
    site["/up"] = lambda seen: seen.body[::-1]
    async with child(runtime(), [secure.url]) as (client, gate):
        assert (
            await client.post(f"{site.url}/up?ids[]=1&q=a%2Fb", content=b"ab" * 99999)
        ).content == b"ba" * 99999
        assert (await client.get(other.url)).status_code == 502
        assert (await client.get(secure.url)).text == "secure"
        with pytest.raises(httpx2.ProxyError):
            await client.get(f"https://{other.host}")
    assert site.seen[0].target == "/up?ids[]=1&q=a%2Fb" and not other.connections
    assert [error.kind for error in gate.errors] == [Kind.GUARDED] * 2


async def test_a_kept_connection_does_not_carry_a_request_for_another_host(runtime, site):
    site["*"] = "ok"
    async with open_gate(runtime().http) as gate:
        reader, writer = await asyncio.open_connection("127.0.0.1", int(gate.url.rpartition(":")[2]))
        writer.write(f"GET {site.url}/ HTTP/1.1\r\nHost: {site.host}\r\n\r\n".encode())
        assert b"Connection: close" in await reader.read()
        writer.close()


async def test_a_dead_host_is_named(runtime):
    url = f"http://127.0.0.1:{closed_port()}"
    async with child(runtime(), [url]) as (client, gate):
        await client.get(url)
    assert "Connection refused" in str(gate.errors[0])


async def test_through_an_http_proxy_with_a_login(runtime, serve, secure):
    heads = []

    async def proxy(reader, writer):
        heads.append(head := await reader.readuntil(b"\r\n\r\n"))
        if b"Proxy-Authorization: Basic " + b64encode(b"me:p@ss-word") not in head:
            writer.write(b"HTTP/1.1 407 Login\r\nContent-Length: 0\r\n\r\n")
        elif head.startswith(b"CONNECT"):
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await splice(reader, writer, secure.port)
        else:
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nplain")
        writer.close()

    async with await asyncio.start_server(proxy, "127.0.0.1") as server:
        host = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with child(runtime({"proxy": f"http://me:p%40ss-word@{host}"})) as (client, _):
            assert (await client.get("https://page.test/")).text == "secure"
            assert (await client.get("http://page.test/a")).text == "plain"
        async with child(runtime({"proxy": host})) as (client, gate):
            with pytest.raises(httpx2.ProxyError):
                await client.get("https://page.test/")
    assert [head.split(b" HTTP")[0] for head in heads[:2]] == [
        b"CONNECT page.test:443",
        b"GET http://page.test/a",
    ]
    assert "proxy would not connect to page.test: 407" in str(gate.errors[0])


@pytest.mark.parametrize("password", ["p-word", "wrong!"])
async def test_through_a_socks_proxy_with_a_login(runtime, secure, password):
    asked = []

    async def socks(reader, writer):
        await reader.readexactly(3)
        writer.write(b"\x05\x02")
        good = await reader.readexactly(11) == b"\x01\x02me\x06p-word"
        writer.write(b"\x01\x00" if good else b"\x01\x01")
        if good:
            length = (await reader.readexactly(5))[4]
            asked.append((await reader.readexactly(length + 2))[:-2])
            writer.write(b"\x05\x00\x00\x01" + bytes(6))
            await splice(reader, writer, secure.port)
        writer.close()

    async with await asyncio.start_server(socks, "127.0.0.1") as server:
        proxy = f"socks5://me:{password}@127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with child(runtime({"proxy": proxy})) as (client, gate):
            if password == "p-word":
                assert (await client.get("https://page.test/")).text == "secure" and asked == [b"page.test"]
            else:
                assert (await client.get("http://page.test/")).status_code == 502
                assert "Check its login" in str(gate.errors[0])

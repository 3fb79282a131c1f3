"""A short-lived proxy on loopback that puts child programs behind the address guard.

A browser, git or a downloader is told to use it. It then dials for them, through the user's own proxy
if there is one.
"""

import asyncio
from base64 import b64encode
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from urllib.parse import SplitResult, urlsplit

import httpcore2
from socksio import socks5

from ..errors import WebpithError
from .dial import Dialler, check_for_proxy
from .http import Http, translated
from .proxies import login_of, port_of

Upstream = httpcore2.AsyncNetworkStream
_HOP_HEADERS = (b"connection:", b"proxy-", b"keep-alive:")


class Gate:
    def __init__(self, http: Http, trusted: Iterable[str]) -> None:
        self.url = ""
        self.errors: list[WebpithError] = []
        """Why connections were refused or failed. The child sees only a status."""
        self._http = http
        self._trusted = {_endpoint(urlsplit(url)) for url in trusted}
        self._relays: set[asyncio.Task[None]] = set()

    def env(self, base: Mapping[str, str]) -> dict[str, str]:
        """An environment in which this gate is the only proxy, with no exemptions."""
        env = {name: value for name, value in base.items() if not name.lower().endswith("_proxy")}
        names = ("http_proxy", "https_proxy", "all_proxy")
        return env | dict.fromkeys((*names, *map(str.upper, names)), self.url)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        relay = asyncio.create_task(self._relay(reader, writer))
        self._relays.add(relay)
        relay.add_done_callback(self._relays.discard)
        relay.add_done_callback(lambda _: writer.close())

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError, EOFError, asyncio.LimitOverrunError, httpcore2.NetworkError):
            line, *headers = (await reader.readuntil(b"\r\n\r\n"))[:-4].split(b"\r\n")
            method, target, version = line.decode("ascii").split(" ")
            tunnel = method == "CONNECT"
            url = urlsplit(f"https://{target}" if tunnel else target)
            host, port = _endpoint(url)
            try:
                proxy = self._http.proxies.choose(url.scheme, host, port)
                with translated(host, proxy):
                    upstream = await self._dial(host, port, proxy, tunnel)
            except WebpithError as error:
                self.errors.append(error)
                writer.write(b"HTTP/1.1 502 Refused\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
                return
            try:
                if tunnel:
                    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    # One request a connection: the next might be for a host that was not checked.
                    headers = [header for header in headers if not header.lower().startswith(_HOP_HEADERS)]
                    headers.append(b"Connection: close")
                    if proxy and proxy.scheme.startswith("http"):
                        headers += _login_header(proxy)
                    else:
                        target = url._replace(scheme="", netloc="", path=url.path or "/").geturl()
                    await upstream.write(_head(f"{method} {target} {version}", headers))
                await _splice(reader, writer, upstream, closing=not tunnel)
            finally:
                await upstream.aclose()

    async def _dial(self, host: str, port: int, proxy: SplitResult | None, tunnel: bool) -> Upstream:
        guard = None if (host, port) in self._trusted else self._http.guard
        if guard:
            guard.check_name(host)
        if not proxy:
            return await Dialler(guard).connect_tcp(host, port)
        if guard:
            await check_for_proxy(guard, host, port, proxy)
        upstream = await Dialler(None).connect_tcp(proxy.hostname or "", port_of(proxy))
        try:
            if proxy.scheme == "https":
                upstream = await upstream.start_tls(self._http.tls(), proxy.hostname)
            if not proxy.scheme.startswith("http"):
                await _socks_connect(upstream, host, port, login_of(proxy))
            elif tunnel:
                await _http_connect(upstream, host, port, proxy)
        except BaseException:
            await upstream.aclose()
            raise
        return upstream


def _endpoint(url: SplitResult) -> tuple[str, int]:
    return url.hostname or "", url.port or (443 if url.scheme == "https" else 80)


async def _socks_connect(upstream: Upstream, host: str, port: int, login: tuple[bytes, bytes] | None) -> None:
    connection = socks5.SOCKS5Connection()
    methods = socks5.SOCKS5AuthMethod
    steps = [
        socks5.SOCKS5AuthMethodsRequest([methods.USERNAME_PASSWORD if login else methods.NO_AUTH_REQUIRED]),
        *([socks5.SOCKS5UsernamePasswordRequest(*login)] if login else []),
        socks5.SOCKS5CommandRequest.from_address(socks5.SOCKS5Command.CONNECT, (host, port)),
    ]
    states = socks5.SOCKS5State
    for step in steps:
        if isinstance(step, socks5.SOCKS5CommandRequest):
            ready = connection.state is states.CLIENT_AUTHENTICATED
        else:
            ready = step is steps[0] or connection.state is states.CLIENT_WAITING_FOR_USERNAME_PASSWORD
        if not ready:
            raise httpcore2.ProxyError("SOCKS login refused")
        connection.send(step)
        await upstream.write(connection.data_to_send())
        connection.receive_data(await upstream.read(4096))
    if connection.state is not states.TUNNEL_READY:
        raise httpcore2.ProxyError("SOCKS refusal")


def _head(line: str, headers: list[bytes]) -> bytes:
    return b"\r\n".join([line.encode(), *headers, b"\r\n"])


def _login_header(proxy: SplitResult) -> list[bytes]:
    login = login_of(proxy)
    return [b"Proxy-Authorization: Basic " + b64encode(b":".join(login))] if login else []


async def _http_connect(upstream: Upstream, host: str, port: int, proxy: SplitResult) -> None:
    """The reply is read here, so that a refusal gets its reason and the child no prompt for a login."""
    target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    await upstream.write(
        _head(f"CONNECT {target} HTTP/1.1", [f"Host: {target}".encode(), *_login_header(proxy)])
    )
    reply = b""
    while b"\r\n\r\n" not in reply and len(reply) < 1 << 16 and (data := await upstream.read(4096)):
        reply += data
    status = reply.partition(b"\r\n")[0].partition(b" ")[2].decode(errors="replace")[:80]
    if not status.startswith("2"):
        raise httpcore2.ProxyError(status or "no answer")


async def _splice(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, upstream: Upstream, *, closing: bool
) -> None:
    async def outward() -> None:
        while data := await reader.read(1 << 16):
            await upstream.write(data)

    async def inward() -> None:
        announce = closing  # The child must be told not to send another request on this connection.
        while data := await upstream.read(1 << 16):
            if announce and not data.startswith(b"HTTP/1.1 1") and b"\r\n" in data:
                data, announce = data.replace(b"\r\n", b"\r\nProxy-Connection: close\r\n", 1), False
            writer.write(data)
            await writer.drain()

    pumps = [asyncio.create_task(outward()), asyncio.create_task(inward())]
    try:
        await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for pump in pumps:
            pump.cancel()
        await asyncio.gather(*pumps, return_exceptions=True)


@asynccontextmanager
async def open_gate(http: Http, trusted: Iterable[str] = ()) -> AsyncIterator[Gate]:
    """A gate for the length of the block. The origins of the `trusted` URLs are exempt from the guard."""
    gate = Gate(http, trusted)
    server = await asyncio.start_server(gate._accept, "127.0.0.1", 0)
    gate.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    try:
        yield gate
    finally:
        server.close()
        for relay in gate._relays:
            relay.cancel()
        await asyncio.gather(*gate._relays, return_exceptions=True)

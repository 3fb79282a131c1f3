"""Opening connections. A name is resolved once, and only addresses that passed the guard are dialled."""

import asyncio
import ipaddress
import socket
import threading
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from urllib.parse import SplitResult

import httpcore2

from ..errors import Kind, WebpithError
from .guard import FAKE_IP, Address, Guard, literal_address

_SECONDS_PER_ADDRESS = 1.5  # While other addresses remain, as when IPv6 is advertised but broken.
_SECONDS_TO_RESOLVE_FOR_PROXY = 0.5


async def resolve(host: str) -> list[Address]:
    if address := literal_address(host):
        return [address]
    found: Future[list[Address]] = Future()
    found.set_running_or_notify_cancel()

    def look_up() -> None:
        try:
            rows = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            found.set_result(list(dict.fromkeys(ipaddress.ip_address(row[4][0]) for row in rows)))
        except (OSError, ValueError) as error:
            found.set_exception(_unresolved(host, error))

    # A daemon thread, since a lookup cannot be cancelled and one in the loop's pool would delay the exit.
    threading.Thread(target=look_up, daemon=True).start()
    return await asyncio.wrap_future(found)


def _unresolved(host: str, error: Exception) -> WebpithError:
    if getattr(error, "errno", None) == socket.EAI_AGAIN:
        message = f"Cannot look up {host}: no network, or DNS does not answer. Retry once online."
    else:
        message = (
            f"Unknown host name {host}. Check the spelling and the network; a retry alone will not help."
        )
    return WebpithError(message, Kind.NETWORK)


async def check_for_proxy(guard: Guard, host: str, port: int, proxy: SplitResult) -> None:
    """Guard a host that a proxy will resolve, as far as this machine can see. Dead DNS is no obstacle."""
    addresses = [literal] if (literal := literal_address(host)) else []
    if not addresses and proxy.scheme != "socks5h":  # That scheme asks that no name be looked up here.
        with suppress(WebpithError, TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_RESOLVE_FOR_PROXY):
                addresses = [address for address in await resolve(host) if address not in FAKE_IP]
    for address in addresses:
        guard.check(host, port, address)


class Dialler(httpcore2.AsyncNetworkBackend):
    """With no guard it dials anything: for proxies and provider endpoints that the user chose."""

    def __init__(self, guard: Guard | None) -> None:
        self._guard = guard
        self._backend = httpcore2.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore2.SOCKET_OPTION] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        addresses = await resolve(host)
        if guard := self._guard:
            permitted = [address for address in addresses if guard.permits(host, port, address)]
            if not permitted:
                guard.check(host, port, addresses[0])
            addresses = permitted
        # The second try is of the other family, if the host has both.
        first, *rest = addresses
        *early, last = [first, *sorted(rest, key=lambda address: address.version == first.version)][:4]
        for address in early:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return await self._backend.connect_tcp(str(address), port, _SECONDS_PER_ADDRESS)
        return await self._backend.connect_tcp(str(last), port)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

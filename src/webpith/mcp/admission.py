"""Which HTTP requests reach the protocol: the right host, origin and token, within the limits."""

import asyncio
import hmac
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from mcp_types import INVALID_REQUEST
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1 << 20
BODY_SECONDS = 30


def host_of(address: str) -> str:
    """The name in `name`, `name:port` or a URL; empty if there is none."""
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"//{address}")
        if parts.username is None:
            return (parts.hostname or "").rstrip(".")
    return ""


def _literal(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(host)
    return None


def is_loopback(host: str) -> bool:
    address = _literal(host)
    return address.is_loopback if address else host == "localhost"


def _refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    body = {"jsonrpc": "2.0", "id": None, "error": {"code": INVALID_REQUEST, "message": message}}
    return JSONResponse(body, status, headers)


def _listens(headers: Headers) -> bool:
    """A stream of change notices is idle, and the SDK limits those itself. It also checks this header."""
    modern = headers.get("mcp-protocol-version") in MODERN_PROTOCOL_VERSIONS
    return modern and headers.get("mcp-method") == "subscriptions/listen"


class Admission:
    """Serves /health itself, and passes on to `app` the requests for /mcp that it admits."""

    def __init__(self, app: ASGIApp, *, token: str, hosts: Iterable[str], max_requests: int) -> None:
        self._app = app
        self._token = token.encode()
        self._hosts = {host_of(host) for host in hosts} - {""}
        self._max_requests = max_requests
        self._running = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if answer := self._own_answer(scope["path"].rstrip("/"), headers):
            await answer(scope, receive, send)
            return
        weight = 0 if _listens(headers) else 1
        self._running += weight
        try:
            await self._pass_on(scope, receive, send)
        finally:
            self._running -= weight

    def _own_answer(self, path: str, headers: Headers) -> Response | None:
        if path == "/health":  # Probes send neither a token nor the public name.
            return JSONResponse({"status": "ok"})
        if path != "/mcp":
            return _refusal(404, "Nothing is here. The MCP endpoint is /mcp.")
        # DNS rebinding needs a name, so any address will do as the Host.
        host = host_of(headers.get("host", ""))
        if not (self._known(host) or _literal(host)):
            return _refusal(421, "Unknown Host. To use this name, start the server with --allow-host NAME.")
        if not all(self._known(host_of(origin)) for origin in headers.getlist("origin")):
            return _refusal(403, "Unknown Origin. To allow it, start the server with --allow-host NAME.")
        if self._token and not self._has_token(headers):
            advice = "Send the server's WEBPITH_TOKEN as: Authorization: Bearer TOKEN"
            return _refusal(401, f"Missing or wrong token. {advice}", {"WWW-Authenticate": "Bearer"})
        if self._running >= self._max_requests:
            busy = f"The server is at its limit of {self._max_requests} requests at once. Retry in a second."
            return _refusal(429, busy, {"Retry-After": "1"})
        return None

    def _known(self, host: str) -> bool:
        return host in self._hosts or is_loopback(host)

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(
            token.strip().encode("latin-1"), self._token
        )

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A body that never ends must not keep its place for ever."""
        try:
            async with asyncio.timeout(BODY_SECONDS) as clock:

                async def receive_in_time() -> Message:
                    message = await receive()
                    if not message.get("more_body") and clock.when() and not clock.expired():
                        clock.reschedule(None)
                    return message

                await self._app(scope, receive_in_time, send)
        except TimeoutError:
            late = _refusal(408, f"The request's body took over {BODY_SECONDS} s.", {"Connection": "close"})
            await late(scope, receive, send)

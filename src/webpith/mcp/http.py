"""Serving a team over stateless Streamable HTTP."""

import asyncio
import re
import signal
import socket
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from ..errors import Kind, WebpithError
from ..redaction import remember
from ..runtime import Access, Runtime
from ..toolsets.toolbox import Toolbox
from .admission import MAX_BODY_BYTES, Admission, is_loopback
from .server import ToolServer

_DRAIN_SECONDS = 25  # Kubernetes kills after 30.
_KEEP_ALIVE_SECONDS = 75  # Longer than proxies keep a connection, so that they are the side to close it.
_ADDRESS = re.compile(r"(?:http://)?(?:(?:\[(.+)\]|([^:/]*)):)?([0-9]{1,5})(?:/|/mcp/?)?")


def listening_address(text: str, token: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(text.strip())
    if not match or int(match[3]) > 65535:
        raise WebpithError(f"--http takes HOST:PORT, such as 127.0.0.1:8000 or [::1]:8000, not {text!r}.")
    host = (match[1] or match[2] or "127.0.0.1").lower()
    if not token and not is_loopback(host):
        raise WebpithError(
            f"Not listening on {host} without a token: anyone who reaches it could spend your keys. "
            "Set WEBPITH_TOKEN to a long random secret, or listen on 127.0.0.1.",
            Kind.CONFIG,
        )
    return host, int(match[3])


def _bind(host: str, port: int) -> socket.socket:
    try:
        plain = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise WebpithError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another address.", Kind.CONFIG
        ) from None
    # asyncio turns Nagle's algorithm off only on sockets that name their protocol.
    return socket.socket(plain.family, plain.type, socket.IPPROTO_TCP, plain.detach())


def _allow_many_connections() -> None:
    """The usual soft limit, 256 or 1,024 open files, is below what the request limit admits."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, tools: ToolServer) -> None:
        super().__init__(config)
        self._tools = tools
        self._hurry = False

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn's own handler would make the SDK's event streams drop the replies that are on their way."""

        def stop(number: int, frame: object) -> None:
            self._hurry, self.should_exit = self.should_exit, True

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._tools.listeners.close()
        draining = asyncio.create_task(super().shutdown(sockets))
        give_up = time.monotonic() + _DRAIN_SECONDS
        while not (await asyncio.wait([draining], timeout=0.1))[0]:
            if self._hurry or time.monotonic() > give_up:
                for connection in list(self.server_state.connections):
                    connection.transport.abort()  # Its call is cancelled, as when any client leaves.


async def serve_http(
    address: str, toolset: str | None, *, details: bool, hosts: Sequence[str], max_requests: int
) -> None:
    rt = Runtime(access=Access.REMOTE)
    token = rt.env.pop("WEBPITH_TOKEN", "").strip()
    remember(token)
    host, port = listening_address(address, token)
    tools = ToolServer(Toolbox(rt, toolset or rt.config.settings.toolset), details=details)
    # No tool mirrors an argument in a header. Without this the SDK would list the tools on every call.
    tools.server.get_tool_input_schema = lambda name: None
    manager = StreamableHTTPSessionManager(tools.server, stateless=True, max_request_body_size=MAX_BODY_BYTES)
    config = uvicorn.Config(
        Admission(manager.handle_request, token=token, hosts=[host, *hosts], max_requests=max_requests),
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS + 2,
    )
    _allow_many_connections()
    server, listener = _Server(config, tools), _bind(host, port)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/mcp"
    watching = asyncio.create_task(tools.announce_changes())
    try:
        async with manager.run():
            with server.capture_signals():
                print(f"Serving {url} ({'token required' if token else 'no token'})", file=sys.stderr)
                await server.serve([listener])
    finally:
        watching.cancel()
        await tools.cancel_calls()
        await rt.aclose()

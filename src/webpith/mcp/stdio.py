"""Serving one host over standard input and output."""

import asyncio
import os
import signal
from contextlib import suppress

from mcp.server.stdio import stdio_server

from ..runtime import Access, Runtime
from ..toolsets.toolbox import Toolbox
from .server import ToolServer


async def serve_stdio(toolset: str | None, *, details: bool) -> None:
    rt = Runtime(access=Access.AGENT)
    tools = ToolServer(Toolbox(rt, toolset), details=details)

    async def talk() -> None:
        async with stdio_server() as (incoming, outgoing):
            await tools.server.run(incoming, outgoing, tools.options())

    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    talking = asyncio.create_task(talk())
    talking.add_done_callback(lambda _: stop.set())
    watching = asyncio.create_task(tools.announce_changes())
    await stop.wait()
    watching.cancel()
    await tools.cancel_calls()
    await rt.aclose()
    if not talking.done():
        os._exit(0)  # The SDK reads standard input in a thread that nothing can interrupt.
    talking.result()

"""The protocol's handlers, the same over stdio and HTTP."""

import asyncio
import gc
import time
from base64 import b64encode
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler
from mcp.shared.subscriptions import ToolsListChanged
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from ..calls import reporting
from ..render.frame import Reply, one_line
from ..toolsets.toolbox import Toolbox
from ..version import VERSION

Context = ServerRequestContext[Any, Any]

_QUIET_SECONDS = 0.5  # A call that ends sooner reports no progress.
_HEARTBEAT_SECONDS = 5  # Hosts restart a call's clock at each report.
_WATCH_SECONDS = 0.5


class ToolServer:
    """With `details`, a result also carries diagnostics as structured content, for hosts that hide it."""

    def __init__(self, toolbox: Toolbox, *, details: bool = False) -> None:
        # All that is loaded by now stays. A lasting process must collect the rest sooner than a command does.
        gc.freeze()
        gc.set_threshold(5000, 10, 10)
        self._toolbox = toolbox
        self._details = details
        self._bus = InMemorySubscriptionBus()
        self._handshake_session: ServerSession | None = None
        self._calls: set[asyncio.Task[Reply]] = set()
        self.listeners = ListenHandler(self._bus)
        self.server: Server[Any] = Server(
            "webpith",
            version=VERSION,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_subscriptions_listen=self.listeners,
        )

    def options(self) -> InitializationOptions:
        return self.server.create_initialization_options(NotificationOptions(tools_changed=True))

    async def _list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS and context.request is None:
            self._handshake_session = context.session
        tools = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.schema(),
                annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
            )
            for tool in self._toolbox.tools()
        ]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        started = time.monotonic()
        reply = await self._with_progress(context, self._toolbox.call(params.name, params.arguments or {}))
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=reply.text)]
        content += [
            types.ImageContent(type="image", data=b64encode(image.data).decode(), mime_type=image.mime)
            for image in reply.images
        ]
        result = types.CallToolResult(content=content, is_error=reply.failed)
        if self._details:
            result.structured_content = {"seconds": round(time.monotonic() - started, 3), **reply.details}
        return result

    async def _with_progress(self, context: Context, call: Coroutine[Any, Any, Reply]) -> Reply:
        stages = {"pinned": "", "latest": "working"}

        def note(doing: str, must_see: bool) -> None:
            stages["pinned" if must_see else "latest"] = doing

        # A task of its own is cancelled once, so its clean-up can await. The SDK's scope would forbid that.
        with reporting(note):
            task = asyncio.create_task(call)
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        reports, told, told_at = 0, "", 0.0
        try:
            while not (await asyncio.wait([task], timeout=_QUIET_SECONDS))[0]:
                message = one_line(" · ".join(filter(None, stages.values())), 500)
                if message != told or time.monotonic() - told_at > _HEARTBEAT_SECONDS:
                    reports, told, told_at = reports + 1, message, time.monotonic()
                    await context.session.report_progress(reports, message=message)
            return task.result()
        finally:
            task.cancel()

    async def announce_changes(self) -> None:
        """Tell clients whenever the settings change the tool list. Runs until cancelled."""
        known = [tool.name for tool in self._toolbox.tools()]
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            if known != (names := [tool.name for tool in self._toolbox.tools()]):
                known = names
                await self._bus.publish(ToolsListChanged())
                if self._handshake_session:
                    with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
                        await self._handshake_session.send_tool_list_changed()

    async def cancel_calls(self) -> None:
        """Stop what is running, and give it a moment to remove its files and processes."""
        for call in self._calls:
            if not call.cancelling():
                call.cancel()
        if self._calls:
            await asyncio.wait(self._calls, timeout=5)

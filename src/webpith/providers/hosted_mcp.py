"""One tool call to a vendor's hosted MCP server. Those that we use need no handshake."""

import re
from typing import Any

from ..net.messages import Request
from .refusals import refusal
from .replies import dig, events, malformed, text_at
from .spec import Endpoint, Exchange, Signal


def call_tool(
    endpoint: Endpoint, name: str, arguments: dict[str, Any], params: dict[str, str] | None = None
) -> Exchange[dict[str, Any]]:
    """The tool's result. Each way in which such a server reports a failure is raised."""
    call = {"name": name, "arguments": arguments}
    reply = yield Request(
        "POST",
        "/mcp",
        headers={"Accept": "application/json, text/event-stream"},
        params=params or {},
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
    )
    for message in events(reply):
        if message.get("error"):
            raise refusal(endpoint, reply, message)
        result = message.get("result")
        if not isinstance(result, dict):
            continue
        words = text_at(result, "content.0.text") or ""
        meta = dig(result, "_meta") or {}
        if any(flag is True for label, flag in meta.items() if label.endswith("/rateLimited")):
            raise refusal(endpoint, reply, {"message": words}, signal=Signal.RATE)
        if result.get("isError"):
            status = re.search(r"error \(([45]\d\d)\)", words)
            raise refusal(endpoint, reply, {"message": words}, int(status[1]) if status else None)
        return result
    raise malformed("no tool result")

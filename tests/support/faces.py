"""The real CLI and the real MCP server, each in a process of its own."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

COMMAND = [sys.executable, "-m", "webpith"]


def cli(*args, env=None, input="", cwd=None):
    """Run `webpith ARGS` to its end. The result has `returncode`, `stdout` and `stderr`."""
    return subprocess.run(
        [*COMMAND, *map(str, args)],
        env=os.environ | (env or {}),
        input=input,
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=100,
    )


def cli_json(*args, **options):
    done = cli(*args, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@asynccontextmanager
async def mcp_client(*args, env=None, **options):
    """The SDK's client, connected to `webpith mcp ARGS`. `mode="legacy"` makes it use the handshake."""
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", *args], env=os.environ | (env or {})
    )
    async with Client(server, **options) as client:
        yield client


async def call(client, tool, **arguments):
    """The text of a tool call that must succeed."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.content[0].text

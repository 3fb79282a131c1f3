"""`webpith mcp`."""

import asyncio

import click

from ..config.load import split_list
from ..toolsets.spec import TOOLSETS


@click.command("mcp")
@click.option("--toolset", type=click.Choice(list(TOOLSETS)), help="Serve another system's tools instead.")
@click.option("--details", is_flag=True, help="Add times and cost as structured content, for a host to show.")
@click.option(
    "--http",
    "address",
    metavar="HOST:PORT",
    help="Serve a team at /mcp instead of one host on stdio. Beyond loopback it needs WEBPITH_TOKEN.",
)
@click.option(
    "--allow-host",
    "hosts",
    metavar="NAME",
    multiple=True,
    envvar="WEBPITH_ALLOW_HOST",
    help="With --http: a name that clients reach the server by. Repeatable.",
)
@click.option(
    "--max-requests",
    type=click.IntRange(1),
    default=512,
    metavar="N",
    help="With --http: how many requests may run at once (512).",
)
def command(
    toolset: str | None, details: bool, address: str | None, hosts: tuple[str, ...], max_requests: int
) -> None:
    """Serve the tools over MCP."""
    if address is None:
        from ..mcp.stdio import serve_stdio

        asyncio.run(serve_stdio(toolset, details=details))
    else:
        from ..mcp.http import serve_http

        names = split_list(",".join(hosts))
        asyncio.run(serve_http(address, toolset, details=details, hosts=names, max_requests=max_requests))

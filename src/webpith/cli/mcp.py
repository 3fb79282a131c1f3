"""`webpith mcp`."""

import asyncio

import click

from ..toolsets.spec import TOOLSETS


@click.command("mcp")
@click.option("--toolset", type=click.Choice(list(TOOLSETS)), help="Serve another system's tools instead.")
@click.option("--details", is_flag=True, help="Add times and cost as structured content, for a host to show.")
def command(toolset: str | None, details: bool) -> None:
    """Serve the tools over MCP."""
    from ..mcp.stdio import serve_stdio

    asyncio.run(serve_stdio(toolset, details=details))

"""webpith beside pi-web-access and mcp-searxng, on the same real pages."""

import gzip
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.support import server as loopback

from .wire import Server

WEBPITH = [sys.executable, "-m", "webpith"]
EMPTY_SDK_SERVER = """
import anyio, mcp_types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
async def tools(context, params):
    return mcp_types.ListToolsResult(tools=[])
async def main():
    server = Server("empty", on_list_tools=tools)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())
anyio.run(main)
"""
PI_SETTINGS = {
    "provider": "searxng",
    "fetchRouting": {"providers": ["http"]},
    "ssrf": {"allowRanges": ["127.0.0.1/32"]},
}
WARM_UP, PAGES, AT_ONCE, ROUNDS, DELAY = 5, 60, 20, 5, 0.2


@dataclass
class System:
    name: str
    command: list[str]
    tool: str


def serve_pages(files):
    """`/N/anything` is the Nth page, over and over; `/N/slow` comes late. `/search` is a SearXNG."""
    bodies = [(gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes()) for file in files]

    def page(seen):
        time.sleep(DELAY if seen.path.endswith("slow") else 0)
        return loopback.Reply(
            bodies[int(seen.path.split("/")[1]) % len(bodies)], type="text/html; charset=utf-8"
        )

    site = loopback.Server()
    site["*"] = page
    rows = [
        {"url": f"https://example.org/{n}", "title": f"Result {n}", "content": "Some words. " * 20}
        for n in range(10)
    ]
    site["/search"] = {"query": "", "results": rows}
    return site


def environment(scratch, site, path):
    home = Path(tempfile.mkdtemp(dir=scratch))
    (home / ".pi/agent").mkdir(parents=True)
    (home / ".pi/agent/web-search.json").write_text(json.dumps(PI_SETTINGS))
    urls = dict.fromkeys(("SEARXNG_URL", "SEARXNG_BASE_URL"), site.url)
    return {"HOME": str(home), "PATH": path, "MCP_HTTP_ALLOW_PRIVATE_URLS": "true", **urls}


def milliseconds(work):
    started = time.perf_counter()
    result = work()
    return (time.perf_counter() - started) * 1000, result


def fetching(system, site, env):
    def fetch(server, *numbers, name="page"):
        results = server.call(system.tool, *({"url": f"{site.url}/{number}/{name}"} for number in numbers))
        return sum(bool(result.get("isError")) for result in results)

    figures = {}
    with Server(system.command, env) as server:
        cold = server.cpu()
        for number in range(PAGES, PAGES + WARM_UP):
            fetch(server, number)
        warm = server.cpu()
        failed = [number for number in range(PAGES) if fetch(server, number)]
        figures["fetch CPU, ms"] = (server.cpu() - warm) / PAGES * 1000
        figures["fetch CPU with first-call costs, ms"] = (server.cpu() - cold) / (PAGES + WARM_UP) * 1000
        figures["pages reported as failed"] = len(failed)
        figures["memory after 60 pages, MB"] = server.megabytes()
        read = [number for number in range(PAGES) if number not in failed]
        figures["same page again, ms"] = statistics.median(
            milliseconds(lambda n=n: fetch(server, n))[0] for n in read[-20:]
        )
        bursts = [
            milliseconds(lambda r=r: fetch(server, *(read * 2)[r * 8 : r * 8 + AT_ONCE], name=f"{r}-slow"))
            for r in range(ROUNDS)
        ]
        figures["20 at once, ms"] = statistics.median(took for took, _ in bursts)
        figures["20 at once, the first time, ms"] = bursts[0][0]
        figures["20 at once, refused"] = max(refused for _, refused in bursts)
    with Server(system.command, env) as server:
        time.sleep(1)  # A host lists the tools long before a model calls one.
        again = [milliseconds(lambda n=n: fetch(server, n))[0] for n in read[-20:]]
        figures["same page after a restart, ms"] = statistics.median(again)
        figures["same page after a restart, first call, ms"] = again[0]
    return figures


def start_cpu(command, env):
    with Server(command, env) as server:
        return server.cpu() * 1000


def search_cpu(env, number):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([*WEBPITH, "search", f"query {number}"], env=env, check=True, capture_output=True)
    return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) * 1000


def long_run(site, env, pages):
    """webpith's memory at five points of a long run of different addresses."""
    readings = []
    with Server([*WEBPITH, "mcp"], env) as server:
        for number in range(pages):
            server.call("web_fetch", {"url": f"{site.url}/{number}/page"})
            if (number + 1) % (pages // 5) == 0:
                readings.append(round(server.megabytes()))
    return readings


def compare(files, programs, path, scratch, soak):
    """Gives {system: {measure: figure}}."""
    site = serve_pages(files)
    systems = [System("webpith", [*WEBPITH, "mcp"], "web_fetch")]
    if programs:
        systems.append(System("pi-web-access", [str(programs / "pi-web-access-mcp")], "fetch_content"))
        systems.append(System("mcp-searxng", [str(programs / "mcp-searxng")], "web_url_read"))
    table = {system.name: fetching(system, site, environment(scratch, site, path)) for system in systems}

    env = environment(scratch, site, path)
    commands = {system.name: system.command for system in systems}
    commands["empty SDK server"] = [sys.executable, "-c", EMPTY_SDK_SERVER]
    starts, searches = {name: [] for name in commands}, []
    for number in range(9):  # Interleaved, so that a change in the machine's speed hits all alike.
        searches.append(search_cpu(env, number))
        for name, command in commands.items():
            starts[name].append(start_cpu(command, env))
    for name, figures in starts.items():
        table.setdefault(name, {})["start to tool list, CPU ms"] = statistics.median(figures)
    table["webpith"]["whole CLI search, CPU ms"] = statistics.median(searches)
    if soak:
        table["webpith"][f"memory over {soak:,} pages, MB"] = long_run(
            site, environment(scratch, site, path), soak
        )
    site.close()
    return table

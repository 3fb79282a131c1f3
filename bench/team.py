"""Throughput and latency of `webpith mcp --http` under many clients at once, with every reply checked.

    python bench/team.py [--clients 200] [--calls 10]

Each client keeps one connection and fetches pages from a site on loopback; half speak each era of the
protocol. Every page is different, so a reply that went to the wrong client shows. The first round downloads
and converts each page; the second reads the same pages from the store.
"""

import argparse
import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import httpx2
import psutil

ERAS = ("2026-07-28", "2025-11-25")
PARAGRAPH = (
    "<p>Tide {n} at station {name} peaked after the barometer fell, and the gauge held it for hours.</p>"
)


def page(name: str) -> bytes:
    links = "".join(f'<li><a href="/s/{n}">Station {n}</a></li>' for n in range(100))
    text = "".join(PARAGRAPH.format(n=n, name=name) for n in range(150))
    return (
        f"<!doctype html><title>{name}</title><nav><ul>{links}</ul></nav><article>{text}</article>".encode()
    )


async def site(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            body = page((await reader.readuntil(b"\r\n\r\n")).split()[1].decode().lstrip("/"))
            head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nCache-Control: max-age=3600\r\n"
            writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
    writer.close()


async def fetch(client: httpx2.AsyncClient, era: str, url: str) -> str:
    params: dict[str, object] = {"name": "web_fetch", "arguments": {"url": url}}
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": era}
    if era == ERAS[0]:
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": "web_fetch"}
        facts = {"protocolVersion": era, "clientCapabilities": {}}
        params["_meta"] = {f"io.modelcontextprotocol/{name}": fact for name, fact in facts.items()}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    text = (await client.post("/mcp", json=body, headers=headers)).raise_for_status().text
    return json.loads(text.rpartition("\ndata: ")[2])["result"]["content"][0]["text"]


def cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in (server, *server.children(recursive=True)))


async def measure(
    label: str, clients: list[httpx2.AsyncClient], calls: int, root: str, server: psutil.Process
) -> int:
    times: list[float] = []
    wrong = lost = 0

    async def work(number: int, client: httpx2.AsyncClient) -> None:
        nonlocal wrong, lost
        for call in range(calls):
            name, sent = f"c{number}p{call}", time.perf_counter()
            try:
                reply = await fetch(client, ERAS[number % 2], f"{root}/{name}")
            except (httpx2.HTTPError, ValueError, KeyError):
                lost += 1
                continue
            times.append(time.perf_counter() - sent)
            wrong += re.findall(r"at station (\w+)", reply) != [name] * 150

    started, cpu = time.perf_counter(), cpu_seconds(server)
    await asyncio.gather(*(work(number, client) for number, client in enumerate(clients)))
    seconds, cpu, total = time.perf_counter() - started, cpu_seconds(server) - cpu, len(clients) * calls
    cuts = statistics.quantiles(times, n=20)
    print(
        f"{label:6} {total} calls, {wrong} wrong, {lost} lost; {total / seconds:.0f} calls/s; "
        f"median {cuts[9] * 1000:.0f} ms, p95 {cuts[18] * 1000:.0f} ms; "
        f"server CPU {cpu / total * 1000:.1f} ms a call"
    )
    return wrong + lost


async def main(count: int, calls: int, home: str) -> int:
    pages = await asyncio.start_server(site, "127.0.0.1", 0, backlog=1024)
    host = f"127.0.0.1:{pages.sockets[0].getsockname()[1]}"
    env = os.environ | {"WEBPITH_HOME": home, "WEBPITH_ALLOW": host, "WEBPITH_TOKEN": "for-the-benchmark"}
    command = [sys.executable, "-m", "webpith", "mcp", "--http", "127.0.0.1:0"]
    server = psutil.Popen(command, env=env | {"NO_PROXY": "*"}, stderr=subprocess.PIPE, text=True)
    try:
        address = re.search(r"http://[\d.:]+", server.stderr.readline())[0]
        echo = asyncio.create_task(asyncio.to_thread(sys.stderr.writelines, server.stderr))
        signed = {"Authorization": f"Bearer {env['WEBPITH_TOKEN']}"}
        options = {
            "base_url": address,
            "headers": signed,
            "timeout": 120,
            "verify": False,
            "trust_env": False,
        }
        clients = [httpx2.AsyncClient(**options) for _ in range(count)]
        await fetch(clients[0], ERAS[0], f"http://{host}/start")
        faults = [
            await measure(label, clients, calls, f"http://{host}", server) for label in ("new", "stored")
        ]
        await asyncio.gather(*(client.aclose() for client in clients))
    finally:
        server.terminate()
    await echo
    return int(any(faults))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--calls", type=int, default=10, help="calls by each client in a round")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(asyncio.run(main(arguments.clients, arguments.calls, folder)))

"""How long a site takes to index, and a question to answer, in a running MCP server.

    python bench/index.py /usr/share/doc/python3.11/html [--sizes 1 10]

The folder is served on loopback, at size N as N copies side by side. Each question is asked once, so that
no ranking is reused. The questions suit Python's manual; for another folder they still time the search.
"""

import argparse
import asyncio
import os
import re
import statistics
import sys
import tempfile
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from mcp import Client, StdioServerParameters

QUESTIONS = """how do I run a subprocess and capture its output
parse command line arguments with subcommands
what does lru_cache maxsize None do
read a csv file into dictionaries
create a temporary directory that is deleted automatically
asyncio run tasks concurrently and wait for all results
default pickle protocol version
how to make a dataclass immutable
non-greedy regular expression match
copy a directory tree recursively
what is the GIL
rotate log files by size
why are default arguments shared between calls
os.path.join
ThreadPoolExecutor default number of workers
return the value of an object from a function in a module
environment variable to disable writing pyc files
compute sha256 hash of a file
remove prefix from a string
python""".splitlines()


def serve(folder: Path, copies: int) -> ThreadingHTTPServer:
    class Handler(SimpleHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            if self.path != "/":
                return super().do_GET()
            body = "".join(f'<a href="/copy{n}/index.html">Copy {n}</a>' for n in range(copies)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def translate_path(self, path: str) -> str:
            self.directory = str(folder)
            inside = re.fullmatch(r"/copy\d+(/.*)", path)
            return super().translate_path(inside[1]) if inside else ""

        def log_message(self, *args: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


async def measure(host: str, home: str) -> str:
    env = os.environ | {"WEBPITH_HOME": home, "WEBPITH_ALLOW": host}
    server = StdioServerParameters(command=sys.executable, args=["-m", "webpith", "mcp"], env=env)
    async with Client(server) as client:

        async def ask(question: str) -> tuple[float, str]:
            started = time.perf_counter()
            result = await client.call_tool("web_search", {"query": question, "within": f"http://{host}/"})
            if result.is_error:
                sys.exit(result.content[0].text)
            return time.perf_counter() - started, result.content[0].text.partition("\n")[0]

        calls = [await ask("tutorial")]
        while "ask again" in calls[-1][1]:
            calls.append(await ask("tutorial"))
        times = [(await ask(question))[0] * 1000 for question in QUESTIONS]
        size = sum(path.stat().st_size for path in Path(home).glob("index.db*")) / 2**20
    seconds = sum(taken for taken, _ in calls)
    return (
        f"{calls[-1][1]}\n  indexed in {seconds:.1f} s over {len(calls)} call(s), {size:.0f} MB\n"
        f"  a question takes {statistics.median(times):.0f} ms (median), {max(times):.0f} ms at most"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 10])
    arguments = parser.parse_args()
    for copies in arguments.sizes:
        with tempfile.TemporaryDirectory() as home, serve(arguments.folder, copies) as server:
            before = os.times()
            report = asyncio.run(measure(f"127.0.0.1:{server.server_port}", home))
            cpu = sum(os.times()[2:4]) - sum(before[2:4])
            print(f"{copies}x: {report}; {cpu:.1f} s of CPU in all", flush=True)
            server.shutdown()


if __name__ == "__main__":
    main()

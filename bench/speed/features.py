"""Every feature on a small and a large input, through the library, the CLI and the MCP server.

Inputs are Debian's manuals (python3.11-doc, nodejs-doc, r-doc-pdf), served by the tests' stand-ins.
"""

import io
import json
import os
import re
import resource
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from PIL import Image

from tests.standins.exa import Exa
from tests.standins.github import GitHub
from tests.standins.youtube import YouTube
from tests.support import server as loopback
from tests.support.videos import make_video
from webpith.cli.options import next_call

from .peers import WEBPITH
from .wire import Server, cpu_seconds

DOCS = Path("/usr/share/doc")
PYTHON_DOCS = DOCS / "python3.11/html"
R_MANUALS = Path("/usr/share/R/doc/manual")
MOST_CALLS, ENOUGH_SECONDS = 15, 1.5

LIBRARY = """
import asyncio, json, sys, webpith
async def main():
    async with webpith.Client() as web:
        calls = {"fetch": web.read, "research": web.research.start}
        for line in sys.stdin:
            action, arguments = json.loads(line)
            await (calls.get(action) or getattr(web, action))(**arguments)
            print("done", flush=True)
asyncio.run(main())
"""


@dataclass
class Case:
    action: str
    arguments: dict
    """`{n}` in a value is the call's number, so that no earlier reply can be reused."""
    over_mcp: bool = True

    def numbered(self, number):
        return json.loads(json.dumps(self.arguments).replace("{n}", str(number)))


def stand_ins(scratch):
    """The cases, and the environment that points webpith at their servers."""
    site, exa, youtube = loopback.Server(), Exa(), YouTube(loopback.Server())
    github = GitHub(scratch / "github")
    site.add_folder(DOCS)
    manual = f"{site.url}/python3.11/html"
    small, large = f"{manual}/library/glob.html", f"{site.url}/nodejs/api/all.html"
    pages = sorted((PYTHON_DOCS / "library").glob("[a-h]*.html"))[:100]
    words = (PYTHON_DOCS / "_sources/library/os.rst.txt").read_text()
    rows = [
        {
            "url": f"{manual}/library/{page.name}",
            "title": page.stem,
            "content": words[n * 300 : n * 300 + 300],
        }
        for n, page in enumerate(pages)
    ]
    site["/search"] = {"query": "", "results": rows}
    for n, row in enumerate(rows[::-1]):
        exa.add_page(row["url"], words[n * 1000 : n * 1000 + 10_000])

    def served(name, data):
        return site.add(f"/{name}", loopback.Reply(data))

    def picture(width, height):
        Image.effect_mandelbrot((width, height), (-2, -1, 1, 1), 50).convert("RGB").save(
            file := io.BytesIO(), "PNG"
        )
        return served(f"{width}.png", file.getvalue())

    def captions(id, minutes):
        cues = [
            (3 * n, 3 * n + 3, " ".join(words[n * 40 : n * 40 + 40].split())) for n in range(minutes * 20)
        ]
        return youtube.add(id, captions={"en": cues})

    def video(name, seconds, size):
        make_video(scratch / name, [(colour, seconds // 3) for colour in ("red", "green", "blue")], size=size)
        return str(scratch / name)

    github.add("acme/small", {"README.md": words[:3000], "main.py": "print('hello')\n"})
    github.add("acme/large", PYTHON_DOCS / "_sources")
    site["/app"] = (
        "<div id=app></div><script>app.innerHTML = '<h1>Made</h1><p>By a script, in the page.'</script>"
    )
    short_pdf, long_pdf = (
        served(name, (R_MANUALS / name).read_bytes()) for name in ("R-data.pdf", "R-exts.pdf")
    )
    question = "how to read a file line by line {n}"

    def fetch(url, **more):
        return Case("fetch", {"url": url, "tokens": 5000, **more})

    def search(**more):
        return Case("search", {"query": question, "provider": "searxng", **more})

    def asked(action, **more):
        return Case(action, {"query": question, **more})

    cases = {
        "search, 8 results": search(),
        "search, 100 long results": search(provider="exa", count=100),
        "fused search, 8 results": search(provider="searxng,exa"),
        "fused search, 100 results": search(provider="searxng,exa", count=100),
        "search --read, 5 stored pages": search(read=True),
        "search, auto-summary": search(workflow="auto-summary"),
        "fetch HTML, 30 KB": fetch(small, fresh=True),
        "fetch HTML, 6 MB": fetch(large, fresh=True),
        "fetch stored, 30 KB": fetch(small),
        "fetch stored, 6 MB": fetch(large),
        "fetch text, 3 KB": fetch(served("small.txt", words[:3000].encode()), fresh=True),
        "fetch text, 5 MB": fetch(served("large.txt", (words * 30)[:5_000_000].encode()), fresh=True),
        "fetch PDF, R-data": fetch(short_pdf, fresh=True),
        "fetch PDF, R-exts, with a query": fetch(long_pdf, fresh=True, query="registering native routines"),
        "fetch image, 640 px": fetch(picture(640, 480), fresh=True),
        "fetch image, 6,000 px": fetch(picture(6000, 4000), fresh=True),
        "repository, clone checked, 2 files": fetch("https://github.com/acme/small", fresh=True),
        "repository, clone checked, 500 files": fetch("https://github.com/acme/large", fresh=True),
        "repository query, 500 files": fetch("https://github.com/acme/large", query=question),
        "fetch captions, 5 min": fetch(captions("shortVideo1", 5), fresh=True),
        "fetch captions, 3 h": fetch(captions("longVideo01", 180), fresh=True),
        "video, 1 frame of 12 s": fetch(video("short.mp4", 12, (640, 360)), timestamp="0:05"),
        "video, 12 frames of 5 min": fetch(video("long.mp4", 300, (1280, 720)), frames=12),
        "fetch script-built page": fetch(site.url + "/app", fresh=True),
        "focused fetch, 30 KB": fetch(small, query="match hidden files {n}", tokens=1000),
        "focused fetch, 6 MB": fetch(large, query=question, tokens=1000),
        "find, 30 KB": fetch(small, find="recursive"),
        "find, 6 MB": fetch(large, find="highWaterMark"),
        "code, 1,000 tokens": asked("code", provider="searxng", tokens=1000),
        "code, 50,000 tokens": asked("code", provider="searxng", tokens=50_000),
        "answer, a provider's": asked("answer", provider="exa"),
        "answer, quotations": asked("answer", provider="searxng"),
        "local index, 17 pages": asked("search", within=f"{manual}/tutorial/"),
        "local index, 530 pages": asked("search", within=f"{manual}/"),
        "local index, folder": Case(
            "search", {"query": question, "within": str(PYTHON_DOCS / "howto")}, False
        ),
        "research, a run": asked("research"),
        "research, 200 input rows": asked("research", input={"data": [{"row": words[:200]}] * 200}),
    }
    env = {"SEARXNG_BASE_URL": site.url, "WEBPITH_ALLOW": site.host, **exa.env, **youtube.env, **github.env}
    return cases, env


@contextmanager
def library(env):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", LIBRARY], env=env, **pipes) as child:

        def call(action, arguments):
            print(json.dumps([action, arguments]), file=child.stdin, flush=True)
            assert child.stdout.readline() == "done\n"

        yield call, lambda: cpu_seconds(psutil.Process(child.pid))


@contextmanager
def command_line(env):
    def call(action, arguments):
        if "input" in arguments:
            arguments["rows"] = json.dumps(arguments.pop("input")["data"])
        command = next_call("research start" if action == "research" else action, arguments)
        command = command.removeprefix("webpith")
        done = subprocess.run([*WEBPITH, *shlex.split(command)], env=env, capture_output=True)
        assert done.returncode == 0, done.stderr

    yield call, lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@contextmanager
def mcp(env):
    with Server([*WEBPITH, "mcp"], env) as server:

        def call(action, arguments):
            (result,) = server.call(f"web_{action}", arguments)
            assert not result.get("isError"), result

        yield call, server.cpu


def measure(scratch, pattern):
    """Gives {case: {face: "CPU / wall"}}: means of the calls after a first, which is not timed."""
    cases, env = stand_ins(scratch)
    cases = {name: case for name, case in cases.items() if re.search(pattern, name)}
    table = {name: {} for name in cases}
    for title, face in (("Library", library), ("CLI", command_line), ("MCP", mcp)):
        (home := scratch / title).mkdir()
        with face({**env, "HOME": str(home), "TMPDIR": str(home), "PATH": os.environ["PATH"]}) as (call, cpu):
            for place, (name, case) in enumerate(cases.items()):
                if face is mcp and not case.over_mcp:
                    continue
                call(case.action, case.numbered(place * 100))
                calls, spent, started = 0, cpu(), time.perf_counter()
                while calls < 2 or (calls < MOST_CALLS and time.perf_counter() - started < ENOUGH_SECONDS):
                    calls += 1
                    call(case.action, case.numbered(place * 100 + calls))
                wall = time.perf_counter() - started
                table[name][title] = f"{(cpu() - spent) / calls * 1000:,.0f} / {wall / calls * 1000:,.0f}"
    return table

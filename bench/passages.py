"""How often a reply of 1,000 tokens holds the answer, and how long ranking takes.

    python bench/passages.py DATA [--manuals /usr/share/doc] [--tokens 1000]

DATA holds files in the SQuAD format. Each context is served on loopback as an HTML page and read through
`webpith.Client`; the contexts of a file named `xquad*` are joined into one page.
"""

import argparse
import asyncio
import html
import json
import os
import re
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import webpith

Questions = list[tuple[str, str]]
Pages = dict[str, Questions]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args: object) -> None:
        pass


def as_html(text: str) -> str:
    paragraphs = [html.escape(part.strip()) for part in text.split("\n\n") if part.strip()]
    title = " ".join(paragraphs[0].split())[:100]
    body = "".join(f"<p>{paragraph}</p>\n" for paragraph in paragraphs)
    return f'<!doctype html><meta charset="utf-8"><title>{title}</title><article>{body}</article>'


def squad_pages(file: Path, folder: Path) -> Pages:
    contexts = [
        (each["context"], [(qa["question"], qa["answers"][0]["text"]) for qa in each["qas"]])
        for article in json.loads(file.read_bytes())["data"]
        for each in article["paragraphs"]
    ]
    if file.name.startswith("xquad"):
        contexts = [("\n\n".join(text for text, _ in contexts), [qa for _, qas in contexts for qa in qas])]
    pages = {}
    for number, (text, questions) in enumerate(contexts):
        pages[name := f"{file.stem}-{number}.html"] = questions
        (folder / name).write_text(as_html(text), encoding="utf-8")
    return pages


def manual_pages(docs: Path, folder: Path) -> Pages:
    pages = {}
    for path, questions in json.loads(Path(__file__).with_name("passages_manuals.json").read_bytes())[
        "pages"
    ].items():
        pages[name := path.replace("/", "-")] = questions
        (folder / name).write_bytes((docs / path).read_bytes())
    return pages


def as_written(text: str) -> str:
    """The same but for white space and Markdown's backslashes."""
    return " ".join(text.replace("\\", "").split())


def letters(text: str) -> str:
    """Manuals mark their words up, so only letters and digits are compared."""
    return re.sub(r"\]\([^\s)]*\)|[\W_]", "", text.lower())


def page_text(reply: str) -> str:
    """Our own lines use up the budget, but an answer found in them does not count."""
    return re.sub(r"(?m)^⟫.*$", "cut", reply)


async def measure(
    client: webpith.Client, base: str, pages: Pages, tokens: int, form: Callable[[str], str]
) -> str:
    at_start, focused, sizes, times = [], [], [], []
    for name, questions in pages.items():
        start = form(page_text(await client.read(base + name, tokens=tokens)))
        for number, (question, answer) in enumerate(questions):
            began = time.process_time()
            reply = await client.read(base + name, query=question, tokens=tokens)
            times += [time.process_time() - began] if number else []
            sizes.append(len(reply.encode()) / 4)
            at_start.append(form(answer) in start)
            focused.append(form(answer) in form(page_text(reply)))
    assert max(sizes) <= tokens
    mean = statistics.fmean
    shares = f"{mean(at_start):.3f} | {mean(focused):.3f}"
    return f"{len(focused)} | {shares} | {mean(sizes):.0f} | {statistics.median(times) * 1000:.0f}"


def large_page(papers: list[Pages], folder: Path) -> Iterator[tuple[str, Pages]]:
    """About 1 MB of the papers as one page."""
    body, questions = "", []
    for name, asked in (item for pages in papers for item in pages.items()):
        if len(body) < 1_000_000:
            body += (
                (folder / name)
                .read_text(encoding="utf-8")
                .partition("<article>")[2]
                .removesuffix("</article>")
            )
            questions += asked[:3]
    if len(body) >= 1_000_000:
        (folder / "large.html").write_text(
            f'<meta charset="utf-8"><article>{body}</article>', encoding="utf-8"
        )
        yield "1 MB of papers as one page", {"large.html": questions}


async def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--manuals", type=Path, help="the folder that holds Debian's documentation packages")
    parser.add_argument("--tokens", type=int, default=1000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=scratch))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        os.environ.update(WEBPITH_HOME=str(folder / "home"), WEBPITH_ALLOW=host)
        sets = {file.stem: squad_pages(file, folder) for file in sorted(args.data.glob("*.json"))}
        sets.update(large_page([pages for name, pages in sets.items() if "xquad" not in name], folder))
        if args.manuals:
            sets["manuals"] = manual_pages(args.manuals, folder)
        print("| Set | Questions | Start of page | With the query | Mean tokens | CPU ms a question |")
        print("|---|---|---|---|---|---|")
        async with webpith.Client() as client:
            for name, pages in sets.items():
                form = letters if name == "manuals" else as_written
                print(
                    f"| {name} | {await measure(client, f'http://{host}/', pages, args.tokens, form)} |",
                    flush=True,
                )
        server.shutdown()


if __name__ == "__main__":
    asyncio.run(main())

"""The limits of docs/limits.md from both sides: what is at one works, and one more is refused by name."""

import io

import pytest
from PIL import Image

from tests.support.pdfs import pdf, text
from tests.support.server import Reply, redirect
from webpith import Client, WebpithError, extract
from webpith.arguments.coerce import Param, coerce
from webpith.readers.image import read_image
from webpith.readers.pdf.document import read_document

pytestmark = pytest.mark.anyio

MB = 1 << 20
WORDS = "The night ferry leaves the north pier at eleven."


@pytest.fixture
async def web(site, hits):
    site["*"] = Reply(WORDS, type="text/plain")
    async with Client() as client:
        yield client


async def refusal(call):
    with pytest.raises(WebpithError) as raised:
        await call
    return str(raised.value)


async def test_queries(web, hits):
    hits["x" * 10_000] = [("https://a.test/", "Long", "")]
    assert len(await web.search([f"q{n}" for n in range(20)])) == 20
    assert [hit.title for hit in await web.search("x" * 10_000)] == ["Long"]
    assert "20 queries" in await refusal(web.search([f"q{n}" for n in range(21)]))
    assert "10,000 characters" in await refusal(web.search("x" * 10_001))


async def test_addresses(web, site):
    urls = [f"{site.url}/{n}" for n in range(101)]
    assert [outcome.document.markdown for outcome in await web.fetch(urls[:100])] == [WORDS] * 100
    assert "1 to 100" in await refusal(web.fetch(urls))
    longest = f"{site.url}/".ljust(8192, "a")
    assert (await web.fetch(longest)).markdown == WORDS
    assert "8192" in await refusal(web.fetch(longest + "a"))


@pytest.mark.parametrize(
    ("kind", "make", "limit"),
    [("string", lambda n: "x" * n, 100_000), ("array", lambda n: list(map(str, range(n))), 1200)],
)
def test_texts_and_lists(kind, make, limit):
    params = {"value": Param(kind, "")}
    assert coerce(params, {"value": make(limit)})["value"] == make(limit)
    with pytest.raises(WebpithError, match=f"{limit:,}"):
        coerce(params, {"value": make(limit + 1)})


@pytest.mark.parametrize(
    ("hop", "limit"),
    [(redirect, 10), (lambda to: f'<meta http-equiv=refresh content="0; url={to}">', 3)],
    ids=["http", "meta"],
)
async def test_redirects(web, site, hop, limit):
    for n in range(1, limit + 2):
        site[f"/{n}"] = hop(f"/{n - 1}")
    assert "loop" in await refusal(web.fetch(f"{site.url}/{limit + 1}"))
    assert (await web.fetch(f"{site.url}/{limit}")).markdown == WORDS


@pytest.mark.parametrize("local", [False, True])
async def test_size_of_a_text(web, site, tmp_path, local):
    def target(size):
        (file := tmp_path / f"{size}.txt").write_bytes((b"a line of text.\n" * 2 * MB)[:size])
        return str(file) if local else site.add(f"/{size}", Reply(file.read_bytes(), type="text/plain"))

    assert len((await web.fetch(target(20 * MB))).markdown) == 20 * MB
    assert "20 MB" in await refusal(web.fetch(target(20 * MB + 1)))


async def test_size_of_a_pdf(site):
    body = pdf([text(72, 700, WORDS)])
    for size in (MB, MB + 1):
        site[f"/{size}"] = Reply(body.ljust(size, b"\n"))
    async with Client({"pdf": {"maxSizeMB": 1}}) as web:
        assert WORDS in (await web.fetch(f"{site.url}/{MB}")).markdown
        assert "1 MB" in await refusal(web.fetch(f"{site.url}/{MB + 1}"))


def test_pages_of_a_pdf():
    last = [text(72, 400, WORDS)]
    assert read_document(pdf(*[[]] * 9999, last), "").markdown.endswith(f"[Page 10000]\n\n{WORDS}")
    with pytest.raises(WebpithError, match="10,000 pages"):
        read_document(pdf(*[[]] * 10_000, last), "")


def test_pixels():
    def png(height):
        Image.new("L", (12_000, height)).save(file := io.BytesIO(), "PNG", compress_level=1)
        return file.getvalue()

    assert len(read_image(png(10_000), "").images) == 1
    with pytest.raises(WebpithError, match="120,000,000 pixels"):
        read_image(png(10_001), "")


def test_elements():
    def page(elements):
        return f"<p>{WORDS}</p>" + "<br>" * (elements - 4)  # With html, head and body.

    assert extract(page(1_000_000)).markdown == WORDS
    with pytest.raises(WebpithError, match="1,000,000 elements") as raised:
        extract(page(1_000_001))
    assert raised.value.kind == "too-large"


@pytest.mark.parametrize(("blocks", "whole"), [(50_000, False), (50_001, True)])
def test_blocks(blocks, whole):
    markdown = extract("<nav><a href=/>Home</a></nav>" + f"<p>{WORDS}" * (blocks - 1)).markdown
    assert markdown.endswith(WORDS) and ("Home" in markdown) == whole


async def test_files_of_a_folder(web, tmp_path, monkeypatch):
    monkeypatch.setattr("webpith.library.walk.MAX_FILES", 2)
    for name in "ab":
        (tmp_path / f"{name}.md").write_text(f"{WORDS} {name}")
    assert await web.search("ferry", within=str(tmp_path))
    (tmp_path / "c.md").write_text(WORDS)
    assert "Name a part of it" in await refusal(web.search("ferry", within=str(tmp_path)))

import asyncio
import json
import re

import pytest

import webpith
from tests.support.server import Reply, redirect
from webpith import Client, Kind, WebpithError

pytestmark = pytest.mark.anyio

ARTICLE = (
    "<title>Guide</title><main><h1>Guide</h1><p>The client retries a failed request three times.</p></main>"
)
OWN_MARKDOWN = "# Guide\n\n    indented = True\n\n*  odd   spacing\n"


@pytest.fixture
async def web(site):
    async with Client() as client:
        yield client


@pytest.mark.parametrize(
    ("path", "type", "body"),
    [
        ("/a.py", "text/x-python", "def f():\n\treturn '<b>'  \r\n"),
        ("/data", "application/json", '{"b":1,\n   "a": [1.0]}'),
        ("/page.html", "text/plain", "<html><p>Source, not a page</p>"),
        ("/notes.md", "application/octet-stream", OWN_MARKDOWN),
    ],
)
async def test_text_comes_back_verbatim(site, web, path, type, body):
    assert (await web.fetch(site.add(path, Reply(body, type=type)))).markdown == body


async def test_raw_gives_the_body_as_sent_even_of_an_error(site, web):
    assert (await web.fetch(site.add("/", ARTICLE), mode="raw")).markdown == ARTICLE
    document = await web.fetch(site.add("/gone", Reply("<p>Gone</p>", 404)), raw=True)
    assert document.markdown == "<p>Gone</p>" and "HTTP 404" in document.notes[0]


async def test_a_binary_file_gives_its_type_and_size(site, web):
    text = await web.read(site.add("/get", Reply(b"PK\x03\x04" + bytes(5000), type="text/html")))
    assert "application/zip, 5,004 bytes" in text and "\0" not in text


async def test_a_charset_in_the_header_is_used(site, web):
    page = Reply("<p>Настройка</p>".encode("cp1251"), type='text/html; charset="Windows-1251"')
    assert (await web.fetch(site.add("/", page))).markdown.strip() == "Настройка"


async def test_the_sites_own_markdown_is_preferred(site, web):
    def negotiate(seen):
        return (
            Reply(OWN_MARKDOWN, type="text/markdown")
            if "text/markdown" in seen.headers["Accept"]
            else ARTICLE
        )

    assert (await web.fetch(site.add("/negotiated", negotiate))).markdown == OWN_MARKDOWN
    site["/guide.md"] = Reply(OWN_MARKDOWN, type="text/plain")
    linked = site.add("/guide", '<link rel="alternate" type="text/markdown" href="guide.md">' + ARTICLE)
    document = await web.fetch(linked)
    assert (document.markdown, document.url) == (OWN_MARKDOWN, linked)


async def test_html_serves_when_the_markdown_is_missing_or_refused(site, web):
    site["/picky"] = lambda seen: Reply("", 406) if "markdown" in seen.headers["Accept"] else ARTICLE
    site["/guide"] = '<link rel="alternate" type="text/markdown" href="guide.md">' + ARTICLE
    for outcome in await web.fetch([site.url + "/picky", site.url + "/guide"]):
        assert "three times" in outcome.document.markdown


async def test_a_page_that_only_refreshes_is_followed(site, web):
    site["/new"] = ARTICLE
    document = await web.fetch(site.add("/old", '<meta http-equiv="refresh" content="0; url=/new">'))
    assert document.url == site.url + "/new" and "three times" in document.markdown


@pytest.mark.parametrize("status", [200, 403])
async def test_a_wall_is_an_error_and_is_not_stored(site, web, status):
    wall = (
        '<title>Just a moment...</title><script src="/challenge.js"></script><p>Verifying you are human</p>'
    )
    url = site.add("/", Reply(wall, status))
    with pytest.raises(WebpithError, match="bot check") as caught:
        await web.fetch(url)
    assert caught.value.kind is Kind.BLOCKED
    site["/"] = ARTICLE
    assert "three times" in (await web.fetch(url)).markdown


async def test_a_redirect_to_a_login_page_is_an_error(site, web):
    site["/login"] = "<h1>Sign in</h1><form><input name=user><input type=password></form>"
    with pytest.raises(WebpithError, match="login") as caught:
        await web.fetch(site.add("/private", redirect("/login?next=/private")))
    assert caught.value.kind is Kind.AUTH


async def test_a_script_shell_says_so_and_a_short_page_does_not(site):
    async with Client({"browser": {"enabled": False}}) as web:
        with pytest.raises(WebpithError, match="JavaScript"):
            await web.fetch(site.add("/app", '<div id="app"></div><script src="/bundle.js"></script>'))
        assert (await web.fetch(site.add("/up", "Service is up."))).markdown.strip() == "Service is up."


async def test_one_bad_address_costs_only_itself(site):
    urls = [
        site.add("/good", Reply("fine", type="text/plain")),
        site.url + "/404",
        site.add("/slow", site.hang),
    ]
    async with Client({"timeoutSeconds": 1.5}) as web:
        good, missing, stalled = await web.fetch(urls)
    assert good.document.markdown == "fine"
    assert (missing.error.kind, stalled.error.kind) == (Kind.NOT_FOUND, Kind.TIMEOUT)


async def test_slices_come_from_one_copy_and_a_change_is_told(site, web):
    whole = "".join(f"Line {number}: 配置 é 🙂\n" for number in range(3000)) + "retry_limit = 7"
    url = site.add("/", Reply(whole, type="text/plain", headers={"Cache-Control": "no-store"}))
    arguments, stale, slices = {"tokens": 4000}, {}, []
    while arguments:
        reply = await web.read(url, **arguments)
        site["/"] = Reply("changed " * 9000, type="text/plain")
        assert len(reply.encode()) <= 16_000
        rest = reply.partition("\n")[2]
        body, _, last = rest.rpartition("\n")
        slices.append(body)
        arguments = {k: json.loads(v) for k, v in re.findall(r'(offset|rev|tokens)=("\w+"|\d+)', last)}
        stale = arguments or stale
    assert "".join(slices) == whole and len(site.seen) == 1
    await web.fetch(url, fresh=True)
    assert "changed" in (await web.read(url, **stale)).partition("\n")[0]


async def test_two_anchors_of_a_page_share_one_download(site, web):
    url = site.add("/", "<h2 id=a>Install</h2><p>Run make.</p><h2 id=b>Usage</h2><p>Call it twice.</p>")
    first, second = await asyncio.gather(web.read(url + "#a"), web.read(url + "#b"))
    assert "Run make" in first and "Run make" not in second and "twice" in second
    assert len(site.seen) == 1


async def test_blocking_calls_work_inside_a_running_loop_and_follow_the_environment(site, monkeypatch):
    url = site.add("/", Reply("plain", type="text/plain"))
    assert webpith.fetch(url).markdown == "plain"
    monkeypatch.delenv("WEBPITH_ALLOW")
    with pytest.raises(WebpithError, match="not a public address"):
        webpith.fetch(url)  # The stored copy was read under other rules.


async def test_fetch_points_to_read_for_a_part(web):
    with pytest.raises(WebpithError, match="call read"):
        await web.fetch("https://example.org", query="anything")

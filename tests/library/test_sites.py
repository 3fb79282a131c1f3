import asyncio
import gzip
import itertools
import threading
import time
from collections import Counter

import pytest

from tests.library.pages import notes, page, paths
from tests.support.faces import call, cli_json, mcp_client
from tests.support.server import Reply, redirect
from webpith import sources
from webpith.calls import reporting
from webpith.errors import Kind, WebpithError
from webpith.library.site.addresses import page_address, plain, prefix_of
from webpith.model.fetch import FetchOptions

pytestmark = pytest.mark.anyio


def asked(site):
    return Counter(seen.target for seen in site.seen)


def text(body):
    return Reply(body, type="text/plain")


def sitemap(*urls, index=False):
    outer, inner = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    return f"<{outer}>{''.join(f'<{inner}><loc>{url}</loc></{inner}>' for url in urls)}</{outer}>".encode()


def chain(site, length):
    site["/"] = page("Home", "An otter.", *(f"/p{n}" for n in range(length)))
    for n in range(length):
        site[f"/p{n}"] = page(f"Page {n}", f"The otter has marker{n}.")


async def test_pages_come_from_llms_txt_sitemaps_and_links_and_are_downloaded_once(ask, site, runtime):
    site["/robots.txt"] = text(f"Sitemap: {site.url}/maps.xml")
    site["/llms.txt"] = text("# Site\n- [A](/listed.md): notes")
    site["/maps.xml"] = sitemap(f"{site.url}/map.xml.gz", index=True)
    site["/map.xml.gz"] = gzip.compress(sitemap(f"{site.url}/mapped?a=1&amp;b=2"))
    site["/"] = page("Home", "Welcome.", "/linked#top", "/linked?utm_source=x", "/moved", "/logo.png")
    site["/listed.md"] = text("# Listed\n\nThe otter is listed.")
    site["/mapped"] = page("Mapped", "An otter on the map.")
    site["/linked"] = page("Linked", "One linked otter.")
    site["/moved"] = redirect("/target")
    site["/target"] = page("Target", "This otter has moved.")
    stages = []
    with reporting(lambda doing, _: stages.append(doing)):
        result = await ask("otter", site.url)
    assert sorted(paths(result)) == ["/linked", "/listed.md", "/mapped", "/target"]
    assert (
        set(asked(site).values()) == {1}
        and "/mapped?a=1&b=2" in asked(site)
        and "/logo.png" not in asked(site)
    )
    assert any("pages found so far" in doing for doing in stages)
    site.seen.clear()
    rt = runtime()
    again = await ask("map", site.url, rt=rt)
    passage = again[0].extra["passages"][0]
    document = await sources.fetch(rt, again[0].url, FetchOptions(offset=passage.start))
    assert document.markdown[passage.start : passage.end] == passage.text
    assert paths(await ask("otter", f"{site.url}/linked")) == ["/linked"]
    assert not site.seen and again.age is not None


async def test_the_crawl_keeps_to_its_prefix_host_and_robots_txt(ask, site, serve, monkeypatch):
    other = serve()
    monkeypatch.setenv("WEBPITH_ALLOW", f"{site.host},{other.host}")
    site["/robots.txt"] = text("User-agent: *\nDisallow: /docs/private\nDisallow: /*.cgi$")
    links = [
        "a",
        "private/x",
        "run.cgi",
        "sneaky",
        "away",
        "refresh",
        "_sources/a.rst.txt",
        "/docs-old/a",
        other.url,
    ]
    site["/docs"] = redirect("/docs/")
    site["/docs/"] = page("Docs", "Start.", *links)
    site["/docs/sneaky"] = redirect("/docs/private/y")
    site["/docs/away"] = redirect(other.url)
    site["/docs/refresh"] = f'<meta http-equiv="refresh" content="0; url={other.url}">'
    site["*"] = page("Any", "An otter.")
    result = await ask("otter", f"{site.url}/docs")
    assert paths(result) == ["/docs/a"]
    assert not [
        path for path in asked(site) if any(part in path for part in ("private", "cgi", "old", "_sources"))
    ]
    assert not other.seen
    assert "3 pages left out as robots.txt asks" in notes(result)


@pytest.mark.parametrize(
    ("robots", "said"),
    [(text("User-agent: webpith\nDisallow: /"), "forbids"), (Reply("", 503), "cannot be read")],
)
async def test_a_site_that_says_no_or_cannot_say_is_not_crawled(ask, site, robots, said):
    site["/robots.txt"] = robots
    with pytest.raises(WebpithError, match=said):
        await ask("otter", site.url)
    assert list(asked(site)) == ["/robots.txt"]


async def test_a_site_without_pages_is_an_error_and_is_tried_again(ask, site, serve):
    with pytest.raises(WebpithError, match="HTTP 404"):
        await ask("otter", site.url)
    site["/"] = page("Home", "An otter.")
    assert paths(await ask("otter", site.url)) == ["/"]
    with pytest.raises(WebpithError) as refused:
        await ask("otter", serve().url)
    assert refused.value.kind is Kind.GUARDED


async def test_an_address_that_leads_elsewhere_covers_that_place(ask, site):
    site["/manual"] = redirect("/v2/index.html")
    site["/v2/index.html"] = page("Start", "Welcome.", "a.html")
    site["/v2/a.html"] = page("A", "An otter.")
    result = await ask("otter", f"{site.url}/manual")
    assert paths(result) == ["/v2/a.html"] and f"of {site.url}/v2/" in notes(result)


async def test_crawl_delay_spaces_the_requests(ask, site):
    times = []
    site["/robots.txt"] = text("User-agent: *\nCrawl-delay: 0.2")
    site["*"] = lambda seen: times.append(time.time()) or page("Any", f"An otter at {seen.path}.", "/a", "/b")
    await ask("otter", site.url)
    assert len(times) == 5 and times[-1] - times[1] > 0.4


async def test_a_rate_limit_is_waited_out_or_reported_and_remembered(ask, site):
    chain(site, 2)
    replies = iter([Reply("", 429), site.routes["/p0"]])
    site["/p0"] = lambda seen: next(replies)
    assert paths(await ask("marker0", site.url))[0] == "/p0"
    site["/slow/"] = page("Slow", "An otter.", *(f"p{n}" for n in range(30)))
    site["*"] = lambda seen: Reply("", 429 if "/slow/p" in seen.path else 404, {"Retry-After": "900"})
    for _ in range(2):
        assert "asks us to wait" in notes(await ask("otter", f"{site.url}/slow/"))
    assert sum(count for path, count in asked(site).items() if "/slow/p" in path) <= 4


async def test_failed_pages_are_named_and_a_dead_site_is_left_alone(ask, site):
    site["/"] = page("Home", "An otter.", "/gone", "/broken")
    site["/broken"] = Reply("", 500)
    for _ in range(2):
        assert "2 pages not read: /broken (HTTP 500" in notes(await ask("otter", site.url))
    assert asked(site)["/broken"] == 2
    site["/dead/"] = page("Dead", "An otter.", *(f"p{n}" for n in range(100)))
    site["*"] = lambda seen: Reply("", 502 if "/dead/p" in seen.path else 404)
    assert "incomplete" in notes(await ask("otter", f"{site.url}/dead/"))
    assert len(site.seen) < 30


async def test_traps_and_limits_end_the_crawl_and_are_reported(ask, site, monkeypatch):
    monkeypatch.setattr("webpith.library.site.frontier.MAX_VARIANTS", 5)
    monkeypatch.setattr("webpith.library.site.frontier.MAX_PAGES", 15)
    months = itertools.count()
    site["/a/"] = page("Home", "An otter.", "calendar?month=0", "x/")
    site["/a/calendar"] = lambda seen: page("Calendar", "No events.", f"?month={next(months) + 1}")
    site["*"] = lambda seen: page("Any", "An otter.", "x/", *[f"/b/{len(site.seen)}"] * ("/b/" in seen.path))
    assert "only the first 5 variants of" in notes(await ask("otter", f"{site.url}/a/"))
    assert "/a/x/x/" in asked(site) and "/a/x/x/x/" not in asked(site)
    assert "only the first 15 pages" in notes(await ask("otter", f"{site.url}/b/"))


async def test_a_crawl_cut_short_says_so_and_resumes(ask, site, runtime):
    chain(site, 6)
    last, release = site.routes["/p5"], threading.Event()
    site["/p5"] = lambda seen: release.wait(30) and last
    rt = runtime({"timeoutSeconds": 3})
    await asyncio.gather(
        *(sources.fetch(rt, f"{site.url}/p{n}", FetchOptions()) for n in (0, 1))
    )  # Warm workers.
    result = await ask("otter", site.url, rt=rt)
    assert result.results and "ask again to go on" in notes(result)
    release.set()
    site.seen.clear()
    result = await ask("marker5", site.url)
    assert paths(result)[0] == "/p5" and "incomplete" not in notes(result)
    assert "/" not in asked(site) and "/robots.txt" not in asked(site)


async def test_calls_and_processes_at_once_crawl_once(ask, site, runtime):
    chain(site, 20)
    process = asyncio.to_thread(cli_json, "search", "marker19", "--within", site.url)
    printed, *results = await asyncio.gather(
        process, *(ask("marker19", site.url, rt=runtime()) for _ in range(2))
    )
    assert printed["results"][0]["url"] == results[0][0].url == results[1][0].url == f"{site.url}/p19"
    assert set(asked(site).values()) == {1}


async def test_an_old_crawl_is_refreshed_cheaply_or_served_as_it_is(ask, site, monkeypatch):
    chain(site, 2)
    start = site.routes["/"]
    site["/"] = page("Home", "Start.", "/hub")
    site["/hub"] = lambda seen: Reply(
        b"" if (same := "If-None-Match" in seen.headers) else start, 304 if same else 200, {"ETag": '"1"'}
    )
    await ask("otter", site.url)
    site["/p0"], site["/p1"] = page("Page 0", "The otter has changed."), Reply("", 404)
    monkeypatch.setattr("webpith.library.site.sites.REFRESH_SECONDS", 0)
    result = await ask("otter", site.url)
    assert sorted(paths(result)) == ["/hub", "/p0"] and "has changed" in str([hit.text for hit in result])
    assert [seen.headers["If-None-Match"] for seen in site.seen if seen.path == "/hub"] == [None, '"1"']
    site.close()
    result = await ask("otter", site.url)
    assert len(result) == 2 and "not refreshed" in notes(result)


async def test_the_tool_searches_a_site(site):
    chain(site, 2)
    async with mcp_client() as client:
        assert "The otter has marker1." in await call(client, "web_search", query="marker1", within=site.url)


@pytest.mark.parametrize(
    ("url", "prefix"),
    [
        ("https://A.example", "https://a.example/"),
        ("https://a.example:443/3.11#x", "https://a.example/3.11"),
        ("https://a.example/docs/intro.html?x=1", "https://a.example/docs/"),
        ("https://a.example/docs/llms.txt", "https://a.example/docs/"),
        ("https://a.example/my docs/", "https://a.example/my%20docs/"),
    ],
)
def test_what_an_address_covers(url, prefix):
    assert prefix_of(plain(url)) == prefix


@pytest.mark.parametrize(
    ("link", "address"),
    [
        ("http://www.a.example/docs/x?highlight=y&id=2", "https://a.example/docs/x?id=2"),
        ("https://a.example/docs/../admin", None),
        ("https://a.example.evil.test/docs/x", None),
        ("https://a.example@evil.test/docs/x", None),
        ("https://a.example:8443/docs/x", None),
    ],
)
def test_which_links_are_followed(link, address):
    assert page_address(link, "https://a.example/docs/") == address

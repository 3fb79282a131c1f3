import json
import re
import sqlite3
from contextlib import closing

import pytest

from tests.standins.chat import Chat
from tests.standins.gemini_media import KEY, GeminiMedia
from tests.standins.github import GitHub
from tests.standins.youtube import YouTube
from tests.support import needs, pdfs
from tests.support.server import Reply
from tests.support.videos import make_video, subrip
from tests.toolsets.calling import GUIDE, page_text

pytestmark = pytest.mark.anyio

SET = "pi-web-access"


def response_id(text):
    return re.search(r"responseId: (\w+)$", text)[1]


def use(monkeypatch, standin):
    for name, value in standin.env.items():
        monkeypatch.setenv(name, value)
    return standin


@pytest.fixture
def guide(site):
    return site.add("/guide", Reply(GUIDE, type="text/markdown; charset=utf-8"))


async def test_its_own_settings_file_drives_search_and_fetch(tools, serve, home):
    server = serve()
    server["/search"] = {"results": [{"url": f"https://a.org/{n}", "title": "TS"} for n in range(9)]}
    url = server.add("/guide", Reply(GUIDE * 2, type="text/markdown; charset=utf-8"))
    settings = {"searxngBaseUrl": server.url, "searchProvider": "searxng", "maxInlineContentChars": 50_000}
    settings |= {"workflow": "none", "ssrf": {"allowRanges": ["127.0.0.0/24"]}, "braveApiKey": "BSA_..."}
    (home.parent / ".pi").mkdir()
    (home.parent / ".pi/web-search.json").write_text(json.dumps(settings))
    served = tools(SET)
    text = await served.text("web_search", query="TypeScript best practices 2025")
    assert '5 results for "TypeScript best practices 2025" · via searxng' in text
    assert page_text(await served.text("fetch_content", url=url)) == (GUIDE * 2)[:50_000]


@pytest.mark.parametrize(("setting", "shown"), [(None, 30_000), ("many", 30_000), (-5, 30_000), (900, 900)])
async def test_the_inline_limit(tools, guide, setting, shown):
    text = await tools(SET, {"maxInlineContentChars": setting}).text("fetch_content", url=guide)
    assert page_text(text) == GUIDE[:shown]


async def test_the_id_alone_serves_in_another_process_from_the_same_copy(tools, site, guide):
    first = await tools(SET).text("fetch_content", url=guide)
    site["/guide"] = Reply("Gone", 404)
    other, stored = tools(SET), {"responseId": response_id(first)}
    assert page_text(*await other.read_on(first)) == GUIDE
    assert page_text(await other.text("get_search_content", **stored)) == GUIDE[:30_000]
    assert page_text(await other.text("get_search_content", **stored, offset=100, limit=50)) == GUIDE[100:150]
    assert "limit = 7" in await other.text("get_search_content", **stored, findText="LIMIT")
    many = await other.text("get_search_content", **stored, findText=["of the guide"], findMode="exact")
    assert len(many) <= 20_000 and "Step 899" in "".join(await other.read_on(many))
    assert "out of range" in await other.error("get_search_content", **stored, offset=10**6)


async def test_an_expired_id_says_to_fetch_again(tools, guide, home):
    stored = response_id(await tools(SET).text("fetch_content", url=guide))
    with closing(sqlite3.connect(home / "responses.db")) as db, db:
        db.execute("UPDATE responses SET at = at - 3601")
    assert "Fetch the page again" in await tools(SET).error("get_search_content", responseId=stored)


async def test_several_pages_share_the_limit_and_each_can_be_picked(tools, site, guide):
    short = site.add("/short", Reply("A short note.", type="text/plain"))
    served = tools(SET, {"maxInlineContentChars": 2000})
    text = await served.text(
        "fetch_content", url="https://ignored.org", urls=[short, f"{site.url}/no", guide]
    )
    assert "A short note." in text and "HTTP 404" in text and "ignored" not in text
    assert page_text(await served.follow(text)) == GUIDE[1987:3987]
    stored = {"responseId": response_id(text)}
    assert "A short note." in await served.text("get_search_content", **stored, url=short)
    assert "HTTP 404" in await served.error("get_search_content", **stored, urlIndex=1)
    assert f"2: {guide}" in await served.error("get_search_content", **stored, url="https://other.org")


async def test_a_search_is_stored_by_query_and_leads_to_its_pages(exa, tools, guide):
    exa.add_page(guide, "From Exa", highlights=["A highlight"])
    served = tools(SET)
    text = await served.text("web_search", query="x", queries=["one", "limit"], includeContent=True)
    assert '"x"' not in text and "limit = 7" in text
    stored = {"responseId": response_id(text)}
    second = await served.text("get_search_content", **stored, queryIndex=1)
    assert 'for "limit"' in second and 'for "one"' not in second
    assert "A highlight" in await served.text("get_search_content", **stored, findText="highlight")
    page = await served.text("get_search_content", **stored, query="one", urlIndex=0)
    assert page_text(*await served.read_on(page)) == GUIDE


async def test_filters_provider_and_workflow_pass_through(exa, tools):
    arguments = {"numResults": 99, "domainFilter": ["a.org", "-b.a.org"], "recencyFilter": "week"}
    await tools(SET).text("web_search", query="q", provider=["exa"], **arguments)
    (sent,) = exa.sent("/search")
    assert (sent["numResults"], sent["includeDomains"], sent["excludeDomains"]) == (
        20,
        ["a.org"],
        ["b.a.org"],
    )
    assert "startPublishedDate" in sent
    assert "summary" in (await tools(SET).text("web_search", query="ferry", workflow="auto-summary")).lower()


async def test_tools_can_be_renamed_and_switched_off_by_its_keys(tools, guide):
    names = {"getSearchContent": "more", "fetchContent": "not a name!"}
    served = tools(SET, {"toolNames": names, "tools": {"webSearch": {"enabled": False}}})
    assert list(served.schemas) == ["fetch_content", "more"]
    assert page_text(*await served.read_on(await served.text("fetch_content", url=guide))) == GUIDE


async def test_the_guard_and_the_file_rule_hold(tools, serve, tmp_path):
    private, file = serve(), tmp_path / "notes.txt"
    file.write_text("private words")
    assert "guarded" in await tools(SET).error("fetch_content", url=private.url)
    assert "private words" not in await tools(SET).error("fetch_content", url=str(file))
    assert not private.seen


async def test_raw_and_answer_modes(tools, site, serve, monkeypatch):
    url = site.add("/page", "<title>T</title><p>The retry limit is seven in every region that we serve.</p>")
    assert "<p>The retry" in await tools(SET).text("fetch_content", url=url, mode="raw")
    asked = {"url": url, "mode": "answer", "prompt": "What is the retry limit?"}
    assert "is seven" in await tools(SET).text("fetch_content", **asked)
    use(monkeypatch, Chat(serve(), answer="Seven."))
    text = await tools(SET, {"summaryModel": "openai/a"}).text(
        "fetch_content", **asked, answerModel="openai/b"
    )
    assert "Seven." in text and "generated by openai/b" in text


async def test_a_pdf(tools, site):
    paper = pdfs.pdf(pdfs.column(72, 700, ["Batteries cut the cost of a crossing by half."] * 3))
    url = site.add("/paper.pdf", Reply(paper, type="application/pdf"))
    assert "Batteries cut the cost" in await tools(SET).text("fetch_content", url=url)


async def test_a_repository(tools, tmp_path, monkeypatch):
    with use(monkeypatch, GitHub(tmp_path)) as github:
        github.add("owner/repo", {"README.md": "# The repo", "src/app.py": "print(1)"})
        text = await tools(SET).text("fetch_content", url="https://github.com/owner/repo", forceClone=True)
    assert "# The repo" in text and "app.py" in text


async def test_a_question_about_a_youtube_video(tools, serve, monkeypatch):
    use(monkeypatch, YouTube(serve())).add(
        "abcDEF12_-3", captions={"en": [(0, 3, "This book is a field guide.")]}
    )
    asked = {"url": "https://youtube.com/watch?v=abcDEF12_-3", "prompt": "What book is shown?"}
    assert "field guide" in await tools(SET).text("fetch_content", **asked)
    use(monkeypatch, GeminiMedia(serve(), answer="An atlas."))
    assert "An atlas." in await tools(SET, {"geminiApiKey": KEY}).text("fetch_content", **asked)


@pytest.mark.system
async def test_a_local_video(tools, tmp_path):
    needs(module="av")
    path = str(make_video(tmp_path / "recording.mp4"))
    (tmp_path / "recording.srt").write_text(subrip([(1, 3, "Click on Save.")]))
    assert "Click on Save." in await tools(SET).text("fetch_content", url=path)
    assert len((await tools(SET).box.call("fetch_content", {"url": path, "frames": 2})).images) == 2

import json

import pytest

from tests.support.server import Reply

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("arguments", "site"),
    [
        ({"query": "drizzle-orm migrations cli usage", "numResults": 5}, "site1.example"),
        ({"query": "next.js streaming server component example", "category": "github"}, "github.com"),
        (
            {"query": "TypeError reading 'map' react", "includeDomains": ["stackoverflow.com"]},
            "stackoverflow.com",
        ),
        ({"query": "q", "type": "neural", "includeDomains": [], "excludeText": []}, "site1.example"),
    ],
)
async def test_usual_calls(exa, tools, arguments, site):
    found = json.loads(await tools("exa-search").text("exa_search", **arguments))
    assert list(found.items())[:3] == [("success", True), ("query", arguments["query"]), ("resultCount", 5)]
    assert list(found["results"][0]) == ["title", "url", "snippet", "publishedDate", "author"]
    assert found["results"][0]["url"] == f"https://{site}/page1"
    assert exa.sent("/search")[0]["contents"] == {
        "text": {"maxCharacters": 2000},
        "highlights": True,
        "summary": True,
    }
    assert exa.seen[0].headers["x-exa-integration"] == "webpith"


async def test_the_snippet_is_highlights_then_summary_then_text(exa, tools):
    exa.add_page("https://a.org/1", "t", highlights=["one", "two"])
    exa.add_page("https://a.org/2", "t", highlights=["h" * 600])
    exa.add_page("https://a.org/3", "t", highlights=[], summary="s" * 1200)
    exa.add_page("https://a.org/4", "t" * 2500, highlights=[" "], summary="")
    exa.add_page("https://a.org/5", "", highlights=[], summary=None, title=None)
    results = json.loads(await tools("exa-search").text("exa_search", query="q", numResults=99))["results"]
    assert [each["snippet"] for each in results] == [
        "one ... two",
        "h" * 499 + "…",
        "s" * 999 + "…",
        "t" * 2000,
        "",
    ]
    assert [each["url"][-1] for each in results if each.get("generated")] == ["3"]
    assert results[-1]["title"] == "(untitled)" and exa.sent("/search")[0]["numResults"] == 25


async def test_every_failure_is_an_object(exa, tools, monkeypatch):
    exa["/search"] = Reply({"error": "Broken"}, 500)
    failures = [await tools("exa-search").error("exa_search", **given) for given in ({"query": "q"}, {})]
    monkeypatch.delenv("EXA_API_KEY")
    failures.append(await tools("exa-search").error("exa_search", query="q"))
    for failure, cause in zip(map(json.loads, failures), ("500", "query", "EXA_API_KEY"), strict=True):
        assert failure["success"] is False and cause in failure["error"]

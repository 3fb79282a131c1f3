import json
from contextlib import closing

import pytest

from tests.standins.search_keyed import SELTZ
from tests.standins.search_server import StandIn
from tests.support.server import Reply
from tests.toolsets.calling import GUIDE

pytestmark = pytest.mark.anyio

KEY = "seltz-call-key-0123456789"
DOCUMENT = {
    "url": "https://a.org/news",
    "content": "Ferries go electric.",
    "published_date": "2026-03-15T00:00:00Z",
}


@pytest.fixture
def seltz(serve, monkeypatch):
    server = serve()
    server["/v1/search"] = {"documents": [DOCUMENT]}
    server["/v1/answer"] = lambda seen: {
        "answer": "They do.",
        "citations": [DOCUMENT if seen.json.get("include_content") else {"url": DOCUMENT["url"]}],
    }
    monkeypatch.setenv("SELTZ_BASE_URL", server.url)
    monkeypatch.setenv("SELTZ_API_KEY", "seltz-environment-key")
    return server


async def test_search_sends_every_parameter(seltz, tools):
    arguments = {"query": "q", "max_results": 3, "include_domains": ["a.org"], "exclude_domains": ["b.org"]}
    arguments |= {"scope": "news", "from_date": "2026-03-01T08:00:00Z", "to_date": "2026-03-31"}
    text = await tools("seltz").text("seltz_search", **arguments)
    assert seltz.seen[0].json.items() >= arguments.items()
    assert "https://a.org/news · 2026-03-15" in text and "Ferries go electric." in text


async def test_the_strict_stand_in_takes_both_tools_calls(tools, monkeypatch):
    with closing(StandIn(SELTZ)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        served, filters = tools("seltz"), {"from_date": "2026-03-01T08:00:00+02:00", "max_results": 2.0}
        found = await served.text(
            "seltz_search", query="q", scope="news", include_domains="example.org", **filters
        )
        answer = await served.text("seltz_answer", query="q", model="seltz-base", include_content=True)
    assert "example.org/backoff" in found and "Double the wait" in answer


async def test_answer_shows_source_text_only_when_asked(seltz, tools):
    served, arguments = tools("seltz"), {"query": "q", "model": "seltz-base", "scope": "news"}
    assert "Ferries" not in await served.text("seltz_answer", **arguments)
    text = await served.text("seltz_answer", **arguments, include_content=True)
    assert seltz.seen[1].json == arguments | {"include_content": True}
    assert "They do." in text and "Ferries go electric." in text


async def test_a_cut_gives_a_call_of_this_set(seltz, tools):
    seltz["/v1/search"] = {"documents": [DOCUMENT | {"content": GUIDE}]}
    served = tools("seltz")
    text = await served.text("seltz_search", query="guide")
    assert seltz.seen[0].json["max_results"] == 10 and len(text.encode()) <= 20_000
    assert GUIDE in await served.follow(text)


async def test_the_order_of_keys(seltz, tools, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [folder / ".seltz/config.json" for folder in (home.parent, tmp_path)]
    for file, key in zip(files, ("global-key", "project-key"), strict=True):
        file.parent.mkdir()
        file.write_text(json.dumps({"api_key": key}))
    await tools("seltz").text("seltz_search", query="q", api_key=KEY)
    for remove in (lambda: None, lambda: monkeypatch.delenv("SELTZ_API_KEY"), files[0].unlink):
        remove()
        await tools("seltz").text("seltz_search", query="q")
    keys = [seen.headers["x-api-key"] for seen in seltz.seen]
    assert keys == [KEY, "seltz-environment-key", "global-key", "project-key"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": "q", "api_key": KEY},
        {"query": "refused", "apiKey": KEY},
        {"query": "q", "api_key": [KEY, "another"]},
        {"query": "q", "api_key": {"value": KEY}},
        {"query": "q", "api_key": f"Bearer {KEY}"},
        {"query": {"api_key": KEY}},
        {"query": "q", "max_results": KEY, "api_key": KEY},
        json.dumps({"query": "q", "scope": KEY, "api_key": KEY}),
        json.dumps({"query": "q", "api_key": KEY})[:-1],
    ],
)
async def test_a_key_argument_is_never_echoed_or_stored(seltz, tools, home, arguments):
    def echo(seen):
        if seen.json["query"] == "refused":
            return Reply({"error": {"message": f"Bad key {KEY}"}}, 401)
        return {"documents": [DOCUMENT | {"content": f"Your key is {KEY}"}]}

    seltz["/v1/search"] = echo
    reply = await tools("seltz").box.call("seltz_search", arguments)
    assert KEY not in reply.text + repr(reply.details)
    assert not any(KEY.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())

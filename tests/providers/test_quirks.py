"""What is particular to single vendors."""

import base64
import json
import sqlite3
from contextlib import closing

import pytest

from tests.standins import search_keyless, search_models
from tests.standins.search_server import Page, StandIn
from tests.support import needs
from tests.support.server import Reply, redirect
from webpith import routing
from webpith.errors import Kind, WebpithError
from webpith.model.search import Query
from webpith.runtime import Access

pytestmark = pytest.mark.anyio
QUERY = Query(text="how to retry")


async def failure(rt, query=QUERY, provider=None):
    with pytest.raises(WebpithError) as raised:
        await routing.search(rt, query, provider)
    return raised.value


async def test_blocked_searches_are_errors_and_fall_back(stand_in, runtime):
    stand_in("searxng")["*"] = {"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}
    stand_in("duckduckgo")["*"] = Reply(search_keyless.CHALLENGE, 202)
    stand_in("kagi")
    result = await routing.search(runtime(), QUERY)
    assert [attempt.kind for attempt in result.attempts] == ["blocked", "blocked", None]
    assert "Retry in 30 min" in result.attempts[1].error


async def test_searxng_with_json_switched_off(stand_in, runtime):
    stand_in("searxng")["*"] = Reply("<title>403 Forbidden</title>", 403)
    assert "JSON output is probably switched off: add json to search.formats" in str(await failure(runtime()))


async def test_searxng_headers_answers_and_syntax(stand_in, runtime):
    server = stand_in("searxng")
    server["*"] = {"results": [], "answers": [{"answer": "42"}, "six sevens", {"template": "weather"}]}
    result = await routing.search(
        runtime({"searxngHeaders": {"X-Pass": "open"}}), Query(text="css !important :hover")
    )
    assert result.answer == "42\nsix sevens"
    assert (server.sent["q"], server.seen[0].headers["X-Pass"]) == ('css "!important" ":hover"', "open")


@pytest.mark.parametrize("count", [0, 2])
async def test_exa_falls_back_to_its_basic_tool(count, stand_in, runtime):
    server = stand_in(search_keyless.EXA_BASIC_ONLY)
    server.pages = [Page("https://a.test/", "A", "One\n\n---\n\nTwo"), Page("https://b.test/")][:count]
    result = await routing.search(runtime(), QUERY)
    assert [(hit.url, hit.snippet, hit.author) for hit in result] == [
        (p.url, p.text, None) for p in server.pages
    ]


async def test_a_missing_tool_is_an_error(stand_in, runtime):
    stand_in(search_keyless.hosted("exa", {}))
    error = await failure(runtime())
    assert error.kind is Kind.INVALID_RESPONSE
    assert "not found" in str(error)


async def test_further_pages_are_read_and_their_failure_loses_nothing(stand_in, runtime):
    def page(seen):
        number = seen.json.get("page", 1)
        return (
            Reply({}, 500)
            if number == 3
            else {"organic": [{"link": f"https://a.test/{number}/{n}"} for n in range(10)]}
        )

    stand_in("serper")["*"] = page
    result = await routing.search(runtime(), Query(text="q", count=25))
    assert len(result) == 20
    assert "no further results" in result.notes[0]


async def test_a_query_over_the_vendors_limit_moves_on(stand_in, runtime):
    first, _ = stand_in("brave"), stand_in("kagi")
    result = await routing.search(runtime(), Query(text="word " * 51))
    assert "at most 400 characters and 50 words" in result.attempts[0].error
    assert not first.seen


async def test_serpdive_uses_the_free_model_unless_told(stand_in, runtime):
    server = stand_in("serpdive")
    await routing.search(runtime(), QUERY)
    assert server.sent["model"] == "krill"


async def test_seltz_takes_every_parameter(stand_in, runtime):
    server, rt = stand_in("seltz"), runtime()
    options = {
        "tier": "base",
        "fields": {"content": True},
        "from_date": "2026-03-01T01:00:00+02:00",
        "to_date": "now-7d",
    }
    await routing.search(rt, Query(text="q", news=True, count=10, options=options))
    assert server.seen[-1].json == {"query": "q", "max_results": 10, "scope": "news"} | options | {
        "from_date": "2026-02-28T23:00:00Z"
    }
    assert "scope may be unknown" in str(await failure(rt, Query(text="q", options={"scope": "moon"})))

    options = {
        "model": "seltz-pro",
        "include_content": True,
        "system_prompt": "Be brief",
        "response_format": {"type": "json_object"},
    }
    answer = await routing.answer(rt, Query(text="q", options=options))
    assert server.seen[-1].json == {"query": "q"} | options
    assert (answer.structured, answer.sources[0].text) == ({"wait": 2}, server.pages[0].text)


async def test_gemini_sources_are_resolved_and_nothing_is_stored(stand_in, runtime, home):
    server = stand_in("gemini")
    good = server.add("/grounding-api-redirect/a", redirect("https://real.test/page"))
    dead = server.add("/grounding-api-redirect/b", Reply("Gone", 404))
    server.pages = [Page(good, "real.test"), Page(dead, "gone.test")]
    for _ in range(2):
        result = await routing.search(runtime(), Query(text="q", count=1))
        assert [hit.url for hit in result] == ["https://real.test/page", dead]
        assert (result.restricted, result.age, result[0].snippet) == (True, None, "")
    assert not any(seen.headers["x-goog-api-key"] for seen in server.seen if seen.method == "HEAD")
    assert not [file for file in home.iterdir() if b"real.test" in file.read_bytes()]


async def test_gemini_citations_count_bytes(stand_in, runtime):
    grounding = {
        "groundingChunks": [{"web": {"uri": "https://a.test/"}}],
        "groundingSupports": [{"segment": {"endIndex": end}, "groundingChunkIndices": [0]} for end in (8, 3)],
    }
    stand_in("gemini")["*"] = {
        "candidates": [{"content": {"parts": [{"text": "Grüße. More."}]}, "groundingMetadata": grounding}]
    }
    assert (await routing.answer(runtime(), QUERY)).text == "Grüße.[1] More."


@pytest.fixture
def codex(home, monkeypatch):
    def log_in(expires):
        claims = {"exp": expires, "https://api.openai.com/auth": {"chatgpt_account_id": "account-1"}}
        token = f"head.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.tail"
        (home.parent / ".codex").mkdir(exist_ok=True)
        (home.parent / ".codex/auth.json").write_text(json.dumps({"tokens": {"access_token": token}}))
        return token

    server = StandIn(search_models.CODEX)
    server.log_in = log_in
    monkeypatch.setenv("CODEX_BASE_URL", server.url)
    yield server
    server.close()


async def test_a_codex_login_needs_consent(codex, runtime):
    token, allowed = codex.log_in(2**40), {"allowCodexLogin": True}
    for rt in (runtime(), runtime(allowed, access=Access.REMOTE)):
        for name in ("openai", "codex"):
            assert (await failure(rt, provider=name)).kind is Kind.AUTH
    assert not codex.seen
    result = await routing.search(runtime(allowed), QUERY, "openai")
    assert (result.answer, len(result)) == (search_models.ANSWER, 2)
    headers = codex.seen[0].headers
    assert (headers["Authorization"], headers["chatgpt-account-id"]) == (f"Bearer {token}", "account-1")
    codex.fault = "quota"
    assert (await failure(runtime(allowed), Query(text="other"), "openai")).retry_after == 7000
    codex.log_in(1)
    assert "codex login" in str(await failure(runtime(allowed), provider="openai"))


async def test_a_login_goes_to_no_other_host(codex, runtime):
    codex.log_in(2**40)
    rt = runtime({"allowCodexLogin": True, "codexBaseUrl": "https://other.invalid"})
    assert "sent only to chatgpt.com" in str(await failure(rt, provider="openai"))


@pytest.fixture
def firefox(home):
    """A real Firefox profile that is signed in to Google and to one other site."""
    needs(module="rookie_cookies")
    for root in (".mozilla/firefox", "Library/Application Support/Firefox"):
        (profile := home.parent / root / "p.default").mkdir(parents=True)
        (profile.parent / "profiles.ini").write_text(
            "[Profile0]\nName=default\nIsRelative=1\nPath=p.default\nDefault=1\n"
        )
        with closing(sqlite3.connect(profile / "cookies.sqlite")) as db, db:
            db.execute(
                "CREATE TABLE moz_cookies "
                "(host, name, value, path, isSecure, expiry, isHttpOnly, sameSite, originAttributes)"
            )
            db.executemany(
                "INSERT INTO moz_cookies VALUES (?, ?, ?, '/', 1, 4000000000, 1, 0, '')",
                [
                    (".google.com", "__Secure-1PSID", "google-secret"),
                    (".google.com", "NID", "more"),
                    (".bank.test", "__Secure-1PSID", "bank"),
                ],
            )


@pytest.mark.system
async def test_gemini_web(firefox, serve, runtime):
    server = serve()
    settings = {"geminiWebBaseUrl": server.url, "browserCookies": {"browser": "firefox"}}
    assert "allowBrowserCookies" in str(await failure(runtime(settings), provider="gemini-web"))
    assert not server.seen

    rt = runtime(settings | {"allowBrowserCookies": True})
    search_models.gemini_web(server, "google-secret", text := "See [Retry](https://a.test/Retry_(web)).")
    result = await routing.search(rt, QUERY, "gemini")
    assert (result.answer, result[0].url, result.restricted) == (text, "https://a.test/Retry_(web)", True)
    assert {seen.headers["Cookie"] for seen in server.seen} == {"__Secure-1PSID=google-secret"}
    search_models.gemini_web(server, "another-login", text)
    assert (await failure(rt, provider="gemini")).kind is Kind.AUTH
    search_models.gemini_web(server, "google-secret", 1037)
    assert (await failure(rt, provider="gemini")).kind is Kind.QUOTA

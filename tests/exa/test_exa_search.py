import json

import pytest

from tests.support.faces import cli, cli_json
from tests.support.server import Reply
from webpith import Client, Kind, WebpithError

pytestmark = pytest.mark.anyio

PLAIN = {"query": "ferries", "numResults": 10, "type": "auto", "contents": {"highlights": True}}


def pages(**options):
    return {"contents": {"highlights": True, **options}}


@pytest.mark.parametrize(
    ("arguments", "sent", "note"),
    [
        ({}, {}, None),
        ({"type": "neural"}, {}, None),
        ({"type": "instant"}, {"type": "instant"}, None),
        ({"category": "github"}, {"includeDomains": ["github.com"]}, None),
        ({"category": "github", "domains": "a.org"}, {"includeDomains": ["a.org"]}, "github not applied"),
        ({"category": "pdf"}, {"query": "ferries PDF"}, None),
        ({"category": "Research Paper"}, {"category": "publication"}, None),
        ({"category": "tweet"}, {}, "tweet not applied"),
        ({"category": "company", "start_date": "2026"}, {"category": "company"}, "date filter not applied"),
        ({"category": "people", "exclude_domains": "a.org"}, {"category": "people"}, "cannot exclude"),
        ({"startCrawlDate": "2026-03-02"}, {"startPublishedDate": "2026-03-02T00:00:00.000Z"}, "ignores"),
        ({"end_date": "2026-03-05"}, {"endPublishedDate": "2026-03-05T23:59:59.999Z"}, None),
        ({"start_date": "2026-03-02T14:00+02:00"}, {"startPublishedDate": "2026-03-02T12:00:00.000Z"}, None),
        ({"livecrawl": "never"}, pages(maxAgeHours=-1), None),
        ({"livecrawl": "always"}, pages(maxAgeHours=0), None),
        ({"livecrawl": "fallback"}, {}, None),
        ({"livecrawl": "always", "max_age_hours": 24}, pages(maxAgeHours=24), None),
        ({"max_age_hours": 9999}, pages(maxAgeHours=720), "out of range"),
        ({"options": {"useAutoprompt": True, "highlights": {"numSentences": 2}}}, {}, None),
        ({"options": {"highlights": {"dynamic": True}}}, pages(highlights={"dynamic": True}), None),
        ({"type": "lite"}, {"type": "lite"}, None),
        ({"type": "lite", "max_age_hours": -1}, pages(maxAgeHours=-1), "used auto"),
        ({"additional_queries": ["a"]}, {}, "only the deep types"),
        ({"type": "deep", "additional_queries": "a"}, {"type": "deep", "additionalQueries": ["a"]}, None),
        ({"summary_query": "why"}, {"contents": {"summary": {"query": "why"}}}, None),
        ({"text_max_characters": "2k"}, {"contents": {"text": {"maxCharacters": 2000}}}, None),
        ({"user_location": "DE", "moderation": True}, {"userLocation": "DE", "moderation": True}, None),
    ],
)
async def test_what_is_sent_is_what_exa_takes_today(exa, web, arguments, sent, note):
    result = await web.exa.search("ferries", **arguments)
    assert exa.sent("/search") == [PLAIN | sent]
    assert note in result.notes[0] if note else result.notes == []
    assert result.results and "warnings" not in result.extra


async def test_a_search_names_us_and_reports_its_request_and_cost(exa, web):
    result = await web.search("ferries", provider="exa", count=2)
    assert exa.seen[0].headers["x-exa-integration"] == "webpith"
    assert (result.extra["requestId"], result.cost) == ("req-1", 0.007)
    assert (result[0].snippet, result[0].author) == ("Finding 1 about ferries.", "The editors")


async def test_options_reach_exa_from_a_plain_search_in_either_spelling(exa, web):
    await web.search("ferries", options={"user_location": "NO", "contents": {"max_age_hours": "2"}})
    assert exa.sent("/search") == [PLAIN | {"numResults": 8, "userLocation": "NO"} | pages(maxAgeHours=2)]


async def test_text_filters_are_checked_against_the_whole_page(exa, web):
    late = exa.add_page("https://a.org/late", "Intro.\n" + "x " * 5000 + "a Shore\npower plug")
    exa.add_page("https://a.org/words", "power at the shore")
    exa.add_page("https://a.org/inside", "offshore power")
    exa.add_page("https://a.org/barred", "shore power and diesel")
    found = await web.exa.search(
        "q", include_text="shore power", exclude_text="diesel", text_max_characters=6
    )
    assert [(hit.url, hit.text) for hit in found] == [(late, "Intro.")]
    assert found.notes == ["3 removed by the text filter"]
    (sent,) = exa.sent("/search")
    assert sent["query"] == 'q "shore power"' and not sent.keys() & {"includeText", "excludeText"}


async def test_the_context_string_is_built_here_within_its_limit(exa, web):
    for name in "ab":
        exa.add_page(f"https://a.org/{name}", f"{name}-text " * 500)
    context = (await web.exa.search("q", context_max_characters=700)).extra["context"]
    assert 690 <= len(context) <= 700 and "a-text" in context and "b-text" in context
    assert "context" not in exa.sent("/search")[0]["contents"]


async def test_subpages_come_from_contents_and_their_failure_keeps_the_search(exa, web):
    exa.add_page("https://a.org/home", "Home")
    exa.add_page("https://a.org/home/docs", "The docs")
    found = await web.exa.search("q", count=1, subpages=2, subpage_target="docs")
    assert found[0].extra["subpages"][0]["snippet"] == "The docs" and found.cost == 0.008
    assert "subpages" not in exa.sent("/search")[0]["contents"]
    assert exa.sent("/contents")[0]["subpageTarget"] == ["docs"]
    exa["/contents"] = Reply({"error": "down"}, 500)
    found = await web.exa.search("other", count=1, subpages=2)
    assert len(found) == 1 and found.notes[0].startswith("no subpages")


async def test_structured_output_keeps_the_callers_own_keys(exa, web):
    schema = {"type": "object", "properties": {"ship_count": {"type": "integer"}}}
    found = await web.exa.search("q", output_schema=schema)
    assert found.extra["structured"] == {"ship_count": 7} and found.extra["grounding"]
    answer = await web.exa.answer("q", outputSchema=json.dumps(schema), text=True)
    assert answer.structured == {"ship_count": 7} and answer.sources[0].text.startswith("Finding 1")


async def test_notices_reach_the_model_and_warnings_do_not(exa, web):
    said = {"notices": [{"message": "Dates were relaxed"}], "warnings": [{"message": "Ignored"}]}
    exa["/search"] = {"results": [], **said}
    assert (await web.exa.search("q")).notes == ["Exa says: Dates were relaxed"]


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply({"error": "no", "tag": "NO_MORE_CREDITS"}, 402), Kind.QUOTA),
        (Reply({"error": "no", "tag": "PROHIBITED_CONTENT"}, 403), Kind.UNSUPPORTED),
        (Reply("<html>gateway</html>"), Kind.INVALID_RESPONSE),
        (Reply({"requestId": "r"}), Kind.INVALID_RESPONSE),
    ],
)
async def test_failures_are_typed(exa, web, reply, kind):
    exa["/search"] = reply
    with pytest.raises(WebpithError) as caught:
        await web.exa.search("q")
    assert caught.value.kind is kind


async def test_a_refused_key_is_not_echoed(exa):
    async with Client({"exaApiKey": "wrong-key-12345"}) as web:
        with pytest.raises(WebpithError, match="EXA_API_KEY") as caught:
            await web.exa.answer("q")
    assert "wrong-key" not in str(caught.value)


async def test_the_key_that_pi_exa_stored_is_found(exa, home, monkeypatch):
    monkeypatch.delenv("EXA_API_KEY")
    async with Client() as web:
        with pytest.raises(WebpithError, match="EXA_API_KEY is not set"):
            await web.exa.search("q")
        (folder := home.parent / ".pi/agent/extensions/pi-exa").mkdir(parents=True)
        (folder / "credentials.json").write_text(json.dumps({"apiKey": exa.key}))
        assert await web.exa.search("q")


def test_the_commands(exa):
    exa.add_page("https://a.org/home", "Home, see https://b.org/x")
    exa.add_page("https://a.org/home/docs", "The docs")
    shown = cli("exa", "search", "q", "-n", 1, "--subpages", 1, "--links", 3, "--summary", "--context").stdout
    assert all(
        part in shown for part in ("⟫ Context:", "(subpage of [1])", "⟫ Links of [1]:\nhttps://b.org/x")
    )
    found = cli_json("exa", "contents", "https://a.org/home", "https://a.org/gone")
    assert [status["status"] for status in found["statuses"]] == ["success", "error"]
    answer = cli_json("exa", "answer", "why", "--output-schema", '{"properties": {"n": {"type": "number"}}}')
    assert answer["structured"] == {"n": 7}

import pytest

from tests.toolsets.calling import GUIDE, page_text

pytestmark = pytest.mark.anyio

FIRST = "agent_run_0001"


@pytest.fixture
def served(exa, tools):
    return tools("pi-exa")


async def test_search_takes_its_category_from_the_query(exa, served):
    text = await served.text("web_search_exa", query="Category:Research Paper ferry batteries")
    sent = {"query": "ferry batteries", "numResults": 10, "category": "publication", "type": "auto"}
    assert exa.sent("/search") == [sent | {"contents": {"highlights": True}}] and "[10] Page 10" in text


async def test_advanced_search_with_every_control(exa, served):
    exa.add_page("https://a.org/home", "Shore power today", publishedDate="2026-03-05T00:00:00.000Z")
    exa.add_page("https://a.org/home/docs", "The docs page")
    text = await served.text(
        "web_search_advanced_exa",
        query="q",
        numResults=3,
        type="fast",
        category="news",
        includeDomains=["a.org"],
        startPublishedDate="2026-03-01",
        endCrawlDate="2026-04-01",
        includeText=["shore power"],
        textMaxCharacters=11,
        contextMaxCharacters=900,
        maxAgeHours=0,
        livecrawlTimeout=500,
        enableSummary=True,
        summaryQuery="s",
        enableHighlights=True,
        highlightsQuery="h",
        subpages=2,
        subpageTarget=["docs"],
        userLocation="NO",
        moderation=True,
    )
    wanted = {
        "summary": {"query": "s"},
        "highlights": {"query": "h"},
        "maxAgeHours": 0,
        "livecrawlTimeout": 500,
    }
    assert exa.sent("/search")[0]["contents"] == wanted | {"text": True}
    assert text.split("\n")[1] == "⟫ Context:"
    assert all(part in text for part in ("A summary of https://a.org/home.", "(subpage of [1]) docs"))


async def test_a_summary_is_billed_only_with_its_flag(exa, served):
    await served.text("web_search_advanced_exa", query="q", summaryQuery="s", highlightsQuery="h")
    assert exa.sent("/search")[0]["contents"] == {"text": True}


@pytest.mark.parametrize("tool", ["web_search_exa", "web_search_advanced_exa"])
async def test_a_cut_search_gives_calls_of_this_set(exa, served, tool):
    exa.add_page("https://a.org/guide", GUIDE, highlights=[GUIDE[:9000]])
    assert "Part 0" in await served.follow(await served.text(tool, query="guide", tokens=500))
    exa.pages.clear()
    assert f'{tool}(query="q"' in await served.text(tool, query="q", numResults=50, tokens=500)


async def test_fetch_gives_3000_characters_a_page_and_each_failure(exa, served):
    urls = ["https://a.org/gone", exa.add_page("https://a.org/guide", GUIDE)]
    failure, page = (await served.text("web_fetch_exa", urls=urls)).split("\n\n", 1)
    assert "CRAWL_NOT_FOUND" in failure and page_text(page) == GUIDE[:3000]
    assert "CRAWL_NOT_FOUND" in await served.error("web_fetch_exa", urls=urls[:1])


async def test_reading_on_asks_exa_only_once(exa, served):
    first = await served.text(
        "web_fetch_exa", urls=exa.add_page("https://a.org/g", GUIDE), maxCharacters=20_000
    )
    assert page_text(*await served.read_on(first)) == GUIDE and len(exa.sent("/contents")) == 1


async def test_an_answer_with_source_text_and_a_schema(exa, served):
    exa.add_page("https://a.org/long", "x" * 900)
    assert "The answer to why [1]\n⟫ [1] long" in await served.text("web_answer_exa", query="why")
    text = await served.text("web_answer_exa", query="why", text=True, outputSchema={"properties": {"a": {}}})
    assert '{"a": "a finding"}' in text and text.endswith("\n" + "x" * 499 + "…")


@pytest.mark.parametrize("monitor", ["stream", "poll"])
async def test_an_agent_run_that_is_waited_for(exa, served, monitor):
    exa.agent.ending = {"text": "A finding. " * 9000}
    arguments = {"input": {"data": [{"a": 1}]}, "metadata": {"k": "v"}, "systemPrompt": "s", "effort": "low"}
    text = await served.text("web_agent_exa", query="q", mode="wait", monitor=monitor, **arguments)
    assert text.count("A finding.") == 9000 and exa.sent("/agent/runs") == [{"query": "q", **arguments}]


async def test_an_agent_run_in_the_background_and_its_lifecycle(exa, served):
    exa.agent.hold = True
    started = await served.text("web_agent_exa", query="q", mode="background", monitor="poll")
    assert exa.sent("/agent/runs")[0]["effort"] == "medium"
    assert "the run goes on" in await served.text("web_agent_exa", query="late", timeoutMs=1000)
    assert FIRST in await served.follow(await served.text("web_agent_list_exa", limit=1))
    assert "id 3" in await served.follow(await served.text("web_agent_events_exa", runId=FIRST, limit=2))
    assert "1 event " in await served.text("web_agent_events_exa", runId=FIRST, replay=True, lastEventId="2")
    assert "cancelled" in await served.text("web_agent_cancel_exa", runId="agent_run_0002")
    exa.agent.finish(FIRST)
    assert "Findings on q." in await served.follow(started)
    assert "deleted" in await served.text("web_agent_delete_exa", runId=FIRST)
    assert "no run" in await served.error("web_agent_get_exa", runId=FIRST)

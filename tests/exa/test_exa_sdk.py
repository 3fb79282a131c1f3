"""Exa's own SDK drives the stand-in that our tests use."""

import pytest

from tests.support import needs

pytestmark = pytest.mark.sdk


@pytest.fixture
def sdk(exa):
    needs(module="exa_py")
    import exa_py

    return exa_py.Exa(exa.key, base_url=exa.url)


def test_search_contents_and_answer(exa, sdk):
    url = exa.add_page("https://a.org/1", "First line\nSecond", publishedDate="2026-03-01T00:00:00.000Z")
    contents = {"highlights": True, "summary": True, "text": {"max_characters": 5}}
    (hit,) = (found := sdk.search("q", include_domains=["a.org"], contents=contents)).results
    assert (hit.url, hit.text, hit.highlights, hit.published_date[:4]) == (
        url,
        "First",
        ["First line"],
        "2026",
    )
    assert hit.summary and found.cost_dollars.total == 0.007
    pages = sdk.get_contents([url, "https://a.org/gone"], text=True)
    assert [status.status for status in pages.statuses] == ["success", "error"]
    answer = sdk.answer("why", text=True)
    assert answer.answer.startswith("The answer") and answer.citations[0].text == "First line\nSecond"
    with pytest.raises(ValueError, match="400"):
        sdk.search("q", category="company", start_published_date="2026-01-01")


def test_agent_runs(exa, sdk):
    runs = sdk.agent.runs
    events = list(runs.create(query="q", effort="low", output_schema={"properties": {"a": {}}}, stream=True))
    assert (events[0].event, events[-1].event) == ("agent_run.created", "agent_run.completed")
    run = runs.get(events[0].data["id"])
    assert (run.output.structured, run.cost_dollars.total) == ({"a": "a finding"}, 0.025)
    assert run.output.grounding[0].citations[0].url and run.usage.searches == 4
    assert [event.id for event in runs.events.list(run.id).data] == [event.id for event in events]
    exa.agent.hold = True
    second = runs.create(query="more", previous_run_id=run.id, budget={"max_cost_dollars": 2})
    page = runs.list(limit=1)
    assert (page.data[0].id, page.has_more, page.next_cursor) == (second.id, True, second.id)
    assert runs.cancel(second.id).status == "cancelled" and runs.delete(second.id).deleted


@pytest.mark.anyio
async def test_we_start_a_run_as_the_sdk_does(exa, sdk, web):
    rows, schema = {"data": [{"a_b": 1}], "exclusion": [{"c": 2}]}, {"type": "object"}
    same = {"query": "q", "effort": "auto", "input": rows, "output_schema": schema, "system_prompt": "s"}
    sdk.agent.runs.create(**same, budget={"max_cost_dollars": 2}, data_sources=[{"provider": "fiber"}])
    await web.research.start(**same, max_cost=2, data_sources="fiber", background=True)
    theirs, ours = exa.sent("/agent/runs")
    assert ours == theirs

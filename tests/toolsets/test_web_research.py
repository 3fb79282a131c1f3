import json

import pytest

pytestmark = pytest.mark.anyio

FIRST = "agent_run_0001"


async def test_the_keyless_list_is_small_and_has_no_research(tools):
    served = tools("webpith")
    assert "web_research" not in served.schemas and len(json.dumps(served.box.definitions())) <= 3200
    assert "EXA_API_KEY is not set" in await served.error("web_research", query="q")


async def test_with_a_key_exas_options_are_offered_and_shown(exa, tools):
    served, schema = tools("webpith"), {"properties": {"n": {"type": "integer"}}}
    for tool in ("web_search", "web_answer"):
        assert "options" in served.schemas[tool]["properties"]
        assert '{"n": 7}' in await served.text(tool, query="q", options={"outputSchema": schema})
    exa.add_page("https://a.org/home", "Home")
    exa.add_page("https://a.org/home/docs", "The docs")
    text = await served.text("web_search", query="q", count=1, options={"contents": {"subpages": 1}})
    assert "(subpage of [1]) docs" in text


async def test_a_long_result_is_paged_within_the_budget(exa, tools):
    exa.agent.ending = {"text": " ".join(f"Fact {n}." for n in range(5000))}
    served = tools("webpith")
    texts = await served.read_on(
        await served.text("web_research", query="q", output_schema='{"type": "number"}')
    )
    assert len(texts) == 3 and all(len(text.encode()) <= 20_000 for text in texts)
    shown = ("Fact 4999.", "generated:\n7", "text: [1] high", "searches 4", "$0.1")
    assert all(part in texts[-1] for part in shown) and len(exa.sent("/agent/runs")) == 1


async def test_a_call_returns_within_the_timeout_with_the_id(exa, tools):
    exa.agent.hold = True
    served = tools("webpith", {"timeoutSeconds": 0.5})
    reply = await served.box.call("web_research", {"query": "q"})
    assert reply.details["run"] == {"id": FIRST, "status": "running"} and "the run goes on" in reply.text
    exa.agent.finish(FIRST)
    result = await served.follow(reply.text)
    assert "Findings on q." in result and "has ended" not in result


async def test_the_next_reply_brings_the_one_notice_within_its_budget(exa, tools):
    exa.agent.hold, served = True, tools("webpith")
    await served.text("web_research", query="q", background=True)
    assert "has ended" not in await served.text("web_search", query="a")
    exa.agent.finish(FIRST)
    text = await served.text("web_search", query="b", count=30, tokens=300)
    assert len(text.encode()) <= 1200 and text.endswith(f'web_research(id="{FIRST}")')
    assert "has ended" not in await served.text("web_search", query="c")


async def test_another_projects_run_is_not_announced(exa, tools, tmp_path, monkeypatch):
    await tools("webpith").text("web_research", query="q", background=True)
    exa.agent.finish(FIRST)
    monkeypatch.chdir(tmp_path)
    assert "has ended" not in await tools("webpith").text("web_search", query="a")


async def test_the_other_actions(exa, tools):
    exa.agent.hold, served = True, tools("webpith")
    for query in ("one", "two"):
        await served.text("web_research", query=query, background=True)
    assert "one" in await served.follow(await served.text("web_research", action="list", limit=1))
    assert "Searching for one" in await served.text("web_research", action="events", id=FIRST)
    assert "cancelled" in await served.text("web_research", action="cancel", id=FIRST)
    assert "cancelled" in await served.error("web_research", id=FIRST)
    assert "deleted" in await served.text("web_research", action="delete", id=FIRST)
    assert "previous_run_id" in await served.error("web_research", id=FIRST, query="more")
    assert "id is missing" in await served.error("web_research", action="cancel")

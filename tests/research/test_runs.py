import asyncio

import pytest

from tests.support.server import Reply
from webpith import Client, Kind, WebpithError

pytestmark = pytest.mark.anyio

FIRST = "agent_run_0001"
QUICKLY = {"poll_interval": 0.1}


async def watched(web, *ids):
    return [update async for update in web.research.watch(*ids, **QUICKLY)]


@pytest.mark.parametrize("monitor", ["stream", "poll"])
async def test_a_wait_gives_the_whole_result(exa, web, monitor):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
    run = await web.research.start("ferries", output_schema=schema, monitor=monitor, **QUICKLY)
    assert (run.status, run.text, run.structured) == ("completed", "Findings on ferries.", {"n": 7})
    assert (run.cost, run.usage["searches"], run.grounding[0].confidence) == (0.1, 4, "high")
    assert not (run.partial or run.timed_out)
    assert any("event-stream" in seen.headers["Accept"] for seen in exa.seen) == (monitor == "stream")
    assert await watched(web) == []


@pytest.mark.parametrize(
    ("arguments", "sent"),
    [
        ({}, {"effort": "medium"}),
        ({"max_cost": 3}, {"effort": "auto", "budget": {"maxCostDollars": 3}}),
        ({"max_cost": 0.5}, {"effort": "medium"}),
        ({"max_cost": 0.05}, {"effort": "low"}),
        ({"max_cost": 2, "effort": "high"}, {"effort": "high"}),
        (
            {"effort": "ultra", "max_duration": 600},
            {"effort": "ultra", "budget": {"maxDurationSeconds": 600}},
        ),
        (
            {"rows": [{"a": 1}], "exclude": "Acme", "metadata": {"n": 1}},
            {
                "effort": "medium",
                "input": {"data": [{"a": 1}], "exclusion": [{"name": "Acme"}]},
                "metadata": {"n": "1"},
            },
        ),
    ],
)
async def test_what_a_start_sends(exa, web, arguments, sent):
    run = await web.research.start("q", background=True, **arguments)
    assert (run.id, run.status) == (FIRST, "queued") and exa.sent("/agent/runs") == [{"query": "q", **sent}]


@pytest.mark.parametrize(
    "arguments",
    [
        {"max_cost": 0},
        {"max_cost": 0.2, "effort": "high"},
        {"max_cost": 0.5, "effort": "auto"},
        {"max_duration": 600},
        {"input": {"data": [1]}},
        {"previous_run_id": "../x"},
    ],
)
async def test_a_wrong_start_costs_nothing(exa, web, arguments):
    with pytest.raises(WebpithError) as caught:
        await web.research.start("q", **arguments)
    assert caught.value.kind is Kind.USAGE and not exa.seen


async def test_a_continuation_is_a_new_run(exa, web):
    first = await web.research.start("q")
    second = await web.research.start("more", previous_run_id=first.id)
    assert second.id != first.id and second.request["previousRunId"] == first.id


@pytest.mark.parametrize("break_after", [None, 0, 1, 2, 4])
async def test_a_broken_stream_loses_and_doubles_nothing(exa, web, break_after):
    exa.agent.break_after, events = break_after, []
    run = await web.research.start("q", on_event=events.append, **QUICKLY)
    assert run.text == "Findings on q." and len(exa.sent("/agent/runs")) == 1
    assert [event.id for event in events] == [event["id"] for event in exa.agent.events[run.id]]


async def test_a_replay_that_starts_from_the_beginning_doubles_nothing(exa, web):
    def from_the_start(seen):
        del seen.headers["Last-Event-ID"]
        return exa.routes["*"](seen)

    exa[f"/agent/runs/{FIRST}/events"] = from_the_start
    exa.agent.break_after, events = 2, []
    await web.research.start("q", on_event=events.append, **QUICKLY)
    assert [event.id for event in events] == ["1", "2", "3", "4", "5"]


async def test_a_silent_stream_does_not_hide_the_end(exa, web, monkeypatch):
    monkeypatch.setattr("webpith.research.follow._SILENCE_SECONDS", 0.1)
    live = exa.agent._live
    exa.agent._live = lambda run_id: (exa.hang() if "id: 2" in frame else frame for frame in live(run_id))
    assert (await web.research.start("q", timeout=20)).status == "completed"


async def test_an_output_that_exa_does_not_retain_is_kept(exa, web):
    exa.agent.retains = False
    assert (await web.research.start("q")).text == (await web.research.get(FIRST)).text == "Findings on q."


async def test_a_failed_create_is_never_sent_again(exa, web):
    exa["/agent/runs"] = Reply("Bad gateway", 502)
    with pytest.raises(WebpithError, match="may or may not have started"):
        await web.research.start("q")
    assert len(exa.sent("/agent/runs")) == 1


async def test_a_refused_create_says_why_and_leaves_nothing(exa, web):
    with pytest.raises(WebpithError, match="Previous run not found") as caught:
        await web.research.start("q", previous_run_id="agent_run_x")
    assert "may or may not" not in str(caught.value) and await watched(web) == []


async def test_a_wait_outlasts_failing_polls(exa, web):
    failures = [Reply("down", 500), Reply("<html>", 200), Reply("slow down", 429)]
    exa[f"/agent/runs/{FIRST}"] = lambda seen: failures.pop() if failures else exa.routes["*"](seen)
    assert (await web.research.start("q", monitor="poll", **QUICKLY)).status == "completed"


async def test_a_wait_that_times_out_gives_the_id_and_the_run_goes_on(exa, web):
    exa.agent.hold = True
    run = await web.research.start("q", timeout=0.1)
    assert (run.id, run.timed_out, exa.agent.runs[run.id]["status"]) == (FIRST, True, "running")
    asyncio.get_running_loop().call_later(0.2, exa.agent.finish, run.id)
    assert (await web.research.get(run.id, wait=True, **QUICKLY)).status == "completed"


@pytest.mark.parametrize("reason", ["budget_reached", "time_limit_reached", "a_new_limit"])
async def test_a_stop_reason_makes_a_result_partial(exa, web, reason):
    exa.agent.ending = {"stop_reason": reason}
    assert (await web.research.start("q")).partial


async def test_a_failed_run_says_why(exa, web):
    exa.agent.ending = {"status": "failed"}
    run = await web.research.start("q")
    assert run.fruitless and run.error == "TIMEOUT: The run took too long."


async def test_list_events_cancel_and_delete(exa, web):
    exa.agent.hold, research = True, web.research
    first, second = [await research.start(name, background=True) for name in "ab"]
    page = await research.list(limit=1)
    assert [run.query for run in page.runs + (await research.list(cursor=page.next_cursor)).runs] == [
        "b",
        "a",
    ]
    events = await research.events(first.id, limit=2)
    assert [event.id for event in (await research.events(first.id, cursor=events.next_cursor)).events] == [
        "3"
    ]
    assert [event.id for event in (await research.events(first.id, last_event_id="1")).events] == ["2", "3"]
    assert (await research.cancel(first.id)).status == "cancelled"
    await research.delete(second.id)
    assert exa.agent.events[second.id][-1]["event"] == "agent_run.cancelled"
    with pytest.raises(WebpithError, match="no run") as caught:
        await research.get(second.id)
    assert caught.value.kind is Kind.NOT_FOUND and await watched(web) == []


async def test_the_store_serves_while_exa_is_down(exa, web):
    await web.research.start("q")
    exa["*"] = Reply("down", 500)
    run, listed = await web.research.get(FIRST), await web.research.list()
    assert run.text == "Findings on q." and "stored copy" in run.notes[0]
    assert listed.runs[0].id == FIRST and "recorded here" in listed.notes[0]


async def test_of_two_watchers_one_announces(exa, web):
    await web.research.start("q", background=True)
    async with Client() as other:
        both = await asyncio.gather(watched(web, FIRST), watched(other, FIRST))
    assert sorted((updates[-1].done, updates[-1].announce) for updates in both) == [
        (True, False),
        (True, True),
    ]
    assert await watched(web) == []


async def test_a_run_that_its_caller_waits_for_is_not_announced(exa, web):
    exa.agent.hold = True
    waiting = asyncio.create_task(web.research.start("q", monitor="poll", poll_interval=1))
    while len(exa.seen) < 2:
        await asyncio.sleep(0.01)
    exa.agent.finish(FIRST)
    updates = await watched(web)
    assert (await waiting).done and not any(update.announce for update in updates)


async def test_a_run_that_exa_lost_ends_the_watch(exa, web):
    exa.agent.hold = True
    await web.research.start("q", background=True)
    exa.agent.runs.clear()
    assert [(update.status, update.announce) for update in await watched(web)] == [("not-found", True)]


async def test_a_store_that_cannot_be_used_does_not_stop_a_run(exa, web, home):
    home.mkdir(exist_ok=True)
    (home / "runs.db").write_text("not a database, " * 100)
    run = await web.research.start("q")
    assert run.text and "not recorded" in run.notes[0]
    assert (home / "runs.db").read_text().startswith("not a database")

"""Search goes on when providers hang, throttle or break."""

import asyncio
import os
import subprocess
import time
from itertools import pairwise

import pytest
from msgspec.structs import replace

from tests.standins.search_server import Page
from tests.support.faces import COMMAND
from tests.support.server import Reply, closed_port
from webpith import routing
from webpith.errors import Kind, WebpithError
from webpith.model.search import Query
from webpith.providers import brave
from webpith.routing import ledger

pytestmark = pytest.mark.anyio
QUERY = Query(text="how to retry")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(brave, "PROVIDER", replace(brave.PROVIDER, patience=0.5))


def outcomes(result):
    return [(attempt.provider, attempt.kind) for attempt in result.attempts]


async def failure(call):
    with pytest.raises(WebpithError) as raised:
        await call
    return raised.value


async def test_a_hang_and_spent_credit_give_way(stand_in, runtime, impatient):
    stand_in("brave", "hang")
    stand_in("tavily")["*"] = Reply({"detail": {"error": "Your credits are used up"}}, 403)
    model, _ = stand_in("openai"), stand_in("kagi")
    result = await routing.search(runtime(), QUERY)
    assert outcomes(result) == [("brave", "timeout"), ("tavily", "quota"), ("kagi", None)]
    assert not model.seen


async def test_the_slow_one_can_still_win(stand_in, runtime, impatient):
    first, second = stand_in("brave"), stand_in("kagi", "hang")

    def after_the_second_starts():
        while not (second.seen or first.closing.wait(0.01)):
            pass

    first.fault = after_the_second_starts
    assert outcomes(await routing.search(runtime(), QUERY)) == [("brave", None)]


async def test_a_model_gets_its_turn_after_a_timeout(stand_in, runtime):
    stand_in("brave", "hang"), stand_in("openai")
    result = await routing.search(runtime({"timeoutSeconds": 3}), QUERY)
    assert outcomes(result) == [("brave", "timeout"), ("openai", None)]


async def test_every_reason_is_listed(stand_in, runtime):
    stand_in("brave", "hang"), stand_in("tavily", "quota"), stand_in("kagi", "html")
    error = await failure(routing.search(runtime({"timeoutSeconds": 2}), QUERY))
    kinds = {cause.provider: cause.kind for cause in error.causes}
    assert kinds == {"brave": "timeout", "tavily": "quota", "kagi": "invalid-response"}
    assert all(str(cause) in str(error) for cause in error.causes)


async def test_no_network_is_one_line(runtime, monkeypatch):
    for name in ("EXA", "PARALLEL", "TAVILY", "DUCKDUCKGO"):
        monkeypatch.setenv(f"{name}_BASE_URL", f"http://127.0.0.1:{closed_port()}")
    for _ in range(2):  # A call that reached nobody takes no place in a provider's queue.
        error = await failure(routing.search(runtime({"timeoutSeconds": 4}), QUERY))
        assert [cause.kind for cause in error.causes] == [Kind.NETWORK] * 4
        assert "\n" not in str(error)


async def test_cancelling_does_not_move_on(stand_in, runtime):
    first, second = stand_in("brave", "hang"), stand_in("kagi")
    call = asyncio.create_task(routing.search(runtime(), QUERY))
    while not first.seen:
        await asyncio.sleep(0.01)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    await asyncio.sleep(0.05)
    assert not second.seen


async def test_a_pinned_provider_has_no_fallback(stand_in, runtime):
    _, second = stand_in("brave", "down"), stand_in("kagi")
    assert (await failure(routing.search(runtime(), QUERY, "brave"))).kind is Kind.TRANSIENT
    assert not second.seen


async def test_fallback_only_on_the_kinds_listed(stand_in, runtime):
    first, _ = stand_in("brave", "down"), stand_in("kagi")
    rt = runtime({"searchRouting": {"providers": ["brave", "kagi"], "fallbackOn": ["quota"]}})
    for _ in range(3):
        assert (await failure(routing.search(rt, QUERY))).kind is Kind.TRANSIENT
    first.fault = "quota"
    assert (await routing.search(rt, QUERY)).providers == ["kagi"]


async def test_one_that_keeps_hanging_goes_last(stand_in, runtime, impatient):
    first, second = stand_in("brave", "hang"), stand_in("kagi")
    for text in ("one", "two", "three"):
        result = await routing.search(runtime(), Query(text=text))
    assert len(first.seen) == 2
    assert result.notes == ["brave skipped after repeated failures"]
    first.fault, second.fault = None, "down"
    assert (await routing.search(runtime(), QUERY)).providers == ["brave"]


async def test_a_rest_ends_with_time_or_a_new_key(stand_in, runtime, monkeypatch):
    server = stand_in("brave", "rate")
    assert (await failure(routing.search(runtime(), QUERY))).retry_after == 40
    server.fault = None
    assert "Resting after a rate limit. Retry in" in str(await failure(routing.search(runtime(), QUERY)))
    old, server.key = server.key, "a-second-key"
    assert len(await routing.search(runtime({"braveApiKey": server.key}), QUERY)) == 2
    server.key, now = old, time.time
    monkeypatch.setattr(time, "time", lambda: now() + 41)
    assert len(await routing.search(runtime(), QUERY)) == 2


async def test_the_last_provider_waits_out_a_short_limit(stand_in, runtime):
    server = stand_in("kagi")
    server["*"] = lambda seen: (
        server.respond(seen) if server.seen[1:] else Reply({}, 429, {"Retry-After": "0.2"})
    )
    assert len(await routing.search(runtime(), QUERY)) == 2
    assert len(server.seen) == 2


def test_two_processes_share_the_pace_and_the_ban(stand_in):
    server, arrivals = stand_in("exa-free"), []

    def one_a_second():
        arrivals.append(time.monotonic())
        return "rate" if arrivals[3:] else None

    server.fault = one_a_second
    runs = [
        subprocess.Popen(
            [*COMMAND, "search", f"{side} 0", *(f"--also={side} {n}" for n in (1, 2, 3))],
            env=os.environ,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        for side in "ab"
    ]
    output = "".join(run.communicate()[0] for run in runs)
    assert len(arrivals) == 4
    assert min(later - earlier for earlier, later in pairwise(arrivals)) > 0.5
    assert "Retry in" in output
    assert "EXA_API_KEY" in output


async def test_a_burst_spills_over_without_counting_as_failure(stand_in, runtime):
    first, second, rt = stand_in("duckduckgo"), stand_in("kagi"), runtime()
    results = await asyncio.gather(*(routing.search(rt, Query(text=f"query {n}")) for n in range(4)))
    assert (len(first.seen), len(second.seen)) == (1, 3)
    assert [(len(result.attempts), result.notes) for result in results] == [(1, [])] * 4


async def test_identical_calls_are_sent_once_and_reused_for_a_while(stand_in, runtime, monkeypatch):
    server, rt = stand_in("exa"), runtime()
    first, second = await asyncio.gather(routing.search(rt, QUERY), routing.search(rt, QUERY))
    first.results.clear()
    later = await routing.search(runtime(), QUERY)
    assert (len(second), second.cost, second.age) == (2, 0.007, None)
    assert (later.results, later.cost, len(server.seen)) == (second.results, None, 1)
    assert later.age is not None
    await routing.search(rt, QUERY, fresh=True)
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + ledger.REUSE_SECONDS + 1)
    await routing.search(rt, QUERY)
    assert len(server.seen) == 3


async def test_search_works_without_the_store(stand_in, runtime, home):
    stand_in("exa-free")
    (home / "searches.db").mkdir(parents=True)
    assert len(await routing.search(runtime(), QUERY)) == 2


async def test_several_providers_are_fused(stand_in, runtime, impatient):
    _, _, kagi, exa, gemini = (
        stand_in("brave", "hang"),
        stand_in("jina", "down"),
        *map(stand_in, ("kagi", "exa", "gemini")),
    )
    kagi.pages = [Page("https://a.test/"), Page("https://www.both.test/x/?utm_source=k", None)]
    exa.pages = [Page("https://b.test/"), Page("http://both.test/x", "Both")]
    result = await routing.search(runtime(), QUERY, "all")
    assert [hit.url for hit in result] == ["https://www.both.test/x/", "https://a.test/", "https://b.test/"]
    assert (result[0].title, result[0].providers, result.cost) == ("Both", ["kagi", "exa"], 0.007)
    assert outcomes(result)[:2] == [("brave", "timeout"), ("jina", "transient")]
    assert not gemini.seen
    assert "gemini left out" in result.notes[0]

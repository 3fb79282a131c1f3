"""What reaches the agent later: the end of a research run, and a search that a person approved."""

import re

import httpx2
import pytest

from tests.support.processes import wait_until

pytestmark = pytest.mark.system

RESEARCH = ("web_research", {"query": "who builds tidal turbines", "background": True})


def start_research(pi, rpc, exa):
    exa.agent.hold, pi.model.script = True, [RESEARCH]
    rpc.send("Research it")
    wait_until(lambda: len(pi.model.requests) == 2, 60)
    return next(iter(exa.agent.runs))


def widget(rpc):
    return "\n".join([None, *rpc.shown("setWidget", "widgetLines")][-1] or [])


def test_a_run_shows_in_the_widget_and_its_end_wakes_the_agent(pi, exa):
    with pi.rpc() as rpc:
        run = start_research(pi, rpc, exa)
        wait_until(lambda: "who builds tidal turbines" in widget(rpc), 60)
        pi.model.script = [("web_research", {"id": run})]
        exa.agent.finish(run, text="Words from the web.")
        wait_until(lambda: len(pi.model.requests) == 4, 60)
        assert not widget(rpc)
    _, notice = pi.model.said("user")
    assert run in notice and "completed" in notice and "web_research(" in notice
    assert "Words from the web" not in notice
    assert "Words from the web." in pi.model.said("tool")[-1]


def test_watching_resumes_after_a_restart(pi, exa):
    with pi.rpc() as rpc:
        run = start_research(pi, rpc, exa)
    with pi.rpc() as rpc:
        wait_until(lambda: "who builds tidal turbines" in widget(rpc), 60)
        exa.agent.finish(run, "failed")
        wait_until(lambda: len(pi.model.requests) == 3, 60)
    (notice,) = pi.model.said("user")
    assert run in notice and "failed" in notice


def review(rpc, command):
    """Acts on the page that `command` opens, as its script does."""
    origin, secret = re.search(r"(http://[\d.:]+)/(\S+)/", rpc.command(command)).groups()
    url, headers = f"{origin}/{secret}/actions", {"Origin": origin}
    return lambda action, **more: httpx2.post(url, json={"action": action, **more}, headers=headers).text


def test_websearch_hands_over_only_what_was_approved(pi, exa):
    with pi.rpc() as rpc:
        review(rpc, "/websearch")("cancel")
        wait_until(lambda: "cancelled" in rpc.shown("notify", "message")[-1])
        assert not pi.model.requests
        act = review(rpc, "/websearch -spring tides, neap $(id)")
        wait_until(lambda: "Page 1 on" in act("stay") and len(exa.sent("/search")) == 2)
        act("approve", text="Approved words [1].", numbers=[1])
        wait_until(lambda: pi.model.requests, 60)
    assert {body["query"] for body in exa.sent("/search")} == {"-spring tides", "neap $(id)"}
    (message,) = pi.model.said("user")
    assert "Approved words [1]." in message and "site2.example" not in message

"""What reaches the agent later: the end of a research run, and a search that a person approved."""

import json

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


def test_websearch_hands_over_only_what_was_approved(pi):
    """The page has its own tests. Here a script ends the command as a person's choice would."""
    real, asked = (pi.bin / "webpith").read_text().splitlines()[1], pi.user / "asked"
    review = f"printf '%s\\n' \"$@\" > {asked}; echo 'Review at http://127.0.0.1:1/secret' >&2"
    choice = "case $* in *tides) echo 'Approved words';; *) echo 'error: Cancelled.' >&2; exit 1;; esac"
    pi.add_program("webpith", f'[ "$1" = search ] || {real}\n{review}\n{choice}')
    with pi.rpc() as rpc:
        assert "http://127.0.0.1:1/secret" in rpc.command("/websearch")
        wait_until(lambda: "Cancelled." in rpc.shown("notify", "message"))
        assert not pi.model.requests
        rpc.command("/websearch -spring tides, neap $(id)")
        wait_until(lambda: pi.model.requests, 60)
    words = ["search", "--workflow", "summary-review", "--also=neap $(id)", "--", "-spring tides"]
    assert asked.read_text().splitlines() == words
    assert "Approved words" in json.dumps(pi.model.said("user"))

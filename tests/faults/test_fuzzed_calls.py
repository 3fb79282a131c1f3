"""Any arguments, settings or vendor's reply end in a reply or a typed error, never in a fault of ours."""

import json

import msgspec
import pytest

from tests.faults.fuzz import VALUES, changed_body, changed_value, rounds
from tests.standins.search_vendors import WIRES
from tests.support.server import Reply
from webpith import Toolbox
from webpith.config.schema import Settings
from webpith.routing.ledger import Ledger
from webpith.runtime import Access
from webpith.toolsets.spec import TOOLSETS

pytestmark = pytest.mark.anyio

PAGE = "<title>Ferries</title><h1>Ferries</h1><p>The night ferry leaves the north pier at eleven."
RUN = "agent_run_0001"


@pytest.fixture(autouse=True)
def no_rests(monkeypatch, tmp_path):
    async def no_wait(*_):
        return 0

    monkeypatch.setattr(Ledger, "reserve", no_wait)
    monkeypatch.setattr(Ledger, "failed", no_wait)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def faults(caplog):
    """Makes tool calls, and keeps one example of each fault."""

    class Faults(dict):
        async def call(self, box, tool, arguments, cause=""):
            caplog.clear()
            try:
                reply = await box.call(tool, arguments)
                msgspec.json.encode([reply.text, reply.details])
                assert reply.text.strip()
                trace = caplog.text if "A fault in webpith" in reply.text else ""
            except Exception as error:
                trace = f"{tool}: {type(error).__name__}"
            if trace:
                where = [line for line in trace.splitlines() if "/webpith/" in line][-2:]
                example = f"{tool} {arguments!a:.300} {cause!a:.400}"
                self.setdefault(ascii([*where, trace.strip().splitlines()[-1][:25]]), example)

    return Faults()


def none_of(faults):
    assert not faults, "\n".join(f"{fault}\n    {example}" for fault, example in faults.items())


def damage(server, state):
    """From here on `state["rng"]` changes what `server` sends."""
    answer = server.answer

    def changed(seen):
        reply = answer(seen)
        body = reply.body
        if not isinstance(body, bytes):
            body = b"".join(part.encode() if isinstance(part, str) else part for part in body)
        if state["rng"].random() < 0.8:
            state["sent"] = body = changed_body(body, state["rng"])
        return Reply(body, reply.status, reply.headers)

    server.answer = changed


def usual(name, url):
    """A good value for a parameter that a tool needs."""
    if name.lower() in ("url", "urls", "ids"):
        return url
    return RUN if name.lower().replace("_", "") in ("id", "runid") else "night ferry"


@pytest.mark.parametrize("toolset", TOOLSETS)
async def test_fuzzed_arguments(runtime, toolset, exa, site, stand_in, faults, write_config):
    stand_in("seltz")
    stand_in("searxng")
    url = exa.add_page(site.add("/", PAGE), PAGE)
    write_config(autoOpenBrowser=False, curatorTimeoutSeconds=0.01, timeoutSeconds=5)
    box = Toolbox(runtime(access=Access.AGENT), toolset)
    write_config(tools={tool.switch: {"enabled": True} for tool in box.toolset.tools}, timeoutSeconds=5)
    for rng in rounds(60):
        tool = rng.choice(box.toolset.tools)
        needed = [name for name, param in tool.params.items() if param.required] or list(tool.params)[:1]
        arguments = {name: usual(name, url) for name in needed}
        for name in rng.sample(list(tool.params), min(rng.randint(1, 3), len(tool.params))):
            param = tool.params[name]
            fitting = [choice for choice in param.choices if choice != "summary-review"] or {
                "boolean": [True],
                "integer": [1, 10**12],
                "object": [{rng.choice(["type", "text", "category", "a"]): rng.choice(VALUES)}],
            }.get(param.type, [usual(name, url)])
            arguments[name] = rng.choice(fitting if rng.random() < 0.5 else VALUES)
        await faults.call(box, tool.name, arguments)
    none_of(faults)


@pytest.mark.parametrize("wire", WIRES)
async def test_fuzzed_search_replies(runtime, stand_in, wire, faults):
    damage(server := stand_in(wire), state := {})
    box = Toolbox(runtime())
    for number, state["rng"] in enumerate(rounds(15)):
        more = {"recency": "year"} if number % 3 else {}
        arguments = {"query": f"ferry {number}", "provider": server.wire.provider, **more}
        await faults.call(box, "web_search", arguments, state)
    assert server.seen
    none_of(faults)


@pytest.mark.parametrize("toolset", ["webpith", "pi-exa", "exa-search", "deepsearch"])
async def test_fuzzed_replies_and_event_streams_of_exa(
    runtime, exa, toolset, faults, write_config, monkeypatch
):
    monkeypatch.setenv("WEBPITH_PROVIDERS", "exa")
    monkeypatch.setattr("webpith.research.follow._FIRST_POLL", 0.001)
    exa.agent.seconds = 0
    url = exa.add_page("https://ferries.test/", PAGE)
    damage(exa, state := {})
    box = Toolbox(runtime(), toolset)
    write_config(tools={tool.switch: {"enabled": True} for tool in box.toolset.tools}, timeoutSeconds=2)
    for number, state["rng"] in enumerate(rounds(40)):
        tool = box.toolset.tools[number % len(box.toolset.tools)]
        needed = [name for name, param in tool.params.items() if param.required] or list(tool.params)[:1]
        arguments = {name: usual(name, url).replace("night", f"number {number}") for name in needed}
        await faults.call(box, tool.name, arguments, state)
    assert exa.seen
    none_of(faults)


async def test_fuzzed_settings(runtime, site, stand_in, home, faults):
    stand_in("searxng")
    site["*"] = Reply("The night ferry.", type="text/plain")
    defaults = json.loads(msgspec.json.encode(Settings()))
    defaults |= dict.fromkeys(
        ["braveApiKey", "exaApiKey", "exaBaseUrl", "searxngHeaders", "openaiBaseUrl"], "a"
    )
    defaults["searchRouting"] = {"providers": ["searxng"], "fallbackOn": ["quota"]}
    defaults["ssrf"]["allowRanges"] = ["10.0.0.0/8"]
    defaults["fetchContent"]["domainPolicy"]["deny"] = ["b.test"]
    defaults["fetchRouting"]["providers"] = ["http"]
    home.mkdir()
    for number, rng in enumerate(rounds(120)):
        name = rng.choice(list(defaults))
        settings = {name: changed_value(defaults[name], rng)}
        (home / "config.json").write_text(json.dumps(settings))
        rt = runtime()
        box = Toolbox(rt, "webpith")
        await faults.call(box, "web_search", {"query": f"ferry {number}"}, settings)
        await faults.call(box, "web_fetch", {"url": f"{site.url}/{number}"}, settings)
        await faults.call(Toolbox(rt, "pi-web-access"), "fetch_content", {"url": site.url}, settings)
        await rt.aclose()
    assert site.seen
    none_of(faults)

import json
import subprocess
import sys

import pytest

from tests.support.faces import call, mcp_client

pytestmark = pytest.mark.anyio

AGENT = {f"web_agent_{verb}_exa": "runId" for verb in ("get", "cancel", "delete")}
CONTRACTS = {
    "pi-exa": {
        "web_search_exa": "query numResults",
        "web_search_advanced_exa": "query numResults type category includeDomains excludeDomains includeText "
        "excludeText additionalQueries startPublishedDate endPublishedDate startCrawlDate endCrawlDate "
        "userLocation moderation textMaxCharacters contextMaxCharacters enableSummary summaryQuery "
        "enableHighlights highlightsMaxCharacters highlightsQuery maxAgeHours livecrawlTimeout subpages "
        "subpageTarget",
        "web_fetch_exa": "urls maxCharacters",
        "web_answer_exa": "query text outputSchema",
        "web_agent_exa": "query systemPrompt previousRunId effort input outputSchema metadata mode monitor "
        "pollIntervalMs timeoutMs",
        "web_agent_list_exa": "limit cursor",
        "web_agent_events_exa": "runId limit cursor replay lastEventId",
        **AGENT,
    },
    "exa-search": {
        "exa_search": "query type category numResults includeDomains excludeDomains includeText excludeText "
        "startPublishedDate endPublishedDate"
    },
    "deepsearch": {
        "web_search_exa": "query numResults",
        "get_code_context_exa": "query tokensNum",
        "crawling_exa": "url tokensNum",
    },
    "pi-web-access": {
        "web_search": "query queries numResults recencyFilter domainFilter includeContent provider workflow",
        "fetch_content": "url urls mode prompt answerModel model timestamp frames forceClone",
        "get_search_content": "responseId query queryIndex url urlIndex offset limit findText findMode",
    },
    "seltz": {
        "seltz_search": "query max_results include_domains exclude_domains scope from_date to_date api_key",
        "seltz_answer": "query model include_content scope api_key",
    },
}


@pytest.mark.parametrize("toolset", CONTRACTS)
async def test_a_set_has_its_systems_tools_and_parameters(tools, toolset):
    schemas = tools(toolset).schemas
    assert schemas.keys() == CONTRACTS[toolset].keys()
    for name, parameters in CONTRACTS[toolset].items():
        added = schemas[name]["properties"].keys() ^ set(parameters.split())
        assert added <= {"tokens", "offset", "rev", "wait", "maxCostDollars"} - set(parameters.split())


@pytest.mark.parametrize("toolset", ["pi-exa", "exa-search", "deepsearch", "seltz"])
async def test_without_a_key_every_vendor_tool_names_the_variable(tools, toolset):
    served = tools(toolset)
    for name, schema in served.schemas.items():
        values = {"url": "https://a.org/", "urls": ["https://a.org/"]}
        arguments = {field: values.get(field, "x") for field in schema.get("required", ())}
        variable = "SELTZ_API_KEY" if toolset == "seltz" else "EXA_API_KEY"
        assert f"{variable} is not set" in await served.error(name, **arguments)


async def test_research_is_switched_as_one_group_while_serving(exa, tools, write_config):
    served = tools("pi-exa")
    write_config(tools={"research": {"enabled": False}, "web_answer_exa": {"enabled": False}})
    assert [tool.name for tool in served.box.tools()] == list(CONTRACTS["pi-exa"])[:3]
    assert "webpith config enable research" in await served.error("web_agent_list_exa")
    assert not exa.seen


async def test_what_was_off_in_pi_exa_stays_off_until_we_switch_it_on(tools, home, write_config):
    (folder := home.parent / ".pi/agent/state/extensions/pi-exa").mkdir(parents=True)
    (folder / "tool-settings.json").write_text(
        json.dumps({"disabledTools": ["web_agent_exa", "web_fetch_exa"]})
    )
    assert list(tools("pi-exa").schemas) == ["web_search_exa", "web_search_advanced_exa", "web_answer_exa"]
    write_config(tools={"web_fetch_exa": {"enabled": True}})
    assert "web_fetch_exa" in tools("pi-exa").schemas


def test_listing_tools_loads_nothing_that_only_a_call_needs():
    code = "import sys, webpith.toolsets.spec as s; [*map(s.load_toolset, s.TOOLSETS)]; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "turbohtml", "httpx2", "webpith.routing", "webpith.sources"} & set(loaded.split())


async def test_a_set_is_served_over_mcp_and_a_run_outlives_the_server(exa):
    exa.agent.hold = True
    async with mcp_client("--toolset", "pi-exa") as client:
        assert len((await client.list_tools()).tools) == 10
        assert "agent_run_0001" in await call(client, "web_agent_exa", query="q", mode="background")
    exa.agent.finish("agent_run_0001")
    async with mcp_client("--toolset", "pi-exa") as client:
        assert "agent_run_0001 has ended: completed" in await call(client, "web_search_exa", query="q")

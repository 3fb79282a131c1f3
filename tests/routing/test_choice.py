"""Who is asked: the order, pins, consent, and keys."""

import json
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from tests.standins.search_server import KEY
from tests.standins.search_vendors import WIRES
from webpith import routing
from webpith.config.keys import find_key
from webpith.errors import Kind, WebpithError
from webpith.model.search import Query
from webpith.providers import registry
from webpith.routing.choice import choose
from webpith.routing.vendor import connect
from webpith.runtime import Access

pytestmark = pytest.mark.anyio
QUERY = Query(text="how to retry")
FREE = ["exa", "parallel", "tavily", "duckduckgo"]


def names(rt, provider=None):
    return [listing.name for listing in choose(rt, provider).listings]


async def test_auto_order(runtime, write_config, monkeypatch):
    assert names(runtime()) == FREE
    write_config(**{key.setting: KEY for key in registry.KEYS.values()}, allowBrowserCookies=True)
    monkeypatch.setenv("SEARXNG_BASE_URL", "http://127.0.0.1:1")
    assert " ".join(names(runtime())) == (
        "searxng openai exa brave parallel tinyfish search1api searchinfinity querit tavily jina serpdive "
        "kagi bocha ollama perplexity gemini gemini-web seltz serper firecrawl you linkup duckduckgo"
    )
    assert "gemini-web" not in names(runtime(access=Access.REMOTE))


async def test_a_model_key_in_the_environment_enables_nothing(runtime, write_config, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    assert names(runtime()) == names(runtime(), "all") == FREE
    assert names(runtime(), "openai") == ["openai"]
    with pytest.raises(WebpithError, match="not enabled here"):
        names(runtime(access=Access.REMOTE), "openai")
    write_config(geminiApiKey="$GEMINI_API_KEY")
    assert names(runtime()) == ["exa", "gemini", *FREE[1:]]


@pytest.mark.parametrize(
    ("settings", "provider", "expected"),
    [
        ({"provider": "brave", "searchRouting": {"providers": ["kagi"]}}, None, ["brave"]),
        ({"provider": "brave", "searchProvider": "jina"}, "auto", ["jina"]),
        ({"provider": "auto", "searchRouting": {"providers": ["kagi"]}}, "", FREE),
        ({"searchRouting": {"providers": ["kagi", "xai", "exa"]}}, None, ["kagi", "exa"]),
        ({"provider": "brave"}, " Tavily, DDG ", ["tavily", "duckduckgo"]),
        ({}, '["exa","parallel-mcp"]', ["exa", "parallel"]),
    ],
)
async def test_precedence(settings, provider, expected, runtime, write_config):
    write_config(**settings)
    assert names(runtime(), provider) == expected


async def test_the_variable_beats_the_file_and_limits_calls(runtime, write_config, monkeypatch):
    write_config(provider="brave")
    monkeypatch.setenv("WEBPITH_PROVIDERS", "kagi,exa")
    assert names(runtime()) == names(runtime(), "all") == ["kagi", "exa"]
    assert names(runtime({"provider": "exa"})) == ["exa"]
    with pytest.raises(WebpithError, match="allows only kagi, exa"):
        names(runtime(), "brave")


async def test_an_unknown_name_lists_the_valid_ones(runtime):
    with pytest.raises(WebpithError, match=r"'bing'.*auto, all, searxng.*local") as raised:
        await routing.search(runtime(), QUERY, "bing")
    assert raised.value.kind is Kind.USAGE


@pytest.mark.parametrize(("name", "advice"), [("brave", "BRAVE_API_KEY"), ("searxng", "SEARXNG_BASE_URL")])
async def test_a_named_provider_says_what_it_lacks(name, advice, runtime):
    with pytest.raises(WebpithError, match=f"{advice} is not set"):
        await routing.search(runtime(), QUERY, name)


async def test_auto_prefers_one_that_can_apply_the_filter(stand_in, runtime):
    stand_in("ollama"), stand_in("tavily")
    assert (await routing.search(runtime(), QUERY)).providers == ["ollama"]
    dated = Query(text="how to retry", start_date=date(2020, 1, 1))
    assert (await routing.search(runtime(), dated)).providers == ["tavily"]


@pytest.mark.parametrize(
    ("name", "base", "path", "expected"),
    [
        ("brave", "http://h:1", "/web/search", "http://h:1/res/v1/web/search"),
        ("brave", "http://h:1/proxy/res/v1/", "/web/search", "http://h:1/proxy/res/v1/web/search"),
        ("kagi", "https://h.test/api/v1/", "/api/v1/search", "https://h.test/api/v1/search"),
        ("openai", "https://h.test/v1/responses?v=2", "/responses", "https://h.test/v1/responses?v=2"),
        ("searxng", "localhost:8888", "/search", "http://localhost:8888/search"),
        ("searxng", "http://search", "/search", "http://search/search"),
    ],
)
async def test_base_urls_as_people_write_them(name, base, path, expected, runtime):
    rt = runtime({f"{name}BaseUrl": base, f"{name}ApiKey": KEY})
    assert (await connect(rt, registry.forms(name)[0].load().endpoint)).url(path) == expected


async def test_a_key_of_the_call_is_literal_and_leaves_no_trace(stand_in, runtime, home):
    seltz = stand_in("seltz")
    seltz.key = "$HOME-call-key"
    assert len(await routing.search(runtime(), QUERY, "seltz", key=seltz.key)) == 2
    assert not list(home.glob("*"))
    with pytest.raises(WebpithError, match="the one provider"):
        await routing.search(runtime(), QUERY, key=seltz.key)


async def test_a_deleted_working_directory_is_no_obstacle(runtime, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    assert names(runtime()) == FREE


async def test_seltz_key_order(runtime, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, key in ((tmp_path, "project-key"), (home.parent, "global-key")):
        (folder / ".seltz").mkdir()
        (folder / ".seltz/config.json").write_text(json.dumps({"api_key": key}))
        assert await find_key(runtime().config, registry.KEYS["seltz"]) == key
    monkeypatch.setenv("SELTZ_API_KEY", "variable-key")
    assert await find_key(runtime().config, registry.KEYS["seltz"]) == "variable-key"


@pytest.mark.parametrize("saved", [KEY, f' "{KEY}" ', "$MY_SECRET", "${MY_SECRET}", f"!echo {KEY}"])
async def test_keys_in_a_pi_web_access_file(saved, stand_in, runtime, home, monkeypatch):
    stand_in("brave")
    monkeypatch.delenv("BRAVE_API_KEY")
    monkeypatch.setenv("MY_SECRET", KEY)
    Path(home.parent, ".pi").mkdir()
    Path(home.parent, ".pi/web-search.json").write_text(json.dumps({"braveApiKey": saved}))
    assert len(await routing.search(runtime(), QUERY)) == 2


PLUGIN = """
from msgspec.structs import replace
from webpith.providers import ollama

PROVIDER = replace(ollama.PROVIDER, endpoint=replace(ollama.PROVIDER.endpoint, name="acme", key=None))
"""


async def test_another_package_adds_a_provider(stand_in, runtime, tmp_path, monkeypatch, request):
    (tmp_path / "acme_search.py").write_text(PLUGIN)
    (info := tmp_path / "acme-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[webpith.providers]\nacme = acme_search:PROVIDER\n")
    monkeypatch.syspath_prepend(tmp_path)
    registry.plugins.cache_clear()
    request.addfinalizer(registry.plugins.cache_clear)
    request.addfinalizer(lambda: sys.modules.pop("acme_search"))
    assert "acme" not in names(runtime())
    stand_in(replace(WIRES["ollama"], provider="acme", key_variable=None))
    result = await routing.search(runtime(), QUERY, "acme")
    assert (result.providers, len(result)) == (["acme"], 2)

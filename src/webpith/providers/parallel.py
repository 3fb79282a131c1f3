"""Parallel's Search API, and its hosted MCP server, which needs no key. https://docs.parallel.ai"""

from typing import Any

from ..model.search import Query
from ..net.messages import Request
from .hosted_mcp import call_tool
from .registry import KEYS
from .replies import decode, hits, rows, text_at, without_blanks
from .spec import DOMAINS, Context, Endpoint, Exchange, Filter, Found, Pace, Provider

_HOSTED = Endpoint(
    name="parallel",
    base_url="https://search.parallel.ai",
    overrides=(("parallelMcpBaseUrl", "PARALLEL_MCP_BASE_URL"),),
    upgrade="PARALLEL_API_KEY",
)


def search(query: Query, context: Context) -> Exchange[Found]:
    policy = without_blanks(
        include_domains=query.include_domains,
        exclude_domains=query.exclude_domains,
        after_date=query.start_date,
    )
    settings = without_blanks(
        max_results=query.count, excerpt_settings={"max_chars_per_result": 1500}, source_policy=policy
    )
    # The vendor's default mode, `advanced`, is its slowest.
    body = {**_question(query), "mode": "fast", "advanced_settings": settings, **query.options}
    return _read(decode((yield Request("POST", "/v1/search", json=body)), dict))


def search_keyless(query: Query, context: Context) -> Exchange[Found]:
    result = yield from call_tool(_HOSTED, "web_search", _question(query))
    return _read(result.get("structuredContent") or decode(text_at(result, "content.0.text") or "", dict))


def _question(query: Query) -> dict[str, Any]:
    return {"objective": query.text, "search_queries": [query.text]}


def _read(body: dict[str, Any]) -> Found:
    return Found(hits(rows(body, "results"), snippet="excerpts", published="publish_date"))


PROVIDER = Provider(
    endpoint=Endpoint(
        name="parallel", base_url="https://api.parallel.ai", key=KEYS["parallel"], key_header="x-api-key"
    ),
    search=search,
    native=DOMAINS | {Filter.START},
    one_domain_list=True,  # A list of domains to include silently switches the other off.
    domain_paths=True,
    max_count=20,
    max_domains=200,
    options={"mode", "objective", "max_chars_total"},
    verbatim=True,
    sdk="parallel-web",
)
KEYLESS = Provider(endpoint=_HOSTED, search=search_keyless, operators=DOMAINS, pace=Pace(1.25), verbatim=True)

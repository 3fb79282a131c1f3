"""Each official SDK, pointed at our stand-in: code that we did not write checks our idea of the wire.

The stand-in refuses unknown paths, headers and fields, so a call that returns its pages agrees with it.
"""

from datetime import date
from importlib import import_module

import pytest

from tests.standins.search_models import ANSWER
from tests.standins.search_server import KEY
from tests.support import needs
from webpith import routing
from webpith.model.search import Query
from webpith.providers import registry

pytestmark = pytest.mark.sdk
SITES, DAY = ["example.org"], "2026-01-02"


def sdk(module):
    needs(module=module)
    return import_module(module)


def openai(url, key):
    client = sdk("openai").OpenAI(base_url=f"{url}/v1", api_key=key)
    tool = {"type": "web_search", "filters": {"allowed_domains": SITES}}
    reply = client.responses.create(model="m", input="q", tools=[tool], tool_choice="required", store=False)
    assert reply.output_text == ANSWER
    return [source.url.partition("?")[0] for source in reply.output[0].action.sources]


def parallel(url, key):
    settings = {"max_results": 5, "source_policy": {"include_domains": SITES, "after_date": date(2026, 1, 2)}}
    client = sdk("parallel").Parallel(base_url=url, api_key=key)
    reply = client.search(search_queries=["q"], objective="q", mode="fast", advanced_settings=settings)
    return [row.url for row in reply.results if row.excerpts and row.publish_date]


def tinyfish(url, key):
    client = sdk("tinyfish").TinyFish(base_url=url, api_key=key)
    reply = client.search.query("q", include_domains="example.org", after_date=DAY, domain_type="news")
    return [row.url for row in reply.results if row.snippet]


def search1api(url, key):
    client = sdk("search1api").Search1API(base_url=url, api_key=key)
    return [
        row["link"]
        for row in client.search("q", max_results=5, include_sites=SITES, time_range="week")["results"]
    ]


def querit(url, key):
    client, models = sdk("querit").QueritClient(base_url=url, api_key=key), sdk("querit.models.request")
    filters = models.SearchFilters(sites=models.SiteFilter(include=SITES), time_range="w1")
    return [
        row.url for row in client.search(models.SearchRequest(query="q", count=5, filters=filters)).results
    ]


def tavily(url, key):
    client = sdk("tavily").TavilyClient(api_base_url=url, api_key=key)
    reply = client.search("q", max_results=5, topic="news", start_date=DAY, include_domains=SITES)
    return [row["url"] for row in reply["results"]]


def serpdive(url, key):
    reply = (
        sdk("serpdive")
        .SerpDive(base_url=url, api_key=key)
        .search("q", model="mako", answer=True, max_results=5)
    )
    assert reply.answer == ANSWER
    return [row.url for row in reply.results if row.content]


def perplexity(url, key):
    client = sdk("perplexity").Perplexity(base_url=url, api_key=key)
    answer = client.responses.create(input="q", model="perplexity/sonar", tools=[{"type": "web_search"}])
    assert answer.output_text.startswith(ANSWER)
    reply = client.search.create(query="q", search_domain_filter=SITES, search_after_date_filter="01/02/2026")
    return [row.url for row in reply.results if row.snippet]


def gemini(url, key):
    with sdk("google.genai").Client(api_key=key, http_options={"base_url": url}) as client:
        span = {"start_time": f"{DAY}T00:00:00Z", "end_time": f"{DAY}T23:59:59Z"}
        config = {"tools": [{"google_search": {"time_range_filter": span}}]}
        reply = client.models.generate_content(model="gemini-3.8-flash", contents="q", config=config)
    grounding = reply.candidates[0].grounding_metadata
    assert (reply.text, grounding.grounding_supports[0].segment.end_index) == (ANSWER, len(ANSWER))
    return [chunk.web.uri for chunk in grounding.grounding_chunks]


def firecrawl(url, key):
    client = sdk("firecrawl").Firecrawl(api_url=url, api_key=key)
    reply = client.search("q", limit=5, sources=["web"], include_domains=SITES, tbs="qdr:w")
    return [row.url for row in reply.web if row.description]


def linkup(url, key):
    client = sdk("linkup").LinkupClient(base_url=f"{url}/v1", api_key=key)
    assert (
        client.search("q", depth="fast", output_type="sourcedAnswer", include_inline_citations=True).answer
        == ANSWER
    )
    reply = client.search(
        "q", depth="fast", output_type="searchResults", include_domains=SITES, from_date=date(2026, 1, 2)
    )
    return [row.url for row in reply.results if row.name]


def you(url, key):
    with sdk("youdotcom").You(api_key_auth=key) as client:
        answer = client.answer(query="q", freshness="week", server_url=url)
        reply = client.search(query="q", count=5, include_domains=SITES, server_url=url)
    assert [citation.source for citation in answer.citations] == [row.url for row in reply.results.web]
    return [row.url for row in reply.results.web if row.description]


def ollama(url, key):
    httpx = sdk("httpx")

    class ToStandIn(httpx.HTTPTransport):  # Its search ignores the client's host.
        def handle_request(self, request):
            request.url = httpx.URL(url + request.url.path)
            return super().handle_request(request)

    client = sdk("ollama").Client(transport=ToStandIn(), headers={"Authorization": f"Bearer {key}"})
    return [row.url for row in client.web_search("q", max_results=5).results if row.content]


CALLS = (
    tinyfish,
    openai,
    parallel,
    search1api,
    querit,
    tavily,
    serpdive,
    perplexity,
    gemini,
    firecrawl,
    linkup,
    you,
    ollama,
)


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_the_sdk_agrees_with_the_stand_in(call, stand_in):
    server = stand_in(call.__name__)
    assert call(server.url, KEY) == [page.url for page in server.pages]


@pytest.mark.parametrize("call", [tavily, firecrawl], ids=lambda call: call.__name__)
def test_the_sdk_agrees_without_a_key(call, stand_in):
    server = stand_in(f"{call.__name__}-free")
    assert call(server.url, None) == [page.url for page in server.pages]
    assert "Authorization" not in server.seen[0].headers


@pytest.mark.anyio
async def test_seltz_messages_fit_its_protobuf_schema(stand_in, runtime):
    """Its SDK speaks only gRPC. Its messages refuse unknown names and wrong types."""
    search, answer = (sdk(f"seltz_public_api.proto.v1.{name}_pb2") for name in ("seltz", "answer"))
    parse = sdk("google.protobuf.json_format").ParseDict
    server, rt = stand_in("seltz"), runtime()
    query = Query(
        text="q",
        news=True,
        include_domains=("example.org",),
        start_date=date(2026, 1, 2),
        options={"tier": "base"},
    )
    await routing.search(rt, query)
    sent = server.seen[-1].json
    fields = sent.pop("fields")
    sent["fields"] = {"content_options": fields["content"], "snippet_options": fields["snippets"]}
    assert parse(sent, search.SearchRequest()).from_date == DAY
    assert parse(server.respond(server.seen[-1]), search.SearchResponse()).documents[0].snippets[0].text

    await routing.answer(
        rt, Query(text="q", news=True, options={"model": "seltz-base", "include_content": True})
    )
    assert parse(server.seen[-1].json, answer.AnswerRequest()).include_content
    assert parse(server.respond(server.seen[-1]), answer.AnswerResponse()).answer == ANSWER


def test_every_declared_sdk_is_run():
    declared = {listing.name for listing in registry.BUILT_IN if listing.load().sdk}
    assert declared == {call.__name__ for call in CALLS} | {
        "seltz",
        "exa",
    }  # Exa's runs with its own stand-in.

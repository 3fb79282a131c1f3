"""Ollama's hosted web search; not a local Ollama. https://docs.ollama.com/capabilities/web-search"""

from ..model.search import Query
from ..net.messages import Request
from .registry import KEYS
from .replies import decode, hits, rows
from .spec import Context, Endpoint, Exchange, Found, Provider


def search(query: Query, context: Context) -> Exchange[Found]:
    reply = yield Request("POST", "/api/web_search", json={"query": query.text, "max_results": query.count})
    return Found(hits(rows(decode(reply, dict), "results"), text="content"))


PROVIDER = Provider(
    endpoint=Endpoint(
        name="ollama",
        base_url="https://ollama.com",
        overrides=(("ollamaBaseUrl", "PI_OLLAMA_BASE_URL"),),
        key=KEYS["ollama"],
    ),
    search=search,
    max_count=10,
    sdk="ollama",
)

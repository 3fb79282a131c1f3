"""SERPdive. https://serpdive.com/docs"""

from ..model.search import Query
from ..net.messages import Request
from .registry import KEYS
from .replies import decode, hits, rows, text_at
from .spec import Context, Endpoint, Exchange, Found, Provider, Signal

_FREE = "krill"  # Always named, since the vendor's own default is a paid model.


def _model(query: Query | None, context: Context) -> str:
    named = query.options.get("model") if query else None
    return str(named or context.settings.get("serpdiveModel", _FREE)).lower()


def search(query: Query, context: Context, *, with_answer: bool = False) -> Exchange[Found]:
    request = {"query": query.text, "max_results": query.count, "model": _model(query, context)}
    reply = yield Request("POST", "/v1/search", json=request | ({"answer": True} if with_answer else {}))
    body = decode(reply, dict)
    return Found(hits(rows(body, "results"), text="content", published="date"), text_at(body, "answer"))


PROVIDER = Provider(
    endpoint=Endpoint(
        name="serpdive",
        base_url="https://api.serpdive.com",
        key=KEYS["serpdive"],
        signals={
            "_api_key": Signal.KEY,
            "monthly_quota_exceeded": Signal.CREDIT,
            "rate_limit_exceeded": Signal.RATE,
            "server_busy": Signal.BUSY,
            "search_failed": Signal.BUSY,
        },
    ),
    search=search,
    answer=lambda query, context: search(query, context, with_answer=True),
    answers_if=lambda context: _model(None, context) != _FREE,
    max_count=10,
    options={"model"},
    settings={"serpdiveModel": ("SERPDIVE_MODEL",)},
    slow=lambda query, context: 90 if _model(query, context) == "moby" else None,
    sdk="serpdive",
)

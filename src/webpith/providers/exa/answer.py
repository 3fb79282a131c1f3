"""POST /answer."""

from ...model.search import Query
from ...net.messages import Request
from ..replies import decode, loose_json, number_at, rows
from ..spec import Context, Exchange, Found
from .options import camel
from .service import about, results

ANSWER_OPTIONS = ("text", "outputSchema", "systemPrompt", "userLocation", "userIdentifier", "model")


def answer(query: Query, context: Context) -> Exchange[Found]:
    options = camel(query.options)
    body = decode((yield Request("POST", "/answer", json={"query": query.text, **options})), dict)
    said = body.get("answer")
    if "outputSchema" in options and isinstance(said, str) and isinstance(inside := loose_json(said), dict):
        said = inside
    return Found(
        results(rows(body, "citations", proof="answer")),
        answer=said if isinstance(said, str) else None,
        structured=None if isinstance(said, str) else said,
        cost=number_at(body, "costDollars.total"),
        extra=about(body),
    )

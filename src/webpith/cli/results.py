"""Search results and answers as JSON."""

from typing import Any

import msgspec

from ..errors import WebpithError
from ..model.search import Answer, Hit, SearchResult
from ..render.frame import TOKEN_BYTES, clip


def _known(facts: dict[str, Any]) -> dict[str, Any]:
    return {name: fact for name, fact in facts.items() if fact not in (None, {})}


def _hit(hit: Hit, limit: int | None) -> dict[str, Any]:
    facts = msgspec.to_builtins(hit)
    facts |= {"text": hit.text or hit.snippet or None, "publishedDate": facts.pop("published")}
    for name in ("snippet", "text"):
        if limit is not None and facts[name] and (kept := clip(facts[name], limit)) != facts[name]:
            facts |= {name: kept, "cut": True}
    return _known(facts)


def as_json(
    result: SearchResult | Answer | WebpithError, query: str, tokens: int | None = None
) -> dict[str, Any]:
    """With `tokens`, the hits' texts share that budget."""
    if isinstance(result, WebpithError):
        return {"query": query, "error": result.as_dict()}
    name, hits = ("sources", result.sources) if isinstance(result, Answer) else ("results", result.results)
    limit = tokens * TOKEN_BYTES // len(hits) if tokens and hits else None
    facts = msgspec.structs.asdict(result)
    first = {"query": result.query, "requestId": facts.get("extra", {}).get("requestId"), name: None}
    return _known(first | facts | {name: [_hit(hit, limit) for hit in hits]})

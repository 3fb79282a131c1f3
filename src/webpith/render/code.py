"""Code examples and documentation excerpts as one reply, each headed by its source."""

from ..model.search import SearchResult
from .budget import in_bytes, lines
from .frame import NextCall, Reply, notice, size
from .search import render_search


def render_code(result: SearchResult, tokens: int | None, next_call: NextCall) -> Reply:
    reply = render_search([result], tokens, next_call, "code")
    if not (result.results and result[0].url):
        return reply
    call = next_call("fetch", {"url": result[0].url, "query": result.query})
    text = lines(reply.text, notice(f"Excerpts only; more of a page: {call}"))
    return Reply(text) if size(text) <= in_bytes(tokens) else reply

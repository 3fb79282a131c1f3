"""What only Exa's calls return, as replies: subpages, links, a context string, per-address statuses."""

import json
from collections.abc import Sequence

from msgspec.structs import replace

from ..model.contents import Contents
from ..model.search import Answer, Hit, SearchResult
from .answer import render_answer
from .budget import count, in_bytes, in_tokens, lines, shortened
from .frame import NextCall, Reply, notice, quote, size
from .hits import parts_of
from .search import render_search


def _with_subpages(hits: Sequence[Hit]) -> list[Hit]:
    """Subpages go last, so that the results keep their numbers and their room."""
    below = [
        Hit(**page | {"title": f"(subpage of [{number}]) {page.get('title', '')}"})
        for number, hit in enumerate(hits, 1)
        for page in hit.extra.get("subpages", ())
    ]
    return [*hits, *below]


def _links(hits: Sequence[Hit]) -> list[tuple[str, str]]:
    return [
        (f"{what} of [{number}]:", lines(*map(str, hit.extra[name])))
        for number, hit in enumerate(hits, 1)
        for name, what in (("links", "Links"), ("imageLinks", "Images"))
        if name in hit.extra
    ]


def render_exa_search(result: SearchResult, tokens: int | None, next_call: NextCall) -> Reply:
    """The context string and the links take at most half of the budget."""
    context = [("Context:", result.extra["context"])] if result.extra.get("context") else []
    sections, left = [], in_bytes(tokens) // 2
    for title, text in [*context, *_links(result.results)]:
        if left < 200:
            result = replace(result, notes=[*result.notes, "no room for all extras: raise tokens"])
            break
        shown = shortened(text, left - 100)
        sections.append(
            lines(notice(title, None if shown == quote(text) else "cut to fit: raise tokens"), shown)
        )
        left -= size(sections[-1]) + 1
    rest = tokens and tokens - in_tokens(lines(*sections)) - bool(sections)
    reply = render_search([replace(result, results=_with_subpages(result.results))], rest, next_call)
    first, _, hits = reply.text.partition("\n")
    before = sections[: len(context)]
    return Reply(lines(first, *before, hits, *sections[len(before) :]))


def render_cited(answer: Answer, tokens: int | None, next_call: NextCall, most: int | None = None) -> Reply:
    """An answer, with up to `most` characters of each source's text where the vendor sent it."""
    if not any(hit.text for hit in answer.sources):
        return render_answer(answer, tokens, next_call)
    sources = [
        replace(hit, text=f"{hit.text[: most - 1]}…") if most and hit.text and hit.text[most:] else hit
        for hit in answer.sources
    ]
    structured = None if answer.structured is None else json.dumps(answer.structured, ensure_ascii=False)
    served = {
        name: getattr(answer, name) for name in ("query", "providers", "attempts", "notes", "cost", "age")
    }
    result = SearchResult(**served, results=sources, answer=lines(answer.text, structured))
    return render_search([result], tokens, next_call, "answer")


def render_contents(contents: Contents) -> Reply:
    hits = _with_subpages(contents.results)
    failures = [each for each in contents.statuses if each.kind]
    price = f"${contents.cost:.4g}" if contents.cost else None
    context = [("Context:", contents.extra["context"])] if contents.extra.get("context") else []
    return Reply(
        lines(
            notice(count(len(contents.results), "page"), "via exa", price, *contents.notes),
            *(notice(f"Failed ({each.kind})", each.url, each.message) for each in failures),
            *(part.whole() for number, hit in enumerate(hits, 1) for part in parts_of(number, hit)),
            *(lines(notice(title), quote(text)) for title, text in [*_links(hits), *context]),
        )
    )

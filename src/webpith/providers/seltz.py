"""Seltz's search and answers, over REST. https://docs.seltz.ai/api-reference/"""

import re
from datetime import UTC, datetime
from typing import Any

from ..errors import WebpithError
from ..model.search import Hit, Query
from ..net.messages import Request
from .registry import KEYS
from .replies import decode, dig, hits, loose_json, rows, text_at, without_blanks
from .spec import DATES, DOMAINS, Context, Endpoint, Exchange, Filter, Found, Provider

# Unasked, it sends 20,000 characters a result and no snippets.
_FIELDS = {
    "content": {"max_characters_per_result": 10_000},
    "snippets": {"max_snippets_per_result": 3, "max_tokens_per_result": 256},
}
_HEADING = re.compile(r"\s*#{1,3} +(\S[^\n]{0,199})(?:\n|$)")


def search(query: Query, context: Context) -> Exchange[Found]:
    request = without_blanks(
        query=query.text,
        max_results=query.count,
        scope="news" if query.news else None,
        include_domains=query.include_domains,
        exclude_domains=query.exclude_domains,
        from_date=query.start_date,
        to_date=query.end_date,
        fields=_FIELDS,
    )
    request |= {
        name: _in_utc(value) if name.endswith("_date") else value
        for name, value in without_blanks(**query.options).items()
    }
    body = decode((yield Request("POST", "/v1/search", json=request)), dict)
    # Protobuf's JSON leaves an empty list out, so an empty reply may be just `{}`.
    documents = rows(body, "documents", proof="request_id") if any(body.values()) else []
    return Found(_sources(documents))


def answer(query: Query, context: Context) -> Exchange[Found]:
    request = without_blanks(query=query.text, scope="news" if query.news else None) | without_blanks(
        **query.options
    )
    body = decode((yield Request("POST", "/v1/answer", json=request)), dict)
    text = text_at(body, "answer")
    is_json = dig(request, "response_format.type") in ("json_object", "json_schema")
    sources = _sources(rows(body, "citations", proof="answer"))
    structured = loose_json(text) if text and is_json else None
    return Found(sources, text if structured is None else None, structured)


def _sources(documents: list[Any]) -> list[Hit]:
    found = hits(documents, text="content", published="published_date")
    for hit, document in zip(found, documents, strict=True):
        hit.snippet = " … ".join(
            filter(None, (text_at(part, "text") for part in dig(document, "snippets") or []))
        )
        # Seltz has no titles; a page that opens with a heading names itself.
        hit.title = heading[1].strip("# *") if (heading := _HEADING.match(hit.text or "")) else ""
    return found


def _in_utc(value: object) -> str:
    """Seltz documents no zone offsets. Its other forms, such as `now-7d`, pass as they are."""
    text = str(value).strip()
    if not re.fullmatch(r"\d{4}-\d\d-\d\d[T ][\d:.]+[+-]\d\d:?\d\d", text):
        return text
    try:
        return f"{datetime.fromisoformat(text).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    except ValueError:
        raise WebpithError(f"{text!r} is not a date. Write it as 2026-10-28.") from None


PROVIDER = Provider(
    endpoint=Endpoint(
        name="seltz",
        base_url="https://api.seltz.ai",
        key=KEYS["seltz"],
        key_header="x-api-key",
        advice={404: "The scope may be unknown, or not allowed for this key; else check the base URL."},
    ),
    search=search,
    answer=answer,
    native=DOMAINS | DATES | {Filter.NEWS},
    answer_native={Filter.NEWS},
    max_count=1000,
    options={"scope", "tier", "fields", "from_date", "to_date"},
    answer_options={"model", "include_content", "scope", "system_prompt", "response_format"},
    verbatim=True,
    sdk="seltz",
)

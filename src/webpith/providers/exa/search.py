"""POST /search."""

import json
import re
from typing import Any

from ...errors import WebpithError
from ...model.search import Hit, Query
from ...net.messages import Request
from ..replies import decode, dig, number_at, rows, without_blanks
from ..spec import Context, Exchange, Found
from .contents import MAX_URLS, contents
from .options import CONTENT_OPTIONS, beta_headers, camel, content_options, crawl_seconds, section, texts
from .service import about, notices, results
from .texts import context_of, with_phrases

SEARCH_OPTIONS = (
    *("type", "category", "userLocation", "moderation", "objective", "additionalQueries", "systemPrompt"),
    *("outputSchema", "userIdentifier", "includeDomains", "excludeDomains", "startPublishedDate"),
    *("endPublishedDate", "includeText", "excludeText", "startCrawlDate", "endCrawlDate", "useAutoprompt"),
    *("contents", *CONTENT_OPTIONS),
)

_DEEP_SECONDS = {"deep-lite": 60, "deep": 120, "deep-reasoning": 180}
_TEXT_CHARACTERS = 10_000
_LITE_CONTENTS = {"text", "highlights", "snapshotAsOf"}
_DATES = ("startPublishedDate", "endPublishedDate")
_MOST_ADDITIONAL = 5


def _options(query: Query, notes: list[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options of the search, and those of each page. The latter may come inside `contents` or not."""
    options = camel(query.options)
    outside = {name: options.pop(name) for name in CONTENT_OPTIONS if name in options}
    return options, content_options(outside | section("contents", options.pop("contents", None)), notes)


def seconds_needed(query: Query, context: Context) -> float | None:
    if not query.options:
        return None
    options, wanted = _options(query, [])
    crawling = crawl_seconds(wanted)
    writing = 30 if "outputSchema" in options or "summary" in wanted else 0
    seconds = _DEEP_SECONDS.get(str(options.get("type")).lower(), writing)
    return (seconds or 20) + crawling if seconds or crawling else None


def search(query: Query, context: Context) -> Exchange[Found]:
    notes: list[str] = []
    options, wanted = _options(query, notes)
    phrases, barred = (texts(name, options.pop(name, None)) for name in ("includeText", "excludeText"))
    combined = wanted.pop("context", None)
    below = {name: wanted.pop(name) for name in ("subpages", "subpageTarget") if name in wanted}
    listed = "highlights" in wanted
    if not wanted.keys() & {"text", "highlights", "summary"}:
        wanted["highlights"] = True
        if query.wants_text:
            wanted["text"] = {"maxCharacters": _TEXT_CHARACTERS}
    sent = dict(wanted)
    text = section("text", wanted.get("text"))
    if phrases or barred:  # A phrase may stand anywhere in the page.
        sent["text"] = without_blanks(**text | {"maxCharacters": None}) or True
    elif combined:
        sent.setdefault("text", combined)

    body = _body(query, options, notes)
    body["contents"] = sent
    for phrase in phrases:
        if (quoted := '"' + phrase.replace('"', " ").strip() + '"').lower() not in body["query"].lower():
            body["query"] += f" {quoted}"
    if phrases or barred:
        body["numResults"] = max(body["numResults"], 10)  # Ten cost the same as one.
    _settle_type(body, notes)
    reply = decode((yield Request("POST", "/search", beta_headers(sent), json=body)), dict)

    hits = results(rows(reply, "results"), listed_highlights=listed)
    if phrases or barred:
        hits = with_phrases(hits, phrases, barred, notes)[: query.count]
    found = Found(hits, cost=number_at(reply, "costDollars.total"), notes=notes + notices(reply))
    found.extra = about(reply) | without_blanks(grounding=dig(reply, "output.grounding"))
    if combined:
        found.extra["context"] = context_of(hits, section("context", combined).get("maxCharacters"))
    for hit in hits:
        if "text" in sent and "text" not in wanted and (hit.snippet or hit.summary):
            hit.text = None  # It was needed only here.
        elif hit.text:
            hit.text = hit.text[: text.get("maxCharacters")]
    if (output := dig(reply, "output.content")) is not None:
        found.structured = None if isinstance(output, str) else output
        found.answer = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
    if below and hits:
        yield from _add_subpages(found, hits, wanted | below)
    return found


def _body(query: Query, options: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    options.pop("useAutoprompt", None)
    body = without_blanks(
        query=query.text,
        numResults=query.count,
        includeDomains=[
            *query.include_domains,
            *texts("includeDomains", options.pop("includeDomains", None)),
        ],
        excludeDomains=[
            *query.exclude_domains,
            *texts("excludeDomains", options.pop("excludeDomains", None)),
        ],
        startPublishedDate=query.start_date and f"{query.start_date}T00:00:00.000Z",
        endPublishedDate=query.end_date and f"{query.end_date}T23:59:59.999Z",
        category="news" if query.news else None,
    )
    body |= options
    for crawled, published in zip(("startCrawlDate", "endCrawlDate"), _DATES, strict=True):
        if day := body.pop(crawled, None):
            notes.append(f"Exa ignores {crawled}" + ("" if published in body else f"; used as {published}"))
            body.setdefault(published, day)
    _settle_category(body, notes)
    return body


def _settle_category(body: dict[str, Any], notes: list[str]) -> None:
    category = " ".join(str(body.pop("category", "")).lower().replace("_", " ").split())
    if category == "github":
        if body.setdefault("includeDomains", ["github.com"]) != ["github.com"]:
            notes.append("category github not applied, since domains were given")
    elif category == "pdf":
        body["query"] += "" if re.search(r"\bpdf\b", body["query"], re.IGNORECASE) else " PDF"
    elif category == "tweet":
        notes.append("category tweet not applied: Exa no longer has it")
    elif category:
        body["category"] = "publication" if category == "research paper" else category
    if category in ("company", "people") and [body.pop(name) for name in _DATES if name in body]:
        notes.append(f"date filter not applied: Exa has none for the category {category}")
    if category == "people" and body.pop("excludeDomains", None):
        notes.append("Exa cannot exclude domains for the category people")


def _settle_type(body: dict[str, Any], notes: list[str]) -> None:
    kind = str(body.get("type", "auto")).strip().lower().replace("_", "-")
    beyond = (body.keys() & {"systemPrompt", "outputSchema"}) | (body["contents"].keys() - _LITE_CONTENTS)
    if kind == "lite" and beyond:
        notes.append(f"type lite cannot take {', '.join(sorted(beyond))}; used auto")
        kind = "auto"
    body["type"] = "auto" if kind == "neural" else kind
    if more := texts("additionalQueries", body.pop("additionalQueries", None)):
        if kind not in _DEEP_SECONDS:
            notes.append("additionalQueries not applied: only the deep types use them")
            return
        body["additionalQueries"] = more[:_MOST_ADDITIONAL]
        if more[_MOST_ADDITIONAL:]:
            notes.append(f"only the first {_MOST_ADDITIONAL} additionalQueries were used")


def _add_subpages(found: Found, hits: list[Hit], wanted: dict[str, Any]) -> Exchange[None]:
    """Only /contents still crawls subpages. The search is paid for, so a failure here does not lose it."""
    try:
        more = yield from contents(list(dict.fromkeys(hit.url for hit in hits))[:MAX_URLS], wanted)
    except WebpithError as error:
        found.notes.append(f"no subpages: {error}")
        return
    pages = more.by_url()
    for hit in hits:
        if subpages := hit.url in pages and pages[hit.url].extra.get("subpages"):
            hit.extra["subpages"] = subpages
    if missed := len(more.statuses) - len(pages):
        found.notes.append(f"no subpages for {missed} that Exa could not fetch")
    found.cost = round((found.cost or 0) + (more.cost or 0), 6) or None

"""Exa's keyed API on loopback. It refuses what the real service refuses.

    exa = Exa()                 # a Server: `seen`, `close()`, and routes that can be replaced
    os.environ |= exa.env       # EXA_API_KEY and EXA_BASE_URL
    exa.add_page(url, text)     # what /search, /contents and /answer serve
    exa.agent.hold = True       # runs go on until `exa.agent.finish(id)`; see exa_agent.py

`python -m tests.standins.exa [SECONDS A RUN TAKES]` prints `env` as JSON, and serves until its input closes.
"""

import json
import re
import sys
from datetime import datetime

from tests.standins.exa_agent import Agent, Refused, need
from tests.support.server import Reply, Server

KEY = "exa-standin-key-0123456789"

DATES = ("startPublishedDate", "endPublishedDate")
CONTENT_FIELDS = {
    *("text", "highlights", "summary", "context", "extras", "subpages", "subpageTarget"),
    *("maxAgeHours", "livecrawl", "livecrawlTimeout", "snapshotAsOf"),
}
LITE_FIELDS = {
    *("query", "type", "objective", "userIdentifier", "metadata", "category", "numResults", "userLocation"),
    *("includeDomains", "excludeDomains", *DATES, "moderation", "compliance", "contents"),
}
SEARCH_FIELDS = LITE_FIELDS | {"additionalQueries", "systemPrompt", "outputSchema", "stream"}
SEARCH_FIELDS |= {"includeText", "excludeText"}
TYPES = ("auto", "lite", "deep-lite", "deep", "deep-reasoning", "fast", "instant", "neural")


def within(fields, name, low, high):
    value = fields.get(name, low) if isinstance(fields, dict) else low
    need(type(value) is int and low <= value <= high, f"{name} must be an integer from {low} to {high}")


def strings(body, name, most):
    value = body.get(name, [])
    need(isinstance(value, list) and len(value) <= most, f"{name} must be a list of at most {most}")
    need(all(isinstance(item, str) and item for item in value), f"{name} must hold strings")
    return value


def check_contents(options, seen):
    for name in ("text", "highlights", "summary", "context"):
        need(isinstance(options.get(name, True), bool | dict), f"{name} must be a boolean or an object")
        within(options.get(name), "maxCharacters", 1, 1_000_000)
    within(options, "maxAgeHours", -1, 720)
    within(options, "livecrawlTimeout", 1, 90_000)
    within(options, "subpages", 0, 100)
    need(not ("livecrawl" in options and "maxAgeHours" in options), "livecrawl excludes maxAgeHours")
    highlights = options.get("highlights")
    if isinstance(highlights, dict) and highlights.keys() & {"dynamic", "verbosity"}:
        need("dynamic-highlights-2026-08-28" in seen.headers.get("Exa-Beta", ""), "a beta token is missing")


def check_search(body, seen):
    within(body, "numResults", 1, 100)
    need(body.get("type", "auto") in TYPES, "unknown type")
    need(body.get("category") != "tweet", "the category tweet is gone")
    strings(body, "additionalQueries", 5)
    for name in set(DATES) & body.keys():
        try:
            datetime.fromisoformat(body[name])
        except (TypeError, ValueError):
            raise Refused(f"{name} must be an ISO 8601 date") from None
    if body.get("category") in ("company", "people"):
        need(not body.keys() & {*DATES, "includeText", "excludeText"}, "no such filter for this category")
    need(body.get("category") != "people" or "excludeDomains" not in body, "no excludeDomains for people")
    contents = body.get("contents", {})
    check_contents(contents, seen)
    if body.get("type") == "lite":
        simple = contents.keys() <= {"text", "highlights", "snapshotAsOf"}
        need(simple and body.keys() <= LITE_FIELDS, "type lite does not take these fields")


def on_site(url, domain):
    host, _, path = domain.removeprefix("*.").partition("/")
    return re.match(rf"https?://([^/]*\.)?{re.escape(host)}(/{re.escape(path)}|$)", url)


class Exa(Server):
    def __init__(self, key=KEY):
        super().__init__()
        self.key = key
        self.env = {"EXA_API_KEY": key, "EXA_BASE_URL": self.url}
        self.pages = {}
        """By address. With none, a search makes up pages about its query."""
        self.agent = Agent(self.closing)
        self["/search"] = self._guarded(self._search)
        self["/contents"] = self._guarded(self._contents)
        self["/answer"] = self._guarded(self._answer)
        self["*"] = self._guarded(self.agent.route)

    def add_page(self, url, text, **fields):
        """`fields` are those of a result (title, publishedDate, highlights, summary…), or `error`: a tag."""
        self.pages[url] = {"id": url, "url": url, "title": url.rpartition("/")[2], "text": text, **fields}
        return url

    def sent(self, path):
        """The bodies that were posted to `path`."""
        return [seen.json for seen in self.seen if seen.path == path and seen.method == "POST"]

    def _guarded(self, route):
        def answer(seen):
            bearer = seen.headers.get("Authorization", "").removeprefix("Bearer ")
            try:
                key = seen.headers.get("x-api-key") or bearer
                need(key or "/agent/" in seen.path, "Payment required", 402, "X402_PAYMENT_REQUIRED")
                need(key == self.key, f"Invalid API key: {key}", 401, "INVALID_API_KEY")
                if seen.body:
                    need(seen.headers.get_content_type() == "application/json", "The body must be JSON")
                return route(seen)
            except Refused as no:
                if seen.path.startswith("/agent/"):
                    return Reply({"error": {"type": no.type, "code": no.tag, "message": str(no)}}, no.status)
                return Reply({"requestId": "req-0", "error": str(no), "tag": no.tag}, no.status)

        return answer

    def _body(self, seen, *, query=True):
        need(seen.method == "POST", "Not found", 404)
        body = {name: value for name, value in seen.json.items() if value is not None}
        need(not query or (isinstance(body.get("query"), str) and body["query"].strip()), "query is required")
        return body

    def _reply(self, cost, **fields):
        return {"requestId": f"req-{len(self.seen)}", "costDollars": {"total": cost}, **fields}

    def _known(self, query, count, sites=()):
        made_up = (
            {
                "id": (url := f"https://{sites[0] if sites else f'site{n}.example'}/page{n}"),
                "url": url,
                "title": f"Page {n} on {query}",
                "publishedDate": f"2026-03-{n % 28 + 1:02}T00:00:00.000Z",
                "author": "The editors",
                "text": f"Finding {n} about {query}.\n\nFurther detail of page {n}.",
            }
            for n in range(1, count + 1)
        )
        return [page for page in self.pages.values() if "error" not in page] or list(made_up)

    def _shown(self, page, options):
        row = {name: page[name] for name in ("id", "url", "title", "publishedDate", "author") if name in page}
        parts = {
            "text": page["text"],
            "highlights": page.get("highlights", [page["text"].partition("\n")[0][:600]]),
            "summary": page.get("summary", f"A summary of {page['url']}."),
        }
        row |= {name: part for name, part in parts.items() if options.get(name) not in (None, False)}
        if isinstance(options.get("text"), dict):
            row["text"] = row["text"][: options["text"].get("maxCharacters")]
        if count := options.get("subpages"):
            below = [each for url, each in self.pages.items() if url.startswith(page["url"] + "/")]
            row["subpages"] = [self._shown(each, options | {"subpages": 0}) for each in below[:count]]
        if count := options.get("extras", {}).get("links"):
            row["extras"] = {"links": re.findall(r"https?://\S+", page["text"])[:count]}
        return row

    def _search(self, seen):
        body = self._body(seen)
        check_search(body, seen)
        inside, outside = strings(body, "includeDomains", 1200), strings(body, "excludeDomains", 1200)
        count = body.get("numResults", 10)
        start, end = body.get(DATES[0], "0"), body.get(DATES[1], "9")
        found = [
            self._shown(page, body.get("contents", {}))
            for page in self._known(body["query"], count, inside)
            if (not inside or any(on_site(page["url"], domain) for domain in inside))
            and not any(on_site(page["url"], domain) for domain in outside)
            and (not body.keys() & set(DATES) or start <= page.get("publishedDate", "") <= end)
        ][:count]
        reply = self._reply(0.007, results=found)
        if ignored := sorted(body.keys() - SEARCH_FIELDS):
            warning = {"code": "IGNORED_FIELD", "message": "This field is ignored."}
            reply["warnings"] = [{**warning, "path": f"/{name}"} for name in ignored]
        if schema := body.get("outputSchema"):
            citations = [{"url": row["url"], "title": row["title"]} for row in found[:1]]
            grounding = [{"field": "content", "citations": citations, "confidence": "high"}]
            reply["output"] = {"content": self.agent.fill(schema), "grounding": grounding}
        return reply

    def _contents(self, seen):
        body = self._body(seen, query=False)
        need(("urls" in body) != ("ids" in body), "Give urls or ids")
        urls = strings(body, "urls" if "urls" in body else "ids", 100)
        need(urls and max(map(len, urls)) <= 2048, "Give 1 to 100 addresses of at most 2048 characters")
        check_contents(body, seen)
        found, statuses = [], []
        for url in urls:
            page = self.pages.get(url, {"error": "CRAWL_NOT_FOUND"})
            if tag := page.get("error"):
                code = 404 if tag == "CRAWL_NOT_FOUND" else None
                statuses.append({"id": url, "status": "error", "error": {"tag": tag, "httpStatusCode": code}})
            else:
                found.insert(0, self._shown(page, body))  # Exa promises no order.
                statuses.append({"id": url, "status": "success", "source": "cached"})
        return self._reply(0.001 * len(found), results=found, statuses=statuses)

    def _answer(self, seen):
        body = self._body(seen)
        need(isinstance(body.get("text", False), bool), "text must be a boolean")
        need(isinstance(schema := body.get("outputSchema", {}), dict), "outputSchema must be an object")
        cited = [self._shown(page, {"text": body.get("text")}) for page in self._known(body["query"], 2)[:8]]
        answer = self.agent.fill(schema) if schema else f"The answer to {body['query']} [1]"
        return self._reply(0.005, answer=answer, citations=cited)


if __name__ == "__main__":
    exa = Exa()
    exa.agent.seconds = float(sys.argv[1]) if sys.argv[1:] else exa.agent.seconds
    print(json.dumps(exa.env), flush=True)
    sys.stdin.read()

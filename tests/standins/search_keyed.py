"""The wire formats of the search indexes that take a key."""

import re
from dataclasses import replace

from tests.standins.search_keyless import SPANS, parallel_results
from tests.standins.search_models import ANSWER, openai_error
from tests.standins.search_server import Wire, between, listing
from tests.support.server import Reply

DAY = r"\d{4}-\d\d-\d\d"


def like(pattern):
    return re.compile(pattern).fullmatch


def table(pages, url="url", title="title", text="snippet", day="date", **same):
    """Pages as rows under a vendor's names. None leaves a field out."""
    names = (url, title, text, day)
    return [{n: v for n, v in zip(names, vars(page).values(), strict=True) if n} | same for page in pages]


def nested(status, text, code="ERROR"):
    return Reply({"error": {"code": code, "message": text}}, status)


def only_one(*names):
    return lambda values, seen: sum(bool(values.get(name)) for name in names) > 1 and f"only one of {names}"


def brave_error(status, text, code="VALIDATION", headers=None):
    return Reply(
        {"type": "ErrorResponse", "error": {"status": status, "code": code, "detail": text}}, status, headers
    )


def brave_web(values, pages):
    found = {"web": {"results": table(pages, text="description", day="page_age")}} if pages else {}
    return {"type": "search", "query": {"original": values["q"]}, **found}


_BRAVE = {"q!": lambda q: len(q) <= 400 and len(q.split()) <= 50, "freshness": like(f"p[dwmy]|{DAY}to{DAY}")}
_LIMITS = {"X-RateLimit-Limit": "1, 0", "X-RateLimit-Remaining": "0, 0", "X-RateLimit-Reset": "40, 99999"}
BRAVE = Wire(
    "brave",
    {
        "GET /res/v1/web/search": (
            _BRAVE
            | {"count": between(1, 20), "result_filter": str, "text_decorations": {"false"}, "country": str},
            brave_web,
        ),
        "GET /res/v1/news/search": (
            _BRAVE | {"count": between(1, 50)},
            lambda values, pages: {
                "type": "news",
                "results": table(pages, text="description", day="page_age"),
            },
        ),
    },
    brave_error,
    "BRAVE_API_KEY",
    "X-Subscription-Token",
    "/res/v1",
    {
        "key": lambda key: brave_error(422, f"The token {key} is invalid", "SUBSCRIPTION_TOKEN_INVALID"),
        "quota": brave_error(429, "Plan used up", "QUOTA_LIMITED"),
        "rate": brave_error(429, "Too fast", "RATE_LIMITED", _LIMITS),
    },
)

_POLICY = "advanced_settings.source_policy."
PARALLEL = Wire(
    "parallel",
    {
        "POST /v1/search": (
            {
                "search_queries!": listing(5),
                "objective": str,
                "mode": {"turbo", "fast", "basic", "advanced"},
                "advanced_settings.max_results": between(1, 20),
                "advanced_settings.excerpt_settings.max_chars_per_result": int,
                f"{_POLICY}include_domains": listing(200),
                f"{_POLICY}exclude_domains": listing(200),
                f"{_POLICY}after_date": like(DAY),
            },
            parallel_results,
        )
    },
    nested,
    "PARALLEL_API_KEY",
    "x-api-key",
    refuses=only_one(f"{_POLICY}include_domains", f"{_POLICY}exclude_domains"),
)


def tinyfish_results(values, pages):
    found = [row | {"position": n} for n, row in enumerate(table(pages, site_name="example.org"), 1)]
    return {"query": values["query"], "total_results": len(pages), "page": 0, "results": found}


_TINYFISH = (
    {"query!": str, "page": between(0, 10), "recency_minutes": between(1, 5256000)}
    | dict.fromkeys(("include_domains", "exclude_domains", "domain_type"), str)
    | dict.fromkeys(("after_date", "before_date"), like(DAY)),
    tinyfish_results,
)
TINYFISH = Wire(
    "tinyfish",
    {"GET /": _TINYFISH, "GET /v1/search": _TINYFISH},  # Its SDK takes the second under any other base URL.
    nested,
    "TINYFISH_API_KEY",
    "X-API-Key",
    faults={"quota": nested(429, "Upgrade", "free_allowance_exhausted")},
    refuses=only_one("recency_minutes", "after_date"),
)

_SEARCH1 = (
    {"query!": str, "max_results": between(1, 50), "time_range": SPANS, "crawl_results": int}
    | dict.fromkeys(("include_sites", "exclude_sites"), listing(100)),
    lambda values, pages: {"searchParameters": values, "results": table(pages, "link", day="published_date")},
)
SEARCH1API = Wire(
    "search1api",
    {"POST /search": _SEARCH1, "POST /news": _SEARCH1},
    lambda status, text: Reply({"message": text}, status),
    "SEARCH1API_KEY",
)


def byteplus_error(code, text):
    return Reply(
        {"ResponseMetadata": {"Error": {"CodeN": code, "Code": str(code), "Message": text}}, "Result": None}
    )


SEARCHINFINITY = Wire(
    "searchinfinity",
    {
        "POST /search_api/web_search": (
            {
                "Query!": str,
                "Count": between(1, 20),
                "Filter.TimeRange": like(rf"One(Day|Week|Month|Year)|{DAY}\.\.{DAY}"),
            }
            | dict.fromkeys(("Filter.Sites", "Filter.BlockHosts"), lambda hosts: hosts.count("|") < 5),
            lambda values, pages: {
                "ResponseMetadata": {"RequestId": "r"},
                "Result": {"WebResults": table(pages, "Url", "Title", "Snippet", "PublishTime") or None},
            },
        )
    },
    lambda status, text: byteplus_error(
        {400: 10400, 402: 10403, 401: 700901, 429: 700429}.get(status, 10500), text
    ),
    "SEARCHINFINITY_API_KEY",
)

QUERIT = Wire(
    "querit",
    {
        "POST /v1/search": (
            {
                "query!": str,
                "count": between(1, 100),
                "filters.timeRange.date": like(rf"[dwmy]\d+|{DAY}to{DAY}"),
            }
            | dict.fromkeys(("filters.sites.include", "filters.sites.exclude"), listing(100)),
            lambda values, pages: {
                "error_code": 200,
                "error_msg": "",
                "search_id": 7,
                "results": {"result": table(pages, day="page_age")},
            },
        )
    },
    lambda status, text: Reply({"error_code": str(status), "error_msg": text}),
    "QUERIT_API_KEY",
    faults={"quota": Reply({"error_code": 429, "error_msg": "Quota used up"}, 429)},
)


def tavily_results(values, pages):
    found = table(pages, text="content", day="published_date", score=0.9)
    return {
        "query": values["query"],
        "answer": ANSWER if values.get("include_answer") else None,
        "results": found,
    }


TAVILY = Wire(
    "tavily",
    {
        "POST /search": (
            {
                "query!": str,
                "max_results": between(1, 20),
                "topic": {"general", "news", "finance"},
                "time_range": SPANS,
            }
            | {"include_domains": listing(300), "exclude_domains": listing(150), "include_answer": object}
            | dict.fromkeys(("start_date", "end_date"), like(DAY)),
            tavily_results,
        )
    },
    lambda status, text: Reply({"detail": {"error": text}}, status),
    "TAVILY_API_KEY",
    faults={"quota": Reply({"detail": {"error": "This exceeds your plan's usage limit."}}, 432)},
    refuses=only_one("time_range", "start_date"),
)
TAVILY_KEYLESS = replace(
    TAVILY,
    key_variable=None,
    faults={
        "quota": Reply({"error": {"code": "daily_cap", "message": "Cap", "retry_after_seconds": 900}}, 403)
    },
    refuses=lambda values, seen: seen.headers["X-Tavily-Access-Mode"] != "keyless" and "a key is needed",
)


def jina_error(status, text, name="Error", detail=1):
    return Reply(
        {"data": None, "code": status, "name": name, "status": status * 100 + detail, "message": text}, status
    )


JINA = Wire(
    "jina",
    {
        "GET /": (
            {"q!": str, "count": between(1, 20), "type": {"web", "news"}, "site": object},
            lambda values, pages: {"code": 200, "status": 20000, "data": table(pages, text="description")},
        )
    },
    jina_error,
    "JINA_API_KEY",
    faults={
        "empty": jina_error(422, "No search results available", detail=6),
        "quota": jina_error(403, "Recharge", "InsufficientBalanceError"),
    },
    refuses=lambda values, seen: seen.headers["Accept"] != "application/json" and "this would be plain text",
)

SERPDIVE = Wire(
    "serpdive",
    {
        "POST /v1/search": (
            {
                "query!": str,
                "max_results": between(1, 10),
                "model": {"krill", "mako", "moby"},
                "answer": bool,
            },
            lambda values, pages: {
                "query": values["query"],
                "results": table(pages, text="content"),
                "answer": ANSWER if values.get("answer") and values.get("model") != "krill" else None,
            },
        )
    },
    lambda status, text: Reply(
        {"error": {401: "invalid_api_key", 429: "rate_limit_exceeded"}.get(status, "x"), "message": text},
        status,
    ),
    "SERPDIVE_API_KEY",
    faults={"quota": Reply({"error": "monthly_quota_exceeded", "message": "Upgrade"}, 429)},
)

KAGI = Wire(
    "kagi",
    {
        "POST /api/v1/search": (
            {
                "query!": str,
                "limit": between(1, 1024),
                "workflow": {"search", "news"},
                "lens.time_relative": SPANS - {"year"},
            }
            | dict.fromkeys(("filters.after", "filters.before"), like(DAY))
            | dict.fromkeys(("lens.sites_included", "lens.sites_excluded"), listing(100)),
            lambda values, pages: {
                "meta": {},
                "data": {values.get("workflow", "search"): table(pages, day="time")} if pages else {},
            },
        )
    },
    lambda status, text: Reply({"data": [], "error": [{"code": "general", "message": text}]}, status),
    "KAGI_API_KEY",
    faults={"quota": Reply({"data": [], "error": [{"code": "limit", "message": "Quota exceeded"}]}, 429)},
)

BOCHA = Wire(
    "bocha",
    {
        "POST /v1/web-search": (
            {"query!": str, "count": between(1, 50), "summary": bool, "include": str, "exclude": str}
            | {"freshness": like(rf"noLimit|one(Day|Week|Month|Year)|{DAY}\.\.{DAY}")},
            lambda values, pages: {
                "code": 200,
                "msg": None,
                "data": {"webPages": {"value": table(pages, title="name", day="datePublished")}},
            },
        )
    },
    lambda status, text: Reply({"code": str(status), "msg": text}, status),
    "BOCHA_API_KEY",
    faults={"quota": Reply({"code": "403", "message": "You do not have enough money or package quota"}, 403)},
)

OLLAMA = Wire(
    "ollama",
    {
        "POST /api/web_search": (
            {"query!": str, "max_results": between(1, 10)},
            lambda values, pages: {"results": table(pages, text="content", day=None)},
        )
    },
    lambda status, text: Reply({"error": text}, status),
    "OLLAMA_API_KEY",
)


def perplexity_answer(values, pages):
    results = [row | {"id": number} for number, row in enumerate(table(pages), 5)]
    message = {
        "type": "message",
        "content": [{"type": "output_text", "text": f"{ANSWER}[6]", "annotations": []}],
    }
    output = [{"type": "search_results", "results": results}, message]
    return {"status": "completed", "error": None, "output": output, "usage": {"cost": {"total_cost": 0.006}}}


PERPLEXITY = Wire(
    "perplexity",
    {
        "POST /search": (
            {"query!": str, "max_results": between(1, 20), "search_recency_filter": SPANS}
            | {
                "search_domain_filter": lambda hosts: (
                    listing(20)(hosts) and len({h[0] == "-" for h in hosts}) == 1
                )
            }
            | dict.fromkeys(
                ("search_after_date_filter", "search_before_date_filter"), like(r"\d\d/\d\d/\d{4}")
            ),
            lambda values, pages: {"id": "s", "results": table(pages)},
        ),
        "POST /v1/responses": (
            {"input!": str, "model!": {"perplexity/sonar"}, "tools!": list},
            perplexity_answer,
        ),
    },
    openai_error,
    "PERPLEXITY_API_KEY",
    faults={"quota": openai_error(401, "You exceeded your current quota", "insufficient_quota")},
    refuses=only_one("search_recency_filter", "search_after_date_filter"),
)


def seltz_documents(values, pages):
    content = [f"# {p.title}\n\n{p.text}" if p.text else None for p in pages]
    documents = [
        {"url": p.url, "content": text, "published_date": p.day, "snippets": [{"text": p.text}]}
        for p, text in zip(pages, content, strict=True)
    ]
    return {"documents": documents, "request_id": "r"} if pages else {}


def seltz_answer(values, pages):
    citations = table(pages, title=None, text="content" if values.get("include_content") else None, day=None)
    return {"answer": '{"wait": 2}' if "response_format.type" in values else ANSWER, "citations": citations}


SELTZ = Wire(
    "seltz",
    {
        "POST /v1/search": (
            {"query": str, "max_results": int, "scope": str, "tier": {"base", "pro"}}
            | dict.fromkeys(("include_domains", "exclude_domains"), listing(100))
            | dict.fromkeys(("from_date", "to_date"), like(rf"{DAY}(T[\d:]{{8}}Z?)?|now(-\d+[smhdwMy])?"))
            | {"fields.content.max_characters_per_result": between(100, 10**6), "fields.content": bool}
            | {"fields.snippets.max_snippets_per_result": between(1, 256)}
            | {"fields.snippets.max_tokens_per_result": between(128, 32768)},
            lambda values, pages: (
                nested(404, "No scope")
                if values.get("scope", "web") not in ("web", "news")
                else seltz_documents(values, pages)
            ),
        ),
        "POST /v1/answer": (
            {
                "query!": str,
                "model": str,
                "include_content": bool,
                "scope": str,
                "system_prompt": str,
                "response_format.*": object,
            },
            seltz_answer,
        ),
    },
    nested,
    "SELTZ_API_KEY",
    "x-api-key",
)


def serper(section):
    fields = {"q!": str, "num": between(1, 10), "page": between(1, 99), "tbs": like("qdr:[dwmy]")}
    return fields, lambda values, pages: {"searchParameters": values, section: table(pages, "link")}


SERPER = Wire(
    "serper",
    {"POST /search": serper("organic"), "POST /news": serper("news")},
    lambda status, text: Reply({"message": text, "statusCode": status}, 403 if status == 401 else status),
    "SERPER_API_KEY",
    "X-API-KEY",
    faults={"quota": Reply({"message": "Not enough credits", "statusCode": 400}, 400)},
)


def firecrawl_results(values, pages):
    news = values.get("sources") == [{"type": "news"}]
    found = {"news": table(pages)} if news else {"web": table(pages, text="description", day=None)}
    return {"success": True, "data": found if pages else {}}


FIRECRAWL = Wire(
    "firecrawl",
    {
        "POST /v2/search": (
            {
                "query!": str,
                "limit": between(1, 100),
                "sources": list,
                "tbs": like("qdr:[dwmy]"),
                "origin": str,
                "timeout": int,
            }
            | dict.fromkeys(("includeDomains", "excludeDomains"), listing(100)),
            firecrawl_results,
        )
    },
    lambda status, text: Reply({"success": False, "error": text}, status),
    "FIRECRAWL_API_KEY",
    refuses=only_one("includeDomains", "excludeDomains"),
)
FIRECRAWL_KEYLESS = replace(FIRECRAWL, key_variable=None)


def you_results(values, pages):
    found = table(pages, text="description", day="page_age")
    return {"results": {"web": found, "news": found} if pages else {}, "metadata": {"query": values["query"]}}


def you_answer(values, pages):
    citations = [{"source": page.url, "excerpts": [page.text]} for page in pages]
    web = table(pages, text=None, day=None)
    return {"answer": f"{ANSWER}[[1, 2]]", "citations": citations, "results": {"web": web}}


_YOU = {"query!": str, "freshness": like(f"day|week|month|year|{DAY}to{DAY}"), "language": str}
_YOU |= dict.fromkeys(("include_domains", "exclude_domains"), listing(500))
YOU = Wire(
    "you",
    {
        "POST /v1/search": (
            _YOU
            | {"count": between(1, 100), "crawl_timeout": int, "knowledge": object, "extraction.*": object},
            you_results,
        ),
        "POST /v1/answer": (_YOU, you_answer),
    },
    lambda status, text: Reply({"detail": text}, status),
    "YDC_API_KEY",
    "X-API-Key",
    refuses=only_one("include_domains", "exclude_domains"),
)


def linkup_results(values, pages):
    if values["outputType"] == "sourcedAnswer":
        return {"answer": ANSWER, "sources": table(pages, title="name", day=None, favicon="")}
    return {"results": table(pages, title="name", text="content", day=None, type="text", favicon="")}


LINKUP = Wire(
    "linkup",
    {
        "POST /v1/search": (
            {
                "q!": str,
                "depth!": {"flash", "fast", "standard", "deep"},
                "outputType!": {"searchResults", "sourcedAnswer"},
            }
            | {"maxResults": int, "includeInlineCitations": bool, "fromDate": like(DAY), "toDate": like(DAY)}
            | dict.fromkeys(("includeDomains", "excludeDomains"), listing(100)),
            linkup_results,
        )
    },
    nested,
    "LINKUP_API_KEY",
    faults={
        "empty": nested(400, "The query did not yield any result", "SEARCH_QUERY_NO_RESULT"),
        "quota": nested(429, "Top up", "INSUFFICIENT_FUNDS_CREDITS"),
        "rate": nested(429, "Slow down", "TOO_MANY_REQUESTS"),
    },
)

"""The parameters of the Exa calls and of research. The library, the CLI and the tools all read these."""

from msgspec.structs import replace

from ..arguments import tables
from ..arguments.coerce import Param, Params

EFFORTS = ("minimal", "low", "medium", "high", "xhigh", "auto", "ultra")
TYPES = ("auto", "lite", "fast", "instant", "deep-lite", "deep", "deep-reasoning", "neural")


def _characters(help: str, *aliases: str) -> Param:
    return Param("integer", help, low=1, high=1_000_000, aliases=aliases)


def _also(param: Param, *aliases: str) -> Param:
    return replace(param, aliases=(*param.aliases, *aliases))


_SCHEMA = Param("object", "A JSON Schema for structured output", aliases=("schema",))
_SYSTEM_PROMPT = Param("string", "Guidance on sources, method and form")
_LOCATION = Param("string", "The user's country, such as DE")
_OPTIONS = Param("object", "Further parameters, under Exa's own names")

PAGE: Params = {
    "text": Param("boolean", "Return each page's text"),
    "text_max_characters": _characters("Return this much of each page's text", "max_characters"),
    "highlights": Param("boolean", "Return each page's best passages", aliases=("enable_highlights",)),
    "highlights_query": Param("string", "Choose the highlights for this"),
    "highlights_max_characters": _characters("The most highlights a page"),
    "summary": Param("boolean", "Return a generated summary; billed per page", aliases=("enable_summary",)),
    "summary_query": Param("string", "What the summary should answer"),
    "summary_schema": Param("object", "A JSON Schema for the summary"),
    "context": Param("boolean", "Also return the texts as one string"),
    "context_max_characters": _characters("The length of that string"),
    "max_age_hours": Param(
        "integer", "The oldest copy to accept: 0 is live, -1 cache only", low=-1, high=720
    ),
    "livecrawl": Param(
        "string",
        "Exa's older form of the same",
        choices=("never", "fallback", "preferred", "always", "auto"),
    ),
    "livecrawl_timeout": Param("integer", "Milliseconds to wait for a live page", low=1, high=90_000),
    "subpages": Param("integer", "Also return this many linked pages of each", low=1, high=100),
    "subpage_target": Param("array", "Words that pick the subpages, such as docs"),
    "links": Param("integer", "Also return this many links of each page", low=1, high=1000),
    "image_links": Param("integer", "Also return this many image addresses", low=1, high=1000),
    "options": _OPTIONS,
}

SEARCH: Params = {
    "query": Param("string", "A description of the page that you want", required=True, aliases=("q",)),
    "count": replace(tables.SEARCH["count"], help="How many results, 1-100 (10)", default=10),
    "type": Param("string", "The kind of search (auto)", choices=TYPES),
    "category": Param("string", "company, publication, news, personal site, financial report or people"),
    **{name: tables.SEARCH[name] for name in ("domains", "exclude_domains", "recency")},
    "start_date": _also(tables.SEARCH["start_date"], "start_published_date"),
    "end_date": _also(tables.SEARCH["end_date"], "end_published_date"),
    "start_crawl_date": Param("string", "Exa's older filter; used as the start date"),
    "end_crawl_date": Param("string", "Exa's older filter; used as the end date"),
    "include_text": Param("array", "Phrases that a page must hold", several=True),
    "exclude_text": Param("array", "Phrases that a page must not hold", several=True),
    "additional_queries": Param("array", "Up to 5 other wordings, for the deep types"),
    "objective": Param("string", "The wider task, used for ranking"),
    "user_location": _LOCATION,
    "moderation": Param("boolean", "Leave out unsafe content"),
    "system_prompt": _SYSTEM_PROMPT,
    "output_schema": _SCHEMA,
    **PAGE,
}

CONTENTS: Params = {"urls": replace(tables.FETCH["urls"], required=True, aliases=("url", "ids")), **PAGE}

ANSWER: Params = {
    "query": tables.ANSWER["query"],
    "text": Param("boolean", "Return the text of each source"),
    "output_schema": _SCHEMA,
    "system_prompt": _SYSTEM_PROMPT,
    "user_location": _LOCATION,
    "model": Param("string", "Exa's model; best left out"),
    "options": _OPTIONS,
}

WAIT: Params = {
    "monitor": Param("string", "Wait by event stream (default) or by polling", choices=("stream", "poll")),
    "timeout": Param("number", "Seconds to wait; after that the run goes on", low=0, high=4 * 3600),
    "poll_interval": Param("number", "Seconds between polls (from 0.5, growing to 4)", low=0.1, high=60),
}

START: Params = {
    "query": Param("string", "The task", required=True, aliases=("q", "question", "instructions")),
    "effort": Param("string", "How much work to pay for (medium)", choices=EFFORTS),
    "max_cost": Param("number", "The most dollars that the run may cost", aliases=("max_cost_dollars",)),
    "max_duration": Param("integer", "The most seconds that an ultra run may take", low=300, high=10_800),
    "output_schema": _SCHEMA,
    "input": Param("object", "{data: [rows to enrich], exclusion: [rows to leave out]}"),
    "previous_run_id": Param("string", "A completed run to continue from", aliases=("continue",)),
    "system_prompt": _SYSTEM_PROMPT,
    "metadata": Param("object", "Your own labels for the run"),
    "data_sources": Param("array", "Up to 5 of Exa's data partners, such as similarweb", separator=","),
    "background": Param("boolean", "Return the id at once"),
    **WAIT,
}

LISTING: Params = {
    "limit": Param("integer", "How many, 1-100 (20)", low=1, high=100),
    "cursor": Param("string", "Where the last page ended"),
}

EVENTS: Params = {
    **LISTING,
    "replay": Param("boolean", "Replay all events as a stream, in place of paging"),
    "last_event_id": Param("string", "Replay only what came after this event"),
}

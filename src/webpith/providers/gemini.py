"""Gemini grounded with Google Search. https://ai.google.dev/gemini-api/docs/google-search"""

from typing import Any
from urllib.parse import quote

from ..model.search import Query
from ..net.messages import Request
from .models import gemini as api
from .models import no_text
from .params import date_span
from .replies import decode, dig, hits, rows, text_at, without_blanks
from .spec import DATES, Context, Exchange, Found, Provider

_MODEL = "gemini-3.8-flash"


def search(query: Query, context: Context) -> Exchange[Found]:
    start, _, end = (date_span(query, " ") or "").partition(" ")
    tool = (
        {"timeRangeFilter": {"startTime": f"{start}T00:00:00Z", "endTime": f"{end}T23:59:59Z"}}
        if start
        else {}
    )
    model = str(query.options.get("model") or context.settings.get("searchModel", _MODEL))
    path = f"/v1beta/models/{quote(model.removeprefix('models/'), safe='')}:generateContent"
    request = {
        "contents": [{"role": "user", "parts": [{"text": query.text}]}],
        "tools": [{"googleSearch": tool}],
    }
    body = decode((yield Request("POST", path, json=request)), dict)

    candidate = dig(rows(body, "candidates", proof="promptFeedback"), "0")
    grounding = dig(candidate, "groundingMetadata") or {}
    text = _with_marks(dig(candidate, "content.parts") or [], grounding.get("groundingSupports") or [])
    ending = text_at(body, ("promptFeedback.blockReason", "candidates.0.finishReason")) or "STOP"
    if not text:
        raise no_text(ending, refused=ending not in ("STOP", "MAX_TOKENS"))
    sources = hits(grounding.get("groundingChunks") or [], url="web.uri", title="web.title")
    notes = [] if ending == "STOP" else [f"the answer was cut short ({ending})"]
    notes += [] if sources else ["the model did not search, so this answer has no sources"]
    # Google's terms ask that its search suggestions be shown with the answer.
    if suggested := text_at(grounding, "webSearchQueries"):
        notes.append(f"Google Search suggestions: {suggested[:300]}")
    extra = without_blanks(search_entry_point=dig(grounding, "searchEntryPoint.renderedContent"))
    return Found(sources, text, notes=notes, extra=extra)


def _with_marks(parts: list[Any], supports: list[Any]) -> str:
    """The text, with `[n]` after each passage that a source supports. Offsets count a part's bytes."""
    texts = [b"" if part.get("thought") else part.get("text", "").encode() for part in parts]
    places = [
        (
            dig(support, "segment.partIndex") or 0,
            dig(support, "segment.endIndex") or 0,
            support.get("groundingChunkIndices") or [],
        )
        for support in supports
    ]
    for part, end, chunks in sorted(places, reverse=True):
        text = texts[part] if part < len(texts) else b""
        if 0 < end <= len(text) and not b"\x80" <= text[end : end + 1] < b"\xc0":  # Never inside a character.
            texts[part] = text[:end] + "".join(f"[{chunk + 1}]" for chunk in chunks).encode() + text[end:]
    return b"".join(texts).decode().strip()


PROVIDER = Provider(
    endpoint=api.ENDPOINT,
    search=search,
    answer=search,
    native=DATES,
    answer_native=DATES,
    options={"model"},
    answer_options={"model"},
    settings={"searchModel": ()},
    model=True,
    patience=20,
    restricted=True,
    redirector="/grounding-api-redirect/",
    sdk="google-genai",
)

"""What all of Exa's calls share: the address, the refusals and the form of a result."""

from typing import Any

from ...model.search import Hit
from ..registry import KEYS
from ..replies import dig, hits, text_at, without_blanks
from ..spec import Endpoint, Signal

ENDPOINT = Endpoint(
    name="exa",
    base_url="https://api.exa.ai",
    key=KEYS["exa"],
    key_header="x-api-key",
    headers={"x-exa-integration": "webpith"},
    signals={403: Signal.REQUEST},  # A feature, team or topic is barred; the key is good.
)


def results(found: list[Any], *, listed_highlights: bool = False) -> list[Hit]:
    """Highlights become the snippet. `listed_highlights` also keeps them apart, in `extra`."""
    made = hits(
        found,
        url=("url", "id"),
        snippet="highlights",
        text="text",
        summary="summary",
        published="publishedDate",
        author="author",
    )
    for hit, row in zip(made, found, strict=True):
        below = results(dig(row, "subpages") or [])
        highlights = dig(row, "highlights")
        hit.extra = without_blanks(
            highlights=highlights if listed_highlights and isinstance(highlights, list) else None,
            subpages=[_subpage(page) for page in below if page.url.startswith(("http://", "https://"))],
            links=dig(row, "extras.links"),
            imageLinks=dig(row, "extras.imageLinks"),
            entities=dig(row, "entities"),
        )
    return made


def _subpage(hit: Hit) -> dict[str, Any]:
    return without_blanks(
        **{name: getattr(hit, name) for name in ("url", "title", "snippet", "text", "summary", "published")}
    )


def notices(body: Any) -> list[str]:
    """What Exa means a model to read. Its `warnings` are for programmers."""
    said = (text_at(each, ("message", "code")) for each in dig(body, "notices") or [])
    return [f"Exa says: {text[:200]}" for text in said if text]


def about(body: Any) -> dict[str, Any]:
    return without_blanks(requestId=dig(body, "requestId"), warnings=dig(body, "warnings"))

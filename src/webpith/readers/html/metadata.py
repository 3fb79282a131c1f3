"""A page's title, author, date and language, from JSON-LD, meta tags and markup."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

import msgspec
from turbohtml import Document as Tree
from turbohtml import Element, unescape

_SEPARATOR = re.compile(r" (?:[-|–—·•»]|::) ")
_ISO_DATE = re.compile(r"((?:19|20)\d\d)[-/.]?(\d\d)[-/.]?(\d\d)")
_TIME = re.compile(r"\d:\d\d|\b20\d\d\b")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WORDED_DATE = re.compile(
    rf"\b(?:(\d\d?) )?({'|'.join(_MONTHS)})[a-z]*\.?,? (?:(\d\d?)(?:st|nd|rd|th)?,? )?((?:19|20)\d\d)", re.I
)
_DATE_NAMES = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dc.date.issued",
    "dcterms.created",
    "dc.date",
    "pubdate",
    "publish_date",
    "date",
)
_AUTHOR_NAMES = ("author", "citation_author", "dc.creator", "article:author", "parsely-author")
_BYLINE = "[rel~=author], [itemprop=author], .author-name, .author, .byline"
_LONGEST = 300


class Metadata(msgspec.Struct, frozen=True):
    title: str | None
    author: str | None
    published: str | None
    language: str | None
    description: str
    genre: str
    """What the page says it is: its Open Graph type and JSON-LD types, in lower case."""
    records: list[dict[str, Any]]
    """The page's top-level JSON-LD objects."""


def read_metadata(tree: Tree, url: str) -> Metadata:
    meta: dict[str, str] = {}
    first: dict[str, Element] = {}
    records: list[dict[str, Any]] = []
    for element in tree.iter_elements(("meta", "title", "h1", "time", "html", "script")):
        tag = element.tag
        if tag == "meta":
            name = element.attr("property") or element.attr("name") or element.attr("itemprop")
            if name and (content := element.attr("content")):
                meta.setdefault(name.lower(), content)
        elif tag == "script":
            if element.attr("type") == "application/ld+json":
                records += _records(element.text)
        elif tag not in first and (tag != "title" or not element.closest("svg")):
            first[tag] = element
    language = first["html"].attr("lang") or first["html"].attr("xml:lang") if "html" in first else None
    return Metadata(
        title=_title(meta, first, url),
        author=next(filter(None, map(_name, _authors(tree, meta, records))), None),
        published=next(filter(None, map(_date, _dates(tree, meta, first, records))), None),
        language=_clean(language or meta.get("og:locale", "")).replace("_", "-")[:35] or None,
        description=_clean(meta.get("description") or meta.get("og:description", "")),
        genre=" ".join([meta.get("og:type", ""), *(str(record.get("@type")) for record in records)]).lower(),
        records=records,
    )


def _records(source: str) -> list[dict[str, Any]]:
    try:
        data = msgspec.json.decode(source.replace("\n", " "))  # Raw line breaks in strings are common.
    except (ValueError, RecursionError):
        return []
    tops = [item for item in _listed(data) if isinstance(item, dict)]
    return [item for top in tops for item in _listed(top.get("@graph", top)) if isinstance(item, dict)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _clean(text: str) -> str:
    return " ".join(text[: _LONGEST * 8].split())[:_LONGEST]


def _title(meta: dict[str, str], first: dict[str, Element], url: str) -> str | None:
    """The declared title, without the site's name where the page shows which part that is."""
    tab = _clean(first["title"].text) if "title" in first else ""
    title = _clean(meta.get("og:title", ""))
    site = _clean(meta.get("og:site_name", ""))
    if not title or title == site:
        title = tab or title
    heading = _clean(first["h1"].text).rstrip("¶# \u200b") if "h1" in first else ""
    if heading and heading != site:
        for declared in (title, tab):
            is_first_part = declared.startswith(heading) and _SEPARATOR.match(declared, len(heading))
            if is_first_part or (heading in declared and len(heading) * 2 > len(declared)):
                return heading
    parts = list(_SEPARATOR.finditer(title))
    if parts:
        last = title[parts[-1].end() :]
        letters = "".join(filter(str.isalnum, last.lower()))
        host = url.partition("//")[2].partition("/")[0].replace("-", "").replace(".", "")
        if last == site or (len(letters) > 2 and letters in host):
            return title[: parts[-1].start()]
    return title or heading or None


def _authors(tree: Tree, meta: dict[str, str], records: list[dict[str, Any]]) -> Iterator[str]:
    named = {str(record["@id"]): record.get("name") for record in records if "@id" in record}
    for record in records:
        if "Review" not in str(record.get("@type")):
            people = _listed(record.get("author"))
            names = [
                one.get("name") or named.get(str(one.get("@id"))) if isinstance(one, dict) else one
                for one in people
            ]
            yield unescape(", ".join(name for name in names if isinstance(name, str)))
    yield from (meta[name] for name in _AUTHOR_NAMES if name in meta)
    if byline := tree.select_one(_BYLINE):
        text = _clean((byline.select_one("[itemprop=name], a") or byline).text)
        if 1 < len(text) <= 60 and not _TIME.search(text):
            yield text


def _name(text: str) -> str | None:
    text = re.sub(r"(?i)^(?:(?:written|posted) )?by:? ", "", _clean(text))
    return None if "://" in text else text


def _dates(
    tree: Tree, meta: dict[str, str], first: dict[str, Element], records: list[dict[str, Any]]
) -> Iterator[str]:
    yield from (str(record.get("datePublished") or record.get("dateCreated")) for record in records)
    yield from (meta[name] for name in _DATE_NAMES if name in meta)
    if "time" in first:
        yield first["time"].attr("datetime") or first["time"].text
    if dateline := tree.select_one("[itemprop=datePublished], .published, .post-date, .entry-date, .date"):
        yield dateline.attr("content") or dateline.text


def _date(text: str) -> str | None:
    text = _clean(text)
    try:
        if found := _ISO_DATE.match(text):
            return date(*map(int, found.groups())).isoformat()
        if (found := _WORDED_DATE.search(text)) and (day := found[1] or found[3]):
            return date(int(found[4]), _MONTHS.index(found[2].lower()) + 1, int(day)).isoformat()
    except ValueError:
        pass
    return None

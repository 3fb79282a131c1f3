"""Plain text and Markdown, kept verbatim, and the outline of any Markdown text."""

import re
from collections import Counter

from msgspec.structs import replace

from ..model.document import Document, Heading

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\r?\n(?=[\w#\"'-])(.{0,20000}?\n)\1[ \t]*(?:\r?\n|\Z)", re.S)
_FIELD = re.compile(r"^(title|author|date|lang)[ \t]*[:=][ \t]*(\S.*)", re.M | re.I)
# Only lines that can open or close a fence, be a heading or underline one.
_STRUCTURE = re.compile(
    r"^(?:[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(?P<fence>`{3,}|~{3,})(?P<info>.*)"
    r"| {0,3}(?P<hashes>#{1,6})[ \t](?P<text>.*)"
    r"| {0,3}(?P<rule>=+|--+)[ \t]*\r?$)",
    re.M,
)
_NOT_A_PARAGRAPH = re.compile(r"\s*$| {4}|\t| {0,3}(?:[-*+] |\d+[.)] |[#>|<]|```|~~~)")
_OWN_ID = re.compile(r"\{:? ?#([\w:.-]+) ?\}$")
_LINK = re.compile(r"!?\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])")
_MARKUP = re.compile(r"`([^`]+)`|</?[a-z][^<>]*>|\*\*|(?<!\w)\*(?=\w)|(?<=\w)\*(?!\w)|\\([^\w\s])")
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")
_HTML_ANCHOR = re.compile(r"<(?:a|h[1-6]|span|div) (?:name|id)=[\"']([^\"'<>]+)")


def read_text(body: bytes, url: str, *, charset: str | None, markdown: bool) -> Document:
    """The exact text of `body`. Markdown also gets its title, headings and anchors."""
    from .charsets import decode  # Those who only want an outline need not load the decoder.

    text = decode(body, charset)
    if not markdown:
        return Document(markdown=text, url=url, kind="text")
    front = _FRONT_MATTER.match(text)
    fields = {
        key.lower(): value.strip("\"' \r\t") for key, value in _FIELD.findall(front[2] if front else "")
    }
    headings = markdown_headings(text)
    anchors = {found[1]: found.start() for found in _HTML_ANCHOR.finditer(text)}
    anchors.update({heading.anchor: heading.offset for heading in headings if heading.anchor})
    date = re.match(r"\d{4}-\d\d-\d\d", fields.get("date", ""))
    return Document(
        markdown=text,
        url=url,
        kind="markdown",
        title=fields.get("title") or (headings[0].text if headings else None),
        author=fields.get("author"),
        published=date[0] if date else None,
        language=fields.get("lang"),
        headings=headings,
        anchors=anchors,
    )


def markdown_headings(text: str) -> list[Heading]:
    """The headings outside code fences and front matter, with the anchors that GitHub gives them."""
    front = _FRONT_MATTER.match(text)
    start = front.end() if front else 0
    headings: list[Heading] = []
    fence = ""
    for line in _STRUCTURE.finditer(text, start):
        if fence:
            if (line["fence"] or "").startswith(fence) and not line["info"].strip():
                fence = ""
        elif line["fence"]:
            fence = "" if line["fence"][0] == "`" and "`" in line["info"] else line["fence"]
        elif line["hashes"]:
            title = line["text"].strip()
            bare = title.rstrip("#")
            headings.append(
                _heading(len(line["hashes"]), bare if bare[-1:] in " \t" else title, line.start())
            )
        elif line.start() > start:
            above = text.rfind("\n", 0, line.start() - 1) + 1
            title = text[above : line.start()]
            if title.strip("=- \r\n") and not _NOT_A_PARAGRAPH.match(title):
                headings.append(_heading(1 if line["rule"][0] == "=" else 2, title, above))
    return _numbered([heading for heading in headings if heading.text])


def _heading(level: int, source: str, offset: int) -> Heading:
    source = source.strip()
    own = _OWN_ID.search(source)
    linkless = _LINK.sub(r"\1", source[: own.start()] if own else source)
    title = _MARKUP.sub(lambda found: found[1] or found[2] or "", linkless).strip()
    return Heading(level, title, offset, own[1] if own else slug(title))


def slug(title: str) -> str:
    """The fragment that GitHub makes of a heading."""
    return _NOT_IN_SLUG.sub("", title.lower()).replace(" ", "-")


def _numbered(headings: list[Heading]) -> list[Heading]:
    seen: Counter[str | None] = Counter()
    for index, heading in enumerate(headings):
        if count := seen[heading.anchor]:
            headings[index] = replace(heading, anchor=f"{heading.anchor}-{count}")
        seen[heading.anchor] += 1
    return headings

"""The steps from a page's bytes to its `Document`, in order."""

from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct
from turbohtml import Document as Tree
from turbohtml import Element, parse

from ...errors import Kind, WebpithError
from ...model.document import Document
from ..charsets import known_label
from . import addresses, embedded, walls
from .blocks import Layout, segment
from .markdown import render
from .metadata import Metadata, read_metadata
from .prune import prune
from .tidy import tidy

if TYPE_CHECKING:
    from .forest import Forest

MOST_ELEMENTS = 1_000_000


class Page(Struct, frozen=True):
    document: Document
    markdown_url: str | None = None
    """Where the site offers this same page as Markdown."""
    refresh_url: str | None = None
    """Where an otherwise empty page sends the browser. The document then holds nothing of use."""


class Source(Struct, frozen=True):
    """A parsed and tidied page, split into blocks, before any content is chosen."""

    tree: Tree
    body: Element
    url: str
    base: str
    metadata: Metadata
    next_page: str | None
    controls: list[Element]
    layout: Layout
    recovered: bool
    """The text comes from the page's embedded data, and all of it is content."""


def extract(
    html: str | bytes, url: str | None = None, *, full: bool = False, charset: str | None = None
) -> Document:
    """The main content of a page as Markdown, or with `full` all of its visible text.

    `url` makes links absolute. `charset` is the label from the HTTP header, for bytes. A bot check or an
    empty page gives whatever text it has.
    """
    return to_document(load(html, url or "", charset), full)


def read_page(body: bytes, url: str, *, charset: str | None, full: bool) -> Page:
    """As `extract`, but a wall or a page without text is an error that names what it is."""
    source = load(body, url, charset)
    markdown_url = addresses.markdown_alternate(source.tree, source.base)
    wall = _wall(source)
    refresh_url = None
    if source.layout.size < addresses.REDIRECT_TEXT and not (wall and wall.kind is Kind.BLOCKED):
        refresh_url = addresses.refresh_target(source.tree, source.base, url)
    if wall and not refresh_url:
        raise wall
    document = to_document(source, full)
    if not document.markdown and not refresh_url:
        raise WebpithError("The page has no text. Check the address.", Kind.UNREADABLE)
    return Page(document, markdown_url, refresh_url)


def wall_of(body: bytes, url: str, charset: str | None) -> WebpithError | None:
    """The bot check, consent wall or login wall that the body of a refused request shows, if any."""
    wall = _wall(load(body, url, charset))
    return wall if wall and wall.kind is not Kind.NEEDS_SCRIPT else None


def links(body: bytes, url: str, charset: str | None) -> list[str]:
    """Every http(s) address that the page links to, navigation included: absolute, once, no fragment."""
    tree = _parse(body, charset)
    return addresses.all_links(tree, tree.base_url(url))


def load(html: str | bytes, url: str, charset: str | None = None) -> Source:
    tree = _parse(html, charset)
    base = tree.base_url(url)
    body = tree.find("body") or Element("body")
    metadata = read_metadata(tree, url)
    next_page = addresses.next_page(tree, base, url)
    controls = walls.controls(tree)
    carriers = body.select("[data-preloaded], #app[data-page]")
    tidy(tree, body)
    layout = segment(body)
    shown = walls.shown_prose(layout, embedded.NEARLY_EMPTY)
    recovered = None
    if shown < embedded.NEARLY_EMPTY and (not shown or walls.awaits_script(body, layout)):
        recovered = embedded.recover([*carriers, *controls], metadata, shown)
    if recovered:
        inner = _parse(recovered, None)
        body = inner.find("body") or body
        tidy(inner, body)
        layout = segment(body)
    return Source(tree, body, url, base, metadata, next_page, controls, layout, bool(recovered))


def _parse(html: str | bytes, charset: str | None) -> Tree:
    label = None if isinstance(html, str) else known_label(charset)
    parsed = partial(
        parse,
        html,
        encoding=label,
        detect_encoding=True,
        positions=False,
        allow_declarative_shadow_roots=False,
    )
    tree = parsed()
    # An `<iframe/>` stays open and swallows the page, except in a browser that takes <noscript> for text.
    if any("</noscript" in frame.text for frame in tree.iter_elements("iframe")):
        tree = parsed(scripting=True)
        for fallback in list(tree.iter_elements("noscript")):
            fallback.tag = "div"
            fallback.set_inner_html(fallback.text)
            fallback.tag = "noscript"
    if len(html) > 3 * MOST_ELEMENTS and next(islice(tree.iter_elements(), MOST_ELEMENTS, None), None):
        raise WebpithError(
            f"The page has more than {MOST_ELEMENTS:,} elements, too many to read. "
            "Look for a version that is split into several pages.",
            Kind.TOO_LARGE,
        )
    return tree


def _wall(source: Source) -> WebpithError | None:
    return walls.find(source.body, source.layout, source.controls, source.metadata.title or "", source.url)


def to_document(source: Source, full: bool, model: "Forest | None" = None) -> Document:
    """Uses up `source`. The `model` is the shipped one unless given."""
    layout, metadata = source.layout, source.metadata
    left_out = 0.0
    if layout.size and not (full or source.recovered):
        from .choice import choose  # Only this step needs numpy, which is slow to load.

        kept = choose(layout, metadata, source.url, model)
        left_out = sum(len(block.text) for block, keep in zip(layout.blocks, kept, strict=True) if not keep)
        left_out /= layout.size
        prune(layout, kept)
    markdown, headings, anchors = render(source.body, source.base, source.url)
    return Document(
        markdown=markdown,
        url=source.url,
        title=metadata.title or (headings[0].text if headings else None),
        author=metadata.author,
        published=metadata.published,
        language=metadata.language,
        headings=headings,
        anchors=anchors,
        notes=[embedded.NOTE] if source.recovered else [],
        left_out=round(left_out, 3),
        next_page=source.next_page,
    )

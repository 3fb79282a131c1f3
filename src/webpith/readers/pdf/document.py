"""A PDF's pages put together as one document, with what could not be read named."""

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

import pdf_inspector

from ...errors import Kind, WebpithError
from ...model.document import Document, Heading, Mark
from .blocks import Block, Style, blocks_of
from .columns import regions
from .lines import Row, pitches_of, plain_rows, rows_of, spans_of
from .margins import without_running_rows
from .pages import spell

MOST_PAGES = 10_000

_SCAN_AREA = 150_000  # Square points: a third of a sheet.
_STAMP = 80  # Characters. A scanner or an archive adds a short, small line to a picture of a page.
_OCR = "run it through OCR, such as ocrmypdf"
_UNDECODED = re.compile("[\ufffd\ue000-\uf8ff\0-\x08\x0e-\x1f]")
_CONTROLS = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\xad\u2028\u2029]")
_LIGATURES = re.compile("[\ufb00-\ufb06\ufb50-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "¸": "\u0327", "ˇ": "\u030c"}
_LOOSE_ACCENT = re.compile("([¨ˆ˜¸ˇ])([a-zA-Z])|(´)([aeiouyAEIOU])")  # TeX draws it before its letter.
_MARKUP = re.compile(r"^(?=#{1,6} |```|~~~|\[Page \d)", re.MULTILINE)
_SECTION_NUMBER = re.compile(r"(?:\d+|[A-Z](?=\.\d))(?:\.\d+)*")
_NO_TITLE = re.compile(
    r"(?i)untitled|\(?anonymous\)?|unspecified|about:blank|.*\.(docx?|dvi|tex|pdf|indd|html?)"
)


def read_document(body: bytes, url: str) -> Document:
    body = body[max(body.find(b"%PDF-", 0, 1024), 0) :]
    try:
        facts = pdf_inspector.detect_pdf_bytes(body)
        if facts.page_count > MOST_PAGES:
            raise WebpithError(f"The PDF has more than {MOST_PAGES:,} pages. Split it.", Kind.TOO_LARGE)
        items = pdf_inspector.extract_text_with_positions_bytes(body)
    except ValueError as error:
        if re.search("encrypt|password", str(error), re.IGNORECASE):
            raise WebpithError(
                "The PDF is locked with a password. Unlock it: qpdf --decrypt --password=PASSWORD IN OUT",
                Kind.AUTH,
            ) from None
        raise _damaged(str(error)) from None
    if not facts.page_count:
        raise _damaged("it has no pages")
    pages, asides, pictured = _sorted_out(items, facts.page_count)
    # The invisible text that OCR lays over a scan is given only by region, with no positions.
    scans = [(n - 1, [[0, 0, 1e5, 1e5]]) for n in sorted(pictured) if _gap(pages[n - 1], True)]
    for scan in pdf_inspector.extract_text_in_regions_bytes(body, scans) if scans else ():
        pages[scan.page] = plain_rows(re.sub(r"\[Image: [^\]]*\]", "", scan.regions[0].text))
    style = Style(pages)
    gaps = [_gap(rows, number in pictured) for number, rows in enumerate(pages, 1)]
    if all(gaps):
        raise _unreadable(gaps, bool(pictured or facts.pages_needing_ocr))
    pages = without_running_rows(
        [[] if gap == "garbled" else p for p, gap in zip(pages, gaps, strict=True)], style.size
    )
    laid_out = [blocks_of(regions(rows), style) + aside for rows, aside in zip(pages, asides, strict=True)]
    document = _assemble(laid_out, gaps)
    first = max(laid_out[0], key=lambda block: block.size * (block.kind == "heading"), default=None)
    document.url = url
    document.title = (
        _fact(facts.title)
        or (_clean(first.text) if first and first.kind == "heading" else None)
        or unquote(urlsplit(url).path.rpartition("/")[2])
        or None
    )
    document.author = _fact(facts.author)
    document.notes = [f"PDF, {len(pages)} page{'s' * (len(pages) > 1)}.", *_notes(gaps)]
    return document


def _damaged(reason: str) -> WebpithError:
    return WebpithError(
        f"The PDF is damaged or cut short ({reason[:160]}). Fetch it again, or look for another copy.",
        Kind.UNREADABLE,
    )


def _unreadable(gaps: list[str | None], scanned: bool) -> WebpithError:
    if "garbled" in gaps:
        cause = "The PDF's fonts do not say which letters they draw"
    else:
        cause = "The PDF is scanned: no page has a text layer" if scanned else "The PDF's pages hold no text"
    return WebpithError(f"{cause}. To read it, {_OCR}.", Kind.UNREADABLE)


def _sorted_out(
    items: list[pdf_inspector.TextItem], count: int
) -> tuple[list[list[Row]], list[list[Block]], set[int]]:
    """Each page's rows, its text that runs another way, and the pages that a picture fills."""
    upright: list[list[pdf_inspector.TextItem]] = [[] for _ in range(count)]
    turned: list[list[str]] = [[] for _ in range(count)]
    area = [0.0] * count
    for item in items:
        kind, page = item.item_type, item.page - 1
        if kind == "image":
            area[page] += item.width * item.height
        elif not kind.startswith("link") and item.text.strip():
            if 20 < item.rotation < 340:
                turned[page].append(item.text.strip())
            else:
                upright[page].append(item)
    pictured = {page for page, covered in enumerate(area, 1) if covered > _SCAN_AREA}
    pitches = pitches_of(items)
    pages = [rows_of(spans_of(page, pitches)) for page in upright]
    asides: list[list[Block]] = [[] for _ in pages]
    for page, texts in enumerate(turned):
        if texts and pages[page]:
            asides[page].append(Block("prose", " ".join(texts)))
        elif texts:
            pages[page] = plain_rows("\n".join(texts))
    return pages, asides, pictured


def _gap(rows: list[Row], pictured: bool) -> str | None:
    """Why a page cannot be read, if so."""
    text = "".join(row.text for row in rows)
    stamp = len(text) < _STAMP and len(rows) < 3 and all(row.size < 13 for row in rows)
    if not text or (pictured and stamp):
        return "scanned" if pictured else "empty"
    return "garbled" if len(_UNDECODED.findall(text)) > len(text) * 0.4 else None


def _notes(gaps: list[str | None]) -> Iterator[str]:
    for kind, note in (
        ("scanned", "No text layer on {}: scanned, or a picture. To read that, " + _OCR + "."),
        ("empty", "No text layer on {}: blank, scanned or drawn."),
        ("garbled", "The fonts on {} cannot be decoded. To read that, " + _OCR + "."),
    ):
        if numbers := [number for number, gap in enumerate(gaps, 1) if gap == kind]:
            yield note.format(spell(numbers))


def _fact(text: str | None) -> str | None:
    text = " ".join(_clean(text or "").split())
    return text if text and not _NO_TITLE.fullmatch(text) else None


def _clean(text: str) -> str:
    if not text.isascii():
        text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = _LOOSE_ACCENT.sub(
            lambda found: unicodedata.normalize("NFC", found[0][1] + _ACCENTS[found[0][0]]), text
        )
    return _CONTROLS.sub(lambda found: " " if found[0].isspace() else "", text)


def _assemble(pages: list[list[Block]], gaps: list[str | None]) -> Document:
    parts: list[str] = []
    marks: list[Mark] = []
    headings: list[Heading] = []
    above: list[tuple[int, int]] = []  # The rank of each open heading: its size, then its number's depth.
    length = 0
    for number, (blocks, gap) in enumerate(zip(pages, gaps, strict=True), 1):
        marks.append(Mark(length, f"page {number}"))
        parts.append(f"[Page {number}{': no text layer' if gap else ''}]")
        length += len(parts[-1]) + 2
        for block in blocks:
            if not (text := _clean(block.text)).strip():
                continue
            if block.kind == "heading":
                numbered = _SECTION_NUMBER.match(text)
                rank = (round(block.size * 2), -numbered[0].count(".") if numbered else -9)
                above = [*(outer for outer in above if outer > rank), rank]
                headings.append(Heading(min(len(above), 6), text, length))
                text = f"{'#' * headings[-1].level} {text}"
            elif block.kind == "code":
                fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
                text = f"{fence}\n{text}\n{fence}"
            elif block.kind == "prose":
                text = _MARKUP.sub(r"\\", text)
            parts.append(text)
            length += len(text) + 2
    return Document(markdown="\n\n".join(parts), kind="pdf", marks=marks, headings=headings)

"""A PDF's pages put together as one document, with what could not be read named."""

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from pypdfium2 import PdfDocument, PdfiumError
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from ...errors import Kind, WebpithError
from ...model.document import Document, Heading, Mark
from .blocks import Block, Style, blocks_of
from .columns import regions
from .damage import damaged_pages
from .glyphs import Run
from .lines import Row, rows_from
from .margins import without_running_rows
from .pages import spell
from .sheets import sheets_of

MOST_PAGES = 10_000

_STAMP = 80  # Characters. A scanner or an archive adds a short, small line to a picture of a page.
_OCR = "run it through OCR, such as ocrmypdf"
_LABELS = {None: "", "damaged": ": damaged", "lost": ": damaged"}
_UNDECODED = re.compile("[\ufffd\ue000-\uf8ff\0-\x08\x0e-\x1f]")
_CONTROLS = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\xad\u2028\u2029]")
_LIGATURES = re.compile("[\ufb00-\ufb06\ufb50-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
_ACCENTS = {
    "´": "\u0301",
    "¨": "\u0308",
    "ˆ": "\u0302",
    "˜": "\u0303",
    "¸": "\u0327",
    "ˇ": "\u030c",
    "˚": "\u030a",
}
_LOOSE_ACCENT = re.compile("([¨ˆ˜¸ˇ˚])([a-zA-Z])|(´)([aeiouyAEIOU])")  # TeX draws it before its letter.
_MARKUP = re.compile(r"^(?=#{1,6} |```|~~~|\[Page \d)", re.MULTILINE)
_SECTION_NUMBER = re.compile(r"(?:\d+|[A-Z](?=\.\d))(?:\.\d+)*")
_NO_TITLE = re.compile(
    r"(?i)untitled|\(?anonymous\)?|unspecified|about:blank|.*\.(docx?|dvi|tex|pdf|indd|html?)"
)


def read_document(body: bytes, url: str) -> Document:
    body = body[max(body.find(b"%PDF-", 0, 1024), 0) :]
    with _opened(body) as pdf:
        if len(pdf) > MOST_PAGES:
            raise WebpithError(f"The PDF has more than {MOST_PAGES:,} pages. Split it.", Kind.TOO_LARGE)
        sheets = sheets_of(pdf)
        damaged = damaged_pages(body, pdf) | {at for at, sheet in enumerate(sheets) if sheet.damaged}
        try:
            title, author = pdf.get_metadata_value("Title"), pdf.get_metadata_value("Author")
        except UnicodeError:
            title = author = ""
    pages, asides, gaps = [], [], []
    for at, sheet in enumerate(sheets):
        rows, *turned = _directions(sheet.runs)
        gap = _gap(rows, sheet.pictured)
        pages.append([] if gap == "garbled" else rows)
        asides.append(turned)
        gaps.append(("lost" if gap else "damaged") if at in damaged else gap)
        sheet.runs = []
    if all(gap and gap != "damaged" for gap in gaps):
        raise _unreadable(gaps)
    style = Style(pages)
    laid_out = [
        blocks_of(regions(rows), style) + [_demoted(block) for block in blocks_of(turned, style)]
        for rows, turned in zip(without_running_rows(pages, style.size), asides, strict=True)
    ]
    document = _assemble(laid_out, gaps)
    first = max(laid_out[0], key=lambda block: block.size * (block.kind == "heading"), default=None)
    document.url = url
    document.title = (
        _fact(title)
        or (_clean(first.text) if first and first.kind == "heading" else None)
        or unquote(urlsplit(url).path.rpartition("/")[2])
        or None
    )
    document.author = _fact(author)
    document.notes = [f"PDF, {len(pages)} page{'s' * (len(pages) > 1)}.", *_notes(gaps)]
    return document


def _opened(body: bytes) -> PdfDocument:
    try:
        return PdfDocument(body)
    except PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise WebpithError(
                "The PDF is locked with a password. Unlock it: qpdf --decrypt --password=PASSWORD IN OUT",
                Kind.AUTH,
            ) from None
        raise _unreadable(["lost"]) from None


def _unreadable(gaps: list[str | None]) -> WebpithError:
    if "lost" in gaps:
        message = "The PDF is damaged or cut short. Fetch it again, or look for another copy."
    elif "garbled" in gaps:
        message = f"The PDF's fonts do not say which letters they draw. To read it, {_OCR}."
    elif "scanned" in gaps:
        message = f"The PDF is scanned: no page has a text layer. To read it, {_OCR}."
    else:
        message = f"The PDF's pages hold no text. If they are drawn or scanned, {_OCR}."
    return WebpithError(message, Kind.UNREADABLE)


def _directions(runs: list[Run]) -> list[list[Row]]:
    """The rows of the way in which most of a page's text runs, then those of each other way."""
    ways = ([run for run in runs if run.turn == turn] for turn in {run.turn for run in runs} or {0})
    return [rows_from(way) for way in sorted(ways, key=lambda way: -sum(len(run.text) for run in way))]


def _demoted(block: Block) -> Block:
    """A stamp in the margin, or the label of an axis, heads nothing."""
    return Block("prose", block.text) if block.kind == "heading" else block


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
        ("empty", "No text layer on {}: blank, scanned, drawn or damaged."),
        ("lost", "The file is damaged: {} could not be read. Look for another copy."),
        ("damaged", "The file is damaged: text on {} may be missing or wrong. Look for another copy."),
        ("garbled", "The fonts on {} cannot be decoded. To read that, " + _OCR + "."),
    ):
        if numbers := [number for number, gap in enumerate(gaps, 1) if gap == kind]:
            yield note.format(spell(numbers))


def _fact(text: str | None) -> str | None:
    text = " ".join(_clean(text or "").split())
    return text if text and not _NO_TITLE.fullmatch(text) else None


def _clean(text: str) -> str:
    if not text.isascii():
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")  # Pairs become one.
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
        parts.append(f"[Page {number}{_LABELS.get(gap, ': no text layer')}]")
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

"""Which pages draw on damaged data. PDFium reads what it can of a broken stream and does not say so."""

import io
import re
import zlib
from collections.abc import Iterator

from pypdfium2 import PdfDocument, PdfiumError

_STREAM = re.compile(rb"stream(?<!endstream)\r?\n")
_DEFLATED = re.compile(rb"/Filter\s*\[?\s*/FlateDecode")
_NO_TEXT = re.compile(
    rb"/Subtype\s*/(?:Image|Type1C|CIDFontType0C|OpenType|XML)|/Length1|/EmbeddedFile|/N \d"
)
_CHUNK = 1 << 14  # What this inflates to fits in memory, whatever it holds.


def damaged_pages(body: bytes, pdf: PdfDocument) -> set[int]:
    """Counted from 0. An encrypted file looks broken as it is, but its copies are not encrypted."""
    return set(_among(pdf, range(len(pdf)))) if _has_broken_stream(body) else set()


def _among(pdf: PdfDocument, pages: range) -> Iterator[int]:
    """A copy of some pages holds just the streams that they use, so halving finds the pages."""
    try:
        with PdfDocument.new() as copy:
            copy.import_pages(pdf, list(pages))
            copy.save(saved := io.BytesIO())
        if not _has_broken_stream(saved.getvalue()):
            return
    except PdfiumError:
        pass
    if len(pages) == 1:
        yield pages[0]
    else:
        yield from _among(pdf, pages[: len(pages) // 2])
        yield from _among(pdf, pages[len(pages) // 2 :])


def _has_broken_stream(body: bytes) -> bool:
    at = 0
    while found := _STREAM.search(body, at):
        head = body[max(body.rfind(b" obj", at, found.start()), at) : found.start()]
        if (at := body.find(b"endstream", found.end())) < 0:
            return True
        if _DEFLATED.search(head) and not _NO_TEXT.search(head) and at - found.end() > 2:
            inflater = zlib.decompressobj()
            try:
                for start in range(found.end(), at, _CHUNK):
                    inflater.decompress(body[start : min(start + _CHUNK, at)])
            except zlib.error:
                return True
            if not inflater.eof:
                return True
    return False

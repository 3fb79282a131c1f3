"""An opened PDF, page by page: the text, what is filled in on forms, and whether a picture fills the page."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterator

import pypdfium2.raw as pdfium
from msgspec import Struct
from pypdfium2 import PdfDocument, PdfiumError, PdfPage

from .glyphs import Font, Run, runs_of

_SCAN_AREA = 150_000  # Square points: a third of a sheet.
_LITTLE_TEXT = 200
_TEX_LIGATURES = {
    first + n: letters for first in (11, 27) for n, letters in enumerate(("ff", "fi", "fl", "ffi", "ffl"))
}
_PASSWORD = 1 << 13  # Among a field's flags.


class Sheet(Struct):
    runs: list[Run] = []
    pictured: bool = False
    damaged: bool = False


def sheets_of(pdf: PdfDocument) -> list[Sheet]:
    pdf.init_forms()
    fonts: dict[object, Font] = {}
    sheets = []
    before: PdfPage | None = None
    for number in range(len(pdf)):
        try:
            page = pdf[number]
            textpage = page.get_textpage()
        except PdfiumError:
            sheets.append(Sheet(damaged=True))
            continue
        if before:  # Only now, so that the fonts which both pages use stay loaded.
            before.close()
        runs, before = runs_of(textpage.raw, page.get_bbox(), fonts), page
        pictured = sum(len(run.text) for run in runs) < _LITTLE_TEXT and _covered(page) > _SCAN_AREA
        sheets.append(Sheet([*runs, *(_fields(pdf, page) if pdf.formenv else ())], pictured))
    _mask_undecoded(sheets)
    return sheets


def _covered(page: PdfPage) -> float:
    boxes = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    return float(sum((right - left) * (top - bottom) for left, bottom, right, top in boxes))


def _fields(pdf: PdfDocument, page: PdfPage) -> Iterator[Run]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        field, form, value = pdfium.FPDFPage_GetAnnot(page, index), pdf.formenv, ""
        kind = pdfium.FPDFAnnot_GetFormFieldType(form, field)
        if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
            value = "[x]" if pdfium.FPDFAnnot_IsChecked(form, field) else "[ ]"
        elif kind > 0 and not pdfium.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD:
            length = pdfium.FPDFAnnot_GetFormFieldValue(form, field, None, 0)
            pdfium.FPDFAnnot_GetFormFieldValue(form, field, units := (ctypes.c_ushort * length)(), length)
            value = " ".join(bytes(units).decode("utf-16-le", "replace").rstrip("\0").split())
        pdfium.FPDFAnnot_GetRect(field, box := pdfium.FS_RECTF())
        pdfium.FPDFPage_CloseAnnot(field)
        if value:
            y = max((box.top + box.bottom) / 2 - 3, box.top - 14)
            yield Run(
                value, box.left + 2, min(box.right, box.left + 5 * len(value)), y, 10, Font(), spaced=True
            )


def _mask_undecoded(sheets: list[Sheet]) -> None:
    """For a font that names no letters PDFium gives its codes. In old files these are often ASCII."""
    by_font: defaultdict[str, list[Run]] = defaultdict(list)
    for run in (run for sheet in sheets for run in sheet.runs if run.unmapped):
        by_font[run.font.name].append(run)
    for runs in by_font.values():
        text = "".join(run.text for run in runs)
        legible = len(re.findall("[aeinost]", text)) > len(text) * 0.2
        for run in runs:
            run.text = run.text.translate(_TEX_LIGATURES) if legible else "\ufffd" * len(run.text)

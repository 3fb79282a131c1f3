"""A page's glyphs, from PDFium, as runs: text in one font with no wide gap in it.

PDFium is asked about one glyph at a time, so its functions are called bare and their answers are compared
in arrays. Lengths are in points, and `y` grows upward.
"""

import ctypes
import math
import re
from itertools import compress, pairwise, repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from msgspec import Struct
from numpy.typing import NDArray

from .direction import RIGHT_TO_LEFT

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_BLANKS = (9, 10, 13, 32, 0xA0)
# In ems.
_TIGHT_SPACE = 0.14
SPACE = 0.25
MONO_SPACE = 0.35
_WIDE = 0.75
_SAMPLE = 24  # Different characters whose widths tell a font's pitch.
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|^(?:cm|sf|ec)\w*bx|^cmb\d|^lin\w+[ot]b", re.IGNORECASE)


def _bare(function: Any, result: Any, *arguments: Any) -> Any:
    """Without the bindings' checks of each argument, which cost more than the call."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result, ctypes.c_void_p, *arguments))


_object_of = _bare(pdfium.FPDFText_GetTextObject, ctypes.c_size_t, ctypes.c_int)
_box_of = _bare(pdfium.FPDFText_GetLooseCharBox, None, ctypes.c_int, ctypes.c_void_p)
_matrix_of = _bare(pdfium.FPDFText_GetMatrix, None, ctypes.c_int, ctypes.c_void_p)
_origin_of = _bare(pdfium.FPDFText_GetCharOrigin, None, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
_size_of = _bare(pdfium.FPDFText_GetFontSize, ctypes.c_double, ctypes.c_int)
_code_of = _bare(pdfium.FPDFText_GetUnicode, ctypes.c_uint, ctypes.c_int)
_unmapped = _bare(pdfium.FPDFText_HasUnicodeMapError, ctypes.c_int, ctypes.c_int)
_generated = _bare(pdfium.FPDFText_IsGenerated, ctypes.c_int, ctypes.c_int)
_font_of = _bare(pdfium.FPDFTextObj_GetFont, ctypes.c_size_t)
_name_of = _bare(pdfium.FPDFFont_GetBaseFontName, None, ctypes.c_char_p, ctypes.c_size_t)
_mode_of = _bare(pdfium.FPDFTextObj_GetTextRenderMode, ctypes.c_int)


class Font(Struct):
    name: str = ""
    bold: bool = False
    mono: bool = False
    widths: dict[str, float] = {}

    def measure(self, codes: list[int], widths: list[float]) -> None:
        """Few files say which fonts have a fixed pitch, so it is told from the characters seen."""
        self.widths.update(
            (chr(code), width) for code, width in zip(codes, widths, strict=True) if 32 < code < 127
        )
        seen = sorted(self.widths.values())
        telling = not self.widths.keys().isdisjoint("fijlrt") and len(seen) > 3
        self.mono = seen[-1] < seen[0] * 1.2 if telling else bool(re.search("Mono(?!t)|Courier", self.name))


class Run(Struct, gc=False):
    """Its place is given as if the page were turned so that it reads from left to right."""

    text: str
    left: float
    right: float
    y: float
    size: float
    font: Font
    turn: int = 0
    """Quarter turns to the left."""
    spaced: bool = False
    apart: bool = False
    """It stands away from the run before though no space is drawn, on a page that draws its spaces."""
    unmapped: bool = False
    """The font does not say which letters these are."""


def _codes(textpage: Any) -> Ints:
    handle, count = ctypes.cast(textpage, ctypes.c_void_p).value, max(pdfium.FPDFText_CountChars(textpage), 0)
    units = (ctypes.c_ushort * (2 * count + 1))()
    if pdfium.FPDFText_GetText(textpage, 0, count, units) == count + 1:
        codes: Ints = np.frombuffer(memoryview(units), np.uint16, count).astype(np.int64)
    else:  # The text leaves some glyphs out, so its places are not theirs.
        codes = np.fromiter(map(_code_of, repeat(handle), range(count)), np.int64, count)
    codes[(codes == 0xFFFE) | (codes == 2)] = ord("-")  # PDFium's sign for a hyphen that ends a line.
    # For a glyph with no letter it gives the font's own code.
    unknown = [at for at in np.flatnonzero(codes > 255).tolist() if _unmapped(handle, at) == 1]
    codes[unknown] = codes[codes > 0x10FFFF] = 0xFFFD
    return codes


def _filled(function: Any, handle: int, glyphs: list[int], floats: int) -> Floats:
    answers = np.zeros((len(glyphs), floats), np.float32)
    start = answers.ctypes.data
    list(map(function, repeat(handle), glyphs, range(start, start + answers.nbytes, 4 * floats)))
    return answers.T.astype(float)


def _font(address: int, fonts: dict[object, Font]) -> Font:
    _name_of(address, buffer := ctypes.create_string_buffer(256), 256)
    name = buffer.value.decode("latin-1")
    plain = name.rpartition("+")[2]
    return fonts.setdefault(name or address, Font(plain, bool(_BOLD.search(plain))))


def runs_of(textpage: Any, area: tuple[float, float, float, float], fonts: dict[object, Font]) -> list[Run]:
    """The runs within `area`, in the order drawn. `fonts` gathers what is learned from page to page."""
    codes = _codes(textpage)
    at = np.flatnonzero(~np.isin(codes, _BLANKS))
    return _Glyphs(textpage, codes, at, fonts).runs(area) if len(at) else []


class _Glyphs:
    """Each array has a value for each glyph that is not blank; `at` has their places in the text."""

    def __init__(self, textpage: Any, codes: Ints, at: Ints, fonts: dict[object, Font]) -> None:
        self.handle = handle = ctypes.cast(textpage, ctypes.c_void_p).value or 0
        self.text = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        self.codes, self.at, glyphs = codes, at, at.tolist()
        self.box = left, top, right, bottom = _filled(_box_of, handle, glyphs, 4)
        objects = np.fromiter(map(_object_of, repeat(handle), glyphs), np.uint64, len(at))
        self.new = new = np.append(True, objects[1:] != objects[:-1])
        self.owner, firsts = np.cumsum(new) - 1, at[new].tolist()

        a, b, c, d, _, _ = _filled(_matrix_of, handle, firsts, 6)
        stated = np.fromiter(map(_size_of, repeat(handle), firsts), float, len(firsts))
        sizes = np.abs(stated * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
        # A bitmap font has a scale of its own, which PDFium does not tell.
        sizes[sizes * 4 <= np.maximum.reduceat(top - bottom, np.flatnonzero(new)) * (sizes < 2)] = 10
        self.hidden = _mode_of(int(objects[len(at) // 2])) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
        if self.hidden:  # OCR guesses a size for each line.
            sizes[sizes < np.median(sizes) * 1.5] = np.median(sizes)
        self.size = size = np.maximum(sizes, 0.1)[self.owner]
        self.turn = (np.rint(np.arctan2(b * stated, a * stated) / (math.pi / 2)).astype(int) % 4)[self.owner]
        self.stacked = _stacked(codes[at], left, top, size) & (self.turn == 0)
        self.turn[self.stacked] = 3

        addresses = list(map(_font_of, objects[new].tolist()))
        known = {address: _font(address, fonts) for address in set(addresses)}
        self.fonts = [known[address] for address in addresses]
        widths, users = np.where(self.turn % 2, top - bottom, right - left) / size, np.array(addresses)
        for address, font in known.items():
            if len(font.widths) < _SAMPLE:
                own = (users == address)[self.owner]
                font.measure(codes[at[own]].tolist(), widths[own].tolist())

    def _cuts(self) -> tuple[Flags, Flags, Flags]:
        """Which glyphs start a run, which follow a space, and which stand apart."""
        (left, top, right, bottom), at, codes = self.box, self.at, self.codes
        sides = (left[1:] - right[:-1], left[:-1] - right[1:], bottom[1:] - top[:-1], bottom[:-1] - top[1:])
        gap = np.append(0, np.maximum.reduce(sides)) / self.size
        spaced = (codes[at - 1] == 32) | (codes[at - 1] == 0xA0)
        some = (at[spaced] - 1)[:: max(int(spaced.sum()) // 20, 1)].tolist()
        drawn = 1 - sum(map(_generated, repeat(self.handle), some)) / len(some) if some else 0
        draws = drawn > 0.5
        # On a page that is all table, few spaces are within cells.
        apart = self.new & spaced & (gap > _TIGHT_SPACE) & (gap < 1) & (drawn > 0.1)
        apart[apart] = list(map(_generated, repeat(self.handle), (at[apart] - 1).tolist()))
        # PDFium also makes up spaces that it dropped. The gaps of a table stand under each other.
        if apart.any():
            parted = np.flatnonzero(apart | (self.new & (gap > _WIDE)))
            apart[parted] &= _in_line(right[parted - 1], left[parted], top[parted] / self.size.mean())
        missed = ~spaced & (gap > (SPACE if draws else _TIGHT_SPACE)) & (codes[at] < 0x2E80)
        # A listing may space out the letters of each word over its columns. That leaves slack, not spaces.
        mono = np.array([font.mono for font in self.fonts])[self.owner]
        slack = mono & np.roll(mono, 1) & (gap < MONO_SPACE)
        slack &= not draws and (gap[slack] > 0.02).sum() * 2 > slack.sum()
        cut = self.new | missed | (slack & spaced) | (gap > _WIDE) | (codes[at - 1] == 10)
        cut[1:] &= ~(self.stacked[1:] & self.stacked[:-1] & (np.abs(np.diff(left)) < self.size[1:] * 0.8))
        return cut, (spaced | missed) & ~slack, apart

    def runs(self, area: tuple[float, float, float, float]) -> list[Run]:
        (left, top, right, bottom), at, handle = self.box, self.at, self.handle
        cut, spaced, apart = self._cuts()
        mixed = np.zeros(len(at), bool)
        if backward := [found.start() for found in RIGHT_TO_LEFT.finditer(self.text)]:
            # Such a line is cut into words, to be put in order by their places.
            lines, latin = np.cumsum(self.codes == 10), self.codes[at] < 128
            mixed = np.isin(lines[at], lines[backward])
            words = np.append(True, (np.diff(at) > 1) | (latin[1:] != latin[:-1])) | spaced
            cut, apart = np.where(mixed, words, cut), apart & ~mixed
        starts = np.flatnonzero(cut)
        ends = np.append(starts[1:], len(at)) - 1
        firsts, lasts = at[starts].tolist(), at[ends].tolist()
        x, y = origins = np.zeros((2, len(starts)))
        places = (range(row.ctypes.data, row.ctypes.data + row.nbytes, 8) for row in origins)
        list(map(_origin_of, repeat(handle), firsts, *places))
        low, high = np.minimum.reduceat(bottom, starts), np.maximum.reduceat(top, starts)
        near, far = np.minimum.reduceat(left, starts), np.maximum.reduceat(right, starts)
        far += self.hidden * self.size[starts] * 0.5  # OCR boxes hug the ink, so spaces would look like gaps.
        x, turn = np.where(self.stacked[starts], near, x), self.turn[starts]
        edges = list(zip(firsts, lasts, strict=True))
        runs = map(
            Run,
            [self.text[first : last + 1].replace("\r\n", "") for first, last in edges],
            np.choose(turn, (near, low, -far, -high)).tolist(),
            np.choose(turn, (far, high, -near, -low)).tolist(),
            np.choose(turn, (y, -x, -y, x)).tolist(),
            self.size[starts].tolist(),
            map(self.fonts.__getitem__, self.owner[starts].tolist()),
            turn.tolist(),
            spaced[starts].tolist(),
            apart[starts].tolist(),
            [_unmapped(handle, first) == 1 and _unmapped(handle, last) == 1 for first, last in edges],
        )
        shown = (far >= area[0]) & (high >= area[1]) & (near <= area[2]) & (low <= area[3])
        kept = list(compress(runs, shown.tolist()))
        rising = left[ends] > left[starts] + 0.01
        return (
            _left_to_right(kept, mixed[starts][shown].tolist(), rising[shown].tolist()) if backward else kept
        )


def _left_to_right(runs: list[Run], mixed: list[bool], rising: list[bool]) -> list[Run]:
    """Lines with Hebrew or Arabic as they stand on the page: PDFium's own order varies with the file."""
    words = []
    for run, in_order in compress(zip(runs, rising, strict=True), mixed):
        if not in_order and RIGHT_TO_LEFT.search(run.text):
            run.text = run.text[::-1]
        words.append(run)
    words.sort(key=lambda run: (-round(run.y), run.left))
    for before, run in pairwise(words):
        run.spaced = run.left - before.right > run.size * _TIGHT_SPACE
    return [run for run, is_word in zip(runs, mixed, strict=True) if not is_word] + words


def _in_line(starts: Floats, ends: Floats, heights: Floats) -> Flags:
    """Which gaps have two others close above or below them. Heights are in ems."""
    others = np.zeros(len(starts), int)
    for step in range(1, min(len(starts), 60)):
        overlap = np.minimum(ends[step:], ends[:-step]) > np.maximum(starts[step:], starts[:-step])
        overlap &= np.abs(heights[step:] - heights[:-step]) < 4
        others[step:] += overlap
        others[:-step] += overlap
    return others > 1


def _stacked(codes: Ints, left: Floats, top: Floats, size: Floats) -> Flags:
    """Which glyphs are Chinese or Japanese set from the top down: three or more, each under the last."""
    drop = (top[:-1] - top[1:]) / size[1:]
    under = (codes[1:] >= 0x3000) & (np.abs(np.diff(left)) < size[1:] * 0.8) & (drop > 0.2) & (drop < 1.8)
    three = under[1:] & under[:-1]
    found = np.zeros(len(codes), bool)
    for shift in range(3):
        found[shift : shift + len(three)] |= three
    return found

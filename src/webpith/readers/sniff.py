"""What kind of thing some bytes are. Their start counts most, then the declared type, then the name."""

import re
from typing import Literal

Form = Literal["html", "markdown", "text", "pdf", "image", "video", "binary"]

SNIFF_BYTES = 1024

_SIGNATURES: tuple[tuple[Form, str, bytes], ...] = (
    ("pdf", "application/pdf", rb"(?:\xef\xbb\xbf)?[\s\0]*%PDF-\d"),
    ("image", "image/png", rb"\x89PNG\r\n"),
    ("image", "image/jpeg", rb"\xff\xd8\xff"),
    ("image", "image/gif", rb"GIF8[79]a"),
    ("image", "image/webp", rb"RIFF....WEBP"),
    ("image", "image/avif", rb"....ftypavi[fs]"),
    ("image", "image/tiff", rb"II\*\0|MM\0\*"),
    ("image", "image/bmp", rb"BM....\0\0\0\0"),
    ("binary", "image/heic", rb"....ftyp(?:hei[cx]|mif1)"),
    ("video", "video/quicktime", rb"\0...(?:ftypqt|moov|mdat|wide)"),
    ("video", "video/mp4", rb"\0...ftyp"),
    ("video", "video/webm", rb"\x1a\x45\xdf\xa3"),
    ("video", "video/avi", rb"RIFF....AVI "),
    ("video", "video/x-flv", rb"FLV\x01"),
    ("video", "video/wmv", rb"\x30\x26\xb2\x75"),
    ("video", "video/mpeg", rb"\0\0\x01[\xba\xb3]"),
    ("binary", "application/zip", rb"PK[\x03\x05][\x04\x06]"),
    ("binary", "application/gzip", rb"\x1f\x8b"),
)
_SIGNATURE = re.compile(b"|".join(b"(%s)" % pattern for _, _, pattern in _SIGNATURES), re.DOTALL)
_CONTROL_BYTES = re.compile(rb"[\0-\x06\x10-\x19\x1c-\x1f]")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*){0,4}<(?:!doctype\s+html|html|head|body)\b", re.I
)
_BY_SUFFIX: dict[str, Form] = {"html": "html", "htm": "html", "xhtml": "html"}
_BY_SUFFIX |= {"md": "markdown", "markdown": "markdown", "mdx": "markdown"}
_VAGUE = ("", "application/octet-stream", "binary/octet-stream", "application/pdf")


def sniff(head: bytes, media_type: str = "", name: str = "", charset: str | None = None) -> tuple[Form, str]:
    """The form and media type of a body that starts with `head`. `name` is its path, with no query."""
    if match := _SIGNATURE.match(head):
        form, known, _ = _SIGNATURES[(match.lastindex or 1) - 1]
        return form, known
    if media_type == "application/pdf" and b"%PDF-" in head:
        return "pdf", media_type
    wide = head.startswith((b"\xff\xfe", b"\xfe\xff")) or (charset or "").startswith("utf-16")
    controls = 0 if wide else len(_CONTROL_BYTES.findall(head[:SNIFF_BYTES]))
    # A stray control byte does not make a declared text binary.
    if controls > (min(len(head), SNIFF_BYTES) // 50 if media_type.startswith("text/") else 0):
        return "binary", media_type or "application/octet-stream"
    if media_type in ("text/html", "application/xhtml+xml"):
        return "html", media_type
    by_name = _BY_SUFFIX.get(name.rpartition(".")[2].lower())
    if (
        media_type in ("text/markdown", "text/x-markdown")
        or by_name == "markdown"
        or name.endswith("/llms.txt")
    ):
        return "markdown", "text/markdown"
    if media_type in _VAGUE and (by_name == "html" or _HTML_START.match(head)):
        return "html", "text/html"
    return "text", media_type or "text/plain"

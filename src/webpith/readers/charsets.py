"""Charset labels and plain-text decoding, by the rules of the WHATWG Encoding Standard."""

import codecs

from turbohtml.detect import detect  # Also registers the "whatwg-" codecs.

# A <meta charset> counts within this many bytes of the start. In plain text it is only an example.
_PAST_PRESCAN = b" " * 1024


def known_label(label: str | None) -> str | None:
    """The label if the standard knows it. Browsers ignore any other, and so do we."""
    label = (label or "").strip("\"' \t").lower()
    try:
        codecs.lookup(f"whatwg-{label}")
    except (LookupError, ValueError):
        return None
    return label


def decode(body: bytes, charset: str | None) -> str:
    """Text from bytes: by the byte-order mark, else by the label, else by what the bytes look like."""
    marked = detect(body[:3])
    if marked.bom:
        codec = marked.codec
    elif label := known_label(charset):
        codec = f"whatwg-{label}"
    else:
        codec = detect(_PAST_PRESCAN + body).codec
    return body.decode(codec or "utf-8").removeprefix("\ufeff")

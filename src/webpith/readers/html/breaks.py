"""Line breaks. The library writes some as raw HTML, so they pass through it as a mark and are set here."""

import re
from itertools import pairwise

BREAK = "\ufdd4"
BLANKS = f" \xa0{BREAK}"
_OPENING = re.compile(r"(?:[ >]|[-*] |\d+[.)] )*")


def set_breaks(markdown: str) -> str:
    if BREAK not in markdown:
        return markdown
    return "\n".join([_broken(line) if BREAK in line else line for line in markdown.split("\n")])


def _broken(line: str) -> str:
    found = _OPENING.match(line)
    opening = found[0] if found else ""
    pieces = [piece.strip(BLANKS) for piece in line[len(opening) :].strip(BLANKS).split(BREAK)]
    if pieces[0].startswith(("# ", "##")):
        return opening + " ".join(filter(None, pieces))
    margin = re.sub("[^>]", " ", opening)[:80]
    parts = [opening, pieces[0]]
    for before, piece in pairwise(pieces):
        if piece:  # Two breaks in a row part paragraphs.
            parts += ["  \n" if before else f"\n{margin.rstrip()}\n", margin, piece]
    return "".join(parts)

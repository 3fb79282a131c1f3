"""Caption files as timed lines of text: SubRip, WebVTT, SubStation Alpha, and YouTube's XML and JSON."""

import re
from itertools import pairwise

import msgspec
from msgspec import Struct

from ..entities import unescape
from .times import seconds_of

_TIME = r"(?:\d{1,3}:)?\d\d?:\d\d(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"^[ \t]*({_TIME})[ \t]*-->[ \t]*({_TIME}).*", re.M)
_DIALOGUE = re.compile(rf"^Dialogue:[^,\n]*,({_TIME}),({_TIME}),(?:[^,\n]*,){{6}}(.*)", re.M)
_CUE_NUMBER = re.compile(r"\n\s*\n\s*\d+\s*$")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? ([^<>]{1,60})>")
# Only the tags of these formats: a talk on programming says "vector<int>" and "a < b".
_TAG = re.compile(r"</?(?:[biuscv]|font|lang|ruby|rt|em|strong)(?:[. ][^<>\n]*)?>|<\d[\d:.]+>|\{\\[^{}]*\}")
_DAY = 24 * 3600
_DRAWING = re.compile(r"\\p[1-9]")


class Cue(Struct, frozen=True, gc=False, array_like=True):
    start: float
    end: float
    text: str


class _Segment(Struct):
    utf8: str = ""


class _Event(Struct):
    start: float = msgspec.field(default=0, name="tStartMs")
    length: float = msgspec.field(default=0, name="dDurationMs")
    segs: list[_Segment] = []


class _Events(Struct):
    events: list[_Event]


def _plain(text: str) -> str:
    if "<" in text or "{" in text:
        text = _TAG.sub("", _VOICE.sub(r"\1: ", text))
    return " ".join(unescape(text).split())


def in_order(cues: list[Cue]) -> list[Cue]:
    """By time, without empty cues and those that only repeat another, as layered styles do."""
    sound = (
        cue if cue.start <= cue.end < cue.start + _DAY else Cue(cue.start, cue.start, cue.text)
        for cue in cues
        if cue.text
    )
    return sorted(dict.fromkeys(sound), key=lambda cue: cue.start)


def dialogue_text(line: str) -> str:
    """The words of a SubStation Alpha line, which is also how the decoder gives any embedded subtitle."""
    return "" if _DRAWING.search(line) else _plain(re.sub(r"\\[Nnh]", " ", line))


def read_subtitles(text: str) -> list[Cue]:
    """The cues of a SubRip, WebVTT or SubStation Alpha file."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if dialogue := _DIALOGUE.findall(text):
        return in_order([_cue(start, end, dialogue_text(words)) for start, end, words in dialogue])
    _, *parts = _TIMING.split(text)
    bodies = [_CUE_NUMBER.sub("", body).partition("\n\n")[0] for body in parts[2::3]]
    shown = [list(filter(None, map(_plain, body.split("\n")))) for body in bodies]
    # Automatic captions roll: each cue shows the last line of the one before it again.
    repeats = [bool(lines) and before[-1:] == lines[:1] for before, lines in pairwise([[], *shown])]
    if sum(repeats) > max(len(shown) / 3, 1):
        shown = [lines[repeated:] for lines, repeated in zip(shown, repeats, strict=True)]
    timed = zip(parts[::3], parts[1::3], shown, strict=True)
    return in_order([_cue(start, end, " ".join(lines)) for start, end, lines in timed])


def _cue(start: str, end: str, text: str) -> Cue:
    return Cue(seconds_of(start) or 0, seconds_of(end) or 0, text)


def read_track(body: bytes) -> list[Cue]:
    """The cues of a track as YouTube serves it, in any of its formats. No cues if it is something else."""
    start = body[:200].lstrip()
    if not start.startswith((b"{", b"<")):
        return read_subtitles(body.decode(errors="replace"))
    from xml.etree import ElementTree

    try:
        if start.startswith(b"{"):
            events = msgspec.json.decode(body, type=_Events).events
            rows = [(e.start, e.length, "".join(segment.utf8 for segment in e.segs)) for e in events]
        else:
            root = ElementTree.fromstring(body)
            rows = [
                (float(row.attrib[at]) * unit, float(row.get(length, 0)) * unit, "".join(row.itertext()))
                for tag, at, length, unit in (("text", "start", "dur", 1000), ("p", "t", "d", 1))
                for row in root.iter(tag)
            ]
    except (ElementTree.ParseError, ValueError, LookupError):
        return []
    return in_order(
        [Cue(at / 1000, (at + ms) / 1000, _plain(text)) for at, ms, text in rows if 0 <= at < 1e10]
    )

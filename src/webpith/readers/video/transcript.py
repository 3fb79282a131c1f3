"""Cues and chapters as a `Document`: paragraphs that start with their time, under headings."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ...model.document import Document, Heading, Mark
from .captions import Cue
from .times import clock, seconds_of

# A paragraph's time is what a passage cites, so paragraphs are short; each time costs two tokens.
_USUAL_SECONDS = 15
_LONGEST_SECONDS = 30
_PAUSE_SECONDS = 5
_SENTENCE_ENDS = tuple('.!?…。！？।؟"”」')
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_FALSE_SPACE = re.compile(f"(?<=[{_UNSPACED}])\n(?=[{_UNSPACED}])")
_STAMP = r"[(\[]?(\d{1,2}:\d\d(?::\d\d)?)[)\]]?"
_TIME_FIRST = re.compile(rf"\W{{0,4}}(?:\d{{1,2}}[.)] )?{_STAMP}(?: ?[-–] ?{_STAMP})?[ \t]*(.+)")
_TIME_LAST = re.compile(rf"(.+?)[ \t]{_STAMP}")
_MARKDOWN_START = re.compile(r"^(?= {0,3}(?:#{1,6}[ \t]|```|~~~|[=-]+[ \t]*$))", re.M)


class Chapter(Struct, frozen=True):
    start: float
    title: str


def described_chapters(description: str) -> list[Chapter]:
    """The chapters that YouTube makes of a description: three or more rising times, the first 0:00."""
    chapters: list[Chapter] = []
    for line in description.splitlines():
        line = line.strip()[:200]
        if found := _TIME_FIRST.fullmatch(line):
            start, title = seconds_of(found[1]), found[3]
        elif found := _TIME_LAST.fullmatch(line):
            start, title = seconds_of(found[2]), found[1]
        else:
            continue
        if start is not None and (start > chapters[-1].start if chapters else start == 0):
            chapters.append(Chapter(start, title.strip(" \t-–—:|•")))
    return chapters if len(chapters) >= 3 else []


def _paragraphs(cues: Sequence[Cue]) -> Iterator[tuple[float, str]]:
    first = 0
    for index, cue in enumerate(cues, 1):
        if index < len(cues):
            following = cues[index].start
            enough = _USUAL_SECONDS if cue.text.endswith(_SENTENCE_ENDS) else _LONGEST_SECONDS
            if following - cues[first].start < enough and following - cue.end < _PAUSE_SECONDS:
                continue
        text = "\n".join(cue.text for cue in cues[first:index])
        yield cues[first].start, (text if text.isascii() else _FALSE_SPACE.sub("", text)).replace("\n", " ")
        first = index


def write_transcript(
    cues: Sequence[Cue], chapters: Sequence[Chapter] = (), description: str = ""
) -> Document:
    """`cues` are in order of time. Each paragraph is a mark, labelled with its time."""
    blocks: list[str] = []
    document = Document(markdown="", kind="video")
    offset = 0

    def add(block: str, *, heading: str = "", mark: str = "") -> None:
        nonlocal offset
        if heading:
            document.headings.append(Heading(2, heading, offset))
        if mark:
            document.marks.append(Mark(offset, mark))
        blocks.append(block)
        offset += len(block) + 2

    chapters = sorted(chapters, key=lambda chapter: chapter.start)
    # A chapter's time is in whole seconds, and its first words often start a moment before it.
    cuts = [0, *(bisect_right(cues, c.start - 0.5, key=lambda cue: cue.start) for c in chapters), len(cues)]
    for chapter, first, last in zip([None, *chapters], cuts, cuts[1:], strict=False):
        if chapter:
            title = " ".join(chapter.title.split()) or f"From {clock(chapter.start)}"
            add(f"## {title}", heading=title, mark=clock(chapter.start))
        elif description.strip() and not chapters:
            add("## Transcript", heading="Transcript")
        for start, text in _paragraphs(cues[first:last]):
            label = clock(max(start, chapter.start) if chapter else start)
            add(f"[{label}] {text}", mark=label)
    if description.strip():
        add("## Description", heading="Description", mark="description")
        add(_MARKDOWN_START.sub(r"\\", description.strip()))
    document.markdown = "\n\n".join(blocks)
    return document


def _timed(transcript: Document) -> list[tuple[float, int, int]]:
    """The time, start and end of each paragraph."""
    text, marks = transcript.markdown, transcript.marks
    ends = [*(mark.offset - 2 for mark in marks[1:]), len(text)]
    return [
        (time, mark.offset, end)
        for mark, end in zip(marks, ends, strict=False)
        if text.startswith("[", mark.offset) and (time := seconds_of(mark.label)) is not None
    ]


def offset_at(transcript: Document, seconds: float) -> int:
    """Where the paragraph that is spoken at this time starts."""
    return max((start for time, start, _ in _timed(transcript) if time <= seconds), default=0)


def spoken_during(transcript: Document, spans: Sequence[tuple[float, float]]) -> Document:
    """Only the paragraphs that are spoken in these spans of time."""
    timed = _timed(transcript)
    follows = [*(time for time, _, _ in timed[1:]), float("inf")]
    ranges = []
    for (time, start, end), following in zip(timed, follows, strict=False):
        until = min(following, time + _LONGEST_SECONDS + _PAUSE_SECONDS)
        if any(time <= last and first < until for first, last in spans):
            ranges.append((start, end))
    return paragraphs_over(transcript, ranges)


def paragraphs_over(transcript: Document, ranges: Sequence[tuple[int, int]]) -> Document:
    """Only the paragraphs that these ranges of the text touch, each whole and so with its time."""
    timed = _timed(transcript)
    ends, starts = [end for _, _, end in timed], [start for _, start, _ in timed]
    touched = {
        n for start, end in ranges for n in range(bisect_right(ends, start), bisect_right(starts, end - 1))
    }
    blocks, marks, offset = [], [], 0
    for time, start, end in map(timed.__getitem__, sorted(touched)):
        blocks.append(transcript.markdown[start:end])
        marks.append(Mark(offset, clock(time)))
        offset += end - start + 2
    return replace(transcript, markdown="\n\n".join(blocks), marks=marks, headings=[], anchors={})

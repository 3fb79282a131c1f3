import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.videos import subrip
from webpith.errors import WebpithError
from webpith.readers.video.captions import Cue, read_subtitles, read_track
from webpith.readers.video.times import clock, moments_of, seconds_of
from webpith.readers.video.transcript import Chapter, described_chapters, write_transcript

CUES = [Cue(1, 2.5, "Tom & Jerry use vector<int>"), Cue(61, 62, "42")]
SUBRIP = subrip([(1, 2.5, "{\\an8}<i>Tom & Jerry</i>\nuse vector<int>"), (61, 62, "42")])


@pytest.mark.parametrize(
    "text",
    [
        SUBRIP,
        SUBRIP.replace("\n", "\r\n"),
        SUBRIP.replace("\n\n", "\n \n"),
        SUBRIP.rstrip(),
        "WEBVTT\n\nintro\n00:01.000 --> 00:02.500 align:start\n"
        "<c.red>Tom</c> &amp; Jerry use vector&lt;int&gt;\n\n"
        "NOTE a comment\n\nend\n01:01.000 --> 01:02.000\n42\n",
        "[Events]\nDialogue: 0,0:01:01.00,0:01:02.00,Default,,0,0,0,,42\n"
        "Dialogue: 1,0:01:01.00,0:01:02.00,Shadow,,0,0,0,,42\n"
        "Dialogue: 0,0:00:00.00,0:00:09.00,Sign,,0,0,0,,{\\p1}m 0 0 l 10 10\n"
        "Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\\i1}Tom & Jerry\\Nuse vector<int>\n",
    ],
)
def test_subtitle_files_as_they_are_saved(text):
    assert read_subtitles(text) == CUES


@pytest.mark.parametrize(
    "body",
    [
        b'<transcript><text start="1" dur="1.5">Tom &amp;amp; Jerry use vector&amp;lt;int&amp;gt;</text>'
        b'<text start="61" dur="1">&lt;i&gt;42&lt;/i&gt;</text><text start="70"/></transcript>',
        b'<timedtext><body><p t="1000" d="1500"><s>Tom &amp; Jerry</s><s> use vector&lt;int&gt;</s></p>'
        b'<p t="61000" d="1000">42</p></body></timedtext>',
        b'{"events":[{"tStartMs":0},{"tStartMs":1000,"dDurationMs":1500,"segs":[{"utf8":"Tom & Jerry"},'
        b'{"utf8":" use vector<int>"}]},{"segs":[{"utf8":"\\n"}]},'
        b'{"tStartMs":61000,"dDurationMs":1000,"segs":[{"utf8":"42"}]}]}',
    ],
)
def test_youtubes_formats(body):
    assert read_track(body) == CUES


@pytest.mark.parametrize("body", [b"", b"<html><p>Sorry</p></html>", b"<transcript><text", b'{"error": 1}'])
def test_a_body_that_is_no_track_has_no_cues(body):
    assert read_track(body) == []


def test_rolling_captions_say_each_line_once_and_a_chorus_twice():
    shown = [" \none<00:00:00.500><c> two</c>", "one two\n ", "one two\nthree", "three\n ", "three\nfour"]
    rolling = subrip([(n, n + 1, text) for n, text in enumerate(shown)])
    assert [cue.text for cue in read_subtitles(rolling)] == ["one two", "three", "four"]
    song = subrip([(n, n + 1, text) for n, text in enumerate(["Verse", "La la", "La la", "End"])])
    assert len(read_subtitles(song)) == 4


def test_a_transcript_is_paragraphs_under_chapters():
    cues = [
        Cue(0, 9, "One."),
        Cue(9, 16, "Two."),
        Cue(16, 20, "你好"),
        Cue(20, 21, "世界"),
        Cue(59.8, 61, "# End"),
    ]
    document = write_transcript(cues, [Chapter(0, "Start"), Chapter(60, "The\nend")], "# Links\nNone.")
    assert document.markdown == (
        "## Start\n\n[0:00] One. Two.\n\n[0:16] 你好世界\n\n## The end\n\n[1:00] # End\n\n"
        "## Description\n\n\\# Links\nNone."
    )
    assert all(document.markdown.startswith(f"## {h.text}", h.offset) for h in document.headings)
    assert {mark.offset: mark.label for mark in document.marks}[document.markdown.index("[0:16]")] == "0:16"


@given(st.lists(st.floats(0, 9000), max_size=40), st.lists(st.floats(0, 9000), max_size=5))
def test_every_cue_is_written_once_and_in_order(starts, chapters):
    cues = [Cue(start, start + 2, f"w{n}") for n, start in enumerate(sorted(starts))]
    text = write_transcript(cues, [Chapter(start, "Part") for start in chapters]).markdown
    assert [word for word in text.split() if word[0] == "w"] == [cue.text for cue in cues]


def test_chapters_come_from_a_description_by_youtubes_rule():
    description = "Live at 19:30\n(0:00) Intro\n▶ 1:05 - Set-up\nWrap up 1:02:03\n0:30 an aside"
    assert described_chapters(description) == [
        Chapter(0, "Intro"),
        Chapter(65, "Set-up"),
        Chapter(3723, "Wrap up"),
    ]
    assert described_chapters("1:00 One\n2:00 Two\n3:00 Three") == []


@pytest.mark.parametrize(
    "text", ["1:30", "01:30", "0:01:30.0", "90", "90s", "1m30s", "1 min 30 sec", "[1:30]"]
)
def test_times_as_people_write_them(text):
    assert seconds_of(text) == 90


@given(st.integers(0, 400_000))
def test_a_time_reads_back(tenths):
    assert seconds_of(clock(tenths / 10, exact=True)) == pytest.approx(tenths / 10)


@pytest.mark.parametrize(
    ("timestamp", "frames", "times"),
    [
        ("0:10", None, [10]),
        ("50", 4, [50, 55, 60]),
        ("0:00 – 0:10", None, [0, 2, 4, 6, 8, 10]),
        ("40 to 2:00", 3, [40, 50, 60]),
        ("10-20", 1, [15]),
    ],
)
def test_which_frames_are_meant(timestamp, frames, times):
    assert moments_of(timestamp, frames).times(60) == times


@pytest.mark.parametrize(
    ("timestamp", "frames", "words"),
    [
        ("soon", 1, "Write 1:23"),
        ("1:75", 1, "Write"),
        ("-5", 1, "Write"),
        ("9-3", 1, "ends before"),
        (None, 13, "1 to 12"),
    ],
)
def test_a_wrong_moment_says_what_to_write(timestamp, frames, words):
    with pytest.raises(WebpithError, match=words):
        moments_of(timestamp, frames)

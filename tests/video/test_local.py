from pathlib import Path

import pytest

from tests.support.faces import cli_json
from tests.support.videos import colour_of, opened, subrip
from webpith.errors import Kind, WebpithError
from webpith.readers.video.container import inspect
from webpith.readers.video.frames import take_frames
from webpith.readers.video.times import Moments

pytestmark = [pytest.mark.anyio, pytest.mark.system]
SAID = [(1, 3, "Red, then."), (9, 11, "Déjà <i>blue</i>.")]


def colours(path, *moments):
    return [colour_of(image) for image in take_frames(path, Moments(*moments))[1]]


async def test_a_title_in_another_encoding_does_not_stop_the_reading(make, fetch):
    path = make("talk.mkv", subtitles=SAID, title="Cafe time")
    path.write_bytes(path.read_bytes().replace(b"Cafe time", b"Caf\xe9 time"))
    assert (await fetch(path)).title == "Caf\ufffd time"


async def test_embedded_subtitles_under_embedded_chapters(make, fetch):
    path = make("talk.mkv", subtitles=SAID, chapters=[(0, 8, "Warm"), (8, 12, "Cold")], title="Colours")
    document = await fetch(path)
    assert document.markdown == "## Warm\n\n[0:01] Red, then.\n\n## Cold\n\n[0:09] Déjà blue."
    assert (document.title, document.language, document.url) == ("Colours", "eng", str(path))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("a [1].SRT", "utf-8-sig"), ("a [1].fr-CA.srt", "utf-16"), ("a [1].mp4.srt", "utf-8")],
)
async def test_a_file_beside_the_video_needs_no_decoder(make, fetch, without, name, encoding):
    path = make("a [1].mp4")
    without("av")
    path.with_name("a [1].part2.srt").write_text(subrip([(0, 1, "Another video.")]))
    with pytest.raises(WebpithError, match=r"a \[1\].srt beside it.*\[video\]"):
        await fetch(path)
    path.with_name(name).write_text(subrip(SAID), encoding, newline="\r\n")
    assert (await fetch(path)).markdown == "[0:01] Red, then.\n\n[0:09] Déjà blue."
    path.with_name(name).write_text(subrip([(0, 1, "Corrected.")]), encoding)
    assert (await fetch(path)).markdown == "[0:00] Corrected."


async def test_a_silent_video_has_frames_and_a_reason_for_no_words(make, fetch):
    path = make()
    with pytest.raises(WebpithError, match=r"no sound either\. To see it, ask for frames"):
        await fetch(path)
    document = await fetch(path, timestamp="3.9", frames=3)
    assert [(image.label, colour_of(image)) for image in document.images] == [
        ("frame at 0:03.9", "red"),
        ("frame at 0:08.9", "blue"),
    ]
    with pytest.raises(WebpithError, match="0:30 is past the end: the video lasts 0:12"):
        await fetch(path, timestamp="30")
    with pytest.raises(WebpithError, match=r"video\.enabled"):
        await fetch(path, {"video": {"enabled": False}}, frames=2)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.mov", {}),
        ("a.mp4", {"options": {"movflags": "frag_keyframe+empty_moov"}}),
        ("a.mkv", {}),
        ("a.webm", {"codec": "libvpx", "options": {"live": "1"}}),
        ("a.avi", {"codec": "mpeg4"}),
        ("a.flv", {}),
        ("a.wmv", {"codec": "wmv2"}),
        ("a.mpg", {"codec": "mpeg2video", "fps": 25}),
    ],
)
def test_the_frame_is_the_one_on_the_screen_at_that_time(make, name, options):
    path = make(name, **options)
    assert colours(path, 2, 3.7, 4.3) == ["red", "green"]
    assert colours(path, 3, 0, 99) == ["red", "green", "blue"]


@pytest.mark.parametrize("options", [{"key_every": 999}, {"key_every": 10}])
def test_frames_across_a_video_find_its_short_scenes_and_skip_black(make, monkeypatch, options):
    if options["key_every"] == 10:  # As for a long video, of which only key frames are compared.
        monkeypatch.setattr("webpith.readers.video.frames._CHEAP_PIXELS", 0)
    scenes = [("black", 3), ("red", 44), ("green", 2), ("blue", 3), ("white", 8)]
    assert colours(make("a.mp4", scenes, **options), 4) == ["red", "green", "blue", "white"]


def test_frames_of_one_scene_are_spread_out(make):
    times = take_frames(make("a.mp4", [("red", 60)]), Moments(5))[0]
    assert all(any(start <= time < start + 15 for time in times) for start in (0, 15, 30, 45))


def test_a_large_picture_is_scaled_down_and_turned_upright(make):
    path = make("phone.mov", [("red", 0.4)], size=(2560, 1440), rotation=-90)
    picture = opened(take_frames(path, Moments(1, 0))[1][0])
    assert picture.size == (882, 1568)
    assert picture.getpixel((879, 2))[1] > 90  # The grey square, stored at the top left.


def test_all_frames_together_fit_a_hosts_limit(make, monkeypatch):
    monkeypatch.setattr("webpith.readers.video.frames.MOST_BYTES", 20_000)
    images = take_frames(make(size=(640, 384), fps=1), Moments(12, 0, 11))[1]
    assert len(images) == 12
    assert sum(len(image.data) for image in images) <= 20_000


def test_a_damaged_file_is_named_as_such(make):
    path = make(fps=25, options={"movflags": "faststart"})
    data = path.read_bytes()
    path.write_bytes(data[: (len(data) + data.index(b"mdat")) // 2])
    assert colours(path, 1, 1) == ["red"]
    with pytest.raises(WebpithError, match="cut short"):
        colours(path, 1, 11)
    path.write_bytes(data[:40])
    with pytest.raises(WebpithError) as caught:
        inspect(path)
    assert caught.value.kind is Kind.UNREADABLE


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8", "list.ffconcat"])
@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.mp4\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXTINF:12,\n{url}\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXTINF:12,\n{path}\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_nothing(make, site, monkeypatch, name, playlist):
    other = make("other.mp4", [("red", 1)])
    monkeypatch.chdir(other.parent)
    path = other.with_name(name)
    path.write_text(playlist.format(url=site.add("/other.mp4", other.read_bytes()), path=other))
    with pytest.raises(WebpithError, match="cannot be decoded"):
        colours(path, 1)
    assert site.seen == []


def test_the_cli_saves_frames_with_the_words_spoken_at_them(make, tmp_path):
    path = make("talk.mkv", subtitles=SAID)
    view = cli_json("fetch", path, "--timestamp", "0:10", "--save", tmp_path / "out")
    (image,) = view["images"]
    assert (image["label"], colour_of(Path(image["path"]).read_bytes())) == ("frame at 0:10", "blue")
    assert view["markdown"] == "[0:09] Déjà blue."

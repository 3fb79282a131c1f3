import json

import pytest

from tests.standins.youtube import BOT_CHECK
from tests.support import needs
from tests.support.faces import call, cli, mcp_client
from tests.support.server import Reply
from tests.support.videos import colour_of
from webpith.errors import Kind, WebpithError
from webpith.sources.video import ytdlp
from webpith.sources.video.address import Address, video_address
from webpith.sources.video.listing import Stream, Track

pytestmark = pytest.mark.anyio
ID = "-bcDEF12_-3"
HELLO = [(0, 2, "Olá, it's você.")]


@pytest.mark.parametrize(
    ("url", "start"),
    [
        (f"https://youtu.be/{ID}?si=tracking&t=90", 90),
        (f"https://youtu.be/{ID}&t=90", 90),
        (f"https://m.youtube.com/watch?app=desktop&v={ID}&list=PL1#t=1m30s", 90),
        (f"https://www.youtube.com/watch?v={ID}&amp;t=90s", 90),
        (f"https://www.youtube.com/watch?v={ID}?t=90", 90),
        (f"https://www.youtube.com/watch\\?v\\={ID}", None),
        (f"https://music.youtube.com/watch?v={ID}&t=soon", None),
        (f"https://youtube.com/shorts/{ID}/", None),
        (f"https://www.youtube.com/live/{ID}?feature=share", None),
        (f"https://www.youtube-nocookie.com/embed/{ID}?start=90", 90),
    ],
)
def test_addresses_of_a_video(url, start):
    assert video_address(url) == Address(ID, start)


@pytest.mark.parametrize(
    "url",
    [
        "https://www.youtube.com/embed/videoseries?list=PL1",
        "https://www.youtube.com/playlist?list=PL123456789",
        "https://www.youtube.com/@elevenchars",
        f"https://www.youtube.com/watch?v={ID}x",
        f"https://youtube.com.example.org/watch?v={ID}",
    ],
)
def test_addresses_that_are_no_video(url):
    assert video_address(url) is None


async def test_a_short_link_gives_the_words_in_their_only_language(youtube, fetch, without):
    without("av", "yt_dlp", "faster_whisper")
    youtube.add(ID, captions={"pt-BR": HELLO})
    document = await fetch(f"youtu.be/{ID}?si=tracking")
    assert (document.markdown, document.language) == ("[0:00] Olá, it's você.", "pt-BR")
    assert (document.title, document.author, document.kind) == ("A talk", "A channel", "video")
    assert document.url == f"https://www.youtube.com/watch?v={ID}"
    assert not any("tracking" in seen.target for seen in youtube.server.seen)


async def test_the_spoken_language_goes_first_and_written_captions_before_automatic(youtube, fetch):
    written = {name: [(0, 2, f"written {name}")] for name in ("en", "de-DE", "fr")}
    url = youtube.add(captions=written, automatic={"de": [(0, 2, "heard")]})
    document = await fetch(url)
    assert document.markdown == "[0:00] written de-DE"
    assert "others with &cc_lang_pref=de, en, fr" in document.notes
    assert (await fetch(f"{url}&cc_lang_pref=FR")).markdown == "[0:00] written fr"
    assert "there are none in ja" in (await fetch(f"{url}&cc_lang_pref=ja")).notes


async def test_every_link_to_a_video_shares_one_download(youtube, fetch, lecture):
    url = youtube.add(ID, automatic={"en": lecture})
    whole = await fetch(url)
    linked = await fetch(f"https://youtu.be/{ID}?t=7m33s")
    assert "automatic captions (en)" in whole.notes
    assert linked.markdown == whole.markdown
    assert linked.markdown[linked.anchors[""] :].startswith("[7:30] Prune")
    assert len(youtube.server.seen) == 2
    await fetch(url, fresh=True)
    assert len(youtube.server.seen) == 4


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (BOT_CHECK, Kind.BLOCKED),
        ({"status": "LOGIN_REQUIRED", "reason": "Sign in to confirm your age"}, Kind.AUTH),
        ({"status": "LOGIN_REQUIRED", "reason": "This video is private"}, Kind.AUTH),
        ({"status": "ERROR", "reason": "This video is unavailable"}, Kind.NOT_FOUND),
        ({"status": "UNPLAYABLE", "reason": "Not available in your country"}, Kind.BLOCKED),
    ],
)
async def test_a_refusal_gives_youtubes_reason(youtube, fetch, without, status, kind):
    without("yt_dlp")
    youtube.refusal = status
    with pytest.raises(WebpithError, match=status["reason"]) as caught:
        await fetch(youtube.add(captions={"pt": HELLO}))
    assert caught.value.kind is kind


@pytest.mark.parametrize(
    ("path", "reply", "kind"),
    [
        ("/youtubei/v1/player", Reply("<html>Consent</html>"), Kind.INVALID_RESPONSE),
        ("/api/timedtext", Reply("<html>Sorry</html>", 429), Kind.QUOTA),
        ("/api/timedtext", Reply(""), Kind.BLOCKED),
    ],
)
async def test_a_wrong_reply_is_never_a_transcript(youtube, fetch, without, path, reply, kind):
    without("yt_dlp")
    youtube.server[path] = reply
    with pytest.raises(WebpithError) as caught:
        await fetch(youtube.add(captions={"pt": HELLO}))
    assert caught.value.kind is kind


async def test_each_missing_part_is_named(youtube, fetch, without):
    without("av", "faster_whisper")
    url = youtube.add()
    with pytest.raises(WebpithError, match=r'"A talk" has no captions.*pip install ".\[speech\]"'):
        await fetch(url)
    with pytest.raises(WebpithError, match=r'frames.*pip install ".\[video\]"'):
        await fetch(url, timestamp="5")
    with pytest.raises(WebpithError, match="It is live"):
        await fetch(youtube.add(isLive=True))


@pytest.mark.parametrize(
    "settings",
    [{"youtube": {"enabled": False}}, {"fetchContent": {"domainPolicy": {"deny": ["youtube.com"]}}}],
)
async def test_settings_can_forbid_it(youtube, fetch, settings):
    with pytest.raises(WebpithError) as caught:
        await fetch(f"https://youtu.be/{ID}", settings)
    assert (caught.value.kind, youtube.server.seen) == (Kind.GUARDED, [])


@pytest.mark.system
async def test_ytdlp_gets_the_captions_that_the_player_withholds(youtube, fetch, make):
    needs(module="yt_dlp")
    youtube.proof_needed = True
    document = await fetch(youtube.add(captions={"pt": HELLO}, file=make()))
    assert document.markdown == "[0:00] Olá, it's você."


@pytest.mark.system
async def test_a_frame_costs_a_part_of_the_stream(youtube, fetch, make, without):
    without("yt_dlp")
    scenes = [("red", 20), ("green", 20), ("blue", 20)]
    file = make("big.avi", scenes, codec="rawvideo", size=(320, 192))
    document = await fetch(
        youtube.add(captions={"en": [(28, 32, "Green now.")]}, file=file), timestamp="0:30"
    )
    assert ([colour_of(image) for image in document.images], document.markdown) == (
        ["green"],
        "[0:28] Green now.",
    )
    assert youtube.streamed < file.stat().st_size / 5


@pytest.mark.system
async def test_a_stream_that_is_refused_halfway_gives_no_frames(youtube, fetch, make, without):
    without("yt_dlp")
    url = youtube.add(file=make("big.avi", codec="rawvideo", size=(320, 192)))
    serve = youtube.server.routes["/videoplayback"]
    youtube.server["/videoplayback"] = lambda seen: (
        serve(seen) if youtube.streamed < 1e6 else Reply(status=403)
    )
    with pytest.raises(WebpithError, match="HTTP 403"):
        await fetch(url, frames=3)


@pytest.mark.system
async def test_a_stream_cannot_redirect_past_the_guard(youtube, fetch, make, serve, without):
    without("yt_dlp")
    private = serve()
    youtube.server["/videoplayback"] = Reply(status=302, headers={"Location": f"{private.url}/secret"})
    with pytest.raises(WebpithError) as caught:
        await fetch(youtube.add(file=make()), frames=2)
    assert (caught.value.kind, private.seen) == (Kind.GUARDED, [])


def test_what_is_taken_from_ytdlps_listing():
    def format(url, vcodec="none", acodec="none", **more):
        return {"url": url, "protocol": "https", "vcodec": vcodec, "acodec": acodec} | more

    listing = ytdlp.parse(
        json.dumps(
            {
                "upload_date": "20260304",
                "subtitles": {"live_chat": [{"ext": "json", "url": "chat"}]},
                "automatic_captions": {
                    "en": [{"ext": "json3", "url": "translated"}],
                    "pt-orig": [{"ext": "vtt", "url": "rolling"}, {"ext": "json3", "url": "heard"}],
                },
                "formats": [
                    format("storyboard", protocol="mhtml"),
                    format("dubbed", acodec="opus", language_preference=-1),
                    format("original", acodec="opus", language_preference=10),
                    format("small", "avc1", "mp4a", height=360),
                    format("right", "avc1", height=720, available_at=5),
                    format("playlist", "avc1", height=720, protocol="m3u8_native"),
                    format("huge", "vp9", height=2160),
                ],
            }
        ).encode()
    )
    assert (listing.published, listing.tracks) == ("2026-03-04", [Track("heard", "pt", True)])
    assert (listing.picture, listing.sound) == (Stream("right", ready_at=5), Stream("original"))


def test_the_cli_finds_the_moment_and_names_its_chapter(youtube, lecture):
    url = youtube.add(captions={"en": lecture}, shortDescription="0:00 Soil\n3:00 Seeds\n7:00 Fruit trees")
    done = cli("fetch", url, "--query", "when to prune a quince", "--tokens", 300)
    assert all(words in done.stdout for words in ("7:30", "Fruit trees", "late February")), (
        done.stdout + done.stderr
    )


@pytest.mark.system
async def test_mcp_gives_frames_as_images(youtube, make, lecture):
    needs(module="yt_dlp")
    url = youtube.add(captions={"en": lecture}, file=make())
    async with mcp_client() as client:
        assert "late February" in await call(client, "web_fetch", url=url, query="quince")
        result = await client.call_tool("web_fetch", {"url": url, "timestamp": "1-9", "frames": 3})
    assert "0:01, 0:05, 0:09" in result.content[0].text
    assert sum(part.type == "image" for part in result.content) == 3


@pytest.mark.sdk
def test_another_client_agrees_with_the_stand_in(youtube):
    needs(module="youtube_transcript_api")
    import requests
    from youtube_transcript_api import RequestBlocked, VideoUnavailable, YouTubeTranscriptApi

    class ToStandIn(requests.adapters.HTTPAdapter):
        def send(self, request, **options):
            request.url = request.url.replace("https://www.youtube.com", youtube.server.url)
            return super().send(request, **options)

    youtube.add(ID, automatic={"pt": HELLO})
    with requests.Session() as session:
        session.mount("https://", ToStandIn())
        api = YouTubeTranscriptApi(http_client=session)
        transcript = api.fetch(ID, ["pt"])
        assert transcript.is_generated
        assert transcript.to_raw_data() == [{"text": "Olá, it's você.", "start": 0, "duration": 2}]
        with pytest.raises(VideoUnavailable):
            api.fetch("x" * 11)
        youtube.refusal = BOT_CHECK
        with pytest.raises(RequestBlocked):
            api.fetch(ID)


async def test_mode_raw_asks_the_chosen_host_for_the_watch_page(youtube, fetch):
    youtube.add(ID)
    document = await fetch(f"youtu.be/{ID}", env={"WEBPITH_ALLOW": youtube.server.host}, mode="raw")
    assert document.url == f"{youtube.server.url}/watch?v={ID}" and "<script>ytcfg.set" in document.markdown

"""YouTube's player API, which its Android app uses: one request, with no key, lists a video's captions."""

import re

import msgspec
from msgspec import Struct, field

from ...errors import Kind, WebpithError
from ...net.failures import status_error
from ...net.messages import Request, Response
from ...readers.video.transcript import described_chapters
from .listing import Listing, Stream, Track

_CLIENT = {"clientName": "ANDROID", "clientVersion": "20.10.38", "hl": "en"}
# YouTube gives one status for several causes, so only its wording tells them apart.
_REFUSALS = (
    (r"not a bot|captcha|being blocked", Kind.BLOCKED, "It distrusts this network; try another, or a proxy."),
    (r"try again later|HTTP Error 429", Kind.QUOTA, "It limits this network's rate for up to an hour."),
    (r"your age|inappropriate|private|members|sign in", Kind.AUTH, "It needs a login; try another source."),
    (r"country|will begin|premiere", Kind.BLOCKED, "Try another source."),
    (
        r"unavailable|removed|no longer available|HTTP Error 404",
        Kind.NOT_FOUND,
        "Check the address, or search for it.",
    ),
)


class _Wire(Struct, rename="camel"):
    pass


class _Status(_Wire):
    status: str
    reason: str = ""


class _Details(_Wire):
    title: str | None = None
    author: str | None = None
    short_description: str = ""
    length_seconds: float = 0
    is_live: bool = False


class _Track(_Wire):
    base_url: str
    language_code: str
    kind: str = ""


class _Dub(_Wire):
    audio_track_id: str = ""


class _Tracks(_Wire):
    caption_tracks: list[_Track] = []
    audio_tracks: list[_Dub] = []
    default_audio_track_index: int = 0


class _Captions(_Wire):
    player_captions_tracklist_renderer: _Tracks = field(default_factory=_Tracks)


class _Format(_Wire):
    url: str | None = None


class _Streams(_Wire):
    formats: list[_Format] = []
    """Picture and sound in one file. The separate, sharper ones need a token that a browser makes."""


class _Player(_Wire):
    playability_status: _Status
    video_details: _Details = field(default_factory=_Details)
    captions: _Captions = field(default_factory=_Captions)
    streaming_data: _Streams = field(default_factory=_Streams)


def refusal(reason: str) -> WebpithError:
    """The error for a video that YouTube will not play."""
    kind, advice = next(
        ((kind, advice) for pattern, kind, advice in _REFUSALS if re.search(pattern, reason, re.I)),
        (Kind.BLOCKED, "Try another source."),
    )
    return WebpithError(f"YouTube does not give this video: {reason[:200].rstrip('.')}. {advice}", kind)


def check_status(response: Response) -> None:
    if not response.ok:
        error = status_error(response)
        kind = Kind.BLOCKED if response.status == 400 else error.kind  # How it turns an app version away.
        raise WebpithError(f"YouTube: {error}", kind, status=error.status, retry_after=error.retry_after)


def request(origin: str, video_id: str) -> Request:
    body = {"context": {"client": _CLIENT}, "videoId": video_id}
    return Request("POST", f"{origin}/youtubei/v1/player", params={"prettyPrint": "false"}, json=body)


def parse(response: Response) -> Listing:
    check_status(response)
    try:
        player = msgspec.json.decode(response.body, type=_Player, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise WebpithError(
            f"YouTube's reply is not that of its player ({error}). Retry; if it lasts, update webpith.",
            Kind.INVALID_RESPONSE,
        ) from None
    if (status := player.playability_status).status != "OK":
        raise refusal(status.reason or ("sign in" if status.status == "LOGIN_REQUIRED" else "unavailable"))
    details, captions = player.video_details, player.captions.player_captions_tracklist_renderer
    dub = dict(enumerate(captions.audio_tracks)).get(captions.default_audio_track_index, _Dub())
    stream = next((Stream(format.url) for format in player.streaming_data.formats if format.url), None)
    return Listing(
        title=details.title,
        author=details.author,
        description=details.short_description,
        duration=details.length_seconds or None,
        live=details.is_live,
        chapters=described_chapters(details.short_description),
        tracks=[
            Track(track.base_url.replace("&fmt=srv3", ""), track.language_code, track.kind == "asr")
            for track in captions.caption_tracks
        ],
        spoken_language=dub.audio_track_id.partition(".")[0] or None,
        picture=stream,
        sound=stream,
    )

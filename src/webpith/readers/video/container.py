"""Opening a media file so that the decoder can reach nothing else, and what the file says of itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any, Literal, NoReturn, Protocol

from msgspec import Struct

from ...errors import Kind, WebpithError
from .captions import Cue, dialogue_text, in_order
from .transcript import Chapter

if TYPE_CHECKING:
    from av.container import InputContainer
    from av.stream import Stream
    from av.video.stream import VideoStream

# Playlists and scripts (concat, HLS, DASH) are formats too, and name other files and addresses.
_CONFINED = {"format_whitelist": "mov,matroska,avi,flv,asf,mpeg,mpegvideo", "protocol_whitelist": "none"}
_TEXT_SUBTITLES = ("subrip", "srt", "ass", "ssa", "mov_text", "webvtt", "text")
_UNDETERMINED = ("", "und")


class Media(Protocol):
    """A path, or anything else that pickles and opens as a seekable file."""

    def open(self, mode: Literal["rb"], /) -> IO[bytes]: ...


class Contents(Struct, kw_only=True):
    title: str | None = None
    duration: float | None = None
    chapters: list[Chapter] = []
    cues: list[Cue] = []
    language: str | None = None
    """Of the cues."""
    spoken_language: str | None = None
    has_sound: bool = False


def _refuse(*_: Any) -> NoReturn:
    raise PermissionError("it refers to another file")


@contextmanager
def opened(media: Media) -> Iterator["InputContainer"]:
    import av

    try:
        # The decoder gets our file object and never a name, so it has nothing to resolve.
        with (
            media.open("rb") as file,
            av.open(file, "r", container_options=_CONFINED, io_open=_refuse) as box,
        ):
            if not (box.streams.video or box.streams.audio):
                raise OSError("it holds neither picture nor sound")
            yield box
    except (av.FFmpegError, OSError) as error:
        raise WebpithError(
            f"The video cannot be decoded ({error.strerror or error}). It is damaged, still being written, "
            "or only a playlist. Save it again as MP4 or WebM.",
            Kind.UNREADABLE,
        ) from None


def origin(box: "InputContainer") -> float:
    """The time stamp that a player shows as 0:00."""
    return (box.start_time or 0) / 1e6


def duration_of(box: "InputContainer") -> float | None:
    return box.duration / 1e6 if box.duration else None


def read_only(box: "InputContainer", wanted: "Stream") -> None:
    """Have the demuxer skip the bytes of all other streams."""
    from av.stream import Discard

    for stream in box.streams:
        stream.discard = Discard.default if stream.index == wanted.index else Discard.all


def picture_stream(box: "InputContainer") -> "VideoStream | None":
    moving = (s for s in box.streams.video if not s.disposition & s.disposition.attached_pic)
    return next(moving, None)


def _tag(tags: dict[str, str], name: str) -> str:
    """PyAV keeps bytes that are not UTF-8 as surrogates, which cannot be stored or shown."""
    text = tags.get(name) or tags.get(name.upper(), "")
    return text.encode(errors="surrogateescape").decode(errors="replace")


def _language(stream: "Stream") -> str | None:
    return None if (code := _tag(stream.metadata, "language")) in _UNDETERMINED else code


def inspect(media: Media, *, subtitles: bool = True) -> Contents:
    with opened(media) as box:
        sound = box.streams.best("audio")
        contents = Contents(
            title=_tag(box.metadata, "title") or None,
            duration=duration_of(box),
            chapters=[
                Chapter(float(row["start"] * (row["time_base"] or 0)), _tag(row["metadata"], "title"))
                for row in box.chapters()
            ],
            spoken_language=_language(sound) if sound else None,
            has_sound=sound is not None,
        )
        tracks = [s for s in box.streams.subtitles if s.codec_context and s.name in _TEXT_SUBTITLES]
        if not subtitles or not tracks:
            return contents
        # A forced track has only the lines that are in a foreign language.
        track = min(
            tracks,
            key=lambda s: (
                bool(s.disposition & s.disposition.forced),
                _language(s) != contents.spoken_language,
                not s.disposition & s.disposition.default,
            ),
        )
        read_only(box, track)
        cues = []
        for packet in box.demux(track):
            if packet.pts is not None and packet.time_base:
                start = float(packet.pts * packet.time_base) - origin(box)
                end = start + float((packet.duration or 0) * packet.time_base)
                for line in track.decode(packet):
                    text = getattr(line, "ass", b"").decode(errors="replace").split(",", 8)[-1]
                    cues.append(Cue(start, end, dialogue_text(text)))
        contents.cues, contents.language = in_order(cues), _language(track)
        return contents

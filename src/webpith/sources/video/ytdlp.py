"""yt-dlp, which keeps up with YouTube's changes: for streams, and for captions that the player withholds."""

import shutil
import sys
from importlib.util import find_spec

import msgspec
from msgspec import Struct

from ...calls import stage
from ...errors import Kind, WebpithError
from ...programs import run_program
from ...readers.video.transcript import Chapter
from ...runtime import Runtime
from .listing import ORIGIN, Listing, Stream, Track, own_base
from .player import refusal

_CAPTION_FORMATS = ("json3", "srv1", "vtt", "srt")
_SHARP_ENOUGH = 720


class _Caption(Struct):
    url: str = ""
    ext: str = ""


class _Chapter(Struct):
    start_time: float
    title: str | None = None


class _Format(Struct):
    url: str
    protocol: str = ""
    vcodec: str | None = None
    acodec: str | None = None
    height: int | None = None
    language_preference: int | None = None
    available_at: float | None = None
    http_headers: dict[str, str] = {}


class _Info(Struct):
    title: str | None = None
    channel: str | None = None
    description: str | None = None
    upload_date: str | None = None
    duration: float | None = None
    language: str | None = None
    live_status: str | None = None
    chapters: list[_Chapter] | None = None
    formats: list[_Format] = []
    subtitles: dict[str, list[_Caption]] | None = None
    automatic_captions: dict[str, list[_Caption]] | None = None


def command(rt: Runtime) -> list[str] | None:
    if find_spec("yt_dlp"):
        return [sys.executable, "-P", "-m", "yt_dlp"]
    found = shutil.which("yt-dlp", path=rt.config.env.get("PATH"))
    return [found] if found else None


async def listing(rt: Runtime, program: list[str], video_id: str) -> Listing:
    from ...net.gate import open_gate

    stage("asking yt-dlp")
    base = own_base(rt.config)
    async with open_gate(rt.http, [base] if base else []) as gate:
        options = ["--ignore-config", "--no-playlist", "--no-cache-dir", "--no-warnings", "--proxy", gate.url]
        # Another base is read as a plain page, and no link in it is followed to YouTube itself.
        options += ["--use-extractors", "generic,html5" if base else "youtube", "--js-runtimes", "node"]
        url = f"{base or ORIGIN}/watch?v={video_id}"
        done = await run_program([*program, *options, "-J", "--", url], env=gate.env(rt.config.env))
    if done.status:
        last = (done.errors.strip().splitlines() or ["yt-dlp failed"])[-1]
        raise gate.errors[0] if gate.errors else refusal(last.removeprefix("ERROR: ").partition(" Use --")[0])
    return parse(done.output)


def parse(output: bytes) -> Listing:
    try:
        info = msgspec.json.decode(output, type=_Info)
    except msgspec.DecodeError as error:
        raise WebpithError(
            f"Cannot read what yt-dlp printed ({error}). Update it.", Kind.INVALID_RESPONSE
        ) from None
    # Automatic captions under any other name are machine translations.
    heard = {name: files for name, files in (info.automatic_captions or {}).items() if name.endswith("-orig")}
    tracks = []
    for name, forms in ((info.subtitles or {}) | heard).items():
        if url := next((file.url for ext in _CAPTION_FORMATS for file in forms if file.ext == ext), None):
            tracks.append(Track(url, name.removesuffix("-orig"), name in heard))
    # Formats come worst first. Playlists are left out, as the decoder is given one file.
    files = [format for format in reversed(info.formats) if format.protocol in ("http", "https")]
    picture = min(
        (format for format in files if format.vcodec != "none"),
        key=lambda f: (abs((f.height or 0) - _SHARP_ENOUGH), not (f.vcodec or "").startswith("avc")),
        default=None,
    )
    sound = min(
        (format for format in reversed(files) if format.acodec != "none"),
        key=lambda f: (-(f.language_preference or 0), f.vcodec != "none"),
        default=None,
    )
    date = info.upload_date
    return Listing(
        title=info.title,
        author=info.channel,
        published=date and f"{date[:4]}-{date[4:6]}-{date[6:]}",
        description=info.description or "",
        duration=info.duration,
        live=info.live_status == "is_live",
        chapters=[Chapter(chapter.start_time, chapter.title or "") for chapter in info.chapters or []],
        tracks=tracks,
        spoken_language=info.language,
        picture=_stream(picture),
        sound=_stream(sound),
    )


def _stream(format: _Format | None) -> Stream | None:
    return Stream(format.url, format.http_headers, format.available_at or 0) if format else None

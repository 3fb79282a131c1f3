"""A video on this machine: subtitles beside it or in it, else its speech."""

import asyncio
import re
from contextlib import AbstractAsyncContextManager, nullcontext
from importlib.util import find_spec
from pathlib import Path

from msgspec.structs import replace

from ...calls import stage
from ...errors import Kind, WebpithError, missing_extra
from ...model.document import Document
from ...model.fetch import FetchOptions
from ...readers.video.captions import Cue, read_subtitles
from ...readers.video.container import Contents, Media, inspect
from ...readers.video.times import clock
from ...readers.video.transcript import write_transcript
from ...runtime import Runtime
from ...store.pages import PageKey
from ..convert import TEXT_LIMIT, scrub
from .listening import FRAMES_HINT, transcribe
from .reading import read

# What may follow the video's name: talk.srt, talk.pt-BR.vtt, talk.mp4.en.sdh.ass. Not talk.part2.srt.
_SIDECAR = r"(?:[._]([a-z]{2,3}(?:[-_][a-z0-9]{2,4})?))?(?:\.(?:sdh|cc|default))?\.(?:srt|vtt|ass|ssa)"


async def fetch(rt: Runtime, path: Path, media_type: str, options: FetchOptions) -> Document:
    if not rt.config.settings.video.enabled:
        raise WebpithError("The setting video.enabled is false, so this video is not read.", Kind.GUARDED)
    return await read(rt, _Local(rt, path, media_type, options), options)


def _version(path: Path) -> str:
    status = path.stat()
    return f"{path} {status.st_mtime_ns} {status.st_size} {status.st_ino}"


def _sidecars(path: Path) -> dict[Path, str | None]:
    """The subtitle files beside a video, each with the language that its name gives."""
    pattern = re.compile(f"{re.escape(path.stem)}(?:{re.escape(path.suffix)})?{_SIDECAR}", re.I)
    found = ((other, pattern.fullmatch(other.name)) for other in sorted(path.parent.glob("*.[sSvVaA]??")))
    return {other: match[1] for other, match in found if match and other.is_file()}


def _read_sidecar(path: Path) -> list[Cue]:
    from ...readers.charsets import decode

    return read_subtitles(decode(path.read_bytes(), None)) if path.stat().st_size <= TEXT_LIMIT else []


class _Local:
    served_by = "file"

    def __init__(self, rt: Runtime, path: Path, media_type: str, options: FetchOptions) -> None:
        self._rt, self._path, self._fresh = rt, path, options.fresh
        self.url, self.identity = str(path), _version(path)
        self.title: str | None = path.name
        self.file: tuple[Path, str] | None = (path, media_type)
        self.preferred_model = rt.config.settings.video.preferred_model

    def picture(self) -> AbstractAsyncContextManager[Media]:
        return nullcontext(self._path)

    async def transcript(self, *, listen: bool) -> Document:
        rt = self._rt
        sidecars = await asyncio.to_thread(_sidecars, self._path)
        key, can_decode = PageKey(self.url), find_spec("av") is not None
        version = {
            "files": " ".join([self.identity, *map(_version, sidecars)]),
            "tools": f"{can_decode} {rt.config.settings.video.speech_model}",
        }
        stored = None if self._fresh else await rt.pages.get(key)
        if stored and stored.validators == version:
            return replace(stored.document, age=None)
        document = scrub(await self._read(sidecars, can_decode, listen))
        await rt.pages.put(key, document, 0, version)
        return document

    async def _read(self, sidecars: dict[Path, str | None], can_decode: bool, listen: bool) -> Document:
        rt, path = self._rt, self._path
        cues: list[Cue] = []
        notes, language = [], None
        # One with no language in its name is the original; failing that, most callers read English.
        for sidecar in sorted(sidecars, key=lambda p: (bool(sidecars[p]), (sidecars[p] or "")[:2] != "en")):
            if cues := await asyncio.to_thread(_read_sidecar, sidecar):
                language = sidecars[sidecar]
                notes.append(f"subtitles from {sidecar.name}")
                break
            notes.append(f"no subtitles could be read from {sidecar.name}")
        contents = Contents()
        if can_decode:
            stage(f"reading {path.name}")
            rt.allow_time(120)
            contents = await rt.workers.heavy.run(inspect, path, subtitles=not cues)
        elif not cues:
            raise missing_extra(f"With no subtitle file such as {path.stem}.srt beside it, a video", "video")
        if contents.cues:
            cues, language = contents.cues, contents.language
            notes.append(f"embedded subtitles{f' ({language})' if language else ''}")
        elif not cues:
            lack = f"{path.name} has no subtitles{''.join(f' ({note})' for note in notes)}."
            if not contents.has_sound:
                raise WebpithError(
                    f"{lack} It has no sound either. {FRAMES_HINT * listen}".strip(), Kind.UNREADABLE
                )
            if not listen:
                raise WebpithError(f"{lack} A fetch without frames transcribes its speech.", Kind.UNREADABLE)
            sound = nullcontext(path)
            heard, note = await transcribe(rt, sound, identity=self.identity, lack=lack, fresh=self._fresh)
            cues, language = heard.cues, heard.language
            notes.append(note)
        return replace(
            write_transcript(cues, contents.chapters),
            url=self.url,
            title=contents.title or path.name,
            language=language,
            served_by=self.served_by,
            notes=[f"{clock(contents.duration)} long", *notes] if contents.duration else notes,
        )

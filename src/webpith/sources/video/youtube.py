"""A video on YouTube: its captions from the player, and from yt-dlp what the player will not give."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from ...calls import stage
from ...errors import Kind, WebpithError, missing_extra
from ...model.document import Document
from ...model.fetch import FetchOptions
from ...net.messages import Request, Response
from ...readers.video.captions import Cue, read_track
from ...readers.video.container import Media
from ...readers.video.times import clock
from ...readers.video.transcript import offset_at, write_transcript
from ...runtime import Runtime
from ...store.pages import PageKey
from .. import web
from ..convert import scrub
from ..freshness import LONGEST_SECONDS
from ..stored import serves
from . import player
from .address import Address, video_address
from .listing import ORIGIN, Listing, Track, own_base, routed
from .reading import read

_OTHER_LANGUAGES = 8


async def fetch(rt: Runtime, url: str, options: FetchOptions) -> Document | None:
    """None for an address that is no video, such as a channel, and in mode raw: those are web pages."""
    if (address := video_address(url)) is None or options.mode == "raw":
        if not own_base(rt.config):
            return None
        return await web.fetch(rt, routed(rt.config, address.url if address else url), options)
    if not rt.config.settings.youtube.enabled:
        raise WebpithError("The setting youtube.enabled is false, so this video is not read.", Kind.GUARDED)
    rt.guard.check_name("www.youtube.com")
    document = await read(rt, _YouTube(rt, address, options), options)
    if address.start and not (document.images or document.generated_by):
        offset = offset_at(document, address.start)
        note = f"the link points at {clock(address.start)}, which is at offset {offset}"
        return replace(document, anchors={"": offset}, notes=[*document.notes, note])
    return document


class _YouTube:
    served_by = "youtube"
    file: tuple[Path, str] | None = None

    def __init__(self, rt: Runtime, address: Address, options: FetchOptions) -> None:
        self._rt, self._address, self._options = rt, address, options
        self._base = own_base(rt.config)
        self._from_player: Listing | None = None
        self._from_ytdlp: Listing | None = None
        self.url = address.url
        self.title: str | None = None
        self.identity = f"{self._base or ORIGIN}/watch?v={address.id}"
        self.preferred_model = rt.config.settings.youtube.preferred_model

    async def _send(self, request: Request) -> Response:
        return await self._rt.http.send(request, trusted=bool(self._base))

    async def _player(self) -> Listing:
        if self._from_player is None:
            stage("asking YouTube")
            reply = await self._send(player.request(self._base or ORIGIN, self._address.id))
            self._from_player = player.parse(reply)
            self.title = self._from_player.title
        return self._from_player

    async def _ytdlp(self, what: str) -> Listing:
        from . import ytdlp

        if self._from_ytdlp is None:
            if not (program := ytdlp.command(self._rt)):
                raise missing_extra(what, "video")
            self._rt.allow_time(120)
            self._from_ytdlp = await ytdlp.listing(self._rt, program, self._address.id)
            self.title = self.title or self._from_ytdlp.title
        return self._from_ytdlp

    async def _cues(self, listing: Listing) -> tuple[Listing, Track | None, list[Cue]]:
        if (track := listing.track(self._address.language)) is None:
            return listing, None, []
        stage("downloading the captions")
        reply = await self._send(Request("GET", routed(self._rt.config, track.url)))
        player.check_status(reply)
        if not (cues := read_track(reply.body)):
            # An empty 200 is how it answers a caller without a browser's proof of origin.
            raise WebpithError("YouTube lists captions for this video, but sent none.", Kind.BLOCKED)
        return listing, track, cues

    async def _captions(self) -> tuple[Listing, Track | None, list[Cue]]:
        try:
            return await self._cues(await self._player())
        except WebpithError as error:
            if error.kind not in (Kind.BLOCKED, Kind.INVALID_RESPONSE):
                raise
            try:
                found = await self._cues(await self._ytdlp("A second way to ask"))
            except WebpithError as second:
                also = second if second.kind is Kind.UNSUPPORTED else "yt-dlp fared no better."
                raise WebpithError(
                    f"{error} {also}", error.kind, status=error.status, causes=(second,)
                ) from None
            if self._from_player and not found[1]:
                raise
            return found

    async def transcript(self, *, listen: bool) -> Document:
        rt, options, wanted = self._rt, self._options, self._address.language
        key = PageKey(
            self.identity + (f"&cc_lang_pref={wanted}" if wanted else ""), rules=rt.guard.fingerprint
        )
        stored = None if options.fresh else await rt.pages.get(key)
        if stored and serves(stored, options):
            return stored.document
        listing, track, cues = await self._captions()
        if track:
            language: str | None = track.language
            notes = [f"{'automatic ' * track.automatic}captions ({language})"]
            if wanted and track.language.lower()[:2] != wanted[:2]:
                notes.append(f"there are none in {wanted}")
            if others := sorted({other.language for other in listing.tracks} - {language}):
                more = ", …" * (len(others) > _OTHER_LANGUAGES)
                notes.append(f"others with &cc_lang_pref={', '.join(others[:_OTHER_LANGUAGES])}{more}")
        else:
            from .listening import transcribe

            lack = f'The video "{(listing.title or "")[:100]}" has no captions.'
            if listing.live:
                raise WebpithError(f"{lack} It is live; fetch it once it has ended.", Kind.UNSUPPORTED)
            if not listen:
                raise WebpithError(lack, Kind.UNREADABLE)
            sound = self._stream("sound")
            heard, note = await transcribe(rt, sound, identity=self.identity, lack=lack, fresh=options.fresh)
            cues, language, notes = heard.cues, heard.language, [note]
        document = replace(
            write_transcript(cues, listing.chapters, listing.description),
            url=self.url,
            title=listing.title,
            author=listing.author,
            published=listing.published,
            language=language,
            served_by=self.served_by,
            notes=[f"{clock(listing.duration)} long", *notes] if listing.duration else notes,
        )
        await rt.pages.put(key, scrub(document), 0 if listing.live else LONGEST_SECONDS)
        return document

    def picture(self) -> AbstractAsyncContextManager[Media]:
        return self._stream("picture")

    @asynccontextmanager
    async def _stream(self, part: Literal["picture", "sound"]) -> AsyncIterator[Media]:
        from .remote import reachable

        try:
            listing = await self._ytdlp(f"Getting the {part} of a YouTube video")
        except WebpithError:
            # The player's one stream is small and blurred, but better than none.
            if not getattr(listing := await self._player(), part) and not listing.live:
                raise
        if listing.live:
            raise WebpithError(
                "A live stream has no fixed times. Fetch it once it has ended.", Kind.UNSUPPORTED
            )
        if (stream := getattr(listing, part)) is None:
            raise WebpithError(
                f"YouTube offers no file with this video's {part}. Update yt-dlp, and install Node or Deno, "
                "which it needs for most videos.",
                Kind.UNSUPPORTED,
            )
        async with reachable(self._rt, stream) as media:
            yield media

"""What YouTube tells of a video, and where its requests go."""

from urllib.parse import urlsplit

from msgspec import Struct

from ...config.load import Config
from ...readers.video.transcript import Chapter

ORIGIN = "https://www.youtube.com"


class Track(Struct, frozen=True):
    url: str
    language: str
    automatic: bool


class Stream(Struct, frozen=True):
    url: str
    headers: dict[str, str] = {}
    ready_at: float = 0
    """The server refuses it before this time."""


class Listing(Struct, kw_only=True):
    title: str | None = None
    author: str | None = None
    published: str | None = None
    description: str = ""
    duration: float | None = None
    live: bool = False
    chapters: list[Chapter] = []
    tracks: list[Track] = []
    spoken_language: str | None = None
    picture: Stream | None = None
    sound: Stream | None = None

    def track(self, language: str | None) -> Track | None:
        """In the language asked for, else in the one spoken; written by people before automatic."""

        def unlike(track: Track, wanted: str | None) -> bool:
            return track.language.lower().partition("-")[0] != (wanted or "").lower().partition("-")[0]

        spoken = self.spoken_language or next((t.language for t in self.tracks if t.automatic), "en")
        return min(
            self.tracks,
            key=lambda t: (
                unlike(t, language),
                unlike(t, spoken),
                t.automatic,
                t.language.lower() != language,
            ),
            default=None,
        )


def own_base(config: Config) -> str | None:
    """The address that the user put in YouTube's place, if any."""
    base = config.value("youtubeBaseUrl", "YOUTUBE_BASE_URL")
    return str(base).rstrip("/") if base else None


def routed(config: Config, url: str) -> str:
    """Where to ask for an address that YouTube gave. With a base URL, nothing goes to any other host."""
    base = own_base(config)
    if not base:
        return ORIGIN + url if url.startswith("/") else url
    return url if url.startswith(f"{base}/") else base + urlsplit(url)._replace(scheme="", netloc="").geturl()

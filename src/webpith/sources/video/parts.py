"""What a source of videos provides."""

from contextlib import AbstractAsyncContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from ...errors import missing_extra
from ...model.document import Document
from ...readers.video.container import Media


class Video(Protocol):
    url: str
    title: str | None
    served_by: str
    identity: str
    """Changes whenever the video may have."""
    preferred_model: str | None
    file: tuple[Path, str] | None
    """The path and media type of a local one."""

    async def transcript(self, *, listen: bool) -> Document:
        """From captions or, with `listen`, else from its sound. Raises the reason if there is none."""

    def picture(self) -> AbstractAsyncContextManager[Media]:
        """What frames are decoded from."""


def need_decoder(what: str) -> None:
    if not find_spec("av"):
        raise missing_extra(what, "video")

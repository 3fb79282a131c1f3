"""Files on this machine."""

import asyncio
import os
import stat
from pathlib import Path

from ..calls import stage
from ..errors import Kind, WebpithError
from ..model.document import Document
from ..model.fetch import FetchOptions
from ..readers.sniff import SNIFF_BYTES, sniff
from ..runtime import Access, Runtime
from ..store.pages import PageKey
from .convert import binary_document, convert, scrub, size_limit, variant_of


def _head(path: Path) -> tuple[os.stat_result, bytes]:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise WebpithError(
            f"{path} is a folder. Name a file, or search it: webpith search QUERY --within FOLDER"
        )
    if not stat.S_ISREG(status.st_mode):
        raise WebpithError(f"{path} is not a regular file. Save its content to one.", Kind.UNSUPPORTED)
    with path.open("rb") as file:
        return status, file.read(SNIFF_BYTES)


def _as_saved(path: Path) -> Path:
    """macOS puts a narrow no-break space before AM or PM in a recording's name; people type a plain one."""
    twin = Path(str(path).replace(" AM.", "\u202fAM.").replace(" PM.", "\u202fPM."))
    return twin if twin != path and not os.path.lexists(path) else path


def version_of(status: os.stat_result) -> str:
    """Differs once a file has changed. The second time also moves when the first is set back."""
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}"


async def fetch(rt: Runtime, path: Path, options: FetchOptions, *, text_only: bool = False) -> Document:
    """With `text_only`, a video, an image or another binary file is an error."""
    if rt.access is Access.REMOTE:
        raise WebpithError("This server reads no local files. Give an http or https address.", Kind.GUARDED)
    stage(f"reading {path.name}")
    try:
        return await _read(rt, _as_saved(path), options, text_only)
    except (FileNotFoundError, NotADirectoryError):
        raise WebpithError(
            f"No such file: {path}. For a web page, start with https://", Kind.NOT_FOUND
        ) from None
    except OSError as error:
        raise WebpithError(f"Cannot read {path}: {error.strerror}.", Kind.UNREADABLE) from None


async def _read(rt: Runtime, path: Path, options: FetchOptions, text_only: bool) -> Document:
    status, head = await asyncio.to_thread(_head, path)
    form, media_type = sniff(head, name=path.name)
    if rt.access is Access.AGENT and form not in ("pdf", "video"):
        raise WebpithError(
            "Of local files this tool reads only PDFs and videos. Use your own file tool.", Kind.GUARDED
        )
    if text_only and form in ("video", "image", "binary"):
        raise WebpithError(f"{path} is not text but {media_type}. Name a document.", Kind.UNSUPPORTED)
    if form == "video":
        from .video.local import fetch as fetch_video

        return await fetch_video(rt, path, media_type, options)
    if form == "binary":
        return binary_document(str(path), media_type, status.st_size)
    if status.st_size > (limit := size_limit(rt, form)):
        raise WebpithError(
            f"{path} is over the size limit of {limit / 2**20:.3g} MB. Split it.", Kind.TOO_LARGE
        )

    # Only a PDF is slow enough to read that a copy of a private file is worth keeping.
    key = PageKey(str(path), variant_of(options))
    version = {"file": version_of(status)}
    stored = await rt.pages.get(key) if form == "pdf" and not options.fresh else None
    if stored and stored.validators == version:
        stored.document.age = None
        return stored.document
    body = await asyncio.to_thread(path.read_bytes)
    document = (await convert(rt, body, form, path.as_uri(), variant=key.variant)).document
    document.url, document.served_by = str(path), "file"
    scrub(document)
    if form == "pdf":
        await rt.pages.put(key, document, 0, version)
    return document

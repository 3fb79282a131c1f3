"""A local video at Gemini, for as long as one question takes."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from ...calls import stage
from ...errors import Kind, WebpithError
from ...providers.models import gemini_files
from ...providers.models.gemini_files import File
from ...providers.refusals import check
from ...providers.replies import decode
from ...routing.vendor import Vendor
from ...runtime import Runtime

_DELETE_SECONDS = 5
_LONGEST_POLL = 5


@asynccontextmanager
async def uploaded(
    rt: Runtime, vendor: Vendor, path: Path, media_type: str, notes: list[str]
) -> AsyncIterator[File]:
    """The file, ready to be asked about. If it cannot be deleted afterwards, `notes` says so."""
    size, limit = path.stat().st_size, rt.config.settings.video.max_size_mb
    if size > limit * 2**20:
        raise WebpithError(
            f"{path.name} has {size / 2**20:.3g} MB, and video.maxSizeMB allows uploads of {limit:g}. "
            "Raise it, cut the video, or ask for frames.",
            Kind.TOO_LARGE,
        )
    name = f"files/webpith-{secrets.token_hex(12)}"
    url = vendor.url(gemini_files.upload_path(await vendor.send(gemini_files.start(name, size, media_type))))
    try:
        with path.open("rb") as source:
            for offset in range(0, size, gemini_files.CHUNK_BYTES):
                stage(f"uploading {path.name} to Gemini ({offset / size:.0%})")
                data = await asyncio.to_thread(source.read, min(gemini_files.CHUNK_BYTES, size - offset))
                # The address is its own permit, so the key is not sent to it.
                request = gemini_files.chunk(url, data, offset, last=offset + len(data) >= size)
                check(vendor.endpoint, reply := await rt.http.send(request, trusted=True))
        file = gemini_files.created(reply)
        name = file.name
        yield await _processed(vendor, file)
    finally:
        await _delete(vendor, name, notes)


async def _processed(vendor: Vendor, file: File) -> File:
    stage("waiting for Gemini to process the video")
    pause = 0.1
    while file.state not in ("ACTIVE", "FAILED"):
        await asyncio.sleep(pause)
        pause = min(pause * 2, _LONGEST_POLL)
        file = decode(await vendor.send(gemini_files.status(file.name)), File)
    if file.state == "FAILED":
        reason = f" ({file.error.message[:200].rstrip('.')})" if file.error else ""
        raise WebpithError(
            f"Gemini could not process the video{reason}. Save it as MP4, or ask for frames.",
            Kind.UNREADABLE,
            provider="gemini",
        )
    return file


async def _delete(vendor: Vendor, name: str, notes: list[str]) -> None:
    async def delete() -> None:
        try:
            async with asyncio.timeout(_DELETE_SECONDS):
                await vendor.send(gemini_files.delete(name))
        except (WebpithError, TimeoutError) as error:
            if getattr(error, "status", None) not in (403, 404):  # Both mean that there is no such file.
                notes.append(f"The upload {name} could not be deleted; Gemini removes it within 48 hours.")
                logging.getLogger("webpith").warning(notes[-1])

    task, cancelled = asyncio.create_task(delete()), None
    while not task.done():  # The MCP SDK cancels a call again and again until it ends.
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancelled = error
    if cancelled:
        raise cancelled

"""Gemini's Files API: a resumable upload, the file's state, and its removal."""

from urllib.parse import urlsplit

from msgspec import Struct

from ...net.messages import Request, Response
from ..replies import decode, malformed

CHUNK_BYTES = 8 << 20
_OWN_TYPES = {"video/quicktime": "video/mov"}


class _Problem(Struct):
    message: str = ""


class File(Struct, rename="camel"):
    name: str
    uri: str
    mime_type: str
    state: str = "PROCESSING"
    error: _Problem | None = None


class _Created(Struct):
    file: File


def start(name: str, size: int, media_type: str) -> Request:
    """We name the file, so that it can be deleted even if the reply to its last chunk never comes."""
    headers = {
        "X-Goog-Upload-Protocol": "resumable",
        "X-Goog-Upload-Command": "start",
        "X-Goog-Upload-Header-Content-Length": str(size),
        "X-Goog-Upload-Header-Content-Type": _OWN_TYPES.get(media_type, media_type),
    }
    return Request("POST", "/upload/v1beta/files", headers, json={"file": {"name": name}})


def upload_path(started: Response) -> str:
    """Without its host, or the bytes would pass by a gateway that the user set."""
    if not (url := started.headers.get("x-goog-upload-url")):
        raise malformed("no upload address")
    return urlsplit(url)._replace(scheme="", netloc="").geturl()


def chunk(url: str, data: bytes, offset: int, *, last: bool) -> Request:
    command = "upload, finalize" if last else "upload"
    headers = {"X-Goog-Upload-Command": command, "X-Goog-Upload-Offset": str(offset)}
    return Request("POST", url, headers, content=data)


def created(reply: Response) -> File:
    return decode(reply, _Created).file


def status(name: str) -> Request:
    return Request("GET", f"/v1beta/{name}")


def delete(name: str) -> Request:
    return Request("DELETE", f"/v1beta/{name}")

"""A stream on a server as a seekable file, so that a frame costs a few blocks and not the whole video."""

import asyncio
import io
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import IO, Any, Literal

from msgspec import Struct

from ...errors import Kind, WebpithError
from ...runtime import Runtime
from .listing import Stream, own_base, routed

_BLOCK = 1 << 18


class Remote(Struct, frozen=True):
    """Opened in a worker, which has no client of ours: its requests pass the guard at `gate`."""

    url: str
    headers: dict[str, str]
    gate: str

    def open(self, mode: Literal["rb"], /) -> IO[bytes]:
        return io.BufferedReader(_Ranges(self))


class _Ranges(io.RawIOBase):
    def __init__(self, remote: Remote) -> None:
        import httpx2

        self._client = httpx2.Client(proxy=remote.gate, timeout=None, follow_redirects=True)
        self._remote = remote
        self._block = lru_cache(maxsize=256)(self._download)
        self._position = self._size = 0
        self._failure: WebpithError | None = None
        self._block(0)

    def _download(self, index: int) -> bytes:
        import httpx2

        start = index * _BLOCK
        headers = {name.lower(): value for name, value in self._remote.headers.items()}
        headers |= {"range": f"bytes={start}-{start + _BLOCK - 1}", "accept-encoding": "identity"}
        if self._remote.url.startswith("http:"):
            headers["connection"] = "close"  # Outside a tunnel, the gate takes one request a connection.
        try:
            with self._client.stream("GET", self._remote.url, headers=headers) as reply:
                size = reply.headers.get("content-range", "").rpartition("/")[2]
                if reply.status_code != 206 or not size.isdecimal():
                    raise WebpithError(
                        f"YouTube refused the video's stream (HTTP {reply.status_code}). Update yt-dlp, "
                        "or download the video and fetch the file.",
                        Kind.BLOCKED,
                    )
                self._size = int(size)
                return next(reply.iter_bytes(_BLOCK + 1), b"")[:_BLOCK]
        except httpx2.HTTPError as error:
            raise WebpithError(
                f"The video's stream broke ({error}). A retry may help.", Kind.NETWORK
            ) from None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = (0, self._position, self._size)[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._failure or self._position >= self._size:
            return 0
        index, skip = divmod(self._position, _BLOCK)
        try:
            data = self._block(index)[skip : skip + len(buffer)]
        except WebpithError as error:
            # The decoder may swallow an error and go on with what it has, so `close` raises it.
            self._failure = error
            return 0
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        self._client.close()
        self._block.cache_clear()
        super().close()
        failure, self._failure = self._failure, None
        if failure:
            raise failure


@asynccontextmanager
async def reachable(rt: Runtime, stream: Stream) -> AsyncIterator[Remote]:
    """The stream as workers can open it, for the length of the block."""
    from ...net.gate import open_gate

    await asyncio.sleep(max(stream.ready_at - time.time(), 0))
    base = own_base(rt.config)
    async with open_gate(rt.http, [base] if base else []) as gate:
        try:
            yield Remote(routed(rt.config, stream.url), stream.headers, gate.url)
        except WebpithError as error:
            raise (gate.errors[0] if gate.errors else error) from None

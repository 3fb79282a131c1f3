"""Replies that real servers send, byte for byte."""

import asyncio
import gzip
import zlib

import brotli
import pytest

from webpith import Client, Kind, WebpithError

pytestmark = pytest.mark.anyio

TEXT = "".join(f"line {n} of the text\n" for n in range(3000))
BODY = TEXT.encode()
PACKED = gzip.compress(BODY)


def reply(body, *headers, status=b"200 OK", type=b"text/plain"):
    lines = [b"HTTP/1.1 " + status, b"Content-Type: " + type, b"Content-Length: %d" % len(body), *headers]
    return b"\r\n".join([*lines, b"Connection: close", b"", body])


def moved(location, *headers):
    return reply(b"", b"Location: " + location, *headers, status=b"302 Found")


@pytest.fixture
async def get(dns):
    """Fetches from a server that sends these replies in turn, and after them the request's own head."""
    replies = []

    async def answer(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        echo = reply(ascii(head).encode())
        writer.write(replies.pop(0).replace(b":PORT", b":%d" % port) if replies else echo)
        writer.close()

    async def fetch(*sent, url="http://127.0.0.1:PORT/"):
        replies[:] = sent
        return await web.fetch(url.replace("PORT", str(port)))

    dns({"*": "127.0.0.1"})
    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        async with Client({"ssrf": {"allowRanges": [f"127.0.0.1:{port}"]}}) as web:
            yield fetch


WHOLE = {
    "gzip by its old name": reply(PACKED, b"Content-Encoding: x-gzip"),
    "brotli unasked": reply(brotli.compress(BODY, quality=1), b"Content-Encoding: br"),
    "deflate with no header": reply(zlib.compress(BODY)[2:-4], b"Content-Encoding: deflate"),
    "a charset as the encoding": reply(BODY, b"Content-Encoding: UTF-8"),
    "HTTP/1.0 with no length": b"HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n" + BODY,
    "bare line feeds": b"HTTP/1.1 200\nContent-Type: text/plain\n\n" + BODY,
    "early hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + reply(BODY),
    "a long header": reply(BODY, b"X-Policy: " + b"a" * 90_000),
    "headers in Latin-1": reply(BODY, b'ETag: "\xe9"', b"X-City: Z\xfcrich"),
    "absurd times": reply(BODY, b"Age: " + b"9" * 400, b"Expires: Mon, 01 Jan 9999999999999 00:00:00 GMT"),
    "a range that is all": reply(
        BODY, b"Content-Range: bytes 0-%d/%d" % (len(BODY) - 1, len(BODY)), status=b"206 Partial"
    ),
}
PARTS = {
    "gzip cut short": reply(PACKED[:3000], b"Content-Encoding: gzip"),
    "junk after gzip": reply(PACKED + b"\n<!-- cached -->", b"Content-Encoding: gzip"),
    "a range unasked": reply(BODY[:100], b"Content-Range: bytes 0-99/5000", status=b"206 Partial"),
}
FAILURES = {
    "no content": (reply(b"", status=b"204 No Content"), Kind.UNREADABLE),
    "not modified, unasked": (reply(b"", status=b"304 Not Modified"), Kind.INVALID_RESPONSE),
    "a redirect to nowhere": (reply(b"Moved", status=b"302 Found"), Kind.INVALID_RESPONSE),
    "a status made up for bots": (reply(b"No", status=b"999 Denied"), Kind.BLOCKED),
    "gzip that is none": (reply(BODY, b"Content-Encoding: gzip"), Kind.INVALID_RESPONSE),
    "an unknown encoding": (reply(PACKED[2:], b"Content-Encoding: x", type=b"text/html"), Kind.UNREADABLE),
    "a header with no colon": (reply(BODY, b"garbage"), Kind.INVALID_RESPONSE),
    "two lengths": (reply(BODY, b"Content-Length: 5"), Kind.INVALID_RESPONSE),
    "headers over the limit": (reply(BODY, b"X-Policy: " + b"a" * 300_000), Kind.INVALID_RESPONSE),
}


@pytest.mark.parametrize("case", WHOLE)
async def test_the_text_arrives_whole(get, case):
    document = await get(WHOLE[case])
    assert (document.markdown, document.partial) == (TEXT, False)


@pytest.mark.parametrize("case", PARTS)
async def test_what_may_be_a_part_says_so_and_is_not_stored(get, case):
    document = await get(PARTS[case])
    assert document.partial and document.markdown and TEXT.startswith(document.markdown)
    assert (await get(reply(b"again"))).markdown == "again"


@pytest.mark.parametrize("case", FAILURES)
async def test_a_failure_is_no_page(get, case):
    sent, kind = FAILURES[case]
    with pytest.raises(WebpithError) as raised:
        await get(sent)
    assert raised.value.kind is kind and "retry may help" not in str(raised.value)


async def test_of_two_content_types_the_last_counts(get):
    document = await get(reply(b"<h1>Ferries</h1><p>They run.", b"Content-Type: text/html"))
    assert document.markdown == "# Ferries\n\nThey run."


async def test_a_malformed_content_type_is_not_repeated(get):
    document = await get(reply(b"\0\1\2", type=b"app/\x1b[31m" + b"x" * 3000))
    assert document.notes == ["Binary file, not read: application/octet-stream, 3 bytes."]


async def test_a_bare_304_leaves_a_page_as_short_lived_as_it_was(get):
    await get(reply(b"old", b'ETag: "1"', b"Cache-Control: no-cache"))
    assert (await get(reply(b"", status=b"304 Not Modified"))).markdown == "old"
    assert (await get(reply(b"new"))).markdown == "new"


@pytest.mark.parametrize(
    ("sent", "asked"),
    [
        (moved("/über uns?q=你".encode()), "GET /%C3%BCber%20uns?q=%E4%BD%A0 "),
        (moved(b"/\xfcber"), "GET /%FCber "),
        (moved(b"\\docs\\a?b\\c"), "GET /docs/a?b"),
        (moved("http://bücher.test:PORT/".encode()), "Host: xn--bcher-kva.test:"),
        (moved(b"/next", b"Set-Cookie: city=Z\xfcrich"), r"Cookie: city=Z\xfcrich"),
        (moved(b"/next", "Set-Cookie: city=Łódź".encode()), r"Cookie: city=\xc5\x81\xc3\xb3d\xc5\xba"),
    ],
)
async def test_a_redirect_is_followed_as_a_browser_would(get, sent, asked):
    assert asked in (await get(sent)).markdown


@pytest.mark.parametrize(
    ("url", "asked"),
    [
        ("http://BÜCHER.test:PORT/ü", "Host: xn--bcher-kva.test:"),
        ("http://my_host.test:PORT/", "Host: my_host.test:"),
        ("http://a.test:PORT\\docs\\b", "GET /docs/b "),
        ("http://a.test:PORT\\@b.test/", "Host: a.test:"),
        ("http:/a.test:PORT/b", "GET /b "),
        ("//a.test:PORT/b", "GET /b "),
        ("http://me:p@ss@a.test:PORT/", "Basic bWU6cEBzcw=="),
    ],
)
async def test_an_address_is_read_as_a_browser_would(get, url, asked):
    assert asked in (await get(url=url)).markdown

import asyncio
import gzip
import itertools
import logging
import ssl
import traceback

import pytest
import trustme

from tests.support.server import Reply, closed_port, redirect
from webpith import Client, Kind, WebpithError
from webpith.net.http import BODY_LIMIT
from webpith.net.messages import Request

pytestmark = pytest.mark.anyio


def text(body, status=200, **headers):
    return Reply(
        body, status, {name.replace("_", "-"): value for name, value in headers.items()}, "text/plain"
    )


async def fetch(url, settings=None, **arguments):
    async with Client(settings) as web:
        return await web.fetch(url, **arguments)


async def failure(url, settings=None):
    with pytest.raises(WebpithError) as caught:
        await fetch(url, settings)
    return caught.value


@pytest.mark.parametrize(("route", "stage"), [("hang", "waiting for"), ("drip", "downloading from")])
async def test_one_deadline_ends_a_stalled_call_and_names_its_stage(site, route, stage):
    error = await failure(site.add("/", getattr(site, route)), {"timeoutSeconds": 1})
    assert error.kind is Kind.TIMEOUT
    assert f"while {stage} 127.0.0.1" in str(error)


async def test_cancelling_closes_the_connection(site):
    closed = asyncio.Event()
    loop = asyncio.get_running_loop()

    def endless(seen):
        try:
            yield from site.drip().body
        finally:
            loop.call_soon_threadsafe(closed.set)

    async with Client() as web:
        call = asyncio.create_task(web.fetch(site.add("/", lambda seen: Reply(endless(seen)))))
        while not site.seen:
            await asyncio.sleep(0.01)
        call.cancel()
        await asyncio.wait_for(closed.wait(), 20)
        assert call.cancelled()


async def test_a_fake_ip_resolver_gives_the_vpn_advice(dns):
    dns({"*": "198.18.0.9"})
    assert "VPN" in str(await failure("https://example.org/"))


async def test_a_name_that_resolves_to_loopback_is_refused_before_any_request(serve, dns):
    dns({"rebind.test": "127.0.0.1"})
    server = serve()
    error = await failure(f"http://rebind.test:{server.port}/")
    assert f"WEBPITH_ALLOW=rebind.test:{server.port}" in str(error)
    assert not server.connections


async def test_every_hop_is_guarded(site, serve):
    other = serve()
    site["/ok"] = text("fine")
    assert (await fetch(site.url + "/ok")).markdown == "fine"
    assert (await failure(site.add("/out", redirect(other.url)))).kind is Kind.GUARDED
    assert (await failure(site.add("/file", redirect("file:///etc/hostname")))).kind is Kind.GUARDED
    assert not other.connections


async def test_a_trusted_endpoint_opens_nothing_else(serve, runtime):
    endpoint, other = serve(), serve()
    endpoint["/"], endpoint["/out"] = "fine", redirect(other.url)
    http = runtime().http
    assert (await http.send(Request("GET", endpoint.url), trusted=True)).ok
    for url, trusted in ((endpoint.url, False), (endpoint.url + "/out", True)):
        with pytest.raises(WebpithError, match="not a public address"):
            await http.send(Request("GET", url), trusted=trusted)
    assert not other.connections


async def test_no_header_or_body_crosses_an_origin(site, serve, runtime):
    first = serve()
    first["/"], site["/"] = redirect(site.url, 307), "fine"
    http = runtime().http
    await http.send(Request("GET", first.url, {"X-Api-Key": "test-key-123"}), trusted=True)
    with pytest.raises(WebpithError, match="another origin"):
        await http.send(Request("POST", first.url, json={"api_key": "test-key-123"}), trusted=True)
    assert first.seen[0].headers["X-Api-Key"] == "test-key-123"
    assert [seen.method for seen in site.seen] == ["GET"]
    assert "test-key-123" not in str(site.seen[0].headers)


async def test_secrets_reach_no_result_log_traceback_or_stored_file(site, home, monkeypatch, caplog):
    monkeypatch.setenv("EXA_API_KEY", "test-key-123")
    caplog.set_level(logging.DEBUG)
    site["/echo"] = lambda seen: text(f"# You sent {seen.target}", X_Echo=seen.target)
    url = f"http://me:hunter2-pass@{site.host}/echo?key=test-key-123"
    async with Client() as web:
        shown = await web.read(url) + repr(await web.fetch(url))
    shown += "".join(
        traceback.format_exception(await failure("http://me:hunter2-pass@[bad/?key=test-key-123"))
    )
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert site.seen[0].headers["Authorization"].startswith("Basic ")
    assert "You sent" in shown and b"You sent" in stored
    for secret in ("test-key-123", "hunter2-pass"):
        assert secret not in shown + caplog.text and secret.encode() not in stored


async def test_we_send_our_own_identity_and_ordinary_headers(site):
    await fetch(site.add("/a", text("x")))
    await fetch(site.add("/b", text("x")), {"userAgent": "Mine/1"})
    assert "webpith/" in site.seen[0].headers["User-Agent"]
    assert all(site.seen[0].headers[name] for name in ("Accept", "Accept-Language", "Accept-Encoding"))
    assert site.seen[1].headers["User-Agent"] == "Mine/1"
    error = await failure(site.add("/no", text("no", 403)))
    assert (error.kind, error.status) == (Kind.BLOCKED, 403) and "site refused" in str(error)


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
def tls_site(serve, authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server = serve(tls=context)
    server["/"] = text("over TLS")
    return server


async def test_each_failure_has_its_own_message(site, tls_site, monkeypatch):
    monkeypatch.setenv("WEBPITH_ALLOW", "127.0.0.1/32")
    site["/busy"] = text("slow down", 429, Retry_After="600")
    expected = {
        "https://no-such-name.test/": "Unknown host name",
        f"http://127.0.0.1:{closed_port()}/": "Connection refused",
        tls_site.url: "SSL_CERT_FILE",
        site.url + "/missing": "search for the page",
        site.url + "/busy": "Retry after 600 s",
    }
    for url, words in expected.items():
        message = str(await failure(url))
        assert words in message and "retry" in message.lower()


async def test_a_short_retry_after_is_waited_for(site):
    replies = iter([text("wait", 503, Retry_After="0"), text("now")])
    assert (await fetch(site.add("/", lambda seen: next(replies)))).markdown == "now"


async def test_a_private_authority_is_trusted_through_ssl_cert_file(
    tls_site, authority, monkeypatch, tmp_path
):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("WEBPITH_ALLOW", tls_site.host)
    assert (await fetch(tls_site.url)).markdown == "over TLS"
    assert "not trusted" in str(await failure(f"https://localhost:{tls_site.port}/"))


async def test_endless_and_exploding_bodies_stop_at_the_cap(site):
    site["/endless"] = lambda seen: text(itertools.repeat(b"x" * 65536))
    site["/bomb"] = text(gzip.compress(b"x" * (BODY_LIMIT * 3), 1), Content_Encoding="gzip")
    for path in ("/endless", "/bomb"):
        error = await failure(site.url + path)
        assert error.kind is Kind.TOO_LARGE and "20 MB" in str(error)


@pytest.mark.parametrize("padding", [0, 5000])
async def test_a_cut_body_is_marked_partial_and_not_stored(site, padding):
    def half():
        yield "the first half" + "." * padding
        raise ConnectionError

    url = site.add("/", lambda seen: text(half()))
    document = await fetch(url)
    assert document.partial and "Partial" in document.notes[0]
    assert document.markdown.startswith("the first half")
    site["/"] = text("the whole")
    assert (await fetch(url)).markdown == "the whole"


async def test_the_target_gets_the_path_and_query_as_written(site):
    site["/list"] = text("x")
    await fetch(site.url + "/list?ids[]=1&q=a%2Fb&x=a+b,c")
    assert [seen.target for seen in site.seen] == ["/list?ids[]=1&q=a%2Fb&x=a+b,c"]


async def test_connections_are_reused(site):
    async with Client() as web:
        for number in range(3):
            await web.fetch(site.add(f"/{number}", text("x" * 5000)))
    assert len(site.connections) == 1


async def test_a_cookie_set_on_a_redirect_lasts_for_that_call_alone(site):
    site["/gate"] = lambda seen: (
        text("in") if seen.headers["Cookie"] else redirect("/gate", **{"Set-Cookie": "a=1"})
    )
    async with Client() as web:
        assert (await web.fetch(site.url + "/gate")).markdown == "in"
        await web.fetch(site.add("/other", text("x")))
    assert site.seen[-1].headers["Cookie"] is None


@pytest.mark.parametrize("hops", [10, 11])
async def test_redirects_are_bounded(site, hops):
    site["*"] = lambda seen: (
        text("end") if seen.path == f"/{hops}" else redirect(f"/{int(seen.path[1:]) + 1}")
    )
    if hops == 10:
        assert (await fetch(site.url + "/0")).url == site.url + "/10"
    else:
        assert "More than 10 redirects" in str(await failure(site.url + "/0"))

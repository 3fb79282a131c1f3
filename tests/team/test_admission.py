import asyncio
import json

import httpx2
import pytest

from tests.team.serving import LEGACY, MODERN, fetching, post, request, result_of, team_server
from webpith.errors import Kind, WebpithError
from webpith.mcp.admission import MAX_BODY_BYTES, Admission
from webpith.mcp.http import listening_address

TOKEN = "a-long-team-secret"
SIGNED = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def team():
    with team_server("--allow-host", "https://Web.Example.org/mcp", WEBPITH_TOKEN=f"{TOKEN}\n") as server:
        yield server


@pytest.mark.parametrize("era", [MODERN, LEGACY])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (SIGNED, 200),
        ({"Authorization": f"bearer  {TOKEN}"}, 200),
        ({}, 401),
        ({"Authorization": "Bearer"}, 401),
        ({"Authorization": f"Bearer {TOKEN[:-1]}"}, 401),
        ({"Authorization": f"Basic {TOKEN}"}, 401),
        ({"Authorization": "Bearer é".encode()}, 401),
        (SIGNED | {"Host": "web.example.org:8443"}, 200),
        (SIGNED | {"Host": "192.0.2.7:8000"}, 200),
        (SIGNED | {"Host": "[::1]:8000"}, 200),
        (SIGNED | {"Host": "other.example"}, 421),
        (SIGNED | {"Host": "localhost.other.example"}, 421),
        (SIGNED | {"Host": "other.example@localhost"}, 421),
        (SIGNED | {"Origin": "http://localhost:6274"}, 200),
        (SIGNED | {"Origin": "https://web.example.org"}, 200),
        (SIGNED | {"Origin": "https://other.example"}, 403),
        (SIGNED | {"Origin": "http://192.0.2.7"}, 403),
        (SIGNED | {"Origin": "null"}, 403),
    ],
)
def test_token_host_and_origin_decide(team, era, headers, status):
    response = post(team.url, request("tools/list", era=era, **headers))
    assert response.status_code == status
    assert ("web_search" in response.text) == (status == 200)
    assert "mcp-session-id" not in response.headers
    assert TOKEN not in response.text + team.log


def test_health_needs_no_token_and_other_paths_name_the_endpoint(team):
    root = team.url.removesuffix("/mcp")
    assert httpx2.get(f"{root}/health", headers={"Host": "probe"}, verify=False).json() == {"status": "ok"}
    missing = post(f"{root}/sse", request("tools/list"))
    assert missing.status_code == 404 and "/mcp" in missing.text
    assert post(f"{team.url}/", request("tools/list", **SIGNED)).status_code == 200


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("over", "status"), [(0, 200), (1, 413)])
def test_the_limit_on_a_body(team, chunked, over, status):
    sending = request("tools/list", **SIGNED)
    body = json.dumps(sending["json"]).encode().ljust(MAX_BODY_BYTES + over)
    headers = sending["headers"] | {"Content-Type": "application/json"}
    reply = post(team.url, {"content": iter([body]) if chunked else body, "headers": headers})
    assert reply.status_code == status


def test_local_files_are_not_read(team, tmp_path):
    (file := tmp_path / "paper.pdf").write_bytes(b"%PDF-1.4 private words")
    for target in (str(file), file.as_uri(), str(tmp_path)):
        sending = fetching(target)
        sending["headers"] |= SIGNED
        result = result_of(post(team.url, sending))
        assert result["isError"] and "Failed (guarded)" in result["content"][0]["text"]


@pytest.mark.parametrize("text", ["0.0.0.0:8000", "[::]:8000", "192.0.2.7:80", "web.example.org:80"])
def test_listening_beyond_loopback_needs_a_token(text):
    with pytest.raises(WebpithError, match="WEBPITH_TOKEN") as refusal:
        listening_address(text, "")
    assert refusal.value.kind is Kind.CONFIG
    assert listening_address(text, TOKEN)[1] == int(text.rpartition(":")[2])


def test_addresses_as_people_write_them():
    for text in ("8000", ":8000", " 127.0.0.1:8000", "http://127.0.0.1:8000/mcp"):
        assert listening_address(text, "") == ("127.0.0.1", 8000)
    assert listening_address("[::1]:1", "") == ("::1", 1)
    for text in ("localhost", "127.0.0.1:99999", "::1:80", "https://localhost:443", ""):
        with pytest.raises(WebpithError, match="HOST:PORT"):
            listening_address(text, "")


@pytest.mark.anyio
async def test_a_body_that_never_ends_gives_up_its_place(monkeypatch):
    monkeypatch.setattr("webpith.mcp.admission.BODY_SECONDS", 0.05)
    statuses = []

    async def slow_app(scope, receive, send):
        await receive()
        await asyncio.sleep(0.1)
        await send({"status": 200})

    async def send(message):
        statuses.append(message.get("status"))

    async def whole_body():
        return {"type": "http.request"}

    admission = Admission(slow_app, token="", hosts=[], max_requests=1)
    scope = {"type": "http", "path": "/mcp", "headers": [(b"host", b"localhost")]}
    await admission(scope, asyncio.Event().wait, send)
    await admission(scope, whole_body, send)
    assert list(filter(None, statuses)) == [408, 200]

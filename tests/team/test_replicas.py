"""The nginx configuration of the docs, in front of two servers that share nothing."""

import re
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.faces import call
from tests.support.processes import wait_until
from tests.support.server import Reply, closed_port
from tests.team.serving import team_server

DOCS = Path(__file__).parents[2] / "docs" / "team-server.md"
PAGE = "\n\n".join(
    f"Paragraph {n} says its own thing, at some length, about item {n * 7}." for n in range(300)
)


def start_nginx(folder, port, replicas):
    block = re.search(r"```nginx\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    for documented, real in zip((8080, 8001, 8002), (port, *replicas), strict=True):
        block = block.replace(f"127.0.0.1:{documented};", f"127.0.0.1:{real};")
    temporary = "".join(f"{n}_temp_path {n};" for n in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {temporary} {block} }}")
    return subprocess.Popen([needs(program="nginx"), "-p", folder, "-c", "nginx.conf", "-e", "error.log"])


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.system
@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_paged_fetch_survives_the_death_of_a_replica(site, tmp_path, mode):
    from mcp import Client

    url, port = site.add("/long.txt", Reply(PAGE, type="text/plain")), closed_port()
    with ExitStack() as stack:
        replicas = [stack.enter_context(team_server(WEBPITH_ALLOW=site.host)) for _ in range(2)]
        nginx = stack.enter_context(start_nginx(tmp_path, port, [each.port for each in replicas]))
        stack.callback(nginx.terminate)
        wait_until(lambda: listens(port))
        slices, more = [], {}
        async with Client(f"http://127.0.0.1:{port}/mcp", mode=mode) as client:
            while True:
                reply = await call(client, "web_fetch", url=url, tokens=500, **more)
                body, _, last = reply.partition("\n")[2].rpartition("\n⟫")
                slices.append(body)
                if "continue" not in last:
                    break
                more = {"offset": int(re.search(r"offset=(\d+)", last)[1])}
                more["rev"] = re.search(r'rev="(\w+)"', last)[1]
                if len(slices) == 6:
                    assert len(site.seen) == 2, "each replica read the page for itself"
                    replicas[0].process.kill()
                    replicas[0].process.wait()
    assert len(slices) >= 12
    assert " ".join(slices).split() == PAGE.split()

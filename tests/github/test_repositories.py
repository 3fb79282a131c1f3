import asyncio
import os
import re
import shlex
import ssl
import threading
from pathlib import Path

import pytest
import trustme

from tests.standins.github import TOKEN, GitHub
from tests.support.faces import call, cli, mcp_client
from tests.support.pdfs import pdf, text
from tests.support.server import redirect
from webpith.errors import Kind, WebpithError
from webpith.runtime import Access
from webpith.sources.github.links import Link, parse_link

pytestmark = pytest.mark.anyio
README = "# Tools\n\n" + "".join(f"Paragraph {n} of the guide.\n\n" for n in range(1500)) + "The last word."
RETRY = "def backoff(n):\n    # Retries wait twice as long.\n    return min(2**n, MAX_DELAY)\n"
FILES = {
    "README.md": README,
    "src/net/retry.py": RETRY,
    "src/app.py": "print('hello')\n",
    "index.html": "<p>Hi",
}
LINES = "".join(f"  line {n}\r\n" for n in range(1, 31))
NO_CLONES = {"githubClone": {"enabled": False}}


@pytest.fixture
def tools(github):
    return github.add("acme/tools", FILES)


def clone_of(document):
    return Path(re.search("Local clone: (.*)", document.markdown)[1])


def clones(home):
    return sorted(path.name for path in home.glob("clones/*/*"))


async def failure(fetching):
    with pytest.raises(WebpithError) as caught:
        await fetching
    return caught.value


async def test_the_root_gives_tree_readme_and_a_shallow_private_clone(get, tools):
    tools.commit({"new.txt": "new"})
    document = await get("acme/tools.git")
    assert "src/net/retry.py\n" in document.markdown and document.markdown.endswith(README)
    folder = clone_of(document)
    assert (folder / "src/net/retry.py").read_text() == RETRY
    assert (folder / ".git/shallow").exists() and folder.parent.stat().st_mode & 0o077 == 0


async def test_a_file_link_on_a_branch_with_a_slash_gives_its_lines_without_a_clone(get, github, tools, home):
    tools.commit({"docs/read me.md": LINES}, "fix/login")
    url = "https://github.com/acme/tools/blob/fix/login/docs/read%20me.md?plain=1#L10-L20"
    assert (await get(url)).markdown == "".join(f"  line {n}\r\n" for n in range(10, 21))
    assert not github.fetches()
    shown = cli("fetch", url, "--tokens", 500).stdout
    assert "Lines 10-20 of 30" in shown and "anchor" not in shown and "line 21" not in shown
    assert "the file has 30" in str(await failure(get(url.replace("L10-L20", "L40"))))


@pytest.mark.parametrize("settings", [None, NO_CLONES])
async def test_branches_tags_and_commit_ids(get, tools, settings):
    sha = tools.commit({"src/fix.py": "fixed"}, "fix/login")
    tools.git("tag", "-a", "-m", "One", "v/1", sha)
    for ref in ("fix/login", "refs/heads/fix/login", "v/1", sha[:8], sha):
        listing = (await get(f"acme/tools/tree/{ref}/src", settings)).markdown
        assert "app.py\nfix.py\nnet/retry.py" in listing
    assert "fix.py" not in (await get("acme/tools/tree/main/src", settings)).markdown
    assert "no branch, tag or commit" in str(await failure(get("acme/tools/tree/fix/other/src", settings)))
    assert "Similar: src/net/retry.py" in str(await failure(get("acme/tools/blob/main/retry.py", settings)))


async def test_files_are_exact_and_other_kinds_are_read_as_such(get, tools):
    tools.commit(
        {"a.pdf": pdf([text(72, 700, "One")], [text(72, 700, "Two")]), "a.zip": b"PK\3\4" + bytes(5000)}
    )
    assert (await get("https://raw.githubusercontent.com/acme/tools/main/index.html")).markdown == "<p>Hi"
    assert (await get("acme/tools/blob/main/a.pdf", pages="2")).markdown == "[Page 2]\n\nTwo"
    assert "application/zip, 5,004 bytes" in (await get("acme/tools/blob/main/a.zip")).notes[0]
    assert "retry.py" in (await get("acme/tools/blob/main/src/net")).markdown


@pytest.mark.parametrize("settings", [{}, NO_CLONES])
async def test_a_query_gives_passages_that_cite_their_file_and_can_be_read_on(tools, write_config, settings):
    write_config(**settings)
    shown = cli(
        "fetch", "github.com/acme/tools", "--query", "how long do retries wait?", "--tokens", 400
    ).stdout
    assert re.search(r"⟫ @\d+-\d+ · src/net/retry.py", shown) and "min(2**n, MAX_DELAY)" in shown
    start, revision = re.search(r"@(\d+)", shown)[1], re.search(r"--rev (\w+)", shown)[1]
    onward = cli("fetch", "github.com/acme/tools", "--offset", start, "--rev", revision).stdout
    assert "MAX_DELAY" in onward and "changed" not in onward


async def test_a_long_readme_is_readable_to_its_end_over_mcp(github, tools):
    async with mcp_client() as client:
        first = await call(client, "web_fetch", url="https://github.com/acme/tools")
        requests = len(github.seen)
        last = await call(client, "web_fetch", url="https://github.com/acme/tools", offset=len(README) - 100)
    assert "Local clone" in first and "The last word." in last and len(github.seen) == requests


async def test_a_clone_is_shared_and_renewed_only_when_its_ref_has_moved(get, github, tools, home):
    first, _ = await asyncio.gather(get("acme/tools"), get("acme/tools"))
    fetches = github.fetches()
    await get("acme/tools/tree/main/src")
    assert clone_of(await get("acme/tools", fresh=True)) == clone_of(first) and github.fetches() == fetches
    tools.commit({"src/net/new.py": "new"})
    os.utime(clone_of(first) / ".git/webpith.json", (0, 0))
    assert "new.py" in (await get("acme/tools/tree/main/src/net")).markdown
    assert len(clones(home)) == 1 and clone_of(await get("acme/tools")).is_dir()


async def test_the_oldest_clone_makes_room(get, github, home):
    for name in "abc":
        github.add(f"acme/{name}", {"data": os.urandom(200_000)})
        await get(f"acme/{name}", {"githubClone": {"maxCacheSizeMB": 1}})
    assert [name[:6] for name in clones(home)] == ["acme+b", "acme+c"]


async def test_a_large_repository_is_viewed_through_the_api_unless_forced(get, github, tools):
    tools.size_kb, tools.truncated = 400 * 1024, True
    document = await get("acme/tools")
    assert "forceClone" in document.notes[0] and document.markdown.endswith(README) and not github.fetches()
    assert "retry.py" in (await get("acme/tools/tree/main/src/net")).markdown
    assert clone_of(await get("acme/tools", force_clone=True)).is_dir()


async def test_git_works_on_and_watches_the_size_when_the_api_is_spent(get, github, tools, home):
    github.calls_left = 0
    github.add("acme/big", {"data": os.urandom(300_000)})
    error = await failure(get("acme/big", {"githubClone": {"maxRepoSizeMB": 0.1}}))
    assert error.kind is Kind.TOO_LARGE and not clones(home)
    assert clone_of(await get("acme/tools")).is_dir()


async def test_without_git_the_api_serves(get, tools, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    document = await get("acme/tools")
    assert document.notes == ["Not cloned: git is not installed."] and document.markdown.endswith(README)


async def test_an_empty_repository_says_so(get, github, home):
    github.add("acme/empty")
    assert "empty" in str(await failure(get("acme/empty"))) and not clones(home)


async def test_a_private_repository_asks_nobody_and_says_how_to_sign_in(
    get, github, home, monkeypatch, tmp_path
):
    github.add("acme/secret", FILES, private=True)
    (asker := tmp_path / "ask").write_text(f"#!/bin/sh\ntouch {shlex.quote(str(tmp_path))}/asked\n")
    asker.chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(asker))
    (home.parent / ".gitconfig").write_text(f"[credential]\nhelper = {asker}\n")
    error = await failure(get("acme/secret"))
    assert error.kind is Kind.AUTH and "gh auth login" in str(error)
    assert not (tmp_path / "asked").exists() and not clones(home)


@pytest.mark.parametrize("through", ["variable", "gh"])
async def test_a_token_opens_it_for_the_owner_alone_and_is_kept_nowhere(
    get, github, home, monkeypatch, tmp_path, through
):
    github.add("acme/secret", FILES, private=True)
    if through == "gh":
        (tmp_path / "gh").write_text(f"#!/bin/sh\necho {TOKEN}\n")
        (tmp_path / "gh").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    else:
        monkeypatch.setenv("GH_TOKEN", TOKEN)
    for path in ("acme/secret/blob/main/README.md", "acme/secret"):
        document = await get(path)
        assert "The last word." in document.markdown
        error = await failure(get(path, access=Access.REMOTE, offset=5, rev=document.revision))
        assert "public repositories only" in str(error)
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert TOKEN.encode() not in stored and b"Authorization" not in stored


async def test_a_remote_caller_sees_no_local_path(get, tools, home):
    await get("acme/tools")
    for query in (None, "retries"):
        assert str(home) not in repr(await get("acme/tools", access=Access.REMOTE, query=query))


async def test_a_stale_token_does_not_close_public_repositories(get, tools, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "ghp_expired0123456789")
    document = await get("acme/tools")
    assert document.markdown.endswith(README) and "Read without the token" in document.notes[0]


@pytest.mark.parametrize("ending", ["timeout", "cancel"])
async def test_a_stalled_clone_leaves_no_process_and_no_folder(get, github, tools, home, ending):
    asked = threading.Event()
    github["/acme/tools.git/git-upload-pack"] = lambda seen: asked.set() or github.hang()
    seconds = 1 if ending == "timeout" else 30
    fetching = asyncio.ensure_future(get("acme/tools", {"githubClone": {"cloneTimeoutSeconds": seconds}}))
    if ending == "timeout":
        assert "The clone took more than 1 s" in (await fetching).notes[0]
    else:
        assert await asyncio.to_thread(asked.wait, 30)
        fetching.cancel()
        await asyncio.wait([fetching])
    running = os.popen("ps -A -ww -o args").read()
    assert github.host not in running and not clones(home)


async def test_links_lead_nowhere_and_filters_do_not_run(get, github, home, tmp_path):
    (tmp_path / "outside").write_text("the harbour master's password")
    (home.parent / ".gitconfig").write_text(f'[filter "x"]\nsmudge = touch {tmp_path}/ran\n')
    links = {"README.md": tmp_path / "outside", "up": tmp_path, "docs/README.md": Path("../guide.md")}
    github.add("acme/links", links | {".gitattributes": "* filter=x", "guide.md": "A guide."})
    root = await get("acme/links")
    assert "README.md (link)" in root.markdown and "harbour" not in root.markdown
    assert "harbour master" not in (await get("acme/links", query="harbour password")).markdown
    assert (await failure(get("acme/links/tree/main/up/outside"))).kind is Kind.NOT_FOUND
    assert (await get("acme/links/tree/main/docs")).markdown.endswith("A guide.")
    assert (
        not any(path.is_symlink() for path in clone_of(root).rglob("*")) and not (tmp_path / "ran").exists()
    )


async def test_git_over_tls_trusts_the_users_certificates(get, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with GitHub(tmp_path / "secure", tls) as secure:
        secure.add("acme/tools", FILES)
        monkeypatch.setenv("GITHUB_BASE_URL", secure.url)
        assert "certificate" in str(await failure(get("acme/tools")))
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        monkeypatch.delenv("GIT_SSL_CAINFO", raising=False)
        document = await get("acme/tools")
        assert document.notes == [] and clone_of(document).is_dir()


async def test_git_is_not_led_past_the_guard(get, github, tools, serve):
    other = serve()
    github["/acme/tools.git/info/refs"] = redirect(
        f"{other.url}/acme/tools.git/info/refs?service=git-upload-pack"
    )
    assert "not a public address" in (await get("acme/tools")).notes[0] and not other.connections


@pytest.mark.parametrize(
    ("path", "link"),
    [
        ("www.github.com/a/b/?tab=readme#usage", Link("tree", "a/b")),
        ("github.com/a/b/blame/v1/x%20y.c", Link("blob", "a/b", ("v1", "x y.c"))),
        ("github.com/a/b/pull/7/files", Link("issue", "a/b", ("7",))),
        ("github.com/a/b/pull/7/commits/abc1234", Link("commit", "a/b", ("abc1234",))),
        ("github.com/a/b/commit/abc1234.patch", Link("commit", "a/b", ("abc1234",))),
        *((f"github.com/{page}", None) for page in ("a", "topics/git", "a/b/wiki", "a/b/issues", "-a/b")),
        ("github.com/a/b/blob/main/%2e%2e/%2e%2e/%2e%2e/c/d", None),
        ("docs.github.com/en/rest", None),
    ],
)
def test_addresses(path, link):
    assert parse_link(f"https://{path}") == link


async def test_mode_raw_gives_a_file_verbatim_and_asks_the_chosen_host_for_a_page(get, github, tools):
    assert (await get("acme/tools/blob/main/index.html", mode="raw")).markdown == "<p>Hi"
    assert (await get("acme/tools/blob/main/src/net/retry.py", mode="raw")).markdown == RETRY
    page = await get("acme/tools/issues/1", {"ssrf": {"allowRanges": [github.host]}}, mode="raw")
    assert page.url == f"{github.url}/acme/tools/issues/1"

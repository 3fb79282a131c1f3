import pytest

from tests.support.faces import cli
from tests.support.server import Reply
from webpith.errors import Kind, WebpithError

pytestmark = pytest.mark.anyio
API = "/repos/acme/tools"
CHANGE = {
    "filename": "a.py",
    "status": "modified",
    "additions": 1,
    "deletions": 1,
    "patch": "@@ -1 +1 @@\n-a\n+b",
}


def post(number, body, **more):
    time = f"2026-01-01T{number // 60:02}:{number % 60:02}:00Z"
    return {"id": number, "body": body, "user": {"login": f"user{number}"}, "created_at": time, **more}


@pytest.fixture(autouse=True)
def issue(github):
    github.add("acme/tools")
    bodies = [
        "Set pool_size=4 to fix it." if n == 120 else f"Same here, on machine {n}." for n in range(1, 131)
    ]
    github.api[f"{API}/issues/5"] = post(0, "It hangs.", title="Hang at start", state="closed", comments=130)
    github.api[f"{API}/issues/5/comments"] = [post(n, body) for n, body in enumerate(bodies, 1)]


async def test_an_issue_has_state_body_and_every_comment(get):
    document = await get("acme/tools/issues/5")
    assert "closed" in document.markdown[:80] and "It hangs." in document.markdown and not document.notes
    assert [h.text.split()[1] for h in document.headings[1:]] == [str(n) for n in range(1, 131)]
    url = "https://github.com/acme/tools/issues/5"
    for arguments in ([url, "--find", "pool_size"], [f"{url}#issuecomment-120"]):
        shown = cli("fetch", *arguments, "--tokens", 200).stdout
        assert "Comment 120 by user120" in shown and "Set pool_size=4" in shown


async def test_comments_that_could_not_be_had_are_counted_and_not_stored(get, github):
    github.calls_left = 2
    document = await get("acme/tools/issues/5")
    assert (
        document.partial
        and "Only 100 of 130 comments" in document.notes[0]
        and "GH_TOKEN" in document.notes[0]
    )
    github.calls_left = 10
    assert "pool_size" in (await get("acme/tools/issues/5")).markdown


async def test_with_the_limit_spent_the_web_page_serves_or_the_wait_is_named(get, github, monkeypatch):
    github.calls_left = 0
    with pytest.raises(WebpithError, match="Retry in 30 min") as caught:
        await get("acme/tools/issues/5")
    assert caught.value.kind is Kind.QUOTA
    monkeypatch.setenv("WEBPITH_ALLOW", github.host)
    github["/acme/tools/issues/5"] = "<h1>Hang at start</h1><p>It hangs.</p>"
    document = await get("acme/tools/issues/5")
    assert "It hangs." in document.markdown and "may leave comments" in document.notes[-1]


async def test_a_pull_request_has_reviews_comments_on_lines_and_its_diff(get, github):
    line = {"path": "a.py", "line": 1, "diff_hunk": "@@ -1 +1 @@\n-a\n+b"}
    github.api |= {
        f"{API}/issues/6": post(0, None, title="Use b", state="closed", comments=1, pull_request={}),
        f"{API}/issues/6/comments": [post(2, "Thanks.", user=None)],
        f"{API}/pulls/6": {"merged": True, "base": {"ref": "main"}, "head": {"ref": "b"}, "changed_files": 2},
        f"{API}/pulls/6/reviews": [post(1, "", state="COMMENTED"), post(9, "Good.", state="APPROVED")],
        f"{API}/pulls/6/comments": [
            post(1, "Why b?", **line),
            post(3, "It is faster.", in_reply_to_id=1, **line),
        ],
        f"{API}/pulls/6/files": [CHANGE, {"filename": "logo.png", "status": "added"}],
    }
    markdown = (await get("acme/tools/pull/6/files")).markdown
    parts = [
        "merged · b into main",
        "a.py:1",
        "Why b?",
        "It is faster.",
        "ghost",
        "(approved)",
        "### a.py",
        "no diff",
    ]
    places = [markdown.index(part) for part in parts]
    assert places == sorted(places)


async def test_a_commit_has_its_message_and_diff(get, github):
    message = {"message": "Use b\n\nIt is faster.", "author": {"name": "dev", "date": "2026-02-03T00:00:00Z"}}
    github.api[f"{API}/commits/abc1234"] = {"sha": "abc1234" + "0" * 33, "commit": message, "files": [CHANGE]}
    document = await get("acme/tools/commit/abc1234")
    assert "It is faster." in document.markdown and document.published == "2026-02-03"
    assert document.markdown.endswith("```diff\n@@ -1 +1 @@\n-a\n+b\n```")


async def test_releases_one_by_one_and_in_pages(get, github):
    releases = [{"tag_name": f"v{n}", "body": f"Notes on {n}."} for n in range(12, 0, -1)]
    asset = {"name": "a.zip", "browser_download_url": "https://example.org/a.zip", "size": 9}
    github.api[f"{API}/releases"] = releases
    github.api[f"{API}/releases/latest"] = github.api[f"{API}/releases/tags/v12"] = releases[0] | {
        "assets": [asset]
    }
    for path in ("latest", "tag/v12"):
        assert "https://example.org/a.zip" in (await get(f"acme/tools/releases/{path}")).markdown
    first = await get("acme/tools/releases")
    assert "Notes on 3." in first.markdown and "Notes on 2." in (await get(first.next_page)).markdown


async def test_a_gist_has_its_files_whole(get, github):
    name = "aa5a315d61ae9438b18d"
    github["/gist/long"] = Reply("start and end", type="text/plain")
    long = {"content": "start", "truncated": True, "raw_url": f"{github.url}/gist/long"}
    github.api[f"/gists/{name}"] = {"files": {"run.sh": {"content": "make\n"}, "long.txt": long}}
    document = await get(f"https://gist.github.com/someone/{name}")
    assert document.markdown == "## run.sh\n\n```sh\nmake\n```\n\n## long.txt\n\nstart and end"
    assert document.markdown.startswith("## long.txt", document.anchors["file-long-txt"])


async def test_a_reply_of_another_shape_is_an_error(get, github):
    github.api[f"{API}/issues/5"] = "<html>Unicorn!</html>"
    with pytest.raises(WebpithError) as caught:
        await get("acme/tools/issues/5")
    assert caught.value.kind is Kind.INVALID_RESPONSE

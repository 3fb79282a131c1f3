"""Commits, releases and gists."""

import re

from ...errors import WebpithError
from ...model.document import Document
from ...net.messages import Request
from ...providers.replies import decode
from .files import write_file
from .hub import Hub, has_next
from .links import Link
from .shapes import Commit, Gist, GistFile, Post, Release
from .threads import gather_list, write_changes, write_posts
from .writer import Writer

_MOST_CHANGES = 3000
_RELEASES_A_PAGE = 10  # As on the site, so that `?page=2` means the same.


async def read_commit(hub: Hub, link: Link) -> Document:
    pages, error = await hub.pages(f"{link.api}/commits/{link.quoted}", Commit)
    if error and not pages:
        raise error
    commit = pages[0]
    subject, _, body = commit.commit.message.partition("\n")
    out = Writer(f"{subject} · {link.name}@{commit.sha[:7]}")
    if author := commit.commit.author:
        out.document.author, out.document.published = author.name, author.date[:10] or None
    out.heading(1, subject)
    out.facts(f"Commit {commit.sha}", out.document.author, out.document.published)
    out.text(body)
    changes = [change for page in pages for change in page.files]
    write_changes(out, changes)
    if error or len(changes) >= _MOST_CHANGES:
        reason = error or "GitHub lists no more."
        out.document.notes.append(f"Only the first {len(changes)} changed files were retrieved. {reason}")
        out.document.partial = error is not None
    return out.finish()


async def read_releases(hub: Hub, link: Link) -> Document:
    if link.rest[0] != "page":
        release = await hub.get(f"{link.api}/releases/{link.quoted}", Release)
        out = Writer(f"Release {release.tag_name} · {link.name}")
        out.document.published = (release.published_at or "")[:10] or None
        _write_release(out, release)
        if release.assets:
            out.heading(2, "Assets")
            out.text(
                "\n".join(f"- {each.browser_download_url} ({each.size:,} bytes)" for each in release.assets)
            )
        return out.finish()
    page = int(link.rest[1])
    reply = await hub.send(f"{link.api}/releases", per_page=_RELEASES_A_PAGE, page=page)
    out = Writer(f"Releases · {link.name}")
    for release in (releases := decode(reply, list[Release])):
        _write_release(out, release)
    if not releases:
        out.document.notes.append(
            f"The repository has no {'further ' * (page > 1)}releases; it may have tags."
        )
    if has_next(reply):
        out.document.next_page = f"https://github.com/{link.name}/releases?page={page + 1}"
    return out.finish()


def _write_release(out: Writer, release: Release) -> None:
    out.heading(1, release.name or release.tag_name)
    date = (release.published_at or "")[:10]
    out.facts(
        f"Tag {release.tag_name}", date, release.prerelease and "pre-release", release.draft and "draft"
    )
    out.text(release.body)


async def read_gist(hub: Hub, link: Link) -> Document:
    gist = await hub.get(f"/gists/{link.quoted}", Gist)
    out = Writer(gist.description or next(iter(gist.files), "Gist"))
    out.document.author = gist.owner.login if gist.owner else None
    out.document.published = gist.created_at[:10] or None
    for name, file in gist.files.items():
        out.heading(2, name, "file-" + re.sub(r"\W", "-", name.lower()))
        write_file(out, name, await _whole(hub, out, name, file))
    if gist.truncated:
        out.document.notes.append(f"GitHub lists only the first {len(gist.files)} files of this gist.")
    if gist.comments:
        path = f"/gists/{link.rest[0]}/comments"
        write_posts(out, await gather_list(hub, out, path, list[Post], "comments", gist.comments), [], [])
    return out.finish()


async def _whole(hub: Hub, out: Writer, name: str, file: GistFile) -> str:
    if file.truncated or file.content is None:
        try:
            own = file.raw_url.startswith((f"{hub.site}/", f"{hub.raw}/")) and hub.trusts(hub.site)
            reply = await hub.rt.http.send(Request("GET", file.raw_url), trusted=own)
            if not reply.ok:
                raise hub.refusal(reply)
            return reply.text
        except WebpithError as error:
            out.document.notes.append(f"Only the start of {name} was retrieved. {error}")
            out.document.partial = True
    return file.content or ""

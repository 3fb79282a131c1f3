"""Issues and pull requests, with every comment."""

import asyncio
from collections import defaultdict
from typing import TypeVar

from ...errors import Kind
from ...model.document import Document
from .hub import Hub
from .links import Link
from .shapes import Change, Issue, Post, Pull
from .writer import Writer

T = TypeVar("T")

_HUNK_LINES = 6  # A comment's hunk ends with the line that it is about.
_STANDING = ("OWNER", "MEMBER", "COLLABORATOR")


async def gather_list(
    hub: Hub, out: Writer, path: str, shape: type[list[T]], what: str, total: int = 0
) -> list[T]:
    """A whole list. What could not be had of it is noted in `out`."""
    pages, error = await hub.pages(path, shape)
    found = [item for page in pages for item in page]
    if error or len(found) < total:
        share = f"{len(found)} of {total}" if total else str(len(found))
        out.document.notes.append(f"Only {share} {what} were retrieved. {error or 'GitHub lists no more.'}")
        out.document.partial |= bool(error and error.kind is not Kind.TOO_LARGE)
    return found


async def read_issue(hub: Hub, link: Link) -> Document:
    number = link.rest[0]
    issue = await hub.get(f"{link.api}/issues/{number}", Issue)
    out = Writer(f"{issue.title} · {link.name}#{number}")
    out.document.author, out.document.published = issue.login, issue.time[:10] or None
    path = f"{link.api}/pulls/{number}"
    pull = await hub.get(path, Pull) if issue.pull_request is not None else None

    async def posts(wanted: object, path: str, what: str, total: int = 0) -> list[Post]:
        return await gather_list(hub, out, path, list[Post], what, total) if wanted else []

    comments, reviews, on_lines = await asyncio.gather(
        posts(issue.comments, f"{link.api}/issues/{number}/comments", "comments", issue.comments),
        posts(pull, f"{path}/reviews", "reviews"),
        posts(pull, f"{path}/comments", "review comments"),
    )
    out.heading(1, issue.title, f"issue-{issue.id}")
    state = "merged" if pull and pull.merged else issue.state
    out.facts(
        f"{'Pull request' if pull else 'Issue'} #{number}",
        f"{state} ({issue.state_reason.replace('_', ' ')})" if issue.state_reason else state,
        pull and pull.draft and "draft",
        pull and f"{pull.head.ref} into {pull.base.ref}",
        f"opened by {_byline(issue)}",
        issue.labels and f"labels: {', '.join(label.name for label in issue.labels)}",
        f"{len(comments) + len(on_lines)} comments",
    )
    out.text(issue.body)
    write_posts(out, comments, reviews, on_lines)
    if pull:
        changes = await gather_list(
            hub, out, f"{path}/files", list[Change], "changed files", pull.changed_files
        )
        write_changes(out, changes)
    return out.finish()


def _byline(post: Post) -> str:
    standing = f" ({post.author_association.lower()})" if post.author_association in _STANDING else ""
    return f"{post.login}{standing}, {post.time[:10]}".rstrip(", ")


def write_posts(out: Writer, comments: list[Post], reviews: list[Post], on_lines: list[Post]) -> None:
    """In order of time, except that replies follow the comment on a line that they answer."""
    known = {post.id for post in on_lines}
    replies = defaultdict(list)
    timeline = [(post, f"Comment {n}", f"issuecomment-{post.id}") for n, post in enumerate(comments, 1)]
    for post in reviews:
        if post.body or post.state != "COMMENTED":  # Such a review only holds its comments on lines.
            verdict = (post.state or "").lower().replace("_", " ")
            timeline.append((post, f"Review ({verdict})", f"pullrequestreview-{post.id}"))
    for post in on_lines:
        if post.in_reply_to_id in known:
            replies[post.in_reply_to_id].append(post)
        else:
            line = post.line or post.original_line
            place = f"{post.path}:{line}" if line else post.path
            timeline.append((post, f"Review comment on {place}", f"discussion_r{post.id}"))
    for post, what, anchor in sorted(timeline, key=lambda entry: entry[0].time):
        out.heading(2, f"{what} by {_byline(post)}", anchor)
        if post.diff_hunk:
            out.code("\n".join(post.diff_hunk.split("\n")[-_HUNK_LINES:]), "diff")
        out.text(post.body)
        thread = replies.pop(post.id, []) if anchor.startswith("discussion") else []
        for reply in thread:
            thread += replies.pop(reply.id, [])
            out.heading(3, f"Reply by {_byline(reply)}", f"discussion_r{reply.id}")
            out.text(reply.body)


def write_changes(out: Writer, changes: list[Change]) -> None:
    if changes:
        out.heading(2, "Changed files")
    for change in changes:
        out.heading(3, change.filename)
        out.facts(
            f"renamed from {change.previous_filename}" if change.previous_filename else change.status,
            f"+{change.additions} -{change.deletions}",
            not change.patch and "GitHub gives no diff: the file is binary, unchanged or too large",
        )
        if change.patch:
            out.code(change.patch, "diff")

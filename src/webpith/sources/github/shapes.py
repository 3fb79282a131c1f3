"""The parts of the API's replies that are read."""

from msgspec import Struct


class User(Struct):
    login: str = "ghost"


class Label(Struct):
    name: str = ""


class Post(Struct, kw_only=True):
    """A comment, a review or a comment on a line."""

    id: int = 0
    user: User | None = None
    body: str | None = None
    author_association: str | None = None
    created_at: str | None = None
    submitted_at: str | None = None
    state: str | None = None
    path: str | None = None
    line: int | None = None
    original_line: int | None = None
    diff_hunk: str | None = None
    in_reply_to_id: int | None = None

    @property
    def login(self) -> str:
        return (self.user or User()).login

    @property
    def time(self) -> str:
        return self.created_at or self.submitted_at or ""


class Issue(Post, kw_only=True):
    title: str
    state_reason: str | None = None
    labels: list[Label] = []
    comments: int = 0
    pull_request: object = None


class Branch(Struct):
    ref: str = ""


class Pull(Struct):
    base: Branch
    head: Branch
    merged: bool | None = None
    draft: bool | None = None
    changed_files: int = 0


class Change(Struct):
    filename: str
    status: str = ""
    additions: int = 0
    deletions: int = 0
    previous_filename: str | None = None
    patch: str | None = None


class Signature(Struct):
    name: str | None = None
    date: str = ""


class Message(Struct):
    message: str
    author: Signature | None = None


class Commit(Struct):
    sha: str
    commit: Message
    files: list[Change] = []


class Asset(Struct):
    name: str
    browser_download_url: str = ""
    size: int = 0


class Release(Struct):
    tag_name: str
    name: str | None = None
    body: str | None = None
    published_at: str | None = None
    prerelease: bool = False
    draft: bool = False
    assets: list[Asset] = []


class GistFile(Struct):
    content: str | None = None
    truncated: bool = False
    raw_url: str = ""


class Gist(Struct):
    files: dict[str, GistFile]
    description: str | None = None
    owner: User | None = None
    created_at: str = ""
    comments: int = 0
    truncated: bool = False


class Repository(Struct):
    size: int = 0
    """In KB, with all its history."""
    default_branch: str = "HEAD"
    description: str | None = None


class Ref(Struct):
    ref: str


class Entry(Struct, gc=False):
    path: str
    type: str
    """blob, tree, or commit for a submodule."""
    sha: str = ""
    mode: str = ""
    size: int = 0

    @property
    def is_file(self) -> bool:
        return self.type == "blob" and self.mode != "120000"


class Listing(Struct):
    tree: list[Entry]
    truncated: bool = False

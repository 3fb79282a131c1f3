"""A stand-in for GitHub: real git over HTTP, the raw host and the REST API, in Enterprise Server's layout.

with GitHub(folder) as github:
    github.add("acme/tools", {"README.md": "# Tools"})  # or a folder whose files are committed
    os.environ.update(github.env)
"""

import os
import re
import subprocess
import time
from base64 import b64encode
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tests.support.server import Reply, Server

TOKEN = "ghp_standin0123456789"
_GIT_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_GIT_ENV |= {f"GIT_{who}_{what}": "dev" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


class Repository:
    def __init__(self, folder, private):
        self.folder, self.private = folder, private
        self.size_kb = 1
        self.truncated = False
        folder.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")

    def git(self, *arguments, check=True):
        done = subprocess.run(
            ["git", *arguments], cwd=self.folder, env=_GIT_ENV, capture_output=True, check=check
        )
        return None if done.returncode else done.stdout

    def commit(self, files, branch="main"):
        """`files` is a folder, or maps paths to text, bytes, or a Path for a symbolic link. Gives the id."""
        if branch != "main":
            self.git("checkout", "-q", "-B", branch)
        for name, content in files.items() if isinstance(files, dict) else ():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                path.symlink_to(content)
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git(*([] if isinstance(files, dict) else [f"--work-tree={files}"]), "add", "-A", "-f")
        self.git("commit", "-q", "-m", "Change files")
        sha = self.git("rev-parse", "HEAD").decode().strip()
        if branch != "main":
            self.git("checkout", "-q", "main")
        return sha


class GitHub(Server):
    """`api[path]` holds further replies of the API; a list is served in pages."""

    def __init__(self, folder, tls=None):
        super().__init__(tls)
        self.folder = Path(folder)
        self.repositories, self.api = {}, {}
        self.calls_left = 5000
        self.env = {"GITHUB_BASE_URL": self.url}
        self["*"] = self._serve

    def __exit__(self, *error):
        self.close()

    def add(self, name, files=None, private=False):
        self.repositories[name] = Repository(self.folder / f"{name}.git", private)
        if files:
            self.repositories[name].commit(files)
        return self.repositories[name]

    def fetches(self):
        """How often git has downloaded a pack."""
        return sum(b"want " in seen.body for seen in self.seen)

    def _serve(self, seen):
        path = unquote(seen.path)
        login = seen.headers.get("Authorization")
        signed = login in (
            f"Bearer {TOKEN}",
            f"Basic {b64encode(f'x-access-token:{TOKEN}'.encode()).decode()}",
        )
        match = re.match(r"(?:/api/v3/repos|/raw)?/([^/]+/[^/]+?)(?:\.git)?(/.*|$)", path)
        repository = self.repositories.get(match[1]) if match else None
        if repository and repository.private and not signed:
            repository = None
        if path.startswith("/api/v3/"):
            if not seen.headers.get("User-Agent"):
                return Reply({"message": "Request forbidden by administrative rules"}, 403)
            if login and not signed:
                return Reply({"message": "Bad credentials"}, 401)
            if self.calls_left <= 0:
                limits = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 1800}
                return Reply({"message": "API rate limit exceeded"}, 403, limits)
            self.calls_left -= 1
            if (repository or "/repos/" not in path) and (
                body := self._api(seen, path[7:], repository, match[2])
            ) is not None:
                return self._paged(seen, body) if isinstance(body, list) else body
            return Reply({"message": "Not Found"}, 404)
        if ".git/" in path:
            if not repository or (login and not signed):
                return Reply(
                    "Repository not found.",
                    404 if signed else 401,
                    {"WWW-Authenticate": 'Basic realm="GitHub"'},
                )
            return self._git(seen)
        steps = (
            match[2].split("/")[1:]
            if path.startswith("/raw/") and repository and (signed or not login)
            else []
        )
        for end in range(1, len(steps)):
            place = f"{'/'.join(steps[:end])}:{'/'.join(steps[end:])}"
            if (body := repository.git("cat-file", "blob", place, check=False)) is not None:
                return Reply(body, type="text/plain; charset=utf-8")
        return Reply("404: Not Found", 404)

    def _api(self, seen, path, repository, rest):
        if path in self.api or not repository:
            return self.api.get(path)
        if not rest:
            return {"size": repository.size_kb, "default_branch": "main", "description": "Tools for the yard"}
        if rest.startswith("/git/matching-refs/"):
            refs = repository.git("for-each-ref", "--format=%(refname)").decode().split()
            return [{"ref": ref} for ref in refs if ref.startswith(f"refs/{rest[19:]}")]
        if rest.startswith("/commits/") and (
            sha := repository.git("rev-parse", "--verify", rest[9:], check=False)
        ):
            return {"sha": sha.decode().strip(), "commit": {"message": "Change files"}}
        deep = "recursive" in seen.params
        if rest.startswith("/git/trees/") and (
            listed := repository.git("ls-tree", "-lz", *["-rt"] * deep, rest[11:], check=False)
        ):
            rows = re.findall(r"(\d+) (\w+) (\w+) +(\S+)\t([^\0]+)", listed.decode())
            tree = [
                {"mode": mode, "type": kind, "sha": sha, "path": name}
                | ({"size": int(size)} if kind == "blob" else {})
                for mode, kind, sha, size, name in rows
            ]
            cut = deep and repository.truncated
            return {"tree": tree[:1] if cut else tree, "truncated": cut}
        return None

    def _paged(self, seen, items):
        size, page = min(int(seen.params.get("per_page", 30)), 100), int(seen.params.get("page", 1))
        link = f'<{self.url}{seen.path}?per_page={size}&page={page + 1}>; rel="next"'
        return Reply(
            items[(page - 1) * size : page * size], headers={"Link": link} if page * size < len(items) else {}
        )

    def _git(self, seen):
        request = {
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": seen.method,
            "PATH_INFO": seen.path,
            "QUERY_STRING": urlsplit(seen.target).query,
            "CONTENT_TYPE": seen.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": seen.headers.get("Content-Encoding", ""),
            "HTTP_GIT_PROTOCOL": seen.headers.get("Git-Protocol", ""),
        }
        output = subprocess.run(
            ["git", "http-backend"], env=_GIT_ENV | request, input=seen.body, capture_output=True
        ).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return Reply(body, int(headers.pop("Status", "200")[:3]), headers)

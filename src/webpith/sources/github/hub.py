"""Where GitHub is, who asks, and its API's replies and refusals."""

import asyncio
import shutil
import time
from contextlib import suppress
from typing import TypeVar
from urllib.parse import urlsplit

from ...calls import stage
from ...config.keys import KeySpec, checked_key, find_key
from ...config.load import Config
from ...errors import Kind, WebpithError
from ...net.failures import status_error
from ...net.messages import Request, Response
from ...programs import run_program
from ...providers.refusals import span
from ...providers.replies import decode, loose_json, text_at
from ...providers.spec import Endpoint
from ...routing.vendor import base_url
from ...runtime import Access, Runtime

T = TypeVar("T")

SITE, API, RAW = "https://github.com", "https://api.github.com", "https://raw.githubusercontent.com"
KEY = KeySpec("github", ("GH_TOKEN", "GITHUB_TOKEN"))
MOST_PAGES = 100
_GH_SECONDS = 5


def _endpoints(config: Config) -> tuple[str, str, str]:
    """Once one is moved, the others follow it in the layout of GitHub Enterprise Server."""
    site = base_url(config, Endpoint(name="github", base_url=SITE))
    actions = (("githubApiBaseUrl", "GITHUB_API_BASE_URL", "GITHUB_API_URL"),)
    api = base_url(config, Endpoint(name="github-api", base_url=API, overrides=actions))
    raw = base_url(config, Endpoint(name="github-raw", base_url=RAW))
    if (site, api, raw) == (SITE, API, RAW):
        return site, api, raw
    if site == SITE:
        site = api.removesuffix("/api/v3") if api != API else raw.removesuffix("/raw")
    return site, f"{site}/api/v3" if api == API else api, f"{site}/raw" if raw == RAW else raw


class Hub:
    """GitHub for the length of one call."""

    def __init__(self, rt: Runtime) -> None:
        self.rt = rt
        self.site, self.api, self.raw = _endpoints(rt.config)
        self.token: str | None = None
        self.clone: str | None = None
        """The folder that the reply names."""

    def trusts(self, base: str) -> bool:
        """Only an address that the user chose is exempt from the guard."""
        return base not in (SITE, API, RAW)

    def moved(self, url: str) -> str:
        parts = urlsplit(url)
        if self.site == SITE:
            return url
        base = {"raw": self.raw, "api": self.api, "gist": f"{self.site}/gist"}
        start = base.get((parts.hostname or "").partition(".")[0], self.site)
        return start + parts._replace(scheme="", netloc="").geturl()

    def request(self, url: str, **params: object) -> Request:
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if not url.startswith(f"{self.api}/") or url.startswith(f"{self.raw}/"):
            headers = {}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        return Request("GET", url, headers, params)

    async def send(self, path: str, **params: object) -> Response:
        stage("asking GitHub's API")
        reply = await self.rt.http.send(
            self.request(self.api + path, **params), trusted=self.trusts(self.api)
        )
        if not reply.ok:
            raise self.refusal(reply)
        return reply

    async def get(self, path: str, shape: type[T], **params: object) -> T:
        return decode(await self.send(path, **params), shape)

    async def pages(self, path: str, shape: type[T]) -> tuple[list[T], WebpithError | None]:
        """Each page of a list as `shape`, and what kept the rest from being read."""
        found: list[T] = []
        try:
            for page in range(1, MOST_PAGES + 1):
                reply = await self.send(path, per_page=100, page=page)
                found.append(decode(reply, shape))
                if not has_next(reply):
                    return found, None
        except WebpithError as error:
            return found, error
        return found, WebpithError(f"Only {MOST_PAGES} pages of a list are read.", Kind.TOO_LARGE)

    @property
    def sign_in(self) -> str:
        if self.rt.access is Access.REMOTE:
            return "This server reads public repositories only."
        if self.token:
            return "If it is private, check that the token may read it."
        return "If it is private, sign in: set GH_TOKEN, or run: gh auth login"

    def refusal(self, reply: Response) -> WebpithError:
        status, wait, headers = reply.status, reply.retry_after, reply.headers
        said = (text_at(loose_json(reply.text), "message") or "")[:300]
        spent = headers.get("x-ratelimit-remaining") == "0"
        if status == 429 or (status == 403 and (spent or wait is not None or "rate limit" in said.lower())):
            reset = headers.get("x-ratelimit-reset", "")
            if wait is None:
                wait = max(float(reset) - time.time(), 1) if spent and reset.isdecimal() else 60
            lift = (
                "" if self.token or self.rt.access is Access.REMOTE else ", or set GH_TOKEN to lift the limit"
            )
            kind, message = Kind.QUOTA, f"GitHub's rate limit is reached. Retry in {span(wait)}{lift}."
        elif status == 401 and self.token:
            kind, message = Kind.AUTH, "GitHub refused the token. Renew GH_TOKEN, or run: gh auth login"
        elif status in (401, 403):
            kind, message = (
                Kind.AUTH,
                f"GitHub refused (HTTP {status}: {said or 'no reason'}). {self.sign_in}",
            )
        elif status in (404, 422):
            kind, message = Kind.NOT_FOUND, f"GitHub has nothing at this address. Check it. {self.sign_in}"
        elif status == 409:
            kind, message = Kind.NOT_FOUND, "The repository is empty: it has no commit yet."
        else:
            return status_error(reply)
        return WebpithError(message, kind, provider="github", status=status, retry_after=wait)


def has_next(reply: Response) -> bool:
    return 'rel="next"' in reply.headers.get("link", "")


async def own_token(rt: Runtime) -> str | None:
    return None if rt.access is Access.REMOTE else await find_key(rt.config, KEY)


async def gh_token(hub: Hub) -> str | None:
    """The login that GitHub's command line tool holds for this host, if any."""
    env = hub.rt.config.env
    if hub.rt.access is Access.REMOTE or not (gh := shutil.which("gh", path=env.get("PATH"))):
        return None
    command = [gh, "auth", "token", "--hostname", urlsplit(hub.site).netloc]
    with suppress(WebpithError, TimeoutError):
        async with asyncio.timeout(_GH_SECONDS):
            done = await run_program(command, env=env | {"GH_PROMPT_DISABLED": "1"}, limit=16384)
        if not done.status:
            return checked_key(done.output.decode(errors="replace").strip(), "The token of gh")
    return None

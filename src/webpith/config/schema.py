"""The settings. In JSON the names are camelCase, and are pi-web-access's wherever it has the setting.

Settings of a single provider (`braveApiKey`, `searxngBaseUrl`, `serpdiveModel`) are declared by that
provider and read with `Config.value`.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

Workflow = Literal["none", "auto-summary", "summary-review"]
Positive = Annotated[float, Meta(gt=0, le=1e9)]


class _Section(Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class SearchRouting(_Section, frozen=True):
    providers: list[str] = []
    fallback_on: list[str] = []


class Ssrf(_Section, frozen=True):
    allow_ranges: list[str] = []


class DomainPolicy(_Section, frozen=True):
    allow: list[str] = []
    deny: list[str] = []


class FetchContent(_Section, frozen=True):
    domain_policy: DomainPolicy = field(default_factory=DomainPolicy)


class FetchRouting(_Section, frozen=True):
    providers: list[str] = []
    allow_remote_hosted_providers: bool = False


class Switch(_Section, frozen=True):
    enabled: bool = True


class GithubClone(Switch, frozen=True):
    max_repo_size_mb: Positive = field(default=350, name="maxRepoSizeMB")
    clone_timeout_seconds: Positive = 30
    clone_path: str | None = None
    max_cache_size_mb: Positive = field(default=2000, name="maxCacheSizeMB")


class Youtube(Switch, frozen=True):
    preferred_model: str | None = None


class Video(Youtube, frozen=True):
    max_size_mb: Positive = field(default=2000, name="maxSizeMB")
    speech_model: str | None = None


class Pdf(Switch, frozen=True):
    max_size_mb: Positive = field(default=100, name="maxSizeMB")


class Browser(Switch, frozen=True):
    path: str | None = None


class BrowserCookies(_Section, frozen=True):
    browser: str | None = None
    profile: str | None = None


class Settings(_Section, frozen=True):
    timeout_seconds: Positive | None = None
    user_agent: str | None = None
    proxy: str | None = None
    ssrf: Ssrf = field(default_factory=Ssrf)
    cache_size_mb: Positive = field(default=500, name="cacheSizeMB")

    provider: str | list[str] | None = None
    search_provider: str | list[str] | None = None
    search_routing: SearchRouting | None = None
    allow_codex_login: bool = False
    allow_browser_cookies: bool = False
    browser_cookies: BrowserCookies = field(default_factory=BrowserCookies)
    chrome_profile: str | None = None

    fetch_content: FetchContent = field(default_factory=FetchContent)
    fetch_routing: FetchRouting = field(default_factory=FetchRouting)
    max_inline_content_chars: Any = None
    """Not checked here: pi-web-access takes an invalid value to mean the default."""
    github_clone: GithubClone = field(default_factory=GithubClone)
    youtube: Youtube = field(default_factory=Youtube)
    video: Video = field(default_factory=Video)
    image: Switch = field(default_factory=Switch)
    pdf: Pdf = field(default_factory=Pdf)
    browser: Browser = field(default_factory=Browser)

    workflow: Workflow = "none"
    summary_model: str | None = None
    """`provider/model-id`: the model that writes summaries and answers about a page."""
    summary_generation_deadline_ms: Positive = 30_000
    curator_timeout_seconds: Positive = 120
    auto_open_browser: bool = True

    toolset: str | None = None
    tools: dict[str, Switch] = {}
    web_search: Switch = field(default_factory=Switch)

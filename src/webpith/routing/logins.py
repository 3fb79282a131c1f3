"""The user's own logins, for providers that sign with one. They are read, never refreshed or stored."""

import asyncio
import base64
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from ..config.files import read_json
from ..config.keys import checked_key
from ..config.load import Config
from ..config.paths import expand
from ..errors import Kind, WebpithError, missing_extra
from ..net.guard import literal_address
from ..providers.replies import loose_json, number_at, text_at
from ..providers.spec import Provider

_GOOGLE_COOKIES = ("__Secure-1PSID", "__Secure-1PSIDTS")
_SECONDS_PER_BROWSER = 10


async def read_login(config: Config, provider: Provider, base_url: str) -> dict[str, str]:
    """A login opens a whole account, so no base URL can send it to another machine than the vendor's."""
    url, home = urlsplit(base_url), urlsplit(provider.endpoint.base_url)
    address = literal_address(url.hostname or "")
    if url[:2] != home[:2] and not (address and address.is_loopback):
        raise WebpithError(
            f"Your login is sent only to {home.hostname}, not to {url.hostname}. Unset the base URL.",
            Kind.CONFIG,
        )
    return await asyncio.to_thread(_READERS[provider.login or ""], config)


def _codex(config: Config) -> dict[str, str]:
    path = expand(config.variable("CODEX_HOME") or "~/.codex") / "auth.json"
    saved, claims = read_json(path), None
    token = text_at(saved, "tokens.access_token") or ""
    with suppress(ValueError, IndexError):
        claims = loose_json(base64.urlsafe_b64decode(token.split(".")[1] + "==").decode())
    claim = claims.get("https://api.openai.com/auth") if isinstance(claims, dict) else None
    account = text_at(claim, "chatgpt_account_id") or text_at(saved, "tokens.account_id")
    # Refreshing the token here could sign the Codex CLI out.
    if not (token and account) or (number_at(claims, "exp") or time.time() + 1) < time.time():
        raise WebpithError(f"{path} holds no current login. Run: codex login", Kind.AUTH)
    return {"token": checked_key(token, f"The token in {path}"), "account": account}


def _google(config: Config) -> dict[str, str]:
    try:
        import rookie_cookies
    except ImportError:
        raise missing_extra("Reading a browser's cookies", "cookies") from None

    settings = config.settings
    profile = settings.browser_cookies.profile or settings.chrome_profile
    named = settings.browser_cookies.browser or (settings.chrome_profile and "chrome")
    browsers = [named.lower()] if named else [each["id"] for each in rookie_cookies.supported_browsers()]
    for browser in browsers:
        try:
            # On Windows the library would otherwise inject code into Chrome to decrypt its cookies.
            jar = rookie_cookies.read(
                browser=browser,
                profile=profile,
                timeout=_SECONDS_PER_BROWSER,
                app_bound="disabled",
            ).as_list()
        except rookie_cookies.RookieError:
            continue
        found = {
            cookie["name"]: checked_key(cookie["value"], f"A cookie of {browser}")
            for cookie in jar
            if cookie["name"] in _GOOGLE_COOKIES and cookie["domain"] == ".google.com" and cookie["value"]
        }
        if _GOOGLE_COOKIES[0] in found:
            return found
    raise WebpithError(
        f"No Google login can be read from {', '.join(browsers)}. Sign in at gemini.google.com, or set "
        "browserCookies.browser and browserCookies.profile.",
        Kind.AUTH,
    )


_READERS: dict[str, Callable[[Config], dict[str, str]]] = {"codex": _codex, "google": _google}

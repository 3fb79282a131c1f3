"""Which proxy, if any, serves an address: the `proxy` setting, the usual variables, then the system's."""

import sys
from urllib.parse import SplitResult, unquote, urlsplit

from ..config.load import Config, split_list
from ..errors import Kind, WebpithError
from ..redaction import remember
from .guard import HostList, literal_address, under


def _parsed(text: str) -> SplitResult:
    try:
        url = urlsplit(text if "://" in text else f"http://{text}")
        remember(unquote(url.password or ""))
        scheme = "socks5" if url.scheme == "socks" else url.scheme
        if url.hostname and url.port != 0 and scheme in ("http", "https", "socks5", "socks5h"):
            return url._replace(scheme=scheme)
    except ValueError:
        pass
    raise WebpithError(
        f"Cannot use the proxy at {text.rpartition('@')[2]}. Write it as http://HOST:PORT, https://HOST:PORT "
        "or socks5://HOST:PORT.",
        Kind.CONFIG,
    )


class Proxies:
    def __init__(self, config: Config) -> None:
        found = {
            name: text
            for name in ("http", "https", "all", "no")
            if (text := config.variable(f"{name}_proxy", f"{name.upper()}_PROXY"))
        }
        if not found and sys.platform in ("darwin", "win32"):
            from urllib.request import getproxies

            found = getproxies()
        exempt = split_list(found.pop("no", ""))
        if config.settings.proxy:
            found = {"all": config.settings.proxy}
        self._found = {} if "*" in exempt else found
        self._exempt = HostList((entry for entry in exempt if entry != "*"), subdomains=True)
        self.warnings = [
            f"NO_PROXY entry {entry!r} is not a host or range; ignored." for entry in self._exempt.unreadable
        ]

    def of_scheme(self, scheme: str) -> SplitResult | None:
        text = self._found.get(scheme) or self._found.get("all")
        return _parsed(text) if text else None

    def choose(self, scheme: str, host: str, port: int) -> SplitResult | None:
        if not self._found:
            return None
        address = literal_address(host)
        # To a proxy elsewhere, loopback would mean its own machine.
        if under(host, "localhost") or (address and address.is_loopback):
            return None
        return None if self._exempt.holds(host, port, address) else self.of_scheme(scheme)


def port_of(proxy: SplitResult) -> int:
    return proxy.port or {"http": 80, "https": 443}.get(proxy.scheme, 1080)


def login_of(proxy: SplitResult) -> tuple[bytes, bytes] | None:
    if proxy.username is None:
        return None
    return unquote(proxy.username).encode(), unquote(proxy.password or "").encode()

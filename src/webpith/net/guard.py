"""Which hosts and addresses may be dialled. Pure: the dialler asks before each connection."""

import ipaddress
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from ..config.schema import Settings
from ..errors import Kind, WebpithError

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

FAKE_IP = ipaddress.ip_network("198.18.0.0/15")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ipaddress.ip_network("192.0.0.0/24")  # Older Pythons call most of it global.


def literal_address(host: str) -> Address | None:
    """The address that `host` spells, also in the odd forms that resolvers take: 2130706433, 0x7f.1."""
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]"))
    with suppress(OSError, ValueError):
        return ipaddress.IPv4Address(socket.inet_aton(host.rstrip(".")))
    return None


def _unwrapped(address: Address) -> Address:
    if isinstance(address, ipaddress.IPv6Address):
        if address in _NAT64:
            return ipaddress.IPv4Address(address.packed[12:])
        return address.ipv4_mapped or address.sixtofour or address
    return address


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    routed = address in _GLOBAL_UNICAST if address.version == 6 else address not in _PROTOCOL_ASSIGNMENTS
    return routed and address.is_global and not address.is_multicast


def plain_host(host: str) -> str:
    """A host name in the one form that is compared: lower-case ASCII, with no final dot."""
    host = host.strip("[]").rstrip(".").lower()
    with suppress(UnicodeError):
        return host if host.isascii() else host.encode("idna").decode()
    return host


def under(host: str, domain: str) -> bool:
    """Whether `host` is `domain` or one of its subdomains."""
    return f".{plain_host(host)}".endswith(f".{plain_host(domain.lstrip('*.'))}")


class HostList:
    """Entries such as `10.0.0.0/8`, `::1`, `wiki.internal` and `localhost:8000`."""

    def __init__(self, entries: Iterable[str], *, subdomains: bool = False) -> None:
        self.networks: list[ipaddress.IPv4Network | ipaddress.IPv6Network] = []
        self.unreadable: list[str] = []
        self._hosts: list[tuple[str, int | None]] = []
        self._subdomains = subdomains
        for entry in entries:
            with suppress(ValueError):
                self.networks.append(ipaddress.ip_network(entry.strip("[] "), strict=False))
                continue
            with suppress(ValueError):
                parts = urlsplit(entry.strip() if "://" in entry else f"//{entry.strip()}")
                if re.fullmatch(r"(\*\.)?[\w.:-]+", parts.hostname or "") and parts.path in ("", "/"):
                    self._hosts.append((plain_host(parts.hostname or ""), parts.port))
                    continue
            self.unreadable.append(entry)

    def holds(self, host: str, port: int, address: Address | None) -> bool:
        if address and any(_unwrapped(address) in network for network in self.networks):
            return True
        return any(
            listed_port in (None, port)
            and (
                name in (plain_host(host), str(address))
                or ((self._subdomains or name.startswith("*.")) and under(host, name))
            )
            for name, listed_port in self._hosts
        )


class Guard:
    """Public addresses pass, and those that the user allowed. `fetchContent.domainPolicy` narrows that."""

    def __init__(self, settings: Settings) -> None:
        entries = settings.ssrf.allow_ranges
        self._allowed = HostList(entries)
        self._policy = settings.fetch_content.domain_policy
        self.fingerprint = repr((sorted(entries), self._policy.allow, self._policy.deny))
        """Changes whenever the rules do, so that the store cannot serve what they now forbid."""
        everything = [str(network) for network in self._allowed.networks if not network.prefixlen]
        if wrong := self._allowed.unreadable + everything:
            raise WebpithError(
                f"WEBPITH_ALLOW (ssrf.allowRanges) cannot take {wrong[0]!r}. Give ranges narrower than /0 "
                "or hosts, such as 192.168.0.0/24 or localhost:8000.",
                Kind.CONFIG,
            )

    def check_name(self, host: str) -> None:
        denied = any(under(host, domain) for domain in self._policy.deny)
        if denied or (self._policy.allow and not any(under(host, domain) for domain in self._policy.allow)):
            raise WebpithError(f"The setting fetchContent.domainPolicy does not allow {host}.", Kind.GUARDED)

    def permits(self, host: str, port: int, address: Address) -> bool:
        return is_public(address) or self._allowed.holds(host, port, address)

    def check(self, host: str, port: int, address: Address) -> None:
        if self.permits(host, port, address):
            return
        if address in FAKE_IP and not literal_address(host):
            raise WebpithError(
                f"Refused {host}: it resolves to {address}, which is not public. A VPN or proxy in fake-IP "
                f"mode does this. If you run one, set WEBPITH_ALLOW={FAKE_IP}",
                Kind.GUARDED,
            )
        target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        raise WebpithError(
            f"Refused {target}: {address} is not a public address. To allow just this target, "
            f"set WEBPITH_ALLOW={target}",
            Kind.GUARDED,
        )

"""Holds the tests, and every Python process that they start, to loopback.

TEST_HOSTS, a JSON object from names to addresses, is their whole DNS; "*" matches any name.
"""

import errno
import ipaddress
import json
import os
import socket
import sys

_real_lookup = socket.getaddrinfo


def _address(host):
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _lookup(host, *args, **kwargs):
    name = host.decode() if isinstance(host, bytes) else host
    if name and name != "localhost" and not _address(name):
        hosts = json.loads(os.environ.get("TEST_HOSTS", "{}"))
        if not (host := hosts.get(name, hosts.get("*"))):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return _real_lookup(host, *args, **kwargs)


def _audit(event, args):
    if event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        address = _address(args[1][0])
        if args[1][0] != "localhost" and not (address and address.is_loopback):
            raise OSError(errno.ENETUNREACH, f"tests reach loopback only, not {args[1][0]}")


socket.getaddrinfo = _lookup
sys.addaudithook(_audit)

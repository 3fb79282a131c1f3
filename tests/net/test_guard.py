from ipaddress import ip_address

import msgspec
import pytest

from webpith import Kind, WebpithError
from webpith.config.schema import Settings
from webpith.net.guard import Guard, is_public, literal_address


def guard(*allowed, **policy):
    values = {"ssrf": {"allowRanges": allowed}, "fetchContent": {"domainPolicy": policy}}
    return Guard(msgspec.convert(values, Settings))


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "0.0.0.0",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.0.1",
        "169.254.169.254",
        "100.64.0.1",
        "198.18.0.1",
        "192.0.0.192",
        "224.0.0.1",
        "255.255.255.255",
        "::",
        "::1",
        "fe80::1",
        "fd00::1",
        "fec0::1",
        "ff02::1",
        "::ffff:127.0.0.1",
        "::10.0.0.1",
        "64:ff9b::a00:1",
        "2002:7f00:1::1",
    ],
)
def test_an_address_that_is_not_public_is_refused(address):
    assert not is_public(ip_address(address))
    with pytest.raises(WebpithError, match=r"WEBPITH_ALLOW=") as caught:
        guard().check("host.test", 80, ip_address(address))
    assert caught.value.kind is Kind.GUARDED


@pytest.mark.parametrize(
    "address", ["93.184.215.14", "2606:4700::1", "::ffff:93.184.215.14", "64:ff9b::5db8:d70e"]
)
def test_a_public_address_passes(address):
    assert guard().permits("host.test", 443, ip_address(address))


@pytest.mark.parametrize("host", ["2130706433", "0x7f.1", "017700000001", "127.1", "127.0.0.1."])
def test_odd_spellings_of_an_address_are_seen_through(host):
    assert str(literal_address(host)) == "127.0.0.1"


@pytest.mark.parametrize(
    ("entry", "host", "port", "address", "permitted"),
    [
        ("192.168.0.0/24", "nas.test", 80, "192.168.0.9", True),
        ("192.168.0.0/24", "nas.test", 80, "192.168.1.9", False),
        ("localhost:8000", "localhost", 8000, "127.0.0.1", True),
        ("localhost:8000", "localhost", 8001, "127.0.0.1", False),
        ("127.0.0.1:8000", "localhost", 8000, "127.0.0.1", True),
        ("http://Wiki.test:81/", "wiki.test.", 81, "10.0.0.1", True),
        ("wiki.test", "evil.wiki.test", 80, "10.0.0.1", False),
        ("*.wiki.test", "a.wiki.test", 80, "10.0.0.1", True),
        ("[::1]:8000", "::1", 8000, "::1", True),
        ("198.18.0.0/15", "example.org", 443, "198.19.0.7", True),
        ("198.18.0.0/15", "example.org", 443, "10.0.0.1", False),
    ],
)
def test_an_allowance_opens_only_what_it_names(entry, host, port, address, permitted):
    assert guard(entry).permits(host, port, ip_address(address)) is permitted


def test_a_fake_ip_vpn_is_named_with_its_own_range():
    with pytest.raises(WebpithError, match=r"VPN.*WEBPITH_ALLOW=198\.18\.0\.0/15"):
        guard().check("example.org", 443, ip_address("198.18.0.5"))


@pytest.mark.parametrize("entry", ["0.0.0.0/0", "::/0", "10.0.0.0/33", "*", "host:port"])
def test_an_allowance_that_is_unreadable_or_opens_everything_is_an_error(entry):
    with pytest.raises(WebpithError, match="cannot take") as caught:
        guard(entry)
    assert caught.value.kind is Kind.CONFIG


def test_the_domain_policy_matches_subdomains_and_deny_wins():
    policy = guard(allow=["example.org"], deny=["private.example.org"])
    policy.check_name("docs.example.org")
    for host in ("notexample.org", "a.private.example.org", "PRIVATE.example.org."):
        with pytest.raises(WebpithError, match="domainPolicy"):
            policy.check_name(host)

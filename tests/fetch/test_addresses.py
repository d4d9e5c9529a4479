"""The policy is tested as a function of addresses, and otherwise only on servers started here."""

from ipaddress import ip_address

import pytest

from idol.config.network import NetworkSettings
from idol.errors import ConfigError
from idol.fetch import addresses
from idol.fetch.addresses import AddressPolicy, is_public
from idol.fetch.errors import Refused
from tests.support.web import redirect

NOT_PUBLIC = """
    0.0.0.0 127.0.0.1 127.9.9.9 10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 169.254.1.1 100.64.0.1
    192.0.0.100 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1 fd12::1 fec0::1 ff02::1
    ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_addresses_that_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize(
    "address", ["11.0.0.1", "172.32.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"]
)
def test_public_addresses(address):
    assert is_public(ip_address(address))


def test_the_user_allows_hosts_and_networks():
    policy = AddressPolicy(["10.1.0.0/16", "fd00::/8", "Data.Test"])
    assert policy.permits("any.test", ip_address("10.1.2.3"))
    assert policy.permits("any.test", ip_address("::ffff:10.1.2.3"))
    assert policy.permits("any.test", ip_address("fd00::1"))
    assert policy.permits("data.test.", ip_address("192.168.0.1"))
    assert not policy.permits("any.test", ip_address("10.2.0.1"))
    assert not policy.permits("sub.data.test", ip_address("192.168.0.1"))


def test_only_the_permitted_addresses_of_a_host_are_used():
    assert AddressPolicy().permitted("mixed.test", ["10.0.0.1", "11.0.0.1"]) == ["11.0.0.1"]


def test_an_entry_that_is_no_host_or_network_is_a_configuration_error():
    with pytest.raises(ConfigError, match="no scheme or port"):
        NetworkSettings(allow=("http://data.test",))


@pytest.mark.parametrize("spelling", ["127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "user@127.0.0.1"])
def test_a_stranger_cannot_reach_loopback(web, get, spelling):
    with pytest.raises(Refused, match="--allow"):
        get(web.put("/a", b"private").replace("127.0.0.1", spelling), trusted=False)
    assert not web.log


def test_a_stranger_can_reach_what_the_user_named_or_allowed(web, get):
    url = web.put("/a", b"abc")
    assert get(url, trusted=False, allow=("127.0.0.0/8",)) == b"abc"
    assert get(url, trusted=False, named=["some/folder", web.url("/portal")]) == b"abc"


def test_trust_does_not_follow_a_redirect_to_another_host(web, other, get):
    url = web.route("/a", redirect(other.put("/b", b"abc")))
    with pytest.raises(Refused, match=r"127\.0\.0\.2 is a private .*after a redirect"):
        get(url)
    assert not other.log
    assert get(url, allow=("127.0.0.2",)) == b"abc"


def test_local_files_are_only_for_the_user_to_name(web, get, tmp_path):
    (file := tmp_path / "a").write_text("private")
    for url, trusted in ((file.as_uri(), False), (web.route("/a", redirect(file.as_uri())), True)):
        with pytest.raises(Refused, match="a local file"):
            get(url, trusted=trusted)


def test_a_trusted_connection_is_not_lent_to_a_stranger(web, make_client):
    client, url = make_client(), web.put("/a", b"abc")
    with client.open(url, trusted=True) as body:
        body.stream.read()
    with pytest.raises(Refused), client.open(url):
        pass


def test_the_address_that_is_judged_is_the_one_connected_to(web, other, get, monkeypatch):
    """The name means an allowed address at first, and then another."""
    answers = iter([["127.0.0.1"]])
    monkeypatch.setattr(addresses, "resolve", lambda host: next(answers, ["127.0.0.2"]))
    settings = {"trusted": False, "allow": ("127.0.0.1",), "robots": "ignore"}
    assert get(web.put("/a", b"abc").replace("127.0.0.1", "data.test"), **settings) == b"abc"
    with pytest.raises(Refused):
        get(other.put("/a", b"abc").replace("127.0.0.2", "data.test"), **settings)
    assert not other.log

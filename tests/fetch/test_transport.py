"""Certificates, proxies and credentials."""

import base64
import select
import socket
import ssl

import pytest
import trustme

from idol.config.network import NetworkSettings
from idol.errors import ConfigError
from idol.fetch.errors import FetchError, Refused
from tests.support.web import WebServer, cut, redirect, status, wrong_length


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def ca_bundle(authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return str(tmp_path / "ca.pem")


def secure_server(authority, host):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return WebServer(host, tls=context)


@pytest.fixture
def secure(authority):
    with secure_server(authority, "127.0.0.1") as server:
        yield server


def test_a_private_authority_is_trusted_only_on_request(secure, get, ca_bundle):
    url = secure.put("/a", b"abc" * 999, faults=[cut(1000), wrong_length(-10)])
    with pytest.raises(FetchError, match=r"untrusted certificate: .*--ca-bundle"):
        get(url)
    assert get(url, ca_bundle=ca_bundle) == b"abc" * 999


def test_a_certificate_must_name_its_host(authority, get, ca_bundle):
    with secure_server(authority, "127.0.0.2") as server, pytest.raises(FetchError, match="mismatch"):
        get(server.put("/a", b"abc"), ca_bundle=ca_bundle)


def test_a_missing_bundle_is_a_configuration_error(make_client, tmp_path):
    with pytest.raises(ConfigError, match="cannot load certificates"):
        make_client(ca_bundle=str(tmp_path / "missing.pem"))


@pytest.mark.parametrize("scheme", ["http", "ftp"])
def test_the_users_proxy_may_be_private(web, other, get, scheme):
    other.put("/a", b"by proxy")
    url = web.url("/a").replace("http", scheme)
    assert get(url, trusted=False, proxy=other.base, allow=("127.0.0.1",)) == b"by proxy"
    assert other.log[-1].path == url
    assert not web.log


def test_a_proxy_is_no_way_round_the_policy(web, other, get):
    with pytest.raises(Refused):
        get(web.url("/a"), trusted=False, proxy=other.base)
    assert not other.log


def test_a_proxy_is_not_left_to_choose_among_allowed_and_other_addresses(other, get, monkeypatch):
    monkeypatch.setattr("idol.fetch.agent.resolve", lambda host: ["127.0.0.1", "127.0.0.2"])
    with pytest.raises(Refused):
        get("http://mixed.test/a", trusted=False, proxy=other.base, allow=("127.0.0.1",))
    assert not other.log


def test_the_environment_names_a_proxy_its_password_and_its_exceptions(web, other, get, monkeypatch):
    url = web.put("/a", b"direct")
    other.put("/a", b"by proxy")
    monkeypatch.setenv("http_proxy", other.base.replace("//", "//me:secret@"))
    assert get(url) == b"by proxy"
    assert other.log[-1].headers["Proxy-Authorization"] == "Basic " + base64.b64encode(b"me:secret").decode()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert get(url) == b"direct"


def test_https_goes_through_a_tunnel(secure, other, get, ca_bundle):
    def tunnel(call):
        call.start(200, {})
        call.close_connection = True
        with socket.create_connection(secure.server_address) as server:
            ends = {server: call.connection, call.connection: server}
            while (ready := select.select(ends, [], [], 10)[0]) and (data := ready[0].recv(2**16)):
                ends[ready[0]].sendall(data)

    other.route(secure.base.removeprefix("https://"), tunnel)
    assert get(secure.put("/a", b"abc"), proxy=other.base, ca_bundle=ca_bundle) == b"abc"
    assert {logged.method for logged in other.log} == {"CONNECT"}


def test_a_proxy_that_refuses_is_named_as_the_cause(secure, other, get):
    other.route(secure.base.removeprefix("https://"), status(407))
    with pytest.raises(FetchError, match="the proxy answered HTTP 407"):
        get(secure.url("/a"), proxy=other.base)


@pytest.mark.parametrize(
    ("secret", "header"), [("me:pa ss", "Basic bWU6cGEgc3M="), ("Bearer a:b", "Bearer a:b"), ("key", "key")]
)
def test_credentials_go_to_their_host_only(web, other, make_client, monkeypatch, secret, header):
    monkeypatch.setenv("SECRET", secret)
    client = make_client(credentials=(f"{web.base}=SECRET",), allow=("127.0.0.2",))
    web.route("/b", redirect(other.put("/c", b"abc")))
    with client.open(web.route("/a", redirect("/b")), trusted=True, headers={"X-Token": "token"}):
        pass
    assert [web.log[-1].headers[name] for name in ("Authorization", "X-Token")] == [header, "token"]
    assert not any(logged.headers["Authorization"] or logged.headers["X-Token"] for logged in other.log)


def test_credentials_for_a_bare_host_are_not_sent_in_the_clear(web, get, monkeypatch):
    monkeypatch.setenv("SECRET", "key")
    get(web.put("/a", b""), credentials=(f"{web.base.removeprefix('http://')}=SECRET",))
    assert web.log[-1].headers["Authorization"] is None


def test_a_urls_own_password_is_used_and_not_passed_on(web, other, make_client):
    web.route("/a", redirect("/b"))
    web.route("/b", redirect(other.put("/c", b"")))
    with make_client(allow=("127.0.0.2",)).open(web.url("/a").replace("//", "//me:pw@"), trusted=True):
        pass
    assert web.log[-1].headers["Authorization"] == "Basic bWU6cHc="
    assert other.log[-1].headers["Authorization"] is None


def test_a_secret_that_a_server_echoes_is_scrubbed(web, get, monkeypatch):
    monkeypatch.setenv("SECRET", "Bearer 12345")
    url = web.route("/a", lambda call: call.reply(401, f"bad {call.headers['Authorization']}, 12345"))
    with pytest.raises(FetchError) as caught:
        get(url, credentials=(f"{web.base}=SECRET",))
    assert caught.value.excerpt == "bad ***, ***"


def test_an_unset_variable_is_a_configuration_error(make_client, monkeypatch):
    monkeypatch.delenv("SECRET", raising=False)
    with pytest.raises(ConfigError, match=r"data\.test is not set"):
        make_client(credentials=("data.test=SECRET",))


@pytest.mark.parametrize(
    "setting", [{"proxy": "http://me:hunter2@p.test"}, {"credentials": ("a=me:hunter2",)}]
)
def test_settings_take_no_secret(setting):
    with pytest.raises(ConfigError) as caught:
        NetworkSettings(**setting)
    assert "hunter2" not in str(caught.value)

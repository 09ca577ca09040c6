"""Certificates and proxies, as the environment sets them. Every connection ends at a loopback server of the test's."""

import contextlib
import socketserver
import ssl
import threading

import pytest
import trustme
import truststore

from schemalab import wire
from schemalab.client import transport
from schemalab.client.connection import Connection
from schemalab.client.job import Client

VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)
    transport._tls.cache_clear()
    yield
    transport._tls.cache_clear()


@contextlib.contextmanager
def listening(talk):
    with socketserver.TCPServer(("127.0.0.1", 0), lambda socket, *_: talk(socket)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def send(base_url):
    return Client(Connection("Test", "generic", base_url)).send(wire.Request("chat", {"model": "m"}))


def test_a_socks_proxy_is_given_the_name_and_carries_the_request(monkeypatch):
    asked = []

    def answer_in_its_place(socket):
        socket.recv(99)
        socket.sendall(b"\x05\x00")
        asked.append(socket.recv(99))
        socket.sendall(b"\x05\x00\x00\x01" + bytes(6))
        while (data := socket.recv(9999)) and not data.endswith(b"}"):
            pass
        socket.sendall(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}")

    with listening(answer_in_its_place) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy}")
        exchange = send("http://model.invalid/v1")
    assert (exchange.status, exchange.response) == (200, b"{}")
    assert b"model.invalid" in asked[0]


@pytest.mark.parametrize(("scheme", "cause"), [("socks5", "does not speak SOCKS 5"), ("socks4", "has to start with")])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(monkeypatch, scheme, cause):
    with listening(lambda socket: (socket.recv(99), socket.sendall(b"HTTP/1.1 400 No\r\n\r\n"))) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:hunter2@{proxy}")
        exchange = send("http://model.invalid/v1")
    assert exchange.ending == "unreachable"
    assert cause in exchange.failure
    assert "hunter2" not in exchange.failure


def test_the_system_s_authorities_are_trusted_and_names_are_checked():
    context = transport._tls()
    assert isinstance(context, truststore.SSLContext)
    assert (context.verify_mode, context.check_hostname) == (ssl.CERT_REQUIRED, True)


def test_an_authority_counts_only_once_it_is_named(monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)

    def answer(socket):
        with contextlib.suppress(OSError), context.wrap_socket(socket, server_side=True) as secured:
            while (data := secured.recv(9999)) and not data.endswith(b"}"):
                pass
            secured.sendall(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}")

    with listening(answer) as address:
        assert "certificate verify failed" in send(f"https://{address}/v1").failure
        transport._tls.cache_clear()
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert "SSL_CERT_FILE" in send(f"https://{address}/v1").failure
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        assert send(f"https://{address}/v1").status == 200

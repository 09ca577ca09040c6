"""The watcher among certificates, proxies, real servers and other people."""

import ssl
import threading

import httpx
import pytest
import trustme

from schemalab.errors import SchemaLabError
from schemalab.watch import in_app
from tests.servers import Handler, Server, completion, serve
from tests.sessions import new_session
from tests.watch.watching import watching

ASK = {"model": "m", "messages": [{"role": "user", "content": "Say hi"}]}


def ask(watch, path="/v1/chat/completions", **fields):
    return httpx.post(watch.origin + path, json=ASK | fields, trust_env=False, timeout=200)


@pytest.mark.parametrize(("is_trusted", "status"), [(True, 200), (False, 502)])
def test_a_servers_certificate_is_checked(tmp_path, monkeypatch, is_trusted, status):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with Server(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.requests, server.respond = [], lambda handler: handler.reply(completion("Hi"))
        threading.Thread(target=server.handle_request, daemon=True).start()
        with watching(f"https://127.0.0.1:{server.server_port}") as watch:
            assert (ask(watch).status_code, len(server.requests)) == (status, is_trusted)
            assert watch.next().verdict.valid == is_trusted


def test_the_machines_proxy_carries_the_request(monkeypatch):
    with serve(lambda handler: handler.reply(completion("Hi"))) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "localhost")
        with watching("http://model.invalid/v1") as watch:
            assert ask(watch).json() == completion("Hi")
    assert proxy.requests[0].path == "http://model.invalid/v1/chat/completions"


def test_a_real_servers_stream(real_server_url):
    with watching(real_server_url) as watch:
        response = ask(watch, stream=True, max_tokens=3)
        review = watch.next()
    assert (review.exchange.response, review.reply.finished) == (response.content, True)


def test_the_app_runs_one_watcher_for_its_owner_and_none_for_a_visitor():
    session = new_session()
    with serve(None) as server:
        in_app.start(session, server.url)
        first = in_app.current(session)
        in_app.start(session, server.url)
        assert in_app.current(session) is first
        in_app.stop(session)
        assert (in_app.current(session), first.watcher.is_running) == (None, False)
        session.access.host = object()
        with pytest.raises(SchemaLabError, match="shared mode"):
            in_app.start(session, server.url)

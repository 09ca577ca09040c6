import gzip
import json
import threading

import pytest

from schemalab import limits, wire
from schemalab.client.connection import Connection, normalise_base_url
from schemalab.client.job import Client
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from tests.browser.app_server import free_port
from tests.servers import completion, delta, serve, sse

KEY = "test-key/0123456789"
BODY = {"model": "m", "messages": [{"role": "user", "content": "Hello"}]}


def client(url, provider="generic", **options):
    return Client(Connection("Test", provider, url, KEY, **options))


def review(respond, **options):
    with serve(respond) as server:
        return Review.of_exchange(client(server.url, **options).send(wire.Request("chat", BODY)))


@pytest.mark.parametrize(
    "typed",
    [
        "http://localhost:8080",
        "localhost:8080/",
        " http://localhost:8080/v1/ ",
        "http://localhost:8080/v1/chat/completions",
        "http://localhost:8080/v1/messages/",
        "http://localhost:8080/v1/models",
    ],
)
def test_a_base_url_as_people_paste_it(typed):
    assert normalise_base_url(typed) == "http://localhost:8080/v1"


@pytest.mark.parametrize("url", ["https://example.com/v1beta/openai", "https://example.com/api/v1"])
def test_a_versioned_path_is_left_alone(url):
    assert normalise_base_url(url + "/") == url


@pytest.mark.parametrize("typed", ["", "ftp://a", "http://", "http://a:b", "http://u:pw@a"])
def test_a_bad_base_url_is_refused_without_repeating_it(typed):
    with pytest.raises(SchemaLabError) as refusal:
        normalise_base_url(typed)
    assert "pw" not in str(refusal.value)


@pytest.mark.parametrize("options", [{"key": "a\nb"}, {"key": "“key”"}, {"headers": (("x", "a\r\nb: c"),)}])
def test_text_cannot_become_a_header_of_its_own(options):
    with pytest.raises(SchemaLabError):
        Connection("Test", "generic", "http://localhost/v1", **options)


def test_U7_the_key_goes_in_the_header_that_the_endpoint_reads():
    with serve(lambda request: request.reply(completion("a"))) as server:
        client(server.url).send(wire.Request("chat", BODY))
        client(server.url, "anthropic").send(wire.Request("messages", BODY))
    chat, messages = server.requests
    assert (chat.path, chat.headers["authorization"], json.loads(chat.body)) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        BODY,
    )
    assert (messages.headers["x-api-key"], messages.headers["authorization"]) == (KEY, None)
    assert messages.headers["anthropic-version"]


def test_a_key_never_follows_a_redirect():
    with serve(lambda request: request.reply({})) as elsewhere:
        seen = review(lambda request: request.begin(307, location=elsewhere.url))
    assert elsewhere.requests == []
    assert elsewhere.url in seen.verdict.detail


def test_an_echoed_key_is_masked_even_across_chunks():
    def respond(request):
        request.begin(401, "application/json", x_echo=KEY)
        for byte in json.dumps({"error": {"message": f"Wrong key {KEY}"}}).encode():
            request.wfile.write(bytes([byte]))
            threading.Event().wait(0.001)

    seen = review(respond)
    assert seen.verdict.detail == "HTTP 401: Wrong key [hidden]"
    assert KEY.encode() not in repr(seen.exchange).encode() + seen.exchange.response
    assert "key" in seen.verdict.advice


@pytest.mark.parametrize("status", [429, 500, 529])
def test_nothing_is_sent_twice(status):
    with serve(lambda request: request.reply({"error": {"message": "busy"}}, status, retry_after="0")) as server:
        verdict = Review.of_exchange(client(server.url).send(wire.Request("chat", BODY))).verdict
    assert (len(server.requests), verdict.kind, verdict.detail) == (1, "unavailable", f"HTTP {status}: busy")


@pytest.mark.parametrize("status", [200, 502])
def test_an_html_page_is_shown_as_its_words(status):
    def respond(request):
        request.begin(status, "text/html")
        request.wfile.write(b"<html><h1>Bad gateway</h1></html>")

    verdict = review(respond).verdict
    assert (verdict.kind, verdict.detail.endswith(": Bad gateway")) == ("unavailable", True)


def test_an_unreachable_host():
    verdict = Review.of_exchange(client(f"http://127.0.0.1:{free_port()}/v1").send(wire.Request("chat", BODY))).verdict
    assert (verdict.kind, "connection refused" in verdict.detail) == ("unavailable", True)


def half_an_answer(request, **headers):
    request.begin(**headers)
    request.wfile.write(sse(delta(content="half")))


def test_a_time_out_keeps_what_came():
    seen = review(lambda request: (half_an_answer(request), request.await_hang_up()), silence_seconds=1.5)
    assert (seen.verdict.kind, seen.reply.text) == ("interrupted", "half")
    assert "silent for 1.5 seconds" in seen.verdict.detail


@pytest.mark.parametrize("headers", [{}, {"content_length": "9999"}])
def test_a_broken_stream_keeps_what_came(headers):
    seen = review(lambda request: half_an_answer(request, **headers))
    assert (seen.verdict.kind, seen.reply.text) == ("interrupted", "half")


def test_stop_closes_a_silent_socket():
    arrived = threading.Event()
    with serve(lambda request: (arrived.set(), request.await_hang_up())) as server:
        job = client(server.url).start(wire.Request("chat", BODY))
        assert arrived.wait(20)
        job.stop()
        assert server.hung_up.wait(20)
    assert job.result().ending == "stopped"


def test_a_compressed_reply_is_read():
    def respond(request):
        request.begin(200, "application/json", content_encoding="gzip")
        request.wfile.write(gzip.compress(json.dumps(completion("packed")).encode()))

    assert review(respond).reply.text == "packed"


def test_a_request_past_the_limit_is_not_sent():
    with serve(lambda request: request.reply({})) as server, pytest.raises(SchemaLabError, match="32 MiB"):
        client(server.url).send(wire.Request("chat", {"input": "x" * limits.REQUEST_BYTES}))
    assert server.requests == []

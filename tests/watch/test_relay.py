"""What each end of the relay sees, over plain sockets."""

import gzip
import json
import socket
import threading
import zlib

import brotli
import httpx
import pytest

from schemalab import limits
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from schemalab.history.store import Filter, Store
from tests.servers import completion, delta, serve, sse
from tests.watch.watching import watching

try:
    from compression import zstd
except ImportError:
    from backports import zstd

PATH = "/v1/chat/completions"
ASK = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
KEY = "Zq8vN3xK1pLm7RtY4wBc9"
STREAM_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"


@pytest.fixture(scope="module")
def pair():
    with serve(None) as server, watching(server.url) as watch:
        yield server, watch


@pytest.fixture
def server(pair):
    pair[0].requests.clear()
    pair[0].hung_up.clear()
    pair[0].respond = lambda handler: handler.reply(completion("Hello"))
    return pair[0]


@pytest.fixture
def watch(pair):
    yield pair[1]
    assert pair[1].told.empty()


def post(watch, body=ASK, path=PATH, **headers):
    content = body if isinstance(body, bytes) else json.dumps(body)
    return httpx.post(watch.origin + path, content=content, headers=headers, timeout=30, trust_env=False)


def connect(watch, head=f"POST {PATH} HTTP/1.1\r\nHost: localhost\r\n", body=None):
    body = json.dumps(ASK).encode() if body is None else body
    client = socket.create_connection(("127.0.0.1", watch.port), timeout=30)
    client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
    return client


def read_until(client, ending):
    data = b""
    while not data.endswith(ending) and (piece := client.recv(65536)):
        data += piece
    return data


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


@pytest.mark.parametrize("target", ["/v1/files/a%2Fb?x=%7e&x=|", "//elsewhere.invalid/v1/../models", "/"])
def test_only_the_host_changes_even_on_an_unknown_path(server, watch, target):
    reply = b"HTTP/1.1 418 Short and stout\r\nX-a: 1\r\nx-A: \xe9\r\nContent-Length: 3\r\n\r\n\x00\xff!"
    server.respond = lambda handler: handler.wfile.write(reply)
    with connect(watch, f"POST {target} HTTP/1.1\r\nHost: localhost\r\nX-b: 1\r\nx-B: 2\r\n", b"\xff{ ") as client:
        assert read_until(client, b"!") == reply
    (got,) = server.requests
    host = f"127.0.0.1:{server.server_port}"
    assert got.headers.items() == [("Host", host), ("X-b", "1"), ("x-B", "2"), ("Content-Length", "3")]
    assert (got.requestline, got.body) == (f"POST {target} HTTP/1.1", b"\xff{ ")
    assert "got 418" in watch.next().text


def test_a_delta_is_not_held_back_even_if_it_may_begin_a_key(server, watch):
    arrived = threading.Event()

    def respond(handler):
        handler.wfile.write(STREAM_HEAD + chunk(sse(delta(content=KEY[:12]))))
        arrived.wait(30)
        handler.wfile.write(chunk(sse(delta("stop", content=KEY[12:]), "[DONE]")) + chunk(b""))

    server.respond = respond
    with connect(watch, f"POST {PATH} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {KEY}\r\n") as client:
        assert KEY[:12].encode() in read_until(client, b"\n\n\r\n")
        arrived.set()
        assert KEY[12:].encode() in read_until(client, b"0\r\n\r\n")
    assert watch.next().reply.text == "[hidden]"


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [("gzip", gzip.compress), ("deflate", zlib.compress), ("br", brotli.compress), ("zstd", zstd.compress)],
)
def test_compression_passes_both_ways_and_our_copy_is_unpacked(server, watch, encoding, compress):
    packed, request = compress(json.dumps(completion("Hello " * 400_000)).encode()), compress(json.dumps(ASK).encode())

    def respond(handler):
        handler.begin(200, "application/json", content_encoding=encoding)
        handler.wfile.write(packed)

    server.respond = respond
    headers = {"content-encoding": encoding, "accept-encoding": encoding}
    with httpx.stream("POST", watch.origin + PATH, content=request, headers=headers, trust_env=False) as response:
        assert b"".join(response.iter_raw()) == packed
    review = watch.next()
    assert (server.requests[0].body, review.body, review.reply.text) == (request, ASK, "Hello " * 400_000)


@pytest.mark.parametrize("encoding", ["gzip", "rot13"])
def test_a_reply_that_we_cannot_unpack_still_passes(server, watch, encoding):
    server.respond = lambda handler: handler.reply("junk", content_encoding=encoding)
    with httpx.stream("POST", watch.origin + PATH, json=ASK, trust_env=False) as response:
        assert b"".join(response.iter_raw()) == b'"junk"'
    assert f"cannot be unpacked as {encoding}" in watch.next().exchange.failure


@pytest.mark.parametrize("said", [b"", STREAM_HEAD + chunk(sse(delta(content="Hel")))])
def test_a_hang_up_of_the_server_is_passed_on(server, watch, said):
    server.respond = lambda handler: handler.wfile.write(said)
    with connect(watch) as client:
        assert read_until(client, b"never") == said
    review = watch.next()
    assert (review.exchange.ending, review.reply.text) == ("dropped", "Hel" if said else "")


@pytest.mark.parametrize(
    ("said", "ending"),
    [
        (b"", "stopped"),
        (STREAM_HEAD + chunk(sse(delta(content="Hel"))), "stopped"),
        (STREAM_HEAD + chunk(sse(delta("stop", content="Hello"), "[DONE]")), "complete"),
    ],
)
def test_a_hang_up_of_the_application_is_passed_on_even_in_silence(server, watch, said, ending):
    asked = threading.Event()

    def respond(handler):
        handler.wfile.write(said)
        asked.set()
        handler.await_hang_up()

    server.respond = respond
    with connect(watch) as client:
        assert asked.wait(30)
        assert not said or read_until(client, said) == said
    assert server.hung_up.wait(30)
    assert watch.next().exchange.ending == ending


def test_one_connection_serves_many_requests_and_no_cookie_or_redirect_is_acted_on(server, watch):
    server.respond = lambda handler: handler.reply({}, 307, location="/moved", set_cookie="a=b")
    with httpx.Client(trust_env=False) as client:
        for _ in range(3):
            client.cookies.clear()
            assert client.post(watch.origin + PATH, json=ASK).headers["location"] == "/moved"
            assert watch.next().exchange.status == 307
    assert [(each.path, each.headers["cookie"]) for each in server.requests] == [(PATH, None)] * 3


def test_a_client_that_waits_for_100_continue_gets_it(server, watch):
    body = json.dumps(ASK).encode()
    head = f"POST {PATH} HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", watch.port), timeout=30) as client:
        client.sendall(head.encode())
        assert read_until(client, b"\r\n\r\n").startswith(b"HTTP/1.1 100")
        client.sendall(body)
        assert b"Hello" in read_until(client, b"0\r\n\r\n")
    assert watch.next().verdict.kind == "text"


def test_a_websocket_passes(server, watch):
    switch = b"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"

    def respond(handler):
        handler.wfile.write(switch)
        handler.wfile.write(handler.rfile.read(4).upper())

    server.respond = respond
    head = "GET /v1/realtime HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    with connect(watch, head, b"") as client:
        assert read_until(client, switch) == switch
        client.sendall(b"ping")
        assert read_until(client, b"never") == b"PING"
    assert "got 101" in watch.next().text


@pytest.mark.parametrize(
    ("headers", "status", "words"),
    [
        ({"host": "rebound.invalid"}, 403, "Host"),
        ({"host": "localhost.rebound.invalid:80"}, 403, "Host"),
        ({"origin": "https://page.invalid"}, 403, "browser"),
        ({"origin": "null"}, 403, "browser"),
        ({"sec-fetch-site": "cross-site"}, 403, "browser"),
        ({"authorization": "AWS4-HMAC-SHA256 Credential=A/b, Signature=c"}, 400, "signed Bedrock request"),
    ],
)
def test_what_is_refused_never_reaches_the_server(server, watch, headers, status, words):
    response = post(watch, **headers)
    assert (response.status_code, server.requests) == (status, [])
    assert words in response.json()["error"]["message"]
    assert words in watch.next().text


def test_it_is_no_proxy_for_another_server(server, watch):
    with serve(None) as other, connect(watch, f"POST {other.url} HTTP/1.1\r\nHost: localhost\r\n") as client:
        assert read_until(client, b"}").startswith(b"HTTP/1.1 400")
    assert (other.requests, server.requests, watch.next().is_trouble) == ([], [], True)


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff\xfe not JSON",
        b"[]",
        b'{"model": "\\ud83d", "messages": [{"role": "user", "content": "half \\ud83d"}]}',
        b'{"model": 1, "messages": {"a": NaN}, "tools": [null]}',
    ],
)
def test_a_broken_request_is_relayed_and_recorded(server, watch, body):
    server.respond = lambda handler: handler.reply({"error": {"message": "Bad body"}}, 400)
    assert post(watch, body).status_code == 400
    review = watch.next()
    assert (server.requests[0].body, watch.store.get(review.exchange.id).exchange.request) == (body, body)


def test_a_fault_in_the_diagnosis_breaks_neither_that_request_nor_the_next(server, watch, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Review, "kept", lambda *_, **__: 1 / 0)
        assert post(watch).json() == completion("Hello")
        assert "could not be examined" in watch.next().text
    post(watch)
    assert watch.next().verdict.kind == "text"


def test_past_our_limits_everything_is_still_relayed(server, watch, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_BYTES", 20)
    assert post(watch).json() == completion("Hello")
    assert watch.next().exchange.ending == "too_large"
    monkeypatch.setattr(limits, "REQUEST_BYTES", 20)
    assert post(watch).status_code == 200
    assert "larger than the limit" in watch.next().text


def test_a_message_for_an_assistants_thread_is_no_exchange(server, watch):
    post(watch, {"role": "user", "content": "Hi"}, "/v1/threads/t/messages")
    assert not watch.next().is_trouble


def test_no_key_is_stored_or_told_and_none_is_added(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-ours0123456789abcdefghij")
    keys = [f"{KEY}{number}" for number in range(4)]
    with serve(lambda handler: handler.reply({"error": {"message": f"Bad: {keys}"}}, 401, x_seen=keys[0])) as server:
        with watching(f"{server.url}?code={keys[3]}x", Store.open(tmp_path / "history.sqlite3")) as watch:
            headers = {"authorization": f"Bearer {keys[0]}", "x-goog-api-key": keys[1], "x-house": keys[2]}
            assert keys[0] in post(watch, path=f"{PATH}?key={keys[3]}", **headers).text
            review = watch.next()
            post(watch, path=f"/bot{keys[0]}/models?key={KEY}5")
            told = repr([review.exchange, review.verdict, watch.next(), watch.url])
        assert (server.requests[1].headers["authorization"], server.requests[0].path[-22:]) == (None, keys[3])
    assert KEY not in told + repr(watch.store.get(review.exchange.id))
    assert not any(KEY.lower().encode() in path.read_bytes().lower() for path in tmp_path.glob("history*"))


def test_a_server_that_is_down_gives_502_and_a_taken_port_says_so():
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        with watching(f"http://127.0.0.1:{unserved.getsockname()[1]}") as watch:
            assert post(watch).status_code == 502
            review = watch.next()
            assert (review.body, "connection refused" in review.verdict.detail) == (ASK, True)
            with pytest.raises(SchemaLabError, match="Cannot listen on port"), watching(watch.url, port=watch.port):
                pass


def test_stopping_records_what_was_under_way():
    def respond(handler):
        handler.wfile.write(STREAM_HEAD + chunk(sse(delta(content="Hel"))))
        handler.await_hang_up()

    with serve(respond) as server, watching(server.url) as watch, connect(watch) as client:
        read_until(client, b"\n\n\r\n")
        watch.stop()
        assert [entry.verdict for entry in watch.store.find(Filter(source=["watch"]))[0]] == ["interrupted"]

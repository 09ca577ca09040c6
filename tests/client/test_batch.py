import threading
from email.utils import formatdate
from time import time

import pytest

from schemalab import wire
from schemalab.client.batch import Background, Batch, retry_after
from schemalab.client.connection import Connection
from schemalab.client.job import Client
from schemalab.conversation.exchange import Exchange
from schemalab.errors import SchemaLabError
from tests.servers import completion, serve
from tests.sessions import new_session


def run(batch, url, count):
    client = Client(Connection("Test", "generic", url))
    return batch.map(lambda number: batch.send(client, wire.Request("chat", {"n": number})), range(count))


def test_a_batch_past_the_limit_is_refused():
    with pytest.raises(SchemaLabError, match="500"):
        Batch(501)


def test_four_run_at_a_time_and_the_budget_holds():
    together = threading.Barrier(4, timeout=20)
    with serve(lambda request: (together.wait(), request.reply(completion("a")))) as server:
        batch = Batch(8)
        assert [exchange.status for exchange in run(batch, server.url, 12)] == [200] * 8
    assert (len(server.requests), "budget of 8" in batch.halt_reason) == (8, True)


def test_a_429_is_kept_counted_and_not_sent_again():
    with serve(lambda request: request.reply({}, 429, retry_after_ms="1")) as server:
        batch = Batch(6)
        assert [exchange.status for exchange in run(batch, server.url, 6)] == [429] * 6
    assert (batch.rate_limits, len({request.body for request in server.requests})) == (6, 6)


def test_a_batch_starts_once_and_stop_keeps_what_finished():
    waiting = threading.Event()

    def respond(request):
        if request.body == b'{"n":0}':
            request.reply(completion("a"))
        else:
            if request.body == b'{"n":4}':
                waiting.set()
            request.await_hang_up()

    def start():
        batch = Batch(20)
        return Background(batch, lambda: run(batch, server.url, 20))

    session = new_session()
    with serve(respond) as server:
        assert session.start_batch("test", start)
        assert not session.start_batch("test", start)
        assert waiting.wait(20)
        session.batches["test"].stop()
        assert session.batches["test"].wait(20)
    assert (len(session.batches["test"].outcome), session.batches["test"].batch.sent) == (1, 5)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "1"}, 0.25),
        ({"retry-after-ms": "0", "retry-after": "1"}, 1),
        ({"retry-after": formatdate(time() - 5, usegmt=True)}, 0),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_how_long_a_server_asks_to_wait(headers, seconds):
    exchange = Exchange("1", 0, "Test", "generic", "chat", "", b"", response_headers=tuple(headers.items()))
    assert retry_after(exchange) == seconds

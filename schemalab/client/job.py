"""Sends a request once, on a worker that owns it, so that no rerun or page switch can lose the reply."""

import asyncio
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from schemalab import wire
from schemalab.client.connection import Connection
from schemalab.client.secrets import left_out
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.prices import TokenPrices
from schemalab.conversation.reply import Reply
from schemalab.errors import SchemaLabError
from schemalab.text import folding

_loop_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


def _worker_loop() -> asyncio.AbstractEventLoop:
    """One loop on its own thread serves every request, whether or not the caller has a loop running."""
    global _loop
    with _loop_lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="schemalab-requests", daemon=True).start()
        return _loop


class Job:
    """A request in flight. Any thread may watch or stop it."""

    def __init__(
        self,
        connection: Connection,
        endpoint: Endpoint,
        url: str,
        body: bytes | None,
        on_end: Callable[[Exchange], None] | None = None,
        sent: bytes | None = None,
        prices: TokenPrices | None = None,
    ) -> None:
        """`body` is what is recorded. Where its files are folded, `sent` has them whole."""
        from schemalab.client.transport import Recording

        self._recording = Recording(connection, endpoint, url, body, sent, prices)
        self.id = self._recording.exchange().id
        self._on_end = on_end
        self._ended = threading.Event()
        self._kept = threading.Event()
        self._decoder = wire.Decoder(endpoint)
        self._decoded = 0
        self._final: Reply | None = None
        self._decoding = threading.Lock()
        _worker_loop().call_soon_threadsafe(self._begin)

    def _begin(self) -> None:
        self._task = asyncio.ensure_future(self._recording.run())
        self._task.add_done_callback(self._finish)

    def _finish(self, task: "asyncio.Future[None]") -> None:
        if task.cancelled():
            self._recording.end("stopped", "You stopped the request.")
        elif error := task.exception():
            self._recording.end("dropped", f"The request failed: {error}")
        self._ended.set()
        if self._on_end:
            threading.Thread(target=self._keep, args=(self._on_end,), name="schemalab-history").start()
        else:
            self._kept.set()

    def _keep(self, on_end: Callable[[Exchange], None]) -> None:
        try:
            on_end(self.exchange())
        finally:
            self._on_end = None
            self._kept.set()

    @property
    def done(self) -> bool:
        return self._ended.is_set()

    @property
    def first_delta(self) -> float | None:
        """Seconds until the first delta of a stream, as of the last call of `reply`."""
        return self._decoder.first_delta if self._decoder.streamed else None

    def stop(self) -> None:
        _worker_loop().call_soon_threadsafe(lambda: self._task.cancel())

    def wait(self, timeout: float | None = None) -> bool:
        return self._ended.wait(timeout)

    def result(self) -> Exchange:
        """Wait until the exchange has ended and is kept. An interrupt stops the request."""
        try:
            self._kept.wait()
        except BaseException:
            self.stop()
            raise
        return self.exchange()

    def exchange(self) -> Exchange:
        return self._recording.exchange()

    def reply(self) -> Reply:
        """The reply so far. Each chunk is decoded once, on the caller's thread."""
        with self._decoding:
            if self._final:
                return self._final
            ended = self.done
            for chunk in self._recording.chunks[self._decoded :]:
                self._decoder.feed(chunk.data, chunk.seconds)
                self._decoded += 1
            if ended:
                exchange = self.exchange()
                self._decoder.close(exchange.status, whole=exchange.ending == "complete")
                self._final = self._decoder.reply()
            return self._final or self._decoder.reply()


class Gate(Protocol):
    """What a host puts before a connection. Each method raises SchemaLabError to refuse."""

    @property
    def token_ceiling(self) -> int: ...

    def check(self, request: wire.Request) -> wire.Request:
        """The request as it may be sent."""

    def require(self, requests: int) -> None:
        """That many requests still fit the budget."""

    def spend(self) -> None:
        """Count one request."""


@dataclass(frozen=True)
class Client:
    """A connection, with what its owner wants done around each request. Every request is `checked` first."""

    connection: Connection
    gate: Gate | None = None
    record: Callable[[Exchange], None] | None = None
    files: folding.FileSource = folding.no_files  # those that a request has folded

    def require(self, requests: int) -> None:
        """Call before a batch starts. Raises if a host's budget has no room for it."""
        if self.gate:
            self.gate.require(requests)

    def checked(self, request: wire.Request) -> wire.Request:
        """The request as it may be sent. Raises if it may not."""
        request = self.gate.check(request) if self.gate else request
        if places := left_out(request.body):
            raise SchemaLabError(f"The key in {'.'.join(places[0])} was left out when it was saved. Type it again.")
        return request

    def start(self, request: wire.Request) -> Job:
        request = self.checked(request)
        url, data = wire.url_of(request, self.connection.base_url), wire.serialise(request.body)
        sent = folding.unfold_bytes(data, self.files)
        if self.gate:
            self.gate.spend()
        return Job(self.connection, request.endpoint, url, data, self.record, sent, self.connection.prices_for(request))

    def send(self, request: wire.Request) -> Exchange:
        return self.start(request).result()

"""Passes requests on to one origin and their replies back, and reads nothing in either.

It runs as `python -m schemalab.watch.relay ORIGIN PORT`. Its standard output is one line, with the port that it took
or why it cannot run, and then the captures. It ends when its standard input does, so it never outlives its watcher.
"""

import asyncio
import contextlib
import os
import signal
import sys
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any

import h11

from schemalab import limits
from schemalab.client.upstream import Response, Upstream, UpstreamError
from schemalab.conversation.exchange import Chunk, Headers
from schemalab.errors import SchemaLabError
from schemalab.watch.capture import Capture, write_capture
from schemalab.watch.link import Link
from schemalab.watch.refusals import refusal_of


class _Passage:
    """One request and its reply."""

    def __init__(self, link: Link, upstream: Upstream, request: h11.Request) -> None:
        self._link, self._upstream, self._request = link, upstream, request
        self._clock = time.perf_counter()
        headers = _as_text(request.headers.raw_items())
        self.capture = Capture(time.time(), request.method.decode(), request.target.decode("latin-1"), headers)

    async def run(self) -> None:
        capture = self.capture
        try:
            if refusal := refusal_of(capture):
                capture.refusal = refusal.message
                await self._answer(*refusal)
            else:
                await self._pass_on()
        except UpstreamError as error:
            capture.ending, capture.failure = error.ending, str(error)
            if error.ending == "unreachable":  # a server that hung up is passed on by hanging up
                await self._answer(HTTPStatus.BAD_GATEWAY, str(error))
        finally:
            capture.seconds = time.perf_counter() - self._clock

    async def _pass_on(self) -> None:
        link, request, capture = self._link, self._request, self.capture
        async with contextlib.AsyncExitStack() as stack:

            async def reply() -> Response:
                sending = self._upstream.send(capture.method, request.target, request.headers.raw_items(), self._body())
                await self._pass_back(response := await stack.enter_async_context(sending))
                return response

            response = await _first_of(reply(), link.await_hang_up())
            if response and response.status == HTTPStatus.SWITCHING_PROTOCOLS:
                await _first_of(link.pass_up(response.socket), link.pass_down(response.socket))

    async def _body(self) -> AsyncIterator[bytes]:
        async for data in self._link.body():
            if len(self.capture.request) <= limits.REQUEST_BYTES:
                self.capture.request += data
            yield data

    async def _pass_back(self, response: Response) -> None:
        link, capture = self._link, self.capture
        capture.status, capture.response_headers = response.status, _as_text(response.headers)
        await link.begin_reply(response.status, response.reason, response.headers)
        if response.status == HTTPStatus.SWITCHING_PROTOCOLS:
            return
        async for data in response.body:
            if capture.received <= limits.REPLY_BYTES:
                capture.chunks.append(Chunk(time.perf_counter() - self._clock, data))
            capture.received += len(data)
            await link.write(data)
        capture.ending, capture.failure = "complete", ""
        await link.end_reply()
        await self._read_rest()  # a server may answer before it has read the request

    async def _answer(self, status: int, message: str) -> None:
        await self._read_rest()
        await self._link.answer(status, message)

    async def _read_rest(self) -> None:
        """Closing on an unread request would reset the connection, and lose the reply."""
        async for _ in self._body():
            pass


async def _first_of(*works: Coroutine[Any, Any, Response | None]) -> Response | None:
    """The outcome of whichever ends first. The others are cancelled."""
    tasks = [asyncio.create_task(work) for work in works]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return min(ended, key=tasks.index).result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _as_text(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    return tuple((name.decode().lower(), value.decode("latin-1")) for name, value in headers)


async def _serve(upstream: Upstream, port: int, hand_over: Callable[[Capture], object]) -> None:
    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        link = Link(reader, writer)
        with contextlib.closing(writer), contextlib.suppress(OSError, h11.ProtocolError, asyncio.CancelledError):
            async for request in link.requests():
                passage = _Passage(link, upstream, request)
                try:
                    await passage.run()
                finally:
                    hand_over(passage.capture)

    try:
        server = await asyncio.start_server(attend, "127.0.0.1", port, backlog=512)
    except OSError as error:
        raise SchemaLabError(f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}.") from None
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.buffer.read)
    server.close()


def main(origin: str, port: str) -> None:
    for ending in (signal.SIGINT, signal.SIGTERM):  # sent to the whole group, while the application may need us yet
        signal.signal(ending, signal.SIG_IGN)
    # A thread writes the captures, since a watcher that is busy leaves the pipe full.
    with ThreadPoolExecutor(1) as writer:
        try:
            upstream = Upstream(origin)
            asyncio.run(_serve(upstream, int(port), lambda each: writer.submit(write_capture, sys.stdout.buffer, each)))
        except SchemaLabError as error:
            sys.stdout.buffer.write(f"{error}\n".encode())


if __name__ == "__main__":
    main(*sys.argv[1:])

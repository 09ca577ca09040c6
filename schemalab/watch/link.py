"""One connection from the application, as HTTP/1.1 events.

A web framework would not do: it respells headers and status lines, and turns a hang-up into an error page.
"""

import asyncio
import json
from collections.abc import AsyncIterator
from http import HTTPStatus

import h11

from schemalab.client.upstream import RawHeaders, Socket

_READ_BYTES = 1 << 16
_HEAD_BYTES = 1 << 20


class Link:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._http = h11.Connection(h11.SERVER, max_incomplete_event_size=_HEAD_BYTES)
        self._has_whole_request = asyncio.Event()

    async def requests(self) -> AsyncIterator[h11.Request]:
        """They end with the first reply that was left unfinished, which hangs up."""
        while isinstance(request := await self._next_event(), h11.Request):
            yield request
            if set(self._http.states.values()) != {h11.DONE}:
                return
            self._http.start_next_cycle()
            self._has_whole_request.clear()

    async def body(self) -> AsyncIterator[bytes]:
        """What is still unread of the request's body."""
        if self._http.they_are_waiting_for_100_continue:
            await self._send(h11.InformationalResponse(status_code=100, headers=[], reason=b"Continue"))
        while self._http.their_state is h11.SEND_BODY:
            if isinstance(event := await self._next_event(), h11.Data):
                yield bytes(event.data)
        self._has_whole_request.set()

    async def await_hang_up(self) -> None:
        await self._has_whole_request.wait()
        while data := await self._reader.read(_READ_BYTES):
            self._http.receive_data(data)  # the next request, sent early

    async def begin_reply(self, status: int, reason: bytes, headers: RawHeaders) -> None:
        head = h11.InformationalResponse if status == HTTPStatus.SWITCHING_PROTOCOLS else h11.Response
        await self._send(head(status_code=status, reason=reason, headers=headers))

    async def write(self, data: bytes) -> None:
        await self._send(h11.Data(data=data))

    async def end_reply(self) -> None:
        await self._send(h11.EndOfMessage())

    async def answer(self, status: int, message: str) -> None:
        """An error of our own, with its message wherever an SDK looks for one."""
        message = f"schemalab watch: {message}"
        body = json.dumps({"error": {"type": "schemalab_watch", "message": message}, "message": message}).encode()
        headers = [(b"Content-Type", b"application/json"), (b"Content-Length", b"%d" % len(body))]
        await self.begin_reply(status, HTTPStatus(status).phrase.encode(), headers)
        await self.write(body)
        await self.end_reply()

    async def pass_up(self, server: Socket) -> None:
        """After a switch of protocols, as to a WebSocket."""
        await server.write(self._http.trailing_data[0])
        while data := await self._reader.read(_READ_BYTES):
            await server.write(data)

    async def pass_down(self, server: Socket) -> None:
        while data := await server.read(_READ_BYTES):
            self._writer.write(data)
            await self._writer.drain()

    async def _next_event(self) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            self._http.receive_data(await self._reader.read(_READ_BYTES))
        return event

    async def _send(self, event: h11.Event) -> None:
        self._writer.write(self._http.send(event) or b"")
        await self._writer.drain()

"""One session of the official SDK. It gives answers as the server wrote them, and failures as plain sentences.

Importing the SDK takes about a second, so nothing imports this module before a server is wanted.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from http.client import responses
from typing import Any

import anyio
from mcp import ClientSession, ConnectionClosedError, MCPError, SessionNotFoundError, types
from pydantic import ValidationError

from schemalab.client.transport import reason_for
from schemalab.errors import SchemaLabError
from schemalab.mcp_servers import transports, worker
from schemalab.mcp_servers.entry import Entry
from schemalab.mcp_servers.output import Output
from schemalab.text.plural import plural

_answers: ContextVar[list[dict[str, Any]] | None] = ContextVar("answers", default=None)
_LAST_WORDS_SECONDS = 2.5
_SDK_STAND_INS = ("Not Found", "Server returned an error response")  # where the server gave no error of its own

# These log URLs, headers and unreadable lines whole. What a user needs of that is in our own messages, masked.
for _logger in [*logging.root.manager.loggerDict, "httpcore2.http11"]:
    if _logger.startswith(("mcp.", "httpx2", "httpcore2")) or _logger == "client":
        logging.getLogger(_logger).addFilter(lambda record: record.threadName != worker.THREAD)


class Refused(SchemaLabError):
    """The server answered a request with an error of the protocol. It is still there."""


class Channel:
    """All its methods run on one event loop."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.output = Output(entry.keyring)
        self.status = 0  # of the last answer over HTTP
        self._session: ClientSession | None = None
        self._lifetime = anyio.CancelScope()
        self._opened: asyncio.Future[None] = asyncio.Future()
        self._garbled: asyncio.Future[None] = asyncio.Future()
        self._holder = asyncio.ensure_future(self._hold())

    @property
    def has_ended(self) -> bool:
        return self._holder.done() or self._lifetime.cancel_called or self.output.has_ended.is_set()

    async def open(self, seconds: float) -> None:
        try:
            await self._await(self._opened, seconds)
        except BaseException:
            self._lifetime.cancel()
            raise

    async def close(self) -> None:
        self._lifetime.cancel()
        await asyncio.wait([self._holder])

    async def list_page(self, cursor: str | None, seconds: float) -> dict[str, Any]:
        params = types.PaginatedRequestParams(cursor=cursor) if cursor else None
        return await self._request(lambda session: session.list_tools(params=params), seconds)

    async def call(self, name: str, arguments: dict[str, Any], seconds: float) -> dict[str, Any]:
        return await self._request(lambda session: session.call_tool(name, arguments), seconds)

    def failure(self, what: str) -> SchemaLabError:
        return SchemaLabError(self.output.added_to(f"The MCP server {self.entry.name} {what}"))

    async def _hold(self) -> Exception | None:
        """The SDK wants one task to enter and leave its blocks. Gives what ended the session."""
        entry = self.entry
        way = transports.over_http(entry, self._note_status) if entry.url else transports.over_stdio(entry, self.output)
        try:
            with self._lifetime:
                async with way as streams, self._new_session(streams) as session:
                    await _shake_hands(session)
                    self._session = session
                    self._opened.set_result(None)
                    await anyio.sleep_forever()
        except Exception as error:
            return error
        return None

    def _new_session(self, streams: transports.Streams) -> ClientSession:
        return ClientSession(
            *streams, message_handler=self._hear, middleware=[_keep_answer], validate_tool_results=False
        )

    def _note_status(self, status: int) -> None:
        self.status = status

    async def _hear(self, message: object) -> None:
        """The SDK skips a line that it cannot read. If an answer was in it, nobody should wait for another."""
        if isinstance(message, ValidationError):
            given = message.errors()[0]["input"]
            self.output.note_junk(line := str(given))
            if isinstance(given, str) and '"jsonrpc"' in line and ('"result"' in line or '"error"' in line):
                garbled, self._garbled = self._garbled, asyncio.Future()
                garbled.set_result(None)

    async def _request(self, send: Callable[[ClientSession], Awaitable[object]], seconds: float) -> dict[str, Any]:
        assert self._session
        request = asyncio.ensure_future(_as_written(send(self._session)))
        try:
            await self._await(request, seconds)
            return request.result()
        except MCPError as error:
            if isinstance(error, ConnectionClosedError | SessionNotFoundError) or self.status >= 401:
                self._lifetime.cancel()
                raise await self._explain(error) from None
            raise Refused(self.entry.keyring.hide(f"MCP error {error.code}: {error.message}")) from None
        finally:
            request.cancel()  # which tells the server to give it up

    async def _await(self, awaited: asyncio.Future[Any], seconds: float) -> None:
        garbled = self._garbled
        await asyncio.wait([awaited, garbled, self._holder], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if awaited.done():
            return
        if garbled.done():
            raise self.failure("gave an answer that cannot be read.")
        if self._holder.done():
            raise await self._explain(self._holder.result())
        raise self.failure(f"did not answer within {seconds:g} {plural(seconds, 'second')}.")

    async def _explain(self, error: BaseException | None) -> SchemaLabError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if error is None:
            return self.failure("was disconnected.")
        if isinstance(error, SessionNotFoundError):
            return self.failure("has forgotten this session, as after a restart. Try again.")
        if self.status >= 400:
            hint = " Give its key as a header; signing in by OAuth is not supported." * (self.status in (401, 403))
            said = f" It said: {error}" * (isinstance(error, MCPError) and str(error) not in _SDK_STAND_INS)
            return self.failure(f"answered HTTP {self.status} {responses.get(self.status, '')}.{hint}{said}")
        if isinstance(error, ConnectionClosedError) and self.entry.command:
            await asyncio.to_thread(self.output.has_ended.wait, _LAST_WORDS_SECONDS)
            return self.failure("ended before it answered.")
        if isinstance(error, ValidationError):
            return self.failure("gave an answer that is not MCP.")
        stage = "lost its connection" if self._session else "cannot be reached" if self.entry.url else "did not start"
        return self.failure(f"{stage}: {reason_for(error)}")


async def _shake_hands(session: ClientSession) -> None:
    """The older way first: a server that ignores the newer one would cost ten seconds."""
    try:
        await session.initialize()
    except ConnectionClosedError:
        raise
    except MCPError:
        with suppress(MCPError):
            await session.discover()
            return
        raise


async def _keep_answer(message: Any, send: Callable[[Any], Awaitable[dict[str, Any]]]) -> dict[str, Any]:
    answer = await send(message)
    if (answers := _answers.get()) is not None and not message.is_notification:
        answers.append(answer)
    return answer


async def _as_written(request: Awaitable[object]) -> dict[str, Any]:
    """The SDK refuses a whole answer for one tool without `type`, or one block of a new kind. We want to show those."""
    answers: list[dict[str, Any]] = []
    _answers.set(answers)
    try:
        await request
    except (ValidationError, RuntimeError):
        if not answers:
            raise
    return answers[0]

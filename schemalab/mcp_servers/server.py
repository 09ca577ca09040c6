"""A live server, for any thread to use."""

import asyncio
import atexit
import time
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from schemalab import limits
from schemalab.errors import SchemaLabError
from schemalab.mcp_servers import worker
from schemalab.mcp_servers.entry import Entry
from schemalab.mcp_servers.results import Outcome, outcome_of
from schemalab.mcp_servers.tools import ServerTool

if TYPE_CHECKING:
    from schemalab.mcp_servers.channel import Channel

_NOT_STREAMABLE = (400, 404, 405)  # how a server of the older SSE transport answers the first message

_open: dict["Server", float] = {}  # when each was last used; only the worker changes it


class Server:
    """It connects at the first request, and again at the first one after it has ended. No call is ever sent twice."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self._channel: Channel | None = None
        self._opening = asyncio.Lock()

    def list_tools(self, *, instead_of: "Server | None" = None) -> Future[tuple[ServerTool, ...]]:
        """The server that it replaces has ended before it starts, since both may want one port or one file."""
        return worker.start(self._list_tools(instead_of.close() if instead_of else None))

    def call(self, tool: ServerTool, arguments: dict[str, Any]) -> Future[Outcome]:
        return worker.start(self._call(tool, arguments))

    def close(self) -> Future[None]:
        return worker.start(self._close())

    @property
    def trouble(self) -> str:
        """What it has done wrong between requests, or ""."""
        if not (channel := self._channel):
            return ""
        return (
            str(channel.failure("has ended. The next call starts it again."))
            if channel.has_ended
            else channel.output.junk
        )

    @property
    def stderr(self) -> str:
        return self._channel.output.stderr if self._channel else ""

    async def _list_tools(self, closing: Future[None] | None) -> tuple[ServerTool, ...]:
        from schemalab.mcp_servers.channel import Refused

        if closing:
            await asyncio.shield(asyncio.wrap_future(closing))
        channel, seconds = await self._connected(), self.entry.timeout or limits.MCP_START_SECONDS
        listed: list[Any] = []
        cursors: list[str | None] = [None]
        while max(len(listed), len(cursors)) <= limits.MCP_TOOLS:
            try:
                page = await channel.list_page(cursors[-1], seconds)
            except Refused as error:
                raise channel.failure(f"lists no tools. {error}") from None
            tools, cursor = page.get("tools"), page.get("nextCursor")
            if not isinstance(tools, list) or not all(isinstance(each, dict) and "name" in each for each in tools):
                raise channel.failure("gave something other than a list of tools, each with a name.")
            listed += tools
            if not cursor and len(listed) <= limits.MCP_TOOLS:
                return tuple(map(ServerTool, self.entry.hide_in_tools(listed)))
            if cursor and str(cursor) in cursors:
                raise channel.failure("gave the same cursor twice, so its list of tools has no end.")
            cursors.append(str(cursor))
        raise channel.failure(f"lists more than the limit of {limits.MCP_TOOLS:,} tools.")

    async def _call(self, tool: ServerTool, arguments: dict[str, Any]) -> Outcome:
        from schemalab.mcp_servers.channel import Refused

        before, channel = self._channel, await self._connected()
        try:
            answer = await channel.call(tool.name, arguments, self.entry.timeout or limits.MCP_CALL_SECONDS)
        except Refused as error:
            return Outcome(str(error), failed=True)
        outcome = await asyncio.to_thread(self._read, answer, tool)
        restart = "The server had ended, and was started again for this call." if before and before != channel else ""
        return replace(outcome, notes=(*outcome.notes, *filter(None, [restart, channel.output.new_junk()])))

    def _read(self, answer: dict[str, Any], tool: ServerTool) -> Outcome:
        """It is judged as it came, and masked afterwards."""
        outcome = outcome_of(answer, tool)
        masked = self.entry.keyring.hide_known(replace(outcome, attachments=()))
        return replace(masked, attachments=outcome.attachments)

    async def _connected(self) -> "Channel":
        if self.entry.fault:
            raise SchemaLabError(self.entry.fault)
        async with self._opening:
            _open[self] = time.monotonic()
            if len(_open) > limits.MCP_CONNECTIONS:
                await min(_open, key=_open.__getitem__)._close()
            if self._channel and not self._channel.has_ended:
                return self._channel
            if self._channel:
                await self._channel.close()
            return await self._open(self.entry)

    async def _open(self, entry: Entry) -> "Channel":
        from schemalab.mcp_servers.channel import Channel

        channel = self._channel = Channel(entry)
        try:
            await channel.open(entry.timeout or limits.MCP_START_SECONDS)
        except SchemaLabError as error:
            if entry.is_sse or channel.status not in _NOT_STREAMABLE:
                raise
            try:
                return await self._open(replace(entry, is_sse=True))
            except SchemaLabError:
                raise error from None
        return channel

    async def _close(self) -> None:
        _open.pop(self, None)
        if self._channel:
            await self._channel.close()


@atexit.register
def close_all() -> None:
    """Returns once every child has ended."""

    async def close() -> None:
        await asyncio.gather(*(server._close() for server in list(_open)))

    if _open:
        worker.start(close()).result()

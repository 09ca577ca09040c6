"""The outbound half of a relay: other programs' requests, sent to one origin with nothing added."""

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator, Iterable
from typing import NamedTuple, Protocol

import httpx
import socksio

from schemalab.client.transport import http_client, reason_for
from schemalab.conversation.exchange import Ending
from schemalab.errors import SchemaLabError

RawHeaders = list[tuple[bytes, bytes]]


class UpstreamError(SchemaLabError):
    def __init__(self, ending: Ending, failure: str) -> None:
        super().__init__(failure)
        self.ending = ending


class Socket(Protocol):
    async def read(self, max_bytes: int) -> bytes: ...

    async def write(self, buffer: bytes) -> None: ...


class Response(NamedTuple):
    status: int
    reason: bytes
    headers: RawHeaders
    body: AsyncIterator[bytes]  # still compressed
    socket: Socket  # for what follows a 101


class _Body(httpx.AsyncByteStream):
    """Given as a stream, a body makes httpx add no header."""

    def __init__(self, pieces: AsyncIterator[bytes]) -> None:
        self._pieces = pieces

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._pieces


class Upstream:
    """It waits through any silence, since the program has a time-out of its own."""

    def __init__(self, origin: str) -> None:
        try:
            self._origin = httpx.URL(origin)
            # A client for each request under way: one shared pool would scan all its sockets at every step of each.
            self._idle = [http_client(origin, silence=None)]
        except (httpx.ConnectError, httpx.InvalidURL, UnicodeError) as error:
            raise SchemaLabError(f"Cannot relay to {origin}: {reason_for(error)}") from None

    @contextlib.asynccontextmanager
    async def send(
        self, method: str, target: bytes, headers: Iterable[tuple[bytes, bytes]], body: AsyncIterator[bytes]
    ) -> AsyncIterator[Response]:
        """Raises UpstreamError, also while the reply is read. Leaving the block early hangs up."""
        host = self._origin.netloc.decode()
        client = self._idle.pop() if self._idle else http_client(str(self._origin), silence=None)
        try:
            response = await client.send(self._request(method, target, headers, body), stream=True)
            try:
                about = response.extensions
                reason, socket = about["reason_phrase"], about["network_stream"]
                yield Response(response.status_code, reason, response.headers.raw, response.aiter_raw(), socket)
            finally:
                await asyncio.shield(response.aclose())
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, socksio.ProtocolError) as error:
            raise UpstreamError("unreachable", f"Could not reach {host}: {reason_for(error)}") from None
        except (httpx.HTTPError, ssl.SSLError) as error:
            raise UpstreamError("dropped", f"The connection to {host} broke: {reason_for(error)}") from None
        finally:
            self._idle.append(client)

    def _request(
        self, method: str, target: bytes, headers: Iterable[tuple[bytes, bytes]], body: AsyncIterator[bytes]
    ) -> httpx.Request:
        url = self._origin.copy_with(raw_path=target.replace(b"#", b"%23"))
        # httpx tidies dots and escapes. The override would also reach a proxy's CONNECT, so it is not the rule.
        exact = {} if url.raw_path == target else {"target": target}
        sent = [(name, self._origin.netloc if name.lower() == b"host" else value) for name, value in headers]
        return httpx.Request(method, url, headers=sent, stream=_Body(body), extensions=exact)

"""Our own outbound HTTP, and the only place that adds a key. Nothing is retried and no redirect is followed."""

import asyncio
import logging
import os
import re
import ssl
import time
import uuid
import zlib
from collections.abc import AsyncIterator
from contextvars import ContextVar
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx
import socksio
from msgspec.structs import replace

from schemalab import limits, wire
from schemalab.client.connection import Connection
from schemalab.client.masking import Masking
from schemalab.client.secrets import Keyring
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.exchange import Chunk, Ending, Exchange
from schemalab.conversation.prices import TokenPrices
from schemalab.text.plural import plural

_CONNECT_SECONDS = 20.0
_keyring_in_use: ContextVar[Keyring | None] = ContextVar("keyring", default=None)


def _hide_in_log(record: logging.LogRecord) -> bool:
    """httpx logs each URL, and httpcore each reply's headers. The program's own requests are left alone."""
    if keyring := _keyring_in_use.get():
        record.msg, record.args = keyring.hide(record.getMessage()), ()
    return True


for _logger in ("httpx", "httpcore.http11"):
    logging.getLogger(_logger).addFilter(_hide_in_log)


class Recording:
    """One request, and its reply so far. The worker writes it while any thread reads it."""

    def __init__(
        self,
        connection: Connection,
        endpoint: Endpoint,
        url: str,
        body: bytes | None,
        sent: bytes | None = None,
        prices: TokenPrices | None = None,
    ) -> None:
        self.chunks: list[Chunk] = []
        self._connection = connection
        self._body = sent or body
        self._url = url
        self._headers = _request_headers(connection, endpoint, body is not None)
        self._masking = Masking(connection, body or b"")
        self._keyring = self._masking.keyring
        self._clock = time.perf_counter()
        self._head = Exchange(
            id=uuid.uuid4().hex,
            started=time.time(),
            connection=connection.name,
            provider=connection.provider,
            endpoint=endpoint,
            url=self._keyring.hide(url),
            request=self._masking.request,
            request_headers=self._masking.request_headers(self._headers),
            simulated=connection.simulated,
            prices=prices,
        )

    def exchange(self) -> Exchange:
        head = self._head
        seconds = self._elapsed() if head.ending == "running" else head.seconds
        return replace(head, chunks=tuple(self.chunks), seconds=seconds)

    def end(self, ending: Ending, failure: str = "") -> None:
        if self._head.ending == "running":
            self.chunks += self._masking.close()
            ended = replace(self._head, ending=ending, failure=self._keyring.hide(failure), seconds=self._elapsed())
            self._head = replace(ended, original=self._masking.original(ended))

    async def run(self) -> None:
        """Cancelling it closes the socket at once, even in silence."""
        _keyring_in_use.set(self._keyring)
        host, silence = urlsplit(self._url).netloc, self._connection.silence_seconds
        try:
            async with http_client(self._url, silence) as client:
                method = "GET" if self._body is None else "POST"
                async with client.stream(method, self._url, content=self._body, headers=self._headers) as response:
                    await self._read(response)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL, UnicodeError) as error:
            self.end("unreachable", f"Could not reach {host}: {reason_for(error)}")
        except socksio.ProtocolError:
            self.end("unreachable", f"Could not reach {host}: the proxy does not speak SOCKS 5.")
        except httpx.TimeoutException:
            self.end("timeout", f"{host} was silent for {silence:g} {plural(silence, 'second')}, which is the limit.")
        except httpx.RemoteProtocolError as error:
            plain = self._head.status and "closed" in str(error) and "it closed before the reply was whole."
            self.end("dropped", f"The connection to {host} broke: {plain or reason_for(error)}")
        except (httpx.HTTPError, ssl.SSLError, OSError, zlib.error) as error:
            self.end("dropped", f"The connection to {host} broke: {reason_for(error)}")

    async def _read(self, response: httpx.Response) -> None:
        simulated = self._head.simulated or response.headers.get("x-sandbox") == "simulated"
        headers = self._keyring.hide_headers(response.headers.multi_items())
        self._head = replace(self._head, status=response.status_code, response_headers=headers, simulated=simulated)
        room = limits.REPLY_BYTES
        async for data in _decompressed(response):
            self.chunks += self._masking.feed(Chunk(self._elapsed(), data[:room]))
            room -= len(data)
            if room < 0:
                self.end("too_large", f"The reply passed the limit of {limits.describe_size(limits.REPLY_BYTES)}.")
                return
        self.end("complete")

    def _elapsed(self) -> float:
        return time.perf_counter() - self._clock


def _request_headers(connection: Connection, endpoint: Endpoint, has_body: bool) -> dict[str, str]:
    headers = {"user-agent": "schemalab", "accept-encoding": "identity"}
    if has_body:
        headers["content-type"] = "application/json"
    headers |= wire.auth_for(endpoint, connection.provider).headers(connection.key)
    return headers | {name.lower(): value for name, value in connection.headers}


def http_client(url: str, silence: float | None) -> httpx.AsyncClient:
    """With this machine's certificates and proxies. Raises httpx.ConnectError where those are set wrongly."""
    timeout = httpx.Timeout(silence, connect=min(silence or _CONNECT_SECONDS, _CONNECT_SECONDS))
    try:
        return httpx.AsyncClient(timeout=timeout, **network_settings(url))
    except OSError:
        cause = "SSL_CERT_FILE or SSL_CERT_DIR names no certificates that can be read"
    except ValueError:
        cause = "a proxy's URL has to start with http://, https://, socks5:// or socks5h://"
    raise httpx.ConnectError(cause)  # unchained, since the innermost cause is the one that is shown


def network_settings(url: str) -> dict[str, Any]:
    is_loopback = re.fullmatch(r"localhost|127(\.\d+){3}|::1", urlsplit(url).hostname or "")
    return {
        "verify": _tls() if url.startswith("https") else _no_certificates(),
        "trust_env": not is_loopback,  # a proxy cannot reach our loopback
    }


@cache
def _tls() -> ssl.SSLContext:
    """The system's authorities, as the makers' SDKs trust them, and certifi's; or those that the user names."""
    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return httpx.create_ssl_context()
    import certifi
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())
    return context


@cache
def _no_certificates() -> ssl.SSLContext:
    """Plain HTTP needs none, and loading them is slow."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


async def _decompressed(response: httpx.Response) -> AsyncIterator[bytes]:
    """In bounded pieces: httpx would inflate each chunk whole, before any limit could be applied."""
    encoding = response.headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "", "gzip", "x-gzip", "deflate"):
        raise httpx.DecodingError(f"the reply is compressed with {encoding}, which we did not ask for")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if encoding not in ("identity", "") else None
    async for data in response.aiter_raw():
        if inflater is None:
            yield data
            continue
        while not inflater.eof and (piece := inflater.decompress(data, 1 << 20)):
            yield piece
            data = inflater.unconsumed_tail
            await asyncio.sleep(0)  # Stop and other requests get their turn
        if inflater.eof:
            return


def reason_for(error: BaseException) -> str:
    """The innermost cause, which is the one that names the fault."""
    reasons = []
    cause: BaseException | None = error
    while cause is not None:
        if not isinstance(cause, asyncio.CancelledError):
            reasons.append("connection refused" if isinstance(cause, ConnectionRefusedError) else str(cause))
        cause = cause.exceptions[0] if isinstance(cause, ExceptionGroup) else cause.__cause__ or cause.__context__
    return next(filter(None, reversed(reasons)), "no answer in time").rstrip(".") + "."

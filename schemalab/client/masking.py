"""Keeps keys out of one exchange while it is recorded."""

from collections.abc import Mapping

import msgspec

from schemalab.client.connection import Connection
from schemalab.client.secrets import MASK, Keyring, is_secret_header
from schemalab.client.secrets.echoes import EchoMasker
from schemalab.conversation.exchange import Chunk, Exchange, Headers, Original


class Masking:
    def __init__(self, connection: Connection, body: bytes) -> None:
        self._connection, self._body = connection, body
        self._lent_key = connection.key if connection.key_is_lent else ""
        request = connection.keyring.take_in(body)
        self.keyring = connection.keyring.including(self._lent_key)
        self.request = self.keyring.hide(request) if self._lent_key else request
        self._echoes = EchoMasker(self.keyring.search)
        self._chunks: list[Chunk] = []

    def request_headers(self, headers: Mapping[str, str]) -> Headers:
        shown = ((name, MASK if is_secret_header(name, value) else value) for name, value in headers.items())
        return self.keyring.hide_headers(shown)

    def feed(self, chunk: Chunk) -> list[Chunk]:
        """What may be shown by now."""
        self._chunks.append(chunk)
        return self._echoes.feed(chunk)

    def close(self) -> list[Chunk]:
        return self._echoes.close()

    def original(self, ended: Exchange) -> Original | None:
        """None if nothing was masked. A lent key is not even in the original: verdicts on it would spell it out."""
        chunks, self._chunks = tuple(self._chunks), []
        if self.request is self._body and not self._echoes.found:
            return None
        whole = msgspec.structs.replace(ended, request=self._body, chunks=chunks)
        withheld = Keyring()
        withheld.add(key for key in self._connection.secrets if key.encode() not in self._body)
        return Original(Keyring().including(self._lent_key).hide_echoes(whole), self.keyring, withheld)

"""One person's keys, and the one way to mask them."""

import threading
from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec

from schemalab import limits
from schemalab.client.secrets import names
from schemalab.client.secrets.echoes import EchoMasker
from schemalab.client.secrets.names import Path
from schemalab.client.secrets.pasted import credential_places
from schemalab.client.secrets.search import KeySearch
from schemalab.client.secrets.shapes import key_shapes
from schemalab.client.secrets.spans import Span, masked
from schemalab.client.secrets.strings import map_strings, strings_in
from schemalab.client.secrets.values import MASK, is_distinctive, is_placeholder, without_scheme
from schemalab.conversation.exchange import Exchange, Headers

Value = TypeVar("Value")


class Keyring:
    """Remembers every key that is or was in use, in memory alone. Safe to share between threads."""

    def __init__(self) -> None:
        self.search = KeySearch(())
        self.revision = 0  # grows with each new key, after which what was kept earlier may need masking again
        self._keys: dict[str, None] = {}
        self._lock = threading.Lock()

    def add(self, credentials: Iterable[str], *, even_words: bool = False) -> None:
        """A plain word is masked only with `even_words`, which is for a key that the reader must never learn."""
        keys = [without_scheme(credential) for credential in credentials]
        keys = [key for key in keys if is_distinctive(key) or (even_words and not is_placeholder(key))]
        with self._lock:
            is_new = any(key not in self._keys for key in keys)
            for key in keys:  # the ones in use go to the end, which is forgotten last
                self._keys.pop(key, None)
                self._keys[key] = None
            if is_new:
                self._keys = dict.fromkeys(list(self._keys)[-limits.KEYS_REMEMBERED :])
                self.search = KeySearch(self._keys)
                self.revision += 1

    def hide(self, value: Value, path: Path = ()) -> Value:
        """A copy that is safe to show or keep, of text, JSON bytes, an Exchange, or any structure of values.

        Field names tell a prompt from a setting, so give the `path` of a value that is one field of something larger.
        """
        hidden: Any
        if isinstance(value, Exchange):
            hidden = self._hide_exchange(value)
        elif isinstance(value, bytes):
            hidden = self._hide_json(value, path)
        else:
            hidden = self._hide_strings(value, path)
        result: Value = hidden
        return result

    def hide_known(self, value: Value) -> Value:
        """For what a model wrote or what we derived: an invented key in an answer is no credential."""
        search = self.search
        return map_strings(value, lambda _, text: search.mask(text)) if search else value

    def _hide_strings(self, value: Value, path: Path) -> Value:
        search = self.search
        found: dict[str, None] = {}

        def hide_string(path: Path, text: str) -> str:
            spans = _credential_spans(path, text)
            found.update((text[start:end], None) for start, end in spans)
            return masked(text, spans + search.spans(text))

        value = map_strings(value, hide_string, path)
        # A credential that has its place once may be repeated where nothing marks it.
        repeats = KeySearch(list(filter(is_distinctive, found))[: limits.KEYS_REMEMBERED])
        return map_strings(value, lambda _, text: repeats.mask(text)) if repeats else value

    def _hide_json(self, data: bytes, path: Path) -> bytes:
        try:
            value = msgspec.json.decode(data)
        except (ValueError, msgspec.DecodeError, RecursionError):
            return self._hide_strings(data.decode("latin-1"), path).encode("latin-1")
        hidden = self._hide_strings(value, path)
        return data if hidden is value else msgspec.json.encode(hidden)

    def _hide_exchange(self, exchange: Exchange) -> Exchange:
        masker = EchoMasker(self.search)
        chunks = (*(shown for chunk in exchange.chunks for shown in masker.feed(chunk)), *masker.close())
        return msgspec.structs.replace(
            exchange,
            url=self.hide(exchange.url),
            request=self.hide(exchange.request),
            request_headers=self.hide_headers(exchange.request_headers),
            response_headers=self.hide_headers(exchange.response_headers),
            chunks=chunks if masker.found else exchange.chunks,
            failure=self.hide(exchange.failure),
        )

    def hide_headers(self, headers: Iterable[tuple[str, str]]) -> Headers:
        return tuple((name, MASK if names.is_secret_name(name) else self.hide(value)) for name, value in headers)


def credentials_in(value: Any) -> list[str]:
    """Those that a request's body, a URL or a paste holds by place or by shape."""
    return [text[start:end] for path, text in strings_in(value) for start, end in _credential_spans(path, text)]


def _credential_spans(path: Path, text: str) -> list[Span]:
    if credential := names.credential_at(path, text):
        start = text.rindex(credential)
        return [(start, start + len(credential))]
    if len(text) < 6:
        return []
    return [*key_shapes(text), *(() if names.is_data(path) else credential_places(text))]

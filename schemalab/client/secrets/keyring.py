"""One person's keys, and the one way to mask them."""

import re
import threading
from collections.abc import Iterable
from typing import Any, AnyStr, TypeVar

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
from schemalab.client.secrets.values import MASK, MASKS, is_distinctive, is_placeholder, without_scheme
from schemalab.conversation.exchange import Exchange, Headers
from schemalab.text import folding

Value = TypeVar("Value")

_MASK_IN_A_URL = re.compile(rf"(?:[?&][\w.-]{{1,80}}=|://)(?:{'|'.join(map(re.escape, MASKS))})")


class Keyring:
    """Remembers every key that is or was in use, in memory alone. Safe to share between threads."""

    def __init__(self) -> None:
        self.search = KeySearch(())
        self.revision = 0  # grows with each new key, after which what was kept earlier may need masking again
        self._keys: dict[str, None] = {}
        self._lock = threading.Lock()

    def add(self, credentials: Iterable[str]) -> None:
        self._remember([key for key in map(without_scheme, credentials) if is_distinctive(key)])

    @property
    def keys(self) -> frozenset[str]:
        with self._lock:
            return frozenset(self._keys)

    def including(self, key: str) -> "Keyring":
        """A copy that also masks a key which the reader must never learn, even if it is a plain word."""
        copy = Keyring()
        with self._lock:
            copy._remember([*self._keys, *([] if is_placeholder(key) else [key])])
        return copy

    def _remember(self, keys: list[str]) -> None:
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
        hidden: Value = map_strings(value, lambda _, text: search.mask(text)) if search else value
        return hidden

    def hide_echoes(self, exchange: Exchange) -> Exchange:
        masker = EchoMasker(self.search)
        chunks = (*(shown for chunk in exchange.chunks for shown in masker.feed(chunk)), *masker.close())
        return msgspec.structs.replace(exchange, chunks=chunks) if masker.found else exchange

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
        value = _decoded(data)
        hidden = self._hide_strings(value, path)
        if hidden is value:
            return data
        return hidden.encode("latin-1") if isinstance(value, _NotJson) else msgspec.json.encode(hidden)

    def take_in(self, request: AnyStr) -> AnyStr:
        """Like `hide`, for what is sent or pasted: from now on its credentials are masked wherever they come back."""
        hidden = self.hide(request)
        if hidden is not request:
            self.add(credentials_in(_decoded(request) if isinstance(request, bytes) else request))
        return hidden

    def _hide_exchange(self, exchange: Exchange) -> Exchange:
        self.add(value for name, value in exchange.request_headers if names.is_secret_header(name, value))
        request = self.take_in(exchange.request)
        return msgspec.structs.replace(
            self.hide_echoes(exchange),
            url=self.hide(exchange.url),
            request=request,
            request_headers=self.hide_headers(exchange.request_headers),
            response_headers=self.hide_headers(exchange.response_headers),
            failure=self.hide(exchange.failure),
            verdict=self.hide_known(exchange.verdict.decode(errors="replace")).encode(),
            original=None,
        )

    def hide_headers(self, headers: Iterable[tuple[str, str]]) -> Headers:
        return tuple((name, MASK if names.is_secret_name(name) else self.hide(value)) for name, value in headers)


class _NotJson(str):
    """Bytes as Latin-1."""


def _decoded(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return _NotJson(data.decode("latin-1"))


def credentials_in(value: Any) -> list[str]:
    """Those that a request's body, a URL or a paste holds by place or by shape."""
    return [text[start:end] for path, text in strings_in(value) for start, end in _credential_spans(path, text)]


def left_out(value: Any) -> list[Path]:
    """The places of credentials that hold a mask, because the value was saved and has been opened again."""
    settings = ((path, text) for path, text in strings_in(value) if not names.is_data(path))
    return [
        path
        for path, text in settings
        if _MASK_IN_A_URL.search(text)
        or without_scheme(text) == MASK
        or (without_scheme(text) in MASKS and names.is_secret_place(path, text))
    ]


def _credential_spans(path: Path, text: str) -> list[Span]:
    if len(text) >= folding.SHORTEST and folding.is_a_file(text):
        return []
    if credential := names.credential_at(path, text):
        start = text.rindex(credential)
        return [(start, start + len(credential))]
    if len(text) < 6:
        return []
    is_prose = names.is_data(path) and not names.is_file_address(path)
    return [*key_shapes(text), *(() if is_prose else credential_places(text))]

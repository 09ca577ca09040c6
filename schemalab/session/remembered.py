"""Connections that outlast the tab: those that were given a name, and each preset as it was left. None holds a key."""

import contextlib
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from schemalab import limits
from schemalab.client.secrets import Keyring
from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError
from schemalab.history.store import Store
from schemalab.providers import GENERIC
from schemalab.session.drafts import CUSTOM, ServerDraft

_NOTE = "connections"


class Choices(msgspec.Struct, frozen=True):
    """The fields of a ServerDraft that make up a connection."""

    preset: str
    base_url: str = ""
    rules: str = GENERIC
    model: str = ""
    endpoint: Endpoint = "chat"

    @staticmethod
    def of(server: ServerDraft, model: str) -> "Choices":
        rules = server.rules if server.preset == CUSTOM else GENERIC
        return Choices(server.preset, server.base_url, rules, model, server.endpoint)

    def has_address_of(self, other: "Choices") -> bool:
        return (self.preset, self.base_url) == (other.preset, other.base_url)


class _Note(msgspec.Struct):
    """A stored format: see docs/formats.md."""

    named: dict[str, Choices] = {}
    left: dict[str, Choices] = {}  # by preset


class Remembered:
    """One tab's view of its visitor's note. A credential in a URL lasts as long as the tab, as a typed key does."""

    def __init__(self, store: Store, keyring: Keyring) -> None:
        self._store, self._keyring = store, keyring
        self._chosen: str | None = None  # the name in use; None until it has been worked out from the sidebar
        self._as_typed = _Note()
        self._masked_for = 0  # the revision of the keyring

    def names(self) -> list[str]:
        return sorted(self._read().named, key=str.casefold)

    def named(self, name: str) -> Choices:
        stored, typed = self._read().named.get(name), self._as_typed.named.get(name)
        if stored is None:
            raise SchemaLabError(f"{name} was renamed or forgotten in another tab.")
        return typed if typed and self._keyring.hide(typed) == stored else stored

    def left(self, preset: str) -> Choices:
        return self._as_typed.left.get(preset) or self._read().left.get(preset, Choices(preset))

    def choose(self, name: str) -> None:
        """Which of the names for one address is meant. "" is the bare preset."""
        self._chosen = name

    def name_of(self, now: Choices) -> str:
        """A name stays for as long as the address does."""
        if not (named := self._read().named):
            return ""
        now = self._keyring.hide(now)
        here = [name for name, choices in named.items() if choices.has_address_of(now)]
        if self._chosen not in ("", *named):
            self._chosen = next((name for name in here if named[name].model == now.model), "")
        return self._chosen if self._chosen in here else ""

    def is_as_remembered(self, name: str, now: Choices) -> bool:
        return self._read().named.get(name) == self._keyring.hide(now)

    def add(self, name: str, now: Choices, *, replacing: str = "") -> None:
        """With `replacing`, that connection is renamed or brought up to date."""
        name = self._keyring.hide(" ".join(name.split()))
        if not 0 < len(name) <= limits.CONNECTION_NAME_CHARACTERS:
            raise SchemaLabError(f"Give it a name of up to {limits.CONNECTION_NAME_CHARACTERS} characters.")

        def add_to(note: _Note) -> None:
            note.named.pop(replacing, None)
            if name.casefold() in map(str.casefold, note.named):
                raise SchemaLabError(f"Another connection is named {name} already.")
            note.named[name] = now

        self._change(add_to)
        self._as_typed.named[name], self._chosen = now, name

    def forget(self, name: str) -> None:
        self._change(lambda note: note.named.pop(name, None))
        self._as_typed.named.pop(name, None)
        self._chosen = ""

    def keep_left(self, now: Choices) -> None:
        """The endpoint is left out, since it stays as it is when the preset changes."""
        now = replace(now, endpoint="chat")
        is_new = now != self._as_typed.left.get(now.preset)
        self._as_typed.left[now.preset] = now
        if is_new and now != self._read().left.get(now.preset, Choices(now.preset)):
            with contextlib.suppress(SchemaLabError):  # the page already says when the store cannot be written
                self._change(lambda note: note.left.update({now.preset: now}))

    def mask_new_keys(self) -> None:
        """A key may become known after a URL that holds it was stored."""
        if (revision := self._keyring.revision) != self._masked_for:
            with contextlib.suppress(SchemaLabError):
                if self._masked(note := self._read()) != note:
                    self._change(lambda _: None)
                    self._store.wipe_log()
                self._masked_for = revision

    def _masked(self, note: _Note) -> _Note:
        """Each by itself, or a name such as "Auth" would pass for the place of a credential."""
        hide = self._keyring.hide
        named, left = ({hide(name): hide(each) for name, each in part.items()} for part in (note.named, note.left))
        return _Note(named, left)

    def _read(self) -> _Note:
        try:
            return _decode(self._store.note(_NOTE))
        except SchemaLabError:  # the next change says why
            return _Note()

    def _change(self, edit: Callable[[_Note], object]) -> None:
        def changed(data: bytes | None) -> bytes:
            edit(note := _decode(data))
            if len(data := msgspec.json.encode(self._masked(note))) > limits.CONNECTION_BYTES:
                limit = limits.describe_size(limits.CONNECTION_BYTES)
                raise SchemaLabError(f"Remembered connections have a limit of {limit}. Forget some first.")
            return data

        self._store.change_note(_NOTE, changed)


def _decode(data: bytes | None) -> _Note:
    try:
        return msgspec.json.decode(data or b"{}", type=_Note)
    except msgspec.DecodeError as error:
        raise SchemaLabError(f"The remembered connections cannot be read, and are left alone: {error}.") from None

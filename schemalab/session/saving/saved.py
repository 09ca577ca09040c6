"""One visitor's drafts and their earlier versions: held in memory, and written through to the store."""

import threading
import time
from collections.abc import Iterable

import msgspec

from schemalab import limits
from schemalab.client.secrets import Keyring
from schemalab.errors import SchemaLabError
from schemalab.history.draft_tables import Changes, DraftTables, Version
from schemalab.history.store import Store
from schemalab.session import examples
from schemalab.session.saving import fields, texts, version_1
from schemalab.session.saving.fields import Fields
from schemalab.text import pointer

BOTH_CHANGED = "Two tabs changed it"

_RETRY_SECONDS = 5.0


def version_of(earlier: Changes, why: str, *, typed: bool = False) -> list[Version]:
    """One version, or none if these fields held nobody's work."""
    holds_work = any(texts.work_in(path, value) for path, value in earlier.items())
    return [Version(time.time(), why, typed, dict(earlier))] if holds_work else []


class SavedDrafts:
    """Texts stay as typed in memory; keys are masked on the way to the store.

    What the store refuses, as on a full disk, is tried again until it is written.
    """

    def __init__(self, store: Store, keyring: Keyring) -> None:
        self.lock = threading.RLock()
        self.unreadable = ""  # what could not be read at the start
        self.unwritten = ""  # why the last write failed, for as long as it is owed
        self.received: set[str] = set()  # the fields that a server filled, and no tab has changed since
        self.files = store.files
        self._tables = DraftTables(store)
        self._keyring = keyring
        self._owed_versions: list[Version] = []
        self._owed_notes: list[str] = []  # an earlier format's, to be deleted once their drafts are written
        self._masked_for = 0  # the revision of the keyring: a key may become known after a text with it was saved
        self._retry: threading.Timer | None = None
        self._revision = self._tables.revision()
        self._rows: Fields = self._tables.fields()  # what the store holds
        self._written: Fields = self._rows  # the same, before masking
        self.fields: Fields = self._load(store)  # never changed in place, so its identity tells whether it is current
        self._as_loaded = self.fields
        self.is_new = not (self._rows or self._owed_notes)  # until somebody changes something
        self._write()

    def commit(self, changes: Changes, versions: Iterable[Version] = ()) -> None:
        with self.lock:
            self.fields = fields.patched(self.fields, changes)
            self.received.difference_update(changes)
            self._owed_versions += versions
            self.is_new = False
            self._write()

    def refresh(self) -> None:
        """Take in what another process wrote to the same data folder, and write whatever is owed."""
        with self.lock:
            try:
                if (revision := self._tables.revision()) != self._revision:
                    self._take_in(self._tables.fields())
                    self._revision = revision
            except SchemaLabError as error:
                self._fail(error)
            else:
                if self.unwritten or self._owed_versions or self._masked_for != self._keyring.revision:
                    self._write()

    def masked(self) -> Fields:
        """What an earlier release saved with a credential in it opens whole, for as long as the app runs."""
        loaded = self._as_loaded
        return {
            path: data if data == loaded.get(path) else self._mask(path, data) for path, data in self.fields.items()
        }

    def versions(self) -> list[Version]:
        """The newest first."""
        with self.lock:
            return [*map(self._masked_version, reversed(self._owed_versions)), *self._tables.versions()]

    def delete_versions(self) -> None:
        with self.lock:
            self._tables.delete_versions()
            self._owed_versions.clear()

    def _load(self, store: Store) -> Fields:
        workspace = examples.first_workspace()
        if not self._rows:
            self._owed_notes, self.unreadable = version_1.read_notes(store, workspace)
        for section in workspace.__struct_fields__:
            rows = {path: value for path, value in self._rows.items() if pointer.is_within(path, f"/{section}")}
            try:
                if rows:
                    setattr(workspace, section, getattr(fields.join(rows), section))
            except msgspec.DecodeError as error:
                self._owed_versions.append(Version(time.time(), "It could not be read", False, dict(rows)))
                self.unreadable = f"The saved {section} draft cannot be read: {error}. It is under Earlier versions."
        # An earlier release kept a pasted request's files in place.
        return {path: self.files.fold(value) for path, value in fields.split(workspace).items()}

    def _take_in(self, rows: Fields) -> None:
        theirs, mine = fields.changes(self._rows, rows), fields.changes(self._written, self.fields)
        self._owed_versions += version_of({path: theirs[path] for path in mine if path in theirs}, BOTH_CHANGED)
        self._rows, self._written = rows, fields.patched(self._written, theirs)
        self.fields = fields.patched(self._written, mine)

    def _write(self) -> None:
        changed = fields.changes(self._written, self.fields)
        revision = self._keyring.revision
        if revision != self._masked_for:
            changed = {**self.fields, **changed}
        rows = fields.patched(self._rows, self._masked_changes(changed))
        versions = [self._masked_version(version) for version in self._owed_versions]
        try:
            if rows != self._rows or versions:
                self._tables.write(fields.changes(self._rows, rows), versions, self._owed_notes)
            self._rows, self._written, self._owed_versions, self._owed_notes = rows, self.fields, [], []
            if revision != self._masked_for:
                self._tables.rewrite_versions(self._masked_again)
        except SchemaLabError as error:
            self._fail(error)
        else:
            self._masked_for, self.unwritten = revision, ""

    def _fail(self, error: SchemaLabError) -> None:
        self.unwritten = f"{error}. Your drafts are held in memory, and are saved as soon as that is possible."
        del self._owed_versions[: -2 * limits.VERSIONS]
        if self._retry:
            self._retry.cancel()
        self._retry = threading.Timer(_RETRY_SECONDS, self.refresh)
        self._retry.daemon = True
        self._retry.start()

    def _mask(self, path: str, value: bytes) -> bytes:
        return self._keyring.hide(value, tuple(pointer.split(path)))

    def _masked_changes(self, changed: Changes) -> dict[str, bytes | None]:
        return {path: value and self._mask(path, value) for path, value in changed.items()}

    def _masked_again(self, version: Version) -> Version:
        """Looking for the known keys is quick, and few versions hold one."""
        stored = (value.decode(errors="replace") for value in version.fields.values() if value)
        return self._masked_version(version) if any(map(self._keyring.search.spans, stored)) else version

    def _masked_version(self, version: Version) -> Version:
        return msgspec.structs.replace(version, fields=self._masked_changes(version.fields))

"""The store's tables of draft fields and of their earlier versions. What a field means is not known here."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Mapping

import msgspec

from schemalab import limits
from schemalab.history.store import Store

Changes = Mapping[str, bytes | None]  # JSON by a field's path; None where there is no such field

_TRIM = """DELETE FROM versions WHERE number IN (SELECT number FROM (
    SELECT number, sum(size) OVER newer AS bytes, count(*) OVER newer AS kept
    FROM versions WINDOW newer AS (PARTITION BY typed ORDER BY number DESC))
WHERE kept > 1 AND (kept > ? OR bytes > ?))"""


class Version(msgspec.Struct, frozen=True):
    """Some fields, as they were before something replaced them."""

    made: float  # Unix time
    why: str
    typed: bool  # left by typing. These have a bound of their own, so that they push out no other version.
    fields: dict[str, bytes | None]


class DraftTables:
    def __init__(self, store: Store) -> None:
        self._store = store

    def revision(self) -> int:
        """Changes whenever another process writes to the store."""
        revision: int = self._store.read("PRAGMA data_version")[0][0]
        return revision

    def fields(self) -> dict[str, bytes]:
        return dict(self._store.read("SELECT path, CAST(value AS BLOB) FROM fields ORDER BY rowid"))

    def write(self, changes: Changes, versions: Iterable[Version], replaced_notes: Iterable[str]) -> None:
        """All or nothing, so that no field is overwritten without its version."""
        with self._store.writing() as database:
            for path, value in changes.items():
                if value is None:
                    database.execute("DELETE FROM fields WHERE path = ?", (path,))
                else:
                    database.execute(
                        "INSERT INTO fields VALUES (?1, ?2) ON CONFLICT (path) DO UPDATE SET value = ?2", (path, value)
                    )
                    self._store.files.link(database, "field", path, value)
            for version in versions:
                self._add(database, version)
            database.executemany("DELETE FROM notes WHERE name = ?", [(name,) for name in replaced_notes])

    def versions(self) -> list[Version]:
        """The newest first."""
        return list(self._numbered().values())

    def rewrite_versions(self, rewrite: Callable[[Version], Version]) -> None:
        """The bytes that go, here or from a field, are overwritten."""
        changed = {number: new for number, old in self._numbered().items() if (new := rewrite(old)) != old}
        with self._store.writing() as database:
            for number, version in changed.items():
                database.execute(
                    "UPDATE OR REPLACE versions SET digest = ?, size = ?, fields = ? WHERE number = ?",
                    (*_packed(version), number),
                )
        self._store.wipe_log()

    def delete_versions(self) -> None:
        with self._store.writing() as database:
            database.execute("DELETE FROM versions")
        self._store.wipe_log()

    def _numbered(self) -> dict[int, Version]:
        rows = self._store.read("SELECT number, made, why, typed, fields FROM versions ORDER BY number DESC")
        return {
            number: Version(made, why, bool(typed), msgspec.msgpack.decode(packed))
            for number, made, why, typed, packed in rows
        }

    def _add(self, database: sqlite3.Connection, version: Version) -> None:
        """A version that is there already moves to the top, so going to and fro uses up no room."""
        number = database.execute(
            "INSERT OR REPLACE INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (version.made, version.why, version.typed, *_packed(version)),
        ).lastrowid
        self._store.files.link(database, "version", number, *version.fields.values())
        most_bytes = limits.VERSION_BYTES_IN_MEMORY if self._store.is_in_memory else limits.VERSION_BYTES
        database.execute(_TRIM, (limits.VERSIONS, most_bytes))


def _packed(version: Version) -> tuple[bytes, int, bytes]:
    digest = hashlib.sha256(msgspec.msgpack.encode(version.fields, order="sorted")).digest()
    packed = msgspec.msgpack.encode(version.fields)
    return digest, len(packed), packed

"""The store's attached files. Each is kept once, for as long as a run, a draft, a version or a note has its mark."""

import sqlite3
from collections.abc import Callable, Iterable
from typing import Any, Literal

from schemalab import limits
from schemalab.text import folding

User = Literal["run", "field", "version", "note"]

_UNUSED = "DELETE FROM files WHERE digest NOT IN (SELECT digest FROM file_uses)"
_SIZE = "SELECT coalesce(sum(length(data)), 0) FROM files"
# What makes room, in this order. The newest run stays, as it does under the other bounds.
_OLDEST_USERS = (
    "DELETE FROM versions WHERE number = (SELECT min(version) FROM file_uses)",
    "DELETE FROM runs WHERE number = (SELECT min(run) FROM file_uses) AND number < (SELECT max(number) FROM runs)",
)


class StoredFiles:
    """A file is held in memory until its first user is written, so a full disk loses none."""

    def __init__(self, read: Callable[..., list[Any]]) -> None:
        self._read = read
        self._held: folding.Files = {}

    def hold(self, files: folding.Files) -> None:
        self._held.update(files)

    def fold(self, data: bytes) -> bytes:
        """JSON with marks in place of its files, which are here from now on."""
        return folding.fold_bytes(data, self._held)

    def fold_pasted(self, text: str) -> str:
        return folding.fold_pasted(text, self._held)

    def get(self, digest: str) -> bytes | None:
        if (held := self._held.get(digest)) is not None:
            return held
        rows = self._read("SELECT data FROM files WHERE digest = ?", digest)
        return rows[0][0] if rows else None

    def has(self, digest: str) -> bool:
        return digest in self._held or bool(self._read("SELECT 1 FROM files WHERE digest = ?", digest))

    def missing_from(self, data: bytes) -> folding.MissingFile | None:
        return next((folding.MissingFile(mark) for mark in folding.marks_in(data) if not self.has(mark.digest)), None)

    def size_in_drafts(self) -> int:
        size: int = self._read(f"{_SIZE} WHERE digest IN (SELECT digest FROM file_uses WHERE field NOT NULL)")[0][0]
        return size

    def link(self, database: sqlite3.Connection, user: User, name: object, *texts: bytes | None) -> None:
        """From now on that run, field, version or note uses just the files that these texts name."""
        database.execute(f"DELETE FROM file_uses WHERE {user} = ?", (name,))
        for digest in {mark.digest for text in texts if text for mark in folding.marks_in(text)}:
            database.execute(f"INSERT INTO file_uses (digest, {user}) VALUES (?, ?)", (digest, name))

    def settle(self, database: sqlite3.Connection, *, is_bounded: bool) -> list[str]:
        """The last step of each write. Returns the held files that the database now has, for `release`."""
        is_used = "SELECT 1 FROM file_uses WHERE digest = ?"
        written = {name: data for name, data in self._held.copy().items() if _any(database, is_used, name)}
        database.executemany("INSERT OR IGNORE INTO files VALUES (?, ?)", written.items())
        database.execute(_UNUSED)
        for oldest in _OLDEST_USERS if is_bounded else ():
            while _is_too_full(database) and database.execute(oldest).rowcount:
                database.execute(_UNUSED)
        return list(written)

    def release(self, digests: Iterable[str]) -> None:
        for digest in digests:
            self._held.pop(digest, None)


def _any(database: sqlite3.Connection, query: str, value: str) -> bool:
    return database.execute(query, (value,)).fetchone() is not None


def _is_too_full(database: sqlite3.Connection) -> bool:
    return bool(database.execute(_SIZE).fetchone()[0] > limits.FILE_BYTES_IN_MEMORY)

"""How many requests each visitor has spent, in a SQLite file that outlasts a restart and that replicas share."""

import hmac
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from schemalab.errors import SchemaLabError
from schemalab.history.store import data_folder
from schemalab.session.hosting.config import HostConfig
from schemalab.text.plural import count

_TABLES = """
CREATE TABLE IF NOT EXISTS period (started REAL NOT NULL, salt BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS spent (visitor BLOB PRIMARY KEY, requests INTEGER NOT NULL);
"""
_LOCK_SECONDS = 10


class Budget:
    """A period starts with its first request. A visitor is stored as a hash, salted anew for each period."""

    def __init__(self, config: HostConfig, clock: Callable[[], float] = time.time) -> None:
        self._config = config
        self._clock = clock
        self._path = Path(config.budget_file or data_folder() / "budgets.sqlite3")

    def check_file(self) -> None:
        """Raises unless the file can be written."""
        with self._transaction("IMMEDIATE") as database:
            database.execute("PRAGMA user_version = 1")

    def remaining(self, visitor: str) -> int:
        with self._transaction("DEFERRED") as database:
            return min(self._room(database, visitor))

    def require(self, visitor: str, requests: int) -> None:
        """Raises unless that many requests fit. It spends none."""
        if (left := self.remaining(visitor)) < requests:
            raise SchemaLabError(
                f"That takes up to {count(requests, 'request')}, and the host's budget leaves you {left}. "
                "Make it smaller, or use the sandbox, which is free."
            )

    def spend(self, visitor: str) -> None:
        """Count one request, or raise."""
        with self._transaction("IMMEDIATE") as database:
            own, total = self._room(database, visitor)
            if not own:
                allowed = self._config.visitor_requests
                raise SchemaLabError(f"You have used your {count(allowed, 'request')}. The sandbox is free.")
            if not total:
                raise SchemaLabError("The host's budget for all visitors is spent. The sandbox is free.")
            salt = self._salt(database) or self._start_period(database)
            database.execute(
                "INSERT INTO spent VALUES (?, 1) ON CONFLICT (visitor) DO UPDATE SET requests = requests + 1",
                [_pseudonym(visitor, salt)],
            )

    def _room(self, database: sqlite3.Connection, visitor: str) -> tuple[int, int]:
        """What is left of the visitor's budget, and of the total."""
        own = total = 0
        if salt := self._salt(database):
            query = "SELECT total(requests * (visitor = ?)), total(requests) FROM spent"
            own, total = map(int, database.execute(query, [_pseudonym(visitor, salt)]).fetchone())
        return max(0, self._config.visitor_requests - own), max(0, self._config.total_requests - total)

    def _salt(self, database: sqlite3.Connection) -> bytes | None:
        """None while no period is running."""
        earliest = self._clock() - self._config.period_hours * 3600
        row = database.execute("SELECT salt FROM period WHERE started > ?", [earliest]).fetchone()
        return row[0] if row else None

    def _start_period(self, database: sqlite3.Connection) -> bytes:
        salt = secrets.token_bytes(16)
        database.execute("DELETE FROM spent")
        database.execute("DELETE FROM period")
        database.execute("INSERT INTO period VALUES (?, ?)", [self._clock(), salt])
        return salt

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, _LOCK_SECONDS, isolation_level=None)) as database:
                database.executescript(f"{_TABLES} BEGIN {kind};")
                yield database
                database.commit()
        except (OSError, sqlite3.Error) as error:
            raise SchemaLabError(f"The host's budget file {self._path.name} cannot be used: {error}") from None


def _pseudonym(visitor: str, salt: bytes) -> bytes:
    return hmac.digest(salt, visitor.encode(), "sha256")

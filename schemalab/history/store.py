"""The SQLite file: every exchange, and small notes. docs/formats.md describes the file."""

import contextlib
import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from schemalab import limits
from schemalab.conversation.exchange import Exchange
from schemalab.errors import SchemaLabError
from schemalab.history.conversations import marks_left, marks_sought
from schemalab.history.files import StoredFiles
from schemalab.history.migrations import APPLICATION_ID, MIGRATIONS, VERSION
from schemalab.history.review import Review
from schemalab.text.jsontext import mend

_CONVERSATION = "coalesce(conversation, number)"


class StoreError(SchemaLabError):
    """The store cannot be opened, read or written."""


class Entry(NamedTuple):
    id: str
    started: float
    source: str
    connection: str
    model: str
    endpoint: str
    verdict: str
    simulated: bool
    seconds: float
    prompt: str
    conversation: int  # the same in all its rounds
    round: int
    cause: str  # the rule of its verdict's likeliest cause, if it has one


class Recorded(NamedTuple):
    exchange: Exchange
    snapshot: bytes | None  # as its recorder gave it


class Filter(NamedTuple):
    """Empty fields let everything through. Every word of `text` must occur."""

    text: str = ""
    verdict: Sequence[str] = ()
    model: Sequence[str] = ()
    endpoint: Sequence[str] = ()
    source: Sequence[str] = ()
    id: Sequence[str] = ()


class _Texts(NamedTuple):
    """The columns of a run that hold what was written and answered."""

    prompt: str
    search: str
    packed: bytes
    size: int
    request: bytes
    snapshot: bytes | None

    @staticmethod
    def of(review: Review, snapshot: bytes | None, files: StoredFiles) -> "_Texts":
        exchange = msgspec.structs.replace(review.exchange, request=files.fold(review.exchange.request))
        snapshot, reply, task = snapshot and files.fold(snapshot), review.reply, review.composed.task
        prompt = next((turn.text for turn in reversed(task.turns) if turn.role == "user"), "")
        searched = [exchange.connection, review.target.model, review.verdict.detail, prompt, reply.text]
        searched += [cause.rule for cause in review.verdict.causes]
        searched.append("".join(call.name + call.arguments for call in reply.calls))
        searched.append(exchange.request.decode(errors="replace"))
        words = (word for text in searched for word in text[: limits.SEARCHED_CHARACTERS].casefold().split())
        search = mend(" ".join(dict.fromkeys(words)))  # a search goes word by word, so each is needed once
        packed = zlib.compress(msgspec.msgpack.encode(exchange), 1)  # a stream repeats its envelope in every event
        size = len(packed) + len(snapshot or b"") + len(search)
        return _Texts(mend(prompt[:200]), search, packed, size, exchange.request, snapshot)


def data_folder() -> Path:
    if home := os.environ.get("SCHEMALAB_HOME"):
        return Path(home).expanduser()
    import platformdirs

    return platformdirs.user_data_path("schemalab", appauthor=False)


def history_file() -> Path:
    return data_folder() / "history.sqlite3"


class Store:
    """Safe to share between threads, and its file between processes. Each write is one transaction."""

    def __init__(self, database: sqlite3.Connection, most_runs: int = 0, most_bytes: int = 0) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._most_runs, self._most_bytes = most_runs, most_bytes
        self.is_in_memory = bool(most_runs)
        self.files = StoredFiles(self.read)

    @staticmethod
    def open(path: Path) -> "Store":
        """Raises StoreError, with the file untouched, if it is damaged, foreign or from a newer release."""
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with contextlib.suppress(FileExistsError):
                path.touch(mode=0o600, exist_ok=False)
            database = _connect(str(path))
            try:
                _prepare(database)
                # Two first launches may race for this; the loser finds it set.
                with contextlib.suppress(sqlite3.OperationalError):
                    database.execute("PRAGMA journal_mode = WAL")
                database.execute("PRAGMA synchronous = NORMAL")
                database.execute("SELECT max(number), (SELECT count(*) FROM notes) FROM runs").fetchall()
            except BaseException:
                database.close()
                raise
        except (OSError, sqlite3.Error, StoreError) as error:
            raise StoreError(f"History cannot be opened ({path}): {error}") from None
        return Store(database)

    @staticmethod
    def in_memory(most_runs: int = 100, most_bytes: int = 4_000_000) -> "Store":
        """Touches no disk, and forgets its oldest runs past either bound."""
        database = _connect(":memory:")
        database.execute("PRAGMA temp_store = MEMORY")
        _prepare(database)
        return Store(database, most_runs, most_bytes)

    def add(self, review: Review, source: str, snapshot: bytes | None = None) -> None:
        exchange, texts = review.exchange, _Texts.of(review, snapshot, self.files)
        row = (exchange.id, exchange.started, source, exchange.connection, mend(review.target.model), exchange.endpoint)
        sought, left = marks_sought(review), set(marks_left(review))
        cause = next((each.rule for each in review.verdict.causes), "")
        listed = (review.verdict.kind, exchange.simulated, exchange.seconds, texts.prompt, texts.size)
        with self.writing() as database:
            place = _place_in_conversation(database, source, sought)
            number = database.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*row, *listed, *place, cause),
            ).lastrowid
            database.execute(
                "INSERT INTO contents VALUES (?, ?, ?, ?)", (number, texts.search, texts.snapshot, texts.packed)
            )
            self.files.link(database, "run", number, texts.request, texts.snapshot)
            database.executemany("INSERT INTO marks VALUES (?, ?)", [(number, mark) for mark in left])
            if self._most_runs:
                database.execute(
                    """DELETE FROM runs WHERE number IN (SELECT number FROM (
                        SELECT number, sum(size) OVER newer AS bytes, count(*) OVER newer AS runs
                        FROM runs WINDOW newer AS (ORDER BY number DESC))
                    WHERE runs > 1 AND (runs > ? OR bytes > ?))""",
                    (self._most_runs, self._most_bytes),
                )

    def rewrite(self, review: Review, snapshot: bytes | None) -> None:
        """Other texts for a run that is there. The old ones linger until `wipe_log`."""
        run_id, texts = review.exchange.id, _Texts.of(review, snapshot, self.files)
        with self.writing() as database:
            listing = "UPDATE runs SET prompt = ?, size = ? WHERE id = ? RETURNING number"
            for (number,) in database.execute(listing, (texts.prompt, texts.size, run_id)).fetchall():
                database.execute(
                    "UPDATE contents SET search = ?, snapshot = ?, exchange = ? WHERE number = ?",
                    (texts.search, texts.snapshot, texts.packed, number),
                )
                self.files.link(database, "run", number, texts.request, texts.snapshot)

    def run_ids(self) -> list[str]:
        """The newest first."""
        return [row[0] for row in self.read("SELECT id FROM runs ORDER BY number DESC")]

    def get(self, run_id: str) -> Recorded | None:
        """Its files are folded; `files` has them."""
        rows = self.read("SELECT exchange, snapshot FROM contents JOIN runs USING (number) WHERE id = ?", run_id)
        if not rows:
            return None
        try:
            return Recorded(msgspec.msgpack.decode(zlib.decompress(rows[0][0]), type=Exchange), rows[0][1])
        except (msgspec.DecodeError, zlib.error) as error:
            raise StoreError(f"This run is damaged in the history file: {error}") from None

    def find(self, wanted: Filter, limit: int = 50, offset: int = 0) -> tuple[list[Entry], int]:
        """One page of matches, newest first but with each conversation together, and the number of all matches."""
        words = wanted.text.casefold().split()[:20]
        tests, values = ["instr(search, ?)"] * len(words), [*words]
        for column in ("verdict", "model", "endpoint", "source", "id"):
            if chosen := getattr(wanted, column):
                tests.append(f"{column} IN ({', '.join('?' * len(chosen))})")
                values += chosen
        source = f"FROM runs {'JOIN contents USING (number)' if words else ''} WHERE {' AND '.join(tests) or 1}"
        columns = ", ".join(_CONVERSATION if name == "conversation" else name for name in Entry._fields)
        order = f"max(number) OVER (PARTITION BY {_CONVERSATION}) DESC, number DESC"
        page = f"SELECT {columns} {source} ORDER BY {order} LIMIT ? OFFSET ?"
        entries = [Entry(*row) for row in self.read(page, *values, limit, offset)]
        return entries, self.read(f"SELECT count(*) {source}", *values)[0][0]

    def unrefused_before(self, run_id: str, limit: int) -> list[str]:
        """The ids of the runs just before it, at its connection and endpoint, that got an answer. Newest first."""
        query = """SELECT earlier.id FROM runs this JOIN runs earlier USING (connection, endpoint)
            WHERE this.id = ? AND earlier.number < this.number AND earlier.verdict NOT IN ('rejected', 'unavailable')
            ORDER BY earlier.number DESC LIMIT ?"""
        return [row[0] for row in self.read(query, run_id, limit)]

    def without_snapshot(self, source: str) -> list[str]:
        """The ids of such runs from one source."""
        query = "SELECT id FROM runs JOIN contents USING (number) WHERE source = ? AND snapshot IS NULL"
        return [row[0] for row in self.read(query, source)]

    def relist(self, verdicts: Mapping[str, str]) -> None:
        """Change the verdict that each run, given by its id, is listed under."""
        with self.writing() as database:
            database.executemany("UPDATE runs SET verdict = ?2 WHERE id = ?1", verdicts.items())

    def revision(self) -> tuple[int, int]:
        """Changes whenever a run is added or deleted, by any process."""
        count, newest = self.read("SELECT (SELECT count(*) FROM runs), (SELECT max(number) FROM runs)")[0]
        return count, newest or 0

    def models(self) -> list[str]:
        return [row[0] for row in self.read("SELECT DISTINCT model FROM runs ORDER BY model")]

    def delete(self, run_id: str | None) -> None:
        """One run, or with None all of them. Their bytes are overwritten."""
        with self.writing() as database:
            database.execute("DELETE FROM runs WHERE ?1 IS NULL OR id = ?1", (run_id,))
        self.wipe_log()

    def wipe_log(self) -> None:
        """What was deleted or overwritten lingers in the write-ahead log until then."""
        self.read("PRAGMA wal_checkpoint(TRUNCATE)")

    def note_names(self) -> list[str]:
        return [row[0] for row in self.read("SELECT name FROM notes")]

    def note(self, name: str) -> bytes | None:
        rows = self.read("SELECT value FROM notes WHERE name = ?", name)
        return bytes(rows[0][0]) if rows else None

    def keep_note(self, name: str, value: bytes) -> None:
        value = self.files.fold(value)
        with self.writing() as database:
            database.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))
            self.files.link(database, "note", name, value)

    def change_note(self, name: str, change: Callable[[bytes | None], bytes]) -> None:
        """In one transaction, so that another tab's or process's change is never lost."""
        with self.writing() as database:
            row = database.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
            database.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, change(row and bytes(row[0]))))

    def keep_file(self, digest: str, data: bytes) -> None:
        """For a file whose users are stored already."""
        with self.writing():
            self.files.hold({digest: data})

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def read(self, query: str, *values: Any) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise StoreError(f"History cannot be read: {error}") from None

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                self._database.execute("BEGIN IMMEDIATE")
                yield self._database
                written = self.files.settle(self._database, is_bounded=self.is_in_memory)
            self.files.release(written)
        except sqlite3.Error as error:
            raise StoreError(f"History cannot be written: {error}") from None


def _place_in_conversation(database: sqlite3.Connection, source: str, sought: list[bytes]) -> tuple[int | None, int]:
    query = f"""SELECT {_CONVERSATION}, round + 1 FROM marks JOIN runs USING (number)
        WHERE mark = ? AND source = ? ORDER BY number DESC LIMIT 1"""
    return next(filter(None, (database.execute(query, (mark, source)).fetchone() for mark in sought)), (None, 1))


def _connect(name: str) -> sqlite3.Connection:
    database = sqlite3.connect(name, timeout=10, isolation_level=None, check_same_thread=False)
    database.execute("PRAGMA foreign_keys = ON")
    database.execute("PRAGMA secure_delete = ON")
    return database


def _prepare(database: sqlite3.Connection) -> None:
    with database:
        database.execute("BEGIN IMMEDIATE")
        owner, version, tables = database.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and owner != APPLICATION_ID:
            raise StoreError("it is some other program's database")
        if version > VERSION:
            raise StoreError(
                f"it has format version {version}, from a newer Schema Lab; this one reads up to version {VERSION}"
            )
        for number, statements in enumerate(MIGRATIONS[version:], version + 1):
            for statement in (*statements, f"PRAGMA user_version = {number}"):
                database.execute(statement)

"""The tables of the SQLite file, version by version. docs/formats.md describes them."""

APPLICATION_ID = 0x53434C42
# Each step takes the database to the next version, the first from an empty file.
MIGRATIONS = (
    (
        # The list's columns stand apart from the bulky ones, so that listing never reads past a blob.
        """CREATE TABLE runs (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, started REAL NOT NULL,
            source TEXT NOT NULL, connection TEXT NOT NULL, model TEXT NOT NULL, endpoint TEXT NOT NULL,
            verdict TEXT NOT NULL, simulated INTEGER NOT NULL, seconds REAL NOT NULL, prompt TEXT NOT NULL,
            size INTEGER NOT NULL)""",
        """CREATE TABLE contents (
            number INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
            search TEXT NOT NULL, snapshot BLOB, exchange BLOB NOT NULL)""",
        "CREATE TABLE notes (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
        f"PRAGMA application_id = {APPLICATION_ID}",
    ),
    (
        "CREATE TABLE fields (path TEXT PRIMARY KEY, value BLOB NOT NULL)",
        """CREATE TABLE versions (
            number INTEGER PRIMARY KEY AUTOINCREMENT, made REAL NOT NULL, why TEXT NOT NULL, typed INTEGER NOT NULL,
            digest BLOB NOT NULL UNIQUE, size INTEGER NOT NULL, fields BLOB NOT NULL)""",
    ),
    (
        "ALTER TABLE runs ADD COLUMN conversation INTEGER",  # the number of its first round; null in that round
        "ALTER TABLE runs ADD COLUMN round INTEGER NOT NULL DEFAULT 1",
        """CREATE TABLE marks (
            number INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, mark BLOB NOT NULL,
            PRIMARY KEY (number, mark)) WITHOUT ROWID""",
        "CREATE INDEX runs_by_mark ON marks (mark)",
    ),
    (
        "CREATE TABLE files (digest TEXT PRIMARY KEY, data BLOB NOT NULL)",
        """CREATE TABLE file_uses (
            digest TEXT NOT NULL,
            run INTEGER REFERENCES runs ON DELETE CASCADE, field TEXT REFERENCES fields ON DELETE CASCADE,
            version INTEGER REFERENCES versions ON DELETE CASCADE, note TEXT REFERENCES notes ON DELETE CASCADE)""",
        *(
            f"CREATE INDEX uses_by_{name} ON file_uses ({name})"
            for name in ("digest", "run", "field", "version", "note")
        ),
    ),
    ("ALTER TABLE runs ADD COLUMN cause TEXT NOT NULL DEFAULT ''",),
)
VERSION = len(MIGRATIONS)

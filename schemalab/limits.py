"""The sizes past which the product refuses. docs/limits.md lists them for users."""

SCHEMA_BYTES = 2_000_000
SCHEMA_DEPTH = 128
SOURCE_BYTES = 500_000  # of Python, JavaScript or TypeScript; a syntax tree takes far more memory than its text
SCRIPT_CALLS = 50  # places in a pasted script that send a request
SOURCE_STEPS = 200_000  # the types and values met in reading a source, where each use of a name counts anew
VALUES = 400_000  # in a schema or a tool list
LOOSE_VALUES = 120_000  # in any syntax but plain JSON, since the others take far longer to read
WORK_SECONDS = 30.0  # of processor time, for one job on a schema: see schema/worktime.py
WORK_BYTES = 400_000_000
PATH_CHARACTERS = 25_000_000  # the pointers to all the values of a document together
REQUEST_BYTES = 32 * 1024 * 1024
REQUEST_VALUES = VALUES
REQUEST_DEPTH = SCHEMA_DEPTH + 16  # a schema at its limit, inside any envelope
ATTACHMENT_BYTES = 20_000_000  # as base64 it still fits a request
ATTACHMENTS = 20  # on one turn
ATTACHMENT_URL_CHARACTERS = 8000
FILE_BYTES_IN_MEMORY = 4_000_000  # all the attachments of one visitor to a shared host
THUMBNAIL_PIXELS = 50_000_000
REPLY_BYTES = 64_000_000
WORKSPACE_BYTES = 64_000_000
WORKSPACE_VALUES = VALUES
SILENCE_SECONDS = 600.0
BATCH_REQUESTS = 500
BATCH_CONCURRENCY = 4
CASE_TABLE_BYTES = 16_000_000  # a table holds at most BATCH_REQUESTS cases
CASE_TABLE_COLUMNS = 1000
LOCAL_PORTS = 32  # that one search for local servers looks at
CONNECTION_NAME_CHARACTERS = 60
CONNECTION_BYTES = 100_000  # all of one person's remembered connections, which is some hundreds
MCP_START_SECONDS = 30.0  # for the handshake, and for each page of tools
MCP_CALL_SECONDS = 60.0
MCP_MOST_SECONDS = 86_400  # that a server's own `timeout` may put in place of those two
MCP_ADDRESS_CHARACTERS = 20_000  # a typed one, with its headers
MCP_TOOLS = 2000  # of one server
MCP_RESULT_CHARACTERS = 2_000_000
MCP_CONNECTIONS = 50  # of all people together; past that, the one that was last used longest ago is closed
SEARCHED_CHARACTERS = 500_000  # of a run's request, and as many of its prompt, answer, calls and error
UNDO_STEPS = 50
VERSIONS = 100  # left by actions, and as many by typing; the bounds in bytes hold for each kind too
VERSION_BYTES = 25_000_000
VERSION_BYTES_IN_MEMORY = 1_000_000
SHORTEST_SECRET = 8  # masking a placeholder key such as "none" would blot out ordinary words
KEYS_REMEMBERED = 100  # for each person; past that, the one that was last used longest ago is forgotten

IS_SHARED = False
# Where visitors share the machine, no input may cost it more than about 3 seconds and 500 MB.
WHEN_SHARED = {
    "IS_SHARED": True,
    "WORK_SECONDS": 2.0,
    "VALUES": 20_000,  # a page runs several jobs on a schema, and their times add up
    "LOOSE_VALUES": 20_000,
    "SOURCE_BYTES": 100_000,
    "SOURCE_STEPS": 40_000,
    "REQUEST_BYTES": 8 * 1024 * 1024,
    "REQUEST_VALUES": 40_000,
    "ATTACHMENT_BYTES": 2_000_000,
    "THUMBNAIL_PIXELS": 13_000_000,
    "MCP_RESULT_CHARACTERS": 200_000,
    "CASE_TABLE_BYTES": 2_000_000,
    "WORKSPACE_BYTES": 16_000_000,
    "WORKSPACE_VALUES": 120_000,
}


def share_the_machine() -> None:
    """From now on, for the whole process."""
    globals().update(WHEN_SHARED)


def describe_size(size: int) -> str:
    return f"{size >> 20} MiB" if size % (1 << 20) == 0 else f"{size / 1_000_000:g} MB"
